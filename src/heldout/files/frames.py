"""Tables as pandas frames."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from heldout.data.table import Categories, Coded, Column
from heldout.files.options import ReadOptions
from heldout.files.sources import open_table

if TYPE_CHECKING:
    import pandas as pd


def read(
    path: str | os.PathLike[str],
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
) -> "pd.DataFrame":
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
    return to_frame(table.read(dict.fromkeys(table.names, "feature")))


def to_frame(columns: Mapping[str, Column]) -> "pd.DataFrame":
    """The columns as a frame, in which text has pandas' ordinary text type."""
    import pandas as pd

    def series(column: Coded) -> "pd.Series":
        texts = pd.Series(np.fromiter([*column.levels, np.nan], object)[column.codes]).infer_objects()
        return texts.astype(pd.CategoricalDtype(column.order)) if isinstance(column, Categories) else texts

    return pd.DataFrame({name: series(data) if isinstance(data, Coded) else data for name, data in columns.items()})
