"""Collects a call's per-row arguments, given as values or as column names, and checks that they line up."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, count_rows
from heldout.data.columns import is_pandas, missing_rows, to_column, to_numbers
from heldout.data.frames import FrameTable
from heldout.data.matrices import matrix_columns, one_hot_labels
from heldout.data.table import Coded, Column, Role, Table
from heldout.data.tensors import without_tensors
from heldout.errors import InputError, NoRowsError, require_choice
from heldout.words import counted, joined, quoted


@dataclass(frozen=True)
class Joined:
    """A column of a second table, with its rows put in the order of the first."""

    column: Column
    name: str
    table: Table
    rows: Array


@dataclass(frozen=True)
class _Request:
    given: object
    role: Role
    may_be_empty: bool


class Arguments:
    """Per-row arguments. Declare each with `add`, call `load` once, then look columns up by argument name."""

    def __init__(self, table: Table | None = None) -> None:
        self.table = table
        self.kept: Array | None = None
        self.n_given = 0
        self.notes: list[str] = []
        self.column_names: dict[str, str] = {}
        self.one_hot: dict[str, Coded] = {}  # the labels that were given as a column for each class
        self._matrices: dict[str, list[str]] = {}
        self._requests: dict[str, _Request] = {}
        self._columns: dict[str, Column] = {}

    def add(self, argument: str, given: object, role: Role, *, may_be_empty: bool = False) -> None:
        """Declare an argument. None is an argument that was left out."""
        if given is None:
            return
        if isinstance(given, str):
            if self.table is None:
                raise InputError(f"{argument} is the name {quoted(given)}, but no table was passed to look it up in.")
            self.column_names[argument] = self.table.resolve(given)
        given = without_tensors(given)
        if role == "label" and (labels := one_hot_labels(given, argument)) is not None:
            self.one_hot[argument] = labels
        self._requests[argument] = _Request(given, role, may_be_empty)

    def add_matrix(self, argument: str, given: object) -> dict[str, str | None]:
        """Declare several numbers a row. Gives the argument that stands for each column, with the column's name."""
        given = without_tensors(given)
        if isinstance(given, list | tuple) and given and (self.listed_columns(given) or isinstance(given[0], Joined)):
            columns: list[tuple[str | None, object]] = [(None, column) for column in given]
        else:
            columns = matrix_columns(given, argument) or [(None, given)]
        names = {}
        for position, (name, values) in enumerate(columns):
            column = argument if len(columns) == 1 else f"{argument}[:, {position}]"
            self.add(column, values, "number")
            names[column] = name or self.own_name(column)
        self._matrices[argument] = list(names)
        return names

    def listed_columns(self, given: object) -> list[str]:
        """The names, if this is a list of column names and not a list with one value a row."""
        if self.table is None or not isinstance(given, list | tuple) or len(given) > len(self.table.names):
            return []
        are_names = all(isinstance(name, str) for name in given) and len(set(given)) == len(given)
        return list(given) if are_names else []

    def load(self, missing: str = "error", beside: object = None) -> None:
        """Read and check everything. `beside` is X, whose rows the arguments must match."""
        require_choice("way to treat missing values", missing, ("error", "drop"))
        roles: dict[str, Role] = {}
        for argument, name in self.column_names.items():
            roles.setdefault(name, self._requests[argument].role)
        from_table = self.table.read(roles) if self.table is not None and roles else {}
        for argument, request in self._requests.items():
            named = self.column_names.get(argument)
            given = request.given.column if isinstance(request.given, Joined) else request.given
            given = self.one_hot.get(argument, given)
            self._columns[argument] = to_column(given, argument) if named is None else from_table[named]
        self._check_lengths(beside)
        self._check_indexes(beside)
        self._handle_missing(missing)

    def __contains__(self, argument: str) -> bool:
        return argument in self._requests

    def __getitem__(self, argument: str) -> Column:
        return self._columns[argument]

    @property
    def n_dropped(self) -> int:
        return 0 if self.kept is None else self.n_given - len(self.kept)

    @property
    def borrowed(self) -> list[Array]:
        """The arrays that may be the caller's own, as they did not come from a file."""
        is_frame = isinstance(self.table, FrameTable)
        return [
            column.codes if isinstance(column, Coded) else column
            for argument, column in self._columns.items()
            if not isinstance(self._requests[argument].given, Joined)
            and (is_frame or argument not in self.column_names)
        ]

    def title(self, argument: str) -> str:
        """What a message calls the argument."""
        is_column = argument in self.column_names or isinstance(self._requests[argument].given, Joined)
        return f"Column {quoted(self.own_name(argument))}" if is_column else argument

    def own_name(self, argument: str) -> str | None:
        """The name of the column or series behind the argument, if it has one."""
        name = self.column_names.get(argument) or getattr(self._requests[argument].given, "name", None)
        return name if isinstance(name, str) and name else None

    @property
    def own_names(self) -> dict[str, str]:
        """Those of all the arguments that have one."""
        return {argument: name for argument in self._requests if (name := self.own_name(argument))}

    def numbers(self, argument: str, *, finite: bool = True) -> Array:
        """The argument as floats."""
        values = to_numbers(self[argument], self.title(argument))
        if finite and (infinite := np.isinf(values)).any():
            raise InputError(f"{self.title(argument)} is infinite in {self.where(infinite, argument)}.")
        return values

    def matrix(self, argument: str) -> Array:
        """What `add_matrix` declared, as floats by row and column."""
        return np.column_stack([self.numbers(column) for column in self._matrices[argument]])

    def where(self, mask: Array, argument: str | None = None) -> str:
        """Such as "3 rows (first: line 18)"."""
        first = int(mask.argmax() if self.kept is None else self.kept[mask.argmax()])
        place = f"row {first}" if self.table is None else self.table.locate(first)
        if argument is not None and isinstance(given := self._requests[argument].given, Joined):
            place = given.table.locate(given.rows[first])
        count = int(mask.sum())
        return f"{counted(count, 'row')} ({'first: ' if count > 1 else ''}{place})"

    def _check_lengths(self, beside: object) -> None:
        lengths = {self.title(argument): len(column) for argument, column in self._columns.items()}
        if beside is not None:
            lengths["X"] = count_rows(beside)
        if len(set(lengths.values())) > 1:
            sizes = joined(f"{title} has {length:,}" for title, length in lengths.items())
            raise InputError(f"The arguments differ in their number of rows: {sizes}.")
        self.n_given = max(lengths.values(), default=0)
        if self.n_given == 0:
            raise NoRowsError("There are no rows to evaluate.")

    def _check_indexes(self, beside: object) -> None:
        given = {argument: request.given for argument, request in self._requests.items()}
        given["the table"] = self.table.frame if isinstance(self.table, FrameTable) else beside
        indexes = [(name, held.index) for name, held in given.items() if is_pandas(held) and hasattr(held, "index")]
        for position, (name, index) in enumerate(indexes):
            for other_name, other in indexes[:position]:
                # Other labels altogether, as on a fresh Series of predictions, say nothing about the order.
                if not index.equals(other) and index.isin(other).all():
                    raise InputError(
                        f"{other_name} and {name} have the same pandas index in different orders, so it is unclear "
                        "which rows belong together. Align them with .reindex(), or pass .to_numpy() to go by position."
                    )

    def _handle_missing(self, missing: str) -> None:
        required = (argument for argument, request in self._requests.items() if not request.may_be_empty)
        gaps = {argument: mask for argument in required if (mask := missing_rows(self[argument])) is not None}
        if not gaps:
            return
        if missing == "error":
            argument, mask = next(iter(gaps.items()))
            raise InputError(
                f"{self.title(argument)} is empty in {self.where(mask, argument)}. "
                'Fill the gaps, or leave those rows out with missing="drop" (--missing drop).'
            )
        dropped = np.logical_or.reduce(list(gaps.values()))
        titles = joined(dict.fromkeys(self.title(argument).replace("Column", "column", 1) for argument in gaps))
        if dropped.all():
            error = NoRowsError(f"No row is left after dropping those that are empty in {titles}.")
            error.dropped = len(dropped)
            raise error
        self.notes.append(f"Dropped {self.where(dropped)} with no value in {titles}.")
        self.kept = np.flatnonzero(~dropped)
        self._columns = {argument: column[self.kept] for argument, column in self._columns.items()}
