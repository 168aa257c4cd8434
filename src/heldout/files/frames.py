"""Tables as pandas frames."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from heldout.data.table import Coded, Column
from heldout.files.options import ReadOptions
from heldout.files.table import open_table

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
    """Read a CSV, TSV, Parquet, JSON Lines, Excel or ARFF file, gzipped or not, as a frame.

    Each column becomes numbers, dates or text. Where the file could be read in two ways, an InputError names the
    option that settles it. `heldout.files.ReadOptions` describes the options.
    """
    options = ReadOptions(sheet, encoding, case, na_values, date_order, decimal, separator, header_line, as_text)
    table = open_table(path, options)
    return to_frame(table.read(dict.fromkeys(table.names, "feature")))


def to_frame(columns: Mapping[str, Column]) -> "pd.DataFrame":
    """The columns as a frame, in which text has pandas' ordinary text type."""
    import pandas as pd

    def series(column: Coded) -> "pd.Series":
        return pd.Series(np.fromiter([*column.levels, np.nan], object)[column.codes]).infer_objects()

    return pd.DataFrame({name: series(data) if isinstance(data, Coded) else data for name, data in columns.items()})
