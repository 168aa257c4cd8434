"""Opening a table or a saved result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from heldout.analysis.saving import load_study
from heldout.data.frames import to_frame
from heldout.files import ReadOptions, open_table
from heldout.hints import FilePath
from heldout.inputs import guarding
from heldout.results.evaluation import Evaluation

if TYPE_CHECKING:
    import pandas as pd


def read(
    path: FilePath,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    case: Literal["keep", "fold"] | None = None,
    na_values: Sequence[str] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    decimal: Literal[".", ","] | None = None,
    separator: str | None = None,
    header_line: int | None = None,
    as_text: Sequence[str] = (),
) -> pd.DataFrame:
    """Read a table from a file as a pandas frame, in which each column is numbers, dates or text.

    Titles above the header and empty rows are skipped. Where the file could be read in two ways, an InputError names
    the option that settles it.

    Parameters
    ----------
    path : path
        A CSV, TSV, Parquet, Feather, JSON, JSON Lines, Excel, OpenDocument, ARFF, NumPy, Stata or SPSS file, gzipped or
        not. The contents decide the format. "-" is standard input. A path is never taken as a pattern or a URL.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 1. By default, the one visible sheet that has a table.
    encoding : str, optional
        Such as "cp949". By default it is guessed from the first 200 kB, and the guess can be wrong for a legacy
        encoding with little text.
    case : {"keep", "fold"}, optional
        Whether "Cat" and "cat" are two values or one. The same goes for a final full stop, double spaces and
        full-width letters. Folding keeps the commonest spelling.
    na_values : sequence of str, optional
        Exactly the texts that mean missing, besides the empty cell. By default "NA", "n/a", "NaN", "null", "?" and the
        like are missing among numbers or dates, and kept among text.
    date_order : {"dmy", "mdy"}, optional
        Whether 01/02/2024 has the day or the month first. By default, one day above 12 settles it for its column.
    decimal : {".", ","}, optional
        The decimal mark, for numbers such as 1,234 that could be read either way.
    separator : str, optional
        One character, or "tab". A space stands for any run of spaces. Comma, semicolon, tab and "|" are found unasked.
    header_line : int, optional
        The line, from 1, that holds the column names. By default it is found.
    as_text : sequence of str, default ()
        Columns that stay text although they look like numbers or dates.

    Returns
    -------
    pandas.DataFrame
        The file's columns, in order. Times that were written as text are in UTC.

    Raises
    ------
    InputError
        If the file cannot be read or leaves doubt, a row has too few or too many cells, or a column of numbers or dates
        holds a stray word.

    Examples
    --------
    >>> import heldout
    >>> heldout.read("examples/penguins.csv")[["species", "bill_length_mm", "body_mass_g"]].head(2)
      species  bill_length_mm  body_mass_g
    0  Adelie            39.1       3750.0
    1  Adelie            39.5       3800.0

    A file with decimal commas, and dates that could have the day or the month first:

    >>> from pathlib import Path
    >>> _ = Path("doses.csv").write_text("day;dose\\n01/02/2024;0,5\\n03/02/2024;1,25\\n")
    >>> heldout.read("doses.csv", date_order="dmy")
             day  dose
    0 2024-02-01  0.50
    1 2024-02-03  1.25
    """
    options = ReadOptions(sheet, encoding, case, na_values, date_order, decimal, separator, header_line, as_text)
    table = open_table(path, options)
    return to_frame(table.read(dict.fromkeys(table.names, "feature")), copy=False)


@guarding()
def load(path: FilePath) -> Evaluation:
    """Open a result that `Evaluation.save` wrote. Every analysis and report works from it, without refitting.

    Parameters
    ----------
    path : str or path-like
        A file from `Evaluation.save`, `Selection.save` or the command line's ``--save``. It holds no pickle, so
        opening it runs no code.

    Returns
    -------
    Evaluation
        The saved result or, of a selection, that of its candidates. Metrics of your own are left out, with a
        note: pass them to `Evaluation.estimate` again.

    Raises
    ------
    InputError
        If the file is not a saved result, is damaged, or has the format of a later release.

    Examples
    --------
    >>> import heldout
    >>> heldout.score([1, 1, 0, 0], [1, 0, 0, 0]).save("result.heldout")
    >>> heldout.load("result.heldout").estimate("accuracy").value
    0.75
    """
    return Evaluation(load_study(path))
