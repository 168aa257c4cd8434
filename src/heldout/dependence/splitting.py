"""Dependence in data that is only to be split."""

from heldout.data.arguments import Arguments
from heldout.data.columns import to_coded, to_numbers
from heldout.data.labels import holds_classes
from heldout.data.sample import RowOptions, SampleArguments
from heldout.data.table import Table
from heldout.dependence.columns import array_columns, index_columns, table_columns
from heldout.dependence.finder import Clues, Dependence, find_dependence
from heldout.dependence.signals import Signal

_ROW_COUNTER = "the table"


class RowsToSplit(SampleArguments):
    """The groups, times and classes of data that has no task, and so makes no Sample."""

    def __init__(self, table: Table | None, X: object, y: object, options: RowOptions) -> None:
        arguments = Arguments(table)
        arguments.add("y", y, "label")
        super().__init__(arguments, options)
        if table is not None and not arguments.column_names:
            arguments.add(_ROW_COUNTER, table.names[0], "feature", may_be_empty=True)
        arguments.load(beside=X if table is None else None)
        self._X, self._y = X, y
        self.n_rows, self.times = arguments.n_given, self.time()
        has_classes = "y" in arguments and holds_classes(arguments["y"])
        self.strata = to_coded(arguments["y"]).codes if has_classes else None

    def dependence(self) -> Dependence:
        if self.times is not None:  # a split by time lets subjects and copies fall where they lie
            return Dependence()
        arguments, table, target = self._arguments, self._arguments.table, None
        used = {name for key, name in arguments.column_names.items() if key != _ROW_COUNTER}
        if "y" in arguments:
            values = to_numbers(arguments["y"], "y") if self.strata is None else self.strata
            target = Signal(values, holds_classes=self.strata is not None)
            used.add(arguments.own_name("y") or "")
        if table is None:
            features = array_columns(self._X)
        else:
            names = [name for name in table.names if name not in used]
            features = table_columns(table, names, None)
        columns = features | index_columns({"X": self._X, "y": self._y}, None)
        clues = Clues(
            columns,
            target,
            self.groups(),
            not_features={origin for origin in columns if origin.is_index},
            are_named=table is not None,
            opaque=None if features else self._X,
            fits_models=False,
        )
        return find_dependence(clues)
