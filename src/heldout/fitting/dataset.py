"""Checks the data that `evaluate` is given, and separates the features from everything else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from heldout.arrays import Array, count_rows, pick
from heldout.data.arguments import Arguments
from heldout.data.columns import to_coded
from heldout.data.frames import FrameTable
from heldout.data.owning import copied_features, detached
from heldout.data.predictions import Provenance
from heldout.data.sample import RowOptions, Sample, SampleArguments
from heldout.data.table import Column, Table
from heldout.data.task import Inputs, Labelling, Task, recognised_task
from heldout.data.tensors import without_tensors
from heldout.dependence.columns import array_columns, index_columns, named_columns, saved_indexes, table_columns
from heldout.dependence.finder import IF_INDEPENDENT, Clues, Dependence, find_dependence
from heldout.dependence.row_numbers import tells_the_target
from heldout.dependence.signals import Signal
from heldout.errors import InputError
from heldout.files import to_frame
from heldout.files.sources import as_table
from heldout.fitting.features import Features, take_rows
from heldout.hints import FeaturesLike, Label, Missing, PerRow
from heldout.words import counted, quoted

_NEVER_FEATURES = ("y", "groups", "time", "sample_weight")
_RULED_OUT = Dependence(is_ruled_out=True)


@dataclass(frozen=True, eq=False)
class Dataset:
    features: Features
    sample: Sample
    provenance: Provenance = field(default_factory=Provenance)
    dependence: Dependence = field(default_factory=Dependence)

    def __getitem__(self, rows: Array) -> "Dataset":
        dependence = replace(self.dependence, loose_copies=pick(self.dependence.loose_copies, rows))
        return Dataset(Features(take_rows(self.features.given, rows)), self.sample[rows], dependence=dependence)

    @cached_property
    def labels(self) -> Array:
        """The target as the user wrote it."""
        return self.sample.task.decoded(self.sample.truth)


@dataclass(frozen=True)
class FitRequest:
    """The data that `evaluate` or `select` was given, as values or as the names of columns."""

    X: FeaturesLike
    y: PerRow
    rows: RowOptions = field(default_factory=RowOptions)
    drop: str | Sequence[str] | None = None
    pos_label: Label | None = None
    missing: Missing = "error"
    independent: bool = True
    is_rolled: bool = False  # the plan trains on earlier rows only


def make_dataset(
    request: FitRequest,
    task: type[Task] | None = None,
    *,
    is_task_stated: bool = False,
    is_picked_by_a_model: Callable[[str], bool] = lambda name: False,
) -> Dataset:
    """It shares no memory with the caller. Without a `task`, the target tells."""
    X, y, independent = request.X, request.y, request.independent
    if y is None:
        raise InputError("y is None. Pass the target's values, or the name of its column.")
    table = as_table(X)
    given = Features.of(without_tensors(X)).given if table is None else None
    arguments = Arguments(table)
    (task or Task).declare(arguments, "y", y)
    sample_arguments = SampleArguments(arguments, request.rows)
    dropped = [request.drop] if isinstance(request.drop, str) else list(() if request.drop is None else request.drop)
    if table is None and dropped:
        raise InputError("drop names columns, but X is not a table with named columns.")
    arguments.load(request.missing, beside=given)
    inputs = Inputs(arguments, "y", Labelling(pos_label=request.pos_label), is_task_stated=is_task_stated)
    coding = (task or recognised_task(inputs)).code_target(inputs)
    sample = detached(sample_arguments.sample(coding.task, coding.truth), arguments.borrowed)
    clues = Clues(
        index_columns({"X": X, "y": y}, arguments.kept) if not independent else {},
        Signal(sample.truth, sample.task.is_categorical) if sample.truth.ndim == 1 else None,
        sample.groups,
        has_time=sample.time is not None,
        is_rolled=request.is_rolled,
        segmenting=[name for argument, name in arguments.column_names.items() if argument.startswith("by")],
    )
    if table is None:
        given = copied_features(given) if arguments.kept is None else take_rows(given, arguments.kept)
        found = _RULED_OUT if independent else _in_an_array(given, clues)
    else:
        dropped = [table.resolve(str(name)) for name in dropped]
        given, found = _from_table(table, arguments, dropped, None if independent else clues, is_picked_by_a_model)
    return Dataset(
        Features(given), found.applied_to(sample), Provenance(tuple(arguments.notes), arguments.n_dropped), found
    )


def _in_an_array(X: Any, clues: Clues) -> Dependence:
    columns = array_columns(X)
    opaque = None if columns else X
    return find_dependence(
        replace(clues, columns={**columns, **clues.columns}, not_features=clues.columns, are_named=False, opaque=opaque)
    )


def _from_table(
    table: Table, arguments: Arguments, dropped: list[str], clues: Clues | None, is_picked: Callable[[str], bool]
) -> tuple[Any, Dependence]:
    """The features, and what ties the rows together unless `clues` is None."""
    used = _columns_with_a_part(table, arguments)
    indexes = [name for name in saved_indexes(table) if name not in {*used, *dropped}]
    arguments.notes += [f"Column {quoted(name)} is a saved index, so it is not a feature." for name in indexes]
    others = [name for name in (*dropped, *indexes) if name not in used]
    names = [name for name in table.names if name not in {*used, *others}]
    users_frame = table if isinstance(table, FrameTable) and not isinstance(table.frame, Mapping) else None
    read = {} if users_frame else table.read(dict.fromkeys(names, "feature"))
    lengths = {count_rows(users_frame.frame)} if users_frame else set(map(len, read.values()))
    if wrong := lengths - {arguments.n_given}:
        raise InputError(f"X has {counted(wrong.pop(), 'row')}, but y has {arguments.n_given:,}.")
    found = _RULED_OUT
    if clues is not None:
        features = (
            table_columns(table, names, arguments.kept) if users_frame else named_columns(table, read, arguments.kept)
        )
        rest = {**table_columns(table, others, arguments.kept), **clues.columns}
        found = find_dependence(replace(clues, columns=features | rest, not_features=rest))
        left_out = _left_out(found, clues.target, is_picked)
        names = [name for name in names if name not in left_out]
    if not names:
        raise InputError(" ".join(["The table has no column left to use as a feature.", *found.sentences]))
    frame = users_frame.select(names) if users_frame else to_frame({name: read[name] for name in names})
    if arguments.kept is not None:
        return take_rows(frame, arguments.kept), found
    return copied_features(frame) if users_frame else frame, found


def _columns_with_a_part(table: Table, arguments: Arguments) -> set[str]:
    used = set()
    for argument in [
        *_NEVER_FEATURES,
        *(name for name in arguments.column_names if name.startswith(("groups[", "time["))),
    ]:
        if argument in arguments.column_names:
            used.add(arguments.column_names[argument])
        elif argument in arguments and (name := _column_passed_as_values(table, arguments, argument)):
            arguments.notes.append(f"Column {quoted(name)} was passed as {argument}, so it is not a feature.")
            used.add(name)
    return used


def _left_out(found: Dependence, target: Signal | None, is_picked: Callable[[str], bool]) -> set[str]:
    """A column that a model picks by name or position stays, as long as it cannot leak."""
    for key in found.row_numbers:
        if is_picked(key.origin.name) and tells_the_target(key, target):
            raise InputError(
                f"Column {quoted(key.origin.name)} only numbers the rows, and their order tells the target, but a "
                f"model picks it by name or position. Take it out of the model. {IF_INDEPENDENT}"
            )
    origins = [one.origin for one in (*found.row_numbers, found.subject, found.series) if one is not None]
    return {origin.name for origin in origins if not origin.is_index and not is_picked(origin.name)}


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
