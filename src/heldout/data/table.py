"""What heldout needs from a table, whether it is a file or a frame in memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import DTypeLike

from heldout.arrays import Array
from heldout.errors import InputError


@dataclass(frozen=True)
class Coded:
    """Discrete values as positions in a tuple of distinct levels. A missing value has code -1."""

    codes: Array
    levels: tuple[Any, ...]

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Array | slice) -> "Coded":
        return Coded(self.codes[rows], self.levels)


@dataclass(frozen=True)
class Categories(Coded):
    """Text that its file declares categorical. `order` has the categories as declared, used or not."""

    order: tuple[str, ...]


def by_code(values: Iterable[object], codes: Array, gap: object, dtype: DTypeLike | None = None) -> Array:
    """Each row's value, given each level's. The code -1 picks the last item, so a missing row gets `gap`."""
    return np.asarray(np.array([*values, gap], dtype)[codes])


Column = Array | Coded
"""Text is Coded. Anything else is an array of booleans, integers, floats (NaN if missing) or datetime64 (NaT)."""

Role = Literal["label", "key", "number", "time", "feature"]
"""What a column is used for, which decides how a file's cells are read.

label    a truth or a prediction: numbers or class names
key      a group, id, fold or segment: compared, never computed with
number   a score or a weight
time     numbers or dates
feature  numbers, dates or text, whichever the cells hold
"""


class Table(ABC):
    """Named columns of equal length.

    Attributes
    ----------
    names
        The column names, in order.
    paths
        The files that it is read from.
    case
        Whether texts that differ only by case are to "keep" apart or to "fold", if the user said.
    weights
        The column that holds the rows' weights, if the format itself declares one.
    notes
        What a reader of the result must know about how the table was made.
    model_column, item_column, value_columns, cost_columns
        Those that the format itself declares, as an evaluation harness's does. Of costs, less is better.
    """

    names: Sequence[str]
    paths: Sequence[Path] = ()
    case: str | None = None
    weights: str | None = None
    notes: Sequence[str] = ()
    model_column: str | None = None
    item_column: str | None = None
    value_columns: Sequence[str] = ()
    cost_columns: Sequence[str] = ()

    @abstractmethod
    def resolve(self, name: str) -> str:
        """The table's own spelling of a name that a user typed. An unknown name raises InputError."""

    @abstractmethod
    def read(self, roles: Mapping[str, Role]) -> dict[str, Column]:
        """The columns with these resolved names, read in one pass."""

    def order_of(self, name: str) -> tuple[Any, ...]:
        """The categories of a column whose type orders them, from the lowest up. Other columns have none."""
        return ()

    def keeping_text(self, names: Sequence[str]) -> "Table":
        """The same table, in which these columns are text whatever their cells look like."""
        return self

    def frozen(self, names: Sequence[str]) -> "Table":
        """A table of at least these columns, which does not change along with the caller's frame."""
        return self

    @abstractmethod
    def locate(self, row: int) -> str:
        """Where a user finds the zero-based row, such as 'line 18 of "data.csv"'."""

    @abstractmethod
    def may_recur(self, name: str, first_rows: int | None) -> bool:
        """False if no value of the column recurs, or none in its first rows. That is far quicker than reading it."""


class _Named(Protocol):
    def resolve(self, name: str) -> str: ...


def has_column(table: _Named, name: str) -> bool:
    """Whether the name stands for exactly one column."""
    with suppress(InputError):
        return bool(table.resolve(name))
    return False


def declared_weights(tables: Iterable[Table]) -> str | None:
    """The column of weights, if any of the tables has one. To read it from a table without is then an error."""
    return next((table.weights for table in tables if table.weights), None)
