"""Several tables, one under another."""

from collections.abc import Mapping, Sequence

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import is_text, shared_order, to_coded
from heldout.data.table import Coded, Column, Role, Table, by_code, declared_weights, has_column
from heldout.hints import Label

_WHICH_TABLE = "(file)"


class StackedTable(Table):
    """It has the columns that all share, spelled as in the first. With `models`, `model_column` names each table's."""

    def __init__(self, tables: Sequence[Table], models: Sequence[str] | None = None) -> None:
        self._tables, self._models, self._starts = tables, models, np.zeros(1, np.intp)
        self.names = [name for name in tables[0].names if all(has_column(table, name) for table in tables[1:])]
        self.paths = [path for table in tables for path in table.paths]
        self.notes = list(dict.fromkeys(note for table in tables for note in table.notes))
        self.weights = declared_weights(tables)
        self.model_column = None if models is None else _WHICH_TABLE
        self.item_column = tables[0].item_column if all(table.item_column for table in tables) else None
        self.value_columns = [name for name in tables[0].value_columns if name in self.names]
        self.cost_columns = tables[0].cost_columns

    def resolve(self, name: str) -> str:
        if name == self.model_column:
            return name
        first, *_ = [table.resolve(name) for table in self._tables]
        return first

    def read(self, roles: Mapping[str, Role]) -> dict[str, Column]:
        own, parts = {name: role for name, role in roles.items() if name != self.model_column}, []
        for table in self._tables:
            spelled = {name: table.resolve(name) for name in own}
            columns = table.read({spelled[name]: role for name, role in own.items()})
            parts.append({name: columns[spelled[name]] for name in own})
        sizes = [len(next(iter(part.values()))) for part in parts]
        self._starts = np.cumsum([0, *sizes])
        stacked = {name: stacked_column([part[name] for part in parts]) for name in own}
        if self._models is not None and _WHICH_TABLE in roles:
            levels = tuple(dict.fromkeys(self._models))
            stacked[_WHICH_TABLE] = Coded(np.repeat(list(map(levels.index, self._models)), sizes), levels)
        return stacked

    def order_of(self, name: str) -> tuple[Label, ...]:
        return shared_order([table.order_of(table.resolve(name)) for table in self._tables])

    def frozen(self, names: Sequence[str]) -> "StackedTable":
        return StackedTable([table.frozen(list(map(table.resolve, names))) for table in self._tables])

    def locate(self, row: int) -> str:
        at = int(np.searchsorted(self._starts, row, "right")) - 1
        return self._tables[at].locate(row - int(self._starts[at]))

    def parts(self) -> Array:
        """Each row's table, once some column has been read."""
        return np.repeat(np.arange(len(self._tables)), np.diff(self._starts))

    def may_recur(self, name: str, first_rows: int | None) -> bool:
        return True


def stacked_column(columns: Sequence[Column]) -> Column:
    """What is numbers in one table and text in another is text in all."""
    arrays = [column for column in columns if not isinstance(column, Coded)]
    if len(arrays) == len(columns):
        return np.concatenate(arrays)
    coded, position = list(map(to_coded, columns)), dict[Label, int]()
    as_text, codes = any(map(is_text, coded)), []
    for column in coded:
        levels = map(str, column.levels) if as_text else column.levels
        codes.append(by_code((position.setdefault(level, len(position)) for level in levels), column.codes, -1))
    return Coded(np.concatenate(codes), tuple(position))
