"""A discrete column, seen as something that may say which rows belong together."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.arrays import Array, is_constant_within
from heldout.data.columns import is_text, to_coded
from heldout.data.table import Coded, Column
from heldout.dependence.names import Mark, mark_of
from heldout.dependence.signals import MOST_ROWS_COMPARED, in_order_of
from heldout.words import quoted

_FIRST_ROWS = 200
_RESAMPLE = re.compile(r"(?:fold|repeat|resample|bootstrap|slice)\d|apparent", re.IGNORECASE)
_SERIAL_CODE = re.compile(r"([^\W\d_]+)[-_ ]?\d+\w*|[0-9a-f]{8}[-0-9a-f]*", re.IGNORECASE)


@dataclass(frozen=True)
class Origin:
    """Where a column lies, for messages."""

    name: str
    title: str  # such as 'column "id"'
    as_argument: str  # what a user types to pass it
    as_option: str | None  # the same on the command line
    is_index: bool = False

    @classmethod
    def column(cls, name: str, *, is_index: bool = False) -> "Origin":
        return cls(name, f"column {quoted(name)}", quoted(name), quoted(name), is_index)

    def passed_as(self, argument: str, option: str) -> str:
        return f"{argument}={self.as_argument}" + (f" ({option} {self.as_option})" if self.as_option else "")


@dataclass(frozen=True, eq=False)
class Key:
    """Its values are numbered in sorted order. Each row without a value stands alone, after them."""

    origin: Origin
    coded: Coded
    is_time: bool = False  # whatever its name

    @classmethod
    def of(cls, origin: Origin, column: Column) -> "Key | None":
        """None for dates, booleans and fractions."""
        if not isinstance(column, Coded) and column.dtype.kind not in "iu":
            first_then_all = (column[:_FIRST_ROWS], column)
            if column.dtype.kind != "f" or any((np.floor(rows) < rows).any() for rows in first_then_all):
                return None
        coded = to_coded(column)
        return cls(origin, coded) if len(coded.levels) > 1 else None

    @cached_property
    def mark(self) -> Mark | None:
        return mark_of(self.origin.name)

    @property
    def count(self) -> int:
        """Of distinct values."""
        return len(self.coded.levels)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.coded.codes + 1)[1:]

    @cached_property
    def codes(self) -> Array:
        gaps = self.coded.codes < 0
        if not gaps.any():
            return self.coded.codes.astype(np.intp, copy=False)
        return np.where(gaps, self.count + np.cumsum(gaps) - 1, self.coded.codes).astype(np.intp)

    @cached_property
    def groups(self) -> Coded:
        gaps = np.flatnonzero(self.coded.codes < 0)
        return Coded(self.codes, (*self.coded.levels, *(f"(empty, row {row})" for row in gaps.tolist())))

    @property
    def recurs(self) -> bool:
        return bool(self.sizes.max() > 1)

    @property
    def unevenness(self) -> float:
        """The coefficient of variation of the values' numbers of rows."""
        return float(self.sizes.std() / self.sizes.mean())

    @property
    def is_text(self) -> bool:
        return is_text(self.coded)

    @property
    def is_numbering(self) -> bool:
        """Whether the values are nearly all the whole numbers of some range."""
        return not self.is_text and self.coded.levels[-1] - self.coded.levels[0] < 1.1 * self.count

    @property
    def holds_serial_codes(self) -> bool:
        """Such as S01, S02 and so on, or hashes."""
        if not self.is_text:
            return False
        matches = list(map(_SERIAL_CODE.fullmatch, self.coded.levels[:: 1 + self.count // 200]))
        prefixes = {match[1] for match in matches if match}
        return all(matches) and (len(prefixes) == 1 or len(self.coded.levels[0]) >= 16)

    @property
    def names_resamples(self) -> bool:
        """As the "id" of tidymodels does, with values such as Fold01."""
        return self.is_text and all(_RESAMPLE.match(level) for level in self.coded.levels[:20])

    @cached_property
    def n_runs(self) -> int:
        return int(np.count_nonzero(np.diff(self.codes))) + 1

    @property
    def lies_in_runs(self) -> bool:
        """Whether the rows of each value follow each other."""
        return bool(self.n_runs <= 1.05 * (self.codes.max() + 1))

    @cached_property
    def some_rows(self) -> Array:
        """Enough rows to tell how alike they are, by rising value and at random within one."""
        rng, rows = np.random.default_rng(0), np.flatnonzero(self.coded.codes >= 0)
        if len(rows) > MOST_ROWS_COMPARED:  # keep several rows of fewer values, or no two rows would share one
            rows = rows[self.codes[rows] < MOST_ROWS_COMPARED // 5]
            rows = rng.choice(rows, min(len(rows), MOST_ROWS_COMPARED), replace=False)
        return np.asarray(rows[in_order_of(self.codes[rows])])

    def lies_within(self, other: "Key") -> bool:
        """Whether each of its values goes with only one of the other's."""
        return is_constant_within(other.codes, self.codes)
