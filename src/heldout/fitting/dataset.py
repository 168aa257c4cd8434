"""Checks the data that `evaluate` is given, and separates the features from everything else."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data import labels
from heldout.data.arguments import Arguments
from heldout.data.columns import are_whole, is_text, to_coded
from heldout.data.frames import FrameTable
from heldout.data.sample import Sample, SampleArguments, Target
from heldout.data.table import Coded, Column, Table
from heldout.errors import InputError
from heldout.files import to_frame
from heldout.files.sources import as_table
from heldout.fitting.features import Features, take_rows
from heldout.words import counted, quoted

_NEVER_FEATURES = ("y", "groups", "time", "sample_weight")
_SAVED_INDEX_NAMES = ("column 1", "Unnamed: 0", "")  # in a table sorted by its target, row numbers would leak it
_MOST_CLASSES_OF_SINGLE_ROWS = 20


@dataclass(frozen=True, eq=False)
class Dataset:
    features: Features
    sample: Sample
    notes: tuple[str, ...] = ()
    dropped_columns: Callable[[], dict[str, Column]] = dict

    def __getitem__(self, rows: Array) -> "Dataset":
        return Dataset(Features(take_rows(self.features.given, rows)), self.sample[rows])

    @cached_property
    def labels(self) -> Array:
        """The target as the user wrote it."""
        return self.sample.target.labels(self.sample.target.values)


def make_dataset(
    X: Any,
    y: Any,
    *,
    drop: Any = None,
    pos_label: Any = None,
    has_classes: bool | None = None,
    missing: str = "error",
    **per_row: Any,
) -> Dataset:
    """`per_row` holds sample_weight, groups, by and time."""
    if y is None:
        raise InputError("y is None. Pass the target's values, or the name of its column.")
    table = as_table(X)
    features = Features.of(X) if table is None else None
    arguments = Arguments(table)
    arguments.add("y", y, "label")
    sample_arguments = SampleArguments(arguments, **per_row)
    dropped = [] if drop is None else [drop] if isinstance(drop, str) else list(drop)
    if table is None and dropped:
        raise InputError("drop names columns, but X is not a table with named columns.")
    arguments.load(missing, beside=None if features is None else features.given)
    if table is not None:
        features = _table_features(table, arguments, {table.resolve(str(name)) for name in dropped})
    assert features is not None
    if arguments.kept is not None:
        features = Features(take_rows(features.given, arguments.kept))
    sample = sample_arguments.sample(_target(arguments, has_classes, pos_label))
    return Dataset(features, sample, tuple(arguments.notes), partial(_readable_columns, table, dropped, arguments.kept))


def _readable_columns(table: Table | None, names: list[Any], kept: Array | None) -> dict[str, Column]:
    """A column may have been dropped just because it cannot be read."""
    columns: dict[str, Column] = {}
    for name in names:
        with suppress(InputError):
            assert table is not None
            columns |= table.read({table.resolve(str(name)): "feature"})
    return columns if kept is None else {name: column[kept] for name, column in columns.items()}


def _table_features(table: Table, arguments: Arguments, dropped: set[str]) -> Features:
    for argument in [*_NEVER_FEATURES, *(name for name in arguments.column_names if name.startswith("groups["))]:
        if argument in arguments.column_names:
            dropped.add(arguments.column_names[argument])
        elif argument in arguments and (name := _column_passed_as_values(table, arguments, argument)):
            arguments.notes.append(f"Column {quoted(name)} was passed as {argument}, so it is not a feature.")
            dropped.add(name)
    if table.names[0] in _SAVED_INDEX_NAMES and table.names[0] not in dropped and "column 2" not in table.names:
        arguments.notes.append("The first column has no name, so it was taken for row numbers and is not a feature.")
        dropped.add(table.names[0])
    names = [name for name in table.names if name not in dropped]
    if not names:
        raise InputError("The table has no column left to use as a feature.")
    if isinstance(table, FrameTable) and not isinstance(table.frame, Mapping):
        frame = table.select(names)
    else:
        frame = to_frame(table.read(dict.fromkeys(names, "feature")))
    if frame.shape[0] != arguments.n_given:
        raise InputError(f"X has {counted(frame.shape[0], 'row')}, but y has {arguments.n_given:,}.")
    return Features(frame)


def _column_passed_as_values(table: Table, arguments: Arguments, argument: str) -> str | None:
    """As in evaluate(model, frame, frame["target"]), which would hand the model its answers."""
    name = arguments.own_name(argument)
    if name is None or name not in table.names:
        return None
    column: Column = table.read({name: "key"})[name]
    if len(column) != arguments.n_given:
        return None
    own, passed = to_coded(column if arguments.kept is None else column[arguments.kept]), to_coded(arguments[argument])
    return name if np.array_equal(own.codes, passed.codes) else None


def _target(arguments: Arguments, has_classes: bool | None, pos_label: Any) -> Target:
    column, title = arguments["y"], arguments.title("y")
    if has_classes is None:
        has_classes = pos_label is not None or labels.holds_classes(column)
    if not has_classes:
        if is_text(column):
            raise InputError(f"{title} holds text, but the models, metrics or task call for regression.")
        return Target(arguments.numbers("y").astype(np.float64, copy=False))
    if not are_whole(column):
        raise InputError(f"{title} holds fractions, but the models, metrics or task call for classes.")
    coded: Coded = to_coded(column)
    classes = labels.shared_classes({title: coded})
    codes = labels.class_codes(coded, classes, title)
    if codes.min() == codes.max():
        raise InputError(f"{title} holds only the class {quoted(coded.levels[0])}, so there is nothing to learn.")
    if np.count_nonzero(np.bincount(codes) == 1) > max(_MOST_CLASSES_OF_SINGLE_ROWS, 0.8 * len(codes)):
        raise InputError(
            f"{title} has {len(classes):,} different values in {counted(len(codes), 'row')}, so it looks like an id, "
            "not like classes. Name the column that should be predicted."
        )
    positive = labels.stated_positive(classes, pos_label)
    return Target(codes, classes, labels.rarer_class(codes) if positive is None and len(classes) == 2 else positive)
