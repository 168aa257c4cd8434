"""A discrete column, seen as something that may say which rows belong together."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.arrays import Array, is_constant_within
from heldout.data.column_names import mark_of, names_a_time
from heldout.data.columns import is_text, to_coded
from heldout.data.table import Coded, Column
from heldout.dependence.signals import MOST_ROWS_COMPARED, in_order_of

_FIRST_ROWS = 200
_RESAMPLE = re.compile(r"(?:fold|repeat|resample|bootstrap|slice)\d|apparent", re.IGNORECASE)
_SERIAL_CODE = re.compile(r"([^\W\d_]+)[-_ ]?\d+\w*|[0-9a-f]{8}[-0-9a-f]*", re.IGNORECASE)


@dataclass(frozen=True)
class Origin:
    """Where a column lies, for messages.

    Attributes
    ----------
    title
        Such as 'column "id"'.
    as_argument, as_option
        What a user types to pass it, in Python and on the command line.
    """

    name: str
    title: str
    as_argument: str
    as_option: str | None = None
    is_index: bool = False

    def passed_as(self, argument: str, option: str) -> str:
        in_python = f"{argument}={self.as_argument}"
        return f"{in_python} ({option} {self.as_option})" if self.as_option else in_python


Columns = dict[Origin, Column]


class Key:
    """Its values are numbered in sorted order. Each row without a value stands alone, after them.

    Attributes
    ----------
    count
        Of distinct values.
    sizes
        Each value's number of rows.
    is_time
        By its name, or because it holds dates.
    """

    def __init__(self, origin: Origin, column: Column, is_time: bool = False) -> None:
        self.origin, self.name, self.title = origin, origin.name, origin.title
        self.coded = to_coded(column)
        self.levels = self.coded.levels
        self.count = len(self.levels)
        self.sizes = np.bincount(self.coded.codes + 1)[1:]
        self.recurs = bool(self.sizes.max(initial=0) > 1)
        self.mark = mark_of(self.name)
        self.is_text = is_text(self.coded)
        self.is_time = is_time or names_a_time(self.name)

    @cached_property
    def codes(self) -> Array:
        gaps = self.coded.codes < 0
        if not gaps.any():
            return self.coded.codes.astype(np.intp, copy=False)
        return np.where(gaps, self.count + np.cumsum(gaps) - 1, self.coded.codes).astype(np.intp)

    @cached_property
    def groups(self) -> Coded:
        gaps = np.flatnonzero(self.coded.codes < 0).tolist()
        return Coded(self.codes, (*self.levels, *(f"(empty, row {row})" for row in gaps)))

    @property
    def unevenness(self) -> float:
        """The coefficient of variation of the values' numbers of rows."""
        return float(self.sizes.std() / self.sizes.mean())

    @property
    def is_numbering(self) -> bool:
        """Whether the values are nearly all the whole numbers of some range."""
        return not self.is_text and self.levels[-1] - self.levels[0] < 1.1 * self.count

    @property
    def holds_serial_codes(self) -> bool:
        """Such as S01, S02 and so on, or hashes."""
        if not self.is_text:
            return False
        matches = list(map(_SERIAL_CODE.fullmatch, self.levels[:: 1 + self.count // 200]))
        prefixes = {match[1] for match in matches if match}
        return all(matches) and (len(prefixes) == 1 or len(self.levels[0]) >= 16)

    @property
    def names_resamples(self) -> bool:
        """As the "id" of tidymodels does, with values such as Fold01."""
        return self.is_text and all(_RESAMPLE.match(level) for level in self.levels[:20])

    @cached_property
    def n_runs(self) -> int:
        return int(np.count_nonzero(np.diff(self.codes))) + 1

    @property
    def lies_in_runs(self) -> bool:
        """Whether the rows of each value follow each other."""
        return bool(self.n_runs <= 1.05 * (self.codes.max() + 1))

    @cached_property
    def some_rows(self) -> Array:
        """Enough rows to tell how alike they are, by rising value and at random within one.

        Of many rows it keeps several for fewer values, or no two rows would share one.
        """
        rng, rows = np.random.default_rng(0), np.flatnonzero(self.coded.codes >= 0)
        if len(rows) > MOST_ROWS_COMPARED:
            rows = rows[self.codes[rows] < MOST_ROWS_COMPARED // 5]
            rows = rng.choice(rows, min(len(rows), MOST_ROWS_COMPARED), replace=False)
        return rows[in_order_of(self.codes[rows])]

    def lies_within(self, other: "Key") -> bool:
        """Whether each of its values goes with only one of the other's."""
        return is_constant_within(other.codes, self.codes)


def keys_of(columns: Columns) -> list[Key]:
    """Those that vary, and hold no dates, booleans or fractions."""
    keys = (Key(origin, column) for origin, column in columns.items() if _is_discrete(column))
    return [key for key in keys if key.count > 1]


def _is_discrete(column: Column) -> bool:
    if isinstance(column, Coded) or column.dtype.kind in "iu":
        return True
    samples = (column[:_FIRST_ROWS], column)
    return column.dtype.kind == "f" and not any((np.floor(rows) < rows).any() for rows in samples)
