"""Collects a call's per-row arguments, given as values or as column names, and checks that they line up."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, count_rows
from heldout.blocks import row_by_row
from heldout.data.columns import (
    blank_as_missing,
    declared_order,
    is_pandas,
    missing_rows,
    to_coded,
    to_column,
    to_numbers,
)
from heldout.data.frames import FrameTable, NamedColumns, matrix_columns, numeric_matrix, one_hot_labels
from heldout.data.labels import find_class
from heldout.data.naming import DataNames, file_titles
from heldout.data.table import Coded, Column, Role, Table
from heldout.data.tensors import without_tensors
from heldout.errors import InputError, NoRowsError, require_choice
from heldout.hints import Label
from heldout.words import counted, joined, quoted

COUNT = "count"
"""The argument that says how many rows each row stands for."""


@dataclass(frozen=True)
class Joined:
    """A column of one of several tables, with its rows in the order that all share."""

    column: Column
    name: str
    table: Table
    rows: Array

    def locate(self, row: int) -> str:
        return self.table.locate(self.rows[row])


class Arguments:
    """Per-row arguments. Declare each with `add`, call `load` once, then look columns up by argument name.

    Attributes
    ----------
    kept
        The rows that remain, if some were dropped.
    n_dropped
        The rows with missing values.
    one_hot
        The labels that were given as a column for each class.
    matrices
        What `add_matrix` gave.
    """

    def __init__(self, table: Table | None = None) -> None:
        self.table = table
        self.kept: Array | None = None
        self.n_given = self.n_dropped = 0
        self.notes = [] if table is None else list(table.notes)
        self.column_names: dict[str, str] = {}
        self.one_hot: dict[str, Coded] = {}
        self.matrices: dict[str, dict[str, str | None]] = {}
        self._given: dict[str, object] = {}
        self._in_block: dict[str, tuple[str, int]] = {}  # the columns of an array that is kept whole
        self._roles: dict[str, Role] = {}
        self._required: list[str] = []
        self._labels: list[str] = []
        self._columns: dict[str, Column] = {}

    def add(self, argument: str, given: object, role: Role, may_be_empty: bool = False) -> None:
        """Declare an argument. None is an argument that was left out."""
        if given is None:
            return
        if isinstance(given, str):
            if self.table is None:
                raise InputError(f"{argument} is the name {quoted(given)}, but no table was passed to look it up in.")
            name = self.column_names[argument] = self.table.resolve(given)
            self._roles.setdefault(name, role)
        given = self._given[argument] = without_tensors(given)
        if role == "label":
            self._labels.append(argument)
        if role == "label" and (labels := one_hot_labels(given, argument)) is not None:
            self.one_hot[argument] = labels
        if not may_be_empty:
            self._required.append(argument)

    def add_matrix(
        self, argument: str, given: object, role: Role = "number", may_be_empty: bool = False
    ) -> dict[str, str | None]:
        """Declare several numbers a row. Gives the argument that stands for each column, with the column's name."""
        given = without_tensors(given)
        if (block := numeric_matrix(given)) is not None:
            self.add(argument, block, "number", may_be_empty)
            places = {f"{argument}[:, {position}]": (argument, position) for position in range(block.shape[1])}
            self._in_block |= places
            self.matrices[argument] = dict.fromkeys(places)
            return self.matrices[argument]
        listed = given if isinstance(given, list | tuple) else ()
        if listed and (self.listed_columns(listed) or isinstance(listed[0], Joined)):
            columns: NamedColumns = [(None, column) for column in listed]
        else:
            columns = matrix_columns(given, argument) or [(None, given)]
        names = self.matrices[argument] = {}
        for position, (name, values) in enumerate(columns):
            column = argument if len(columns) == 1 else f"{argument}[:, {position}]"
            self.add(column, values, role, may_be_empty)
            names[column] = name or self.own_name(column)
        return names

    def listed_columns(self, given: object) -> list[str]:
        """The names, if this is a list of column names and not a list with one value a row."""
        if self.table is None or not isinstance(given, list | tuple) or len(given) > len(self.table.names):
            return []
        are_text = all(isinstance(name, str) for name in given)
        return list(given) if are_text and len(set(given)) == len(given) else []

    def load(self, missing: str = "error", beside: object = None, padding: tuple[str, Label] | None = None) -> None:
        """Read and check everything.

        `beside` is X, whose rows the arguments must match. `padding` is an argument, with a label that marks no row.
        """
        require_choice("way to treat missing values", missing, ("error", "drop"))
        from_table = self.table.read(self._roles) if self.table is not None and self._roles else {}
        blocks = {block for block, _ in self._in_block.values()}
        for argument, given in self._given.items():
            if argument in blocks:
                self._columns[argument] = np.asarray(given)
            elif argument in self.column_names:
                self._columns[argument] = from_table[self.column_names[argument]]
            else:
                values = given.column if isinstance(given, Joined) else given
                self._columns[argument] = to_column(self.one_hot.get(argument, values), argument)
        self._check_lengths(beside)
        self._check_indexes(beside)
        if padding is not None:
            self._drop_padding(*padding)
        self._columns |= {argument: blank_as_missing(self._columns[argument]) for argument in self._labels}
        self._handle_missing(missing)

    def __contains__(self, argument: str) -> bool:
        return argument in self._given

    def __getitem__(self, argument: str) -> Column:
        if argument in self._in_block:
            block, position = self._in_block[argument]
            return np.asarray(self._columns[block])[:, position]
        return self._columns[argument]

    def side_by_side(self, columns: Sequence[str]) -> Array:
        """These arguments as a matrix. An array that was given whole keeps its type, and is not copied."""
        if columns[0] not in self._in_block:
            given = (self[name] for name in columns)
            as_they_are = [column for column in given if isinstance(column, np.ndarray) and column.dtype.kind in "biu"]
            if len(as_they_are) == len(columns):
                return np.array(as_they_are).T
            return np.array([self.numbers(name, finite=False) for name in columns]).T
        block = np.asarray(self._columns[self._in_block[columns[0]][0]])
        order = [self._in_block[name][1] for name in columns]
        return block if order == list(range(block.shape[1])) else block[:, order]

    @property
    def borrowed(self) -> list[Array]:
        """The arrays that may be the caller's own, as they did not come from a file."""
        from_file = {name for name, given in self._given.items() if isinstance(given, Joined)}
        if not isinstance(self.table, FrameTable):
            from_file.update(self.column_names)
        columns = (column for name, column in self._columns.items() if name not in from_file)
        return [column.codes if isinstance(column, Coded) else column for column in columns]

    def title(self, argument: str) -> str:
        """What a message calls the argument."""
        is_column = argument in self.column_names or isinstance(self._given.get(argument), Joined)
        return f"Column {quoted(self.own_name(argument))}" if is_column else argument

    def own_name(self, argument: str) -> str | None:
        """The name of the column or series behind the argument, if it has one."""
        name = self.column_names.get(argument) or getattr(self._given.get(argument), "name", None)
        return name if isinstance(name, str) and name else None

    def order_of(self, argument: str) -> tuple[Label, ...]:
        """The categories of an ordered categorical, from the lowest up. Other columns have none."""
        if self.table is not None and argument in self.column_names:
            return self.table.order_of(self.column_names[argument])
        given = self._given.get(argument)
        return given.table.order_of(given.name) if isinstance(given, Joined) else declared_order(given)

    @property
    def own_names(self) -> dict[str, str]:
        """Those of all the arguments that have one."""
        return {argument: name for argument in self._given if (name := self.own_name(argument))}

    def origin(self, target: str) -> DataNames:
        """`target` is the argument of the truth, which may stand for several columns."""
        names = [name for argument, name in self.own_names.items() if argument.partition("[")[0] == target]
        return DataNames(file_titles(self.table.paths if self.table else ()), tuple(names))

    def numbers(self, argument: str, *, finite: bool = True) -> Array:
        """The argument as floats."""
        title = self.title(argument)
        values = to_numbers(self[argument], title)
        if finite and (infinite := row_by_row(np.isinf, values)).any():
            raise InputError(f"{title} is infinite in {self.where(infinite, argument)}.")
        return values

    def where(self, mask: Array, argument: str | None = None) -> str:
        """Such as "3 rows (first: line 18)"."""
        first = int(mask.argmax() if self.kept is None else self.kept[mask.argmax()])
        place = f"row {first}" if self.table is None else self.table.locate(first)
        if argument is not None and isinstance(given := self._given.get(argument), Joined):
            place = given.locate(first)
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
        """Other labels altogether, as on a fresh Series of predictions, say nothing about the order."""
        frame = self.table.frame if isinstance(self.table, FrameTable) else beside
        earlier: dict[str, object] = {}
        for name, values in (self._given | {"the table": frame}).items():
            if not (is_pandas(values) and hasattr(values, "index")):
                continue
            for other_name, other in earlier.items():
                if values.index.equals(other):
                    continue
                if (
                    (is_shared := values.index.isin(other)).any()
                    and not is_shared.all()
                    and isinstance(values.index[0], str)
                ):
                    raise InputError(
                        f"{other_name} and {name} have only some labels of their pandas indexes in common. "
                        "Align them with .reindex(), or pass .to_numpy() to go by position."
                    )
                if is_shared.all():
                    raise InputError(
                        f"{other_name} and {name} have the same pandas index in different orders, so it is unclear "
                        "which rows belong together. Align them with .reindex(), or pass .to_numpy() to go by position."
                    )
            earlier[name] = values.index

    def _drop_padding(self, argument: str, label: Label) -> None:
        if argument in self.matrices:
            raise InputError("ignore= (--ignore) names a label of padding, so it needs one label a row or a token.")
        column = to_coded(self[argument])
        if (position := find_class(label, column.levels)) is None:
            return
        kept = np.flatnonzero(column.codes != position)
        if not len(kept):
            raise NoRowsError(f"{self.title(argument)} is {quoted(label)} in every row, and that label is ignored.")
        self.notes.append(f"Ignored {counted(len(column) - len(kept), 'row')} with the label {quoted(label)}.")
        self.keep(kept)

    def _handle_missing(self, missing: str) -> None:
        masks = {argument: missing_rows(self[argument]) for argument in self._required}
        gaps = {argument: mask for argument, mask in masks.items() if mask is not None}
        if not gaps:
            return
        if missing == "error":
            argument, mask = next(iter(gaps.items()))
            raise InputError(
                f"{self.title(argument)} is empty in {self.where(mask, argument)}. "
                'Fill the gaps, or leave those rows out with missing="drop" (--missing drop).'
            )
        dropped = np.logical_or.reduce(list(gaps.values()))
        empty = (self.title(argument).replace("Column", "column", 1) for argument in gaps)
        titles = joined(dict.fromkeys(empty))
        if dropped.all():
            error = NoRowsError(f"No row is left after dropping those that are empty in {titles}.")
            error.dropped = len(dropped)
            raise error
        self.n_dropped, standing_for = int(dropped.sum()), ""
        if COUNT in self:
            self.n_dropped = int(np.nansum(self.numbers(COUNT)[dropped]))
            standing_for = f" By the counts, that is {counted(self.n_dropped, 'row')}."
        self.notes.append(f"Dropped {self.where(dropped)} with no value in {titles}.{standing_for}")
        self.keep(np.flatnonzero(~dropped))

    def keep(self, rows: Array) -> None:
        """Only these of the rows that remain."""
        self.kept = rows if self.kept is None else self.kept[rows]
        self._columns = {argument: column[rows] for argument, column in self._columns.items()}
