"""The columns of a scored table that had no role. They are read only if a diagnosis asks for them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from heldout.arrays import Array, is_constant_within, pick
from heldout.data.columns import to_coded
from heldout.data.frames import FrameTable
from heldout.data.given import Given
from heldout.data.table import Column, Table
from heldout.dependence.columns import plain_columns, saved_indexes
from heldout.errors import InputError
from heldout.words import quoted


class OtherColumns:
    """Call it for at least the columns that are asked for, or all, with a value for each row of the sample."""

    def __init__(self, table: Table | None, given: Given, source_rows: Array | None) -> None:
        arguments = given.arguments
        used = {name for argument, name in arguments.own_names.items() if not argument.startswith("by")}
        table = table or FrameTable({})
        used |= {*saved_indexes(table), *table.value_columns}
        self._names = [name for name in table.names if name not in used]
        self._table = table.frozen(self._names) if self._names else None
        self._stamps = {path: _stamp(path) for path in map(Path.absolute, table.paths)}
        self._n_given, self._kept, self._source_rows = arguments.n_given, arguments.kept, source_rows
        self._unit = None if given.long_table is None else given.long_table.unit.codes

    def __call__(self, asked: Sequence[str] | None) -> dict[str, Column]:
        if self._table is None:
            return {}
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                raise InputError(f"{quoted(path.name)} has changed or gone since it was scored. Score it again.")
        names = self._names
        if asked and set(asked) <= set(names):
            names = [name for name in names if name in asked]
        columns = _read(self._table, names)
        return {name: pick(column, self._source_rows) for name, column in columns.items() if self._is_of_rows(column)}

    def _is_of_rows(self, column: Column) -> bool:
        """Not if its rows held sequences, or if it varies between the rows of an item, as with the model."""
        if len(column) != self._n_given:
            return False
        return self._unit is None or is_constant_within(to_coded(pick(column, self._kept)).codes, self._unit)


def _read(table: Table, names: list[str]) -> dict[str, Column]:
    """A frame may hold lists or other objects, which describe no slice. What is unclear in a file is a question."""
    if isinstance(table, FrameTable):
        return plain_columns(table, names)
    try:
        return table.read(dict.fromkeys(names, "feature"))
    except InputError as error:
        raise InputError(f"{error} Or search other columns only, with columns= (--slice-by).") from error


def _stamp(path: Path) -> tuple[int, int] | None:
    """None for a pipe, whose copy stays as it is."""
    with suppress(OSError):
        if path.is_file():
            return path.stat().st_size, path.stat().st_mtime_ns
    return None
