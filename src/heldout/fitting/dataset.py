"""Checks the data that `evaluate` is given, and separates the features from everything else."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from heldout.arrays import Array, count_rows, pick
from heldout.data.arguments import Arguments
from heldout.data.columns import declared_order, to_coded
from heldout.data.frames import FrameTable, is_frame, to_frame
from heldout.data.owning import copied_features, detached
from heldout.data.predictions import Provenance
from heldout.data.sample import RowOptions, Sample, SampleArguments
from heldout.data.table import Column, Table
from heldout.data.task import Inputs, Labelling, Task, recognised_task
from heldout.data.tensors import without_tensors
from heldout.dependence.columns import (
    array_columns,
    index_columns,
    named_columns,
    plain_columns,
    saved_indexes,
    table_columns,
)
from heldout.dependence.finder import IF_INDEPENDENT, Clues, Dependence, find_dependence
from heldout.dependence.row_numbers import tells_the_target
from heldout.dependence.signals import Target, target_of
from heldout.errors import InputError
from heldout.files import as_table
from heldout.fitting.features import FeatureData, Kind, as_features, has_infinity, prepare, take_rows, to_columns
from heldout.fitting.params import FitParams
from heldout.fitting.stacking import TrainAndTest, unseen_classes, with_test_rows
from heldout.hints import FeaturesLike, Label, Missing, PerRow, TestRows
from heldout.plans.choice import leaves_out_segments, rolls
from heldout.words import counted, quoted

_NEVER_FEATURES = ("y", "groups", "time", "sample_weight")
_RULED_OUT = Dependence(is_ruled_out=True)


@dataclass(frozen=True, eq=False)
class Dataset:
    """The features, and all else that is known of the rows.

    Attributes
    ----------
    params
        By model.
    first_test_row
        Among the rows as they were given, if the user passed separate test rows.
    dropped_columns
        Those that the user named as no features. They may still describe where a model fails.
    """

    X: Any  # in the user's own kind of container
    sample: Sample
    provenance: Provenance = field(default_factory=Provenance)
    dependence: Dependence = field(default_factory=Dependence)
    infinite_at: Mapping[str, str] = field(default_factory=dict)  # only the built-in models object to it
    params: Mapping[str, FitParams] = field(default_factory=dict)
    first_test_row: int | None = None
    dropped_columns: Mapping[str, Column] = field(default_factory=dict)

    def __getitem__(self, rows: Array) -> "Dataset":
        copies = pick(self.dependence.loose_copies, rows)
        dependence = replace(self.dependence, loose_copies=copies)
        X, sample = take_rows(self.X, rows), self.sample[rows]
        dropped = {name: column[rows] for name, column in self.dropped_columns.items()}
        return replace(self, X=X, sample=sample, dependence=dependence, first_test_row=None, dropped_columns=dropped)

    def with_params_of(self, owner: str, candidates: Iterable[str]) -> "Dataset":
        """For the candidates of a `Tuned`, which all get its keywords."""
        return replace(self, params=dict.fromkeys(candidates, self.params.get(owner, FitParams())))

    @property
    def is_test(self) -> Array:
        """Which rows came as separate test rows."""
        rows = np.arange(len(self.sample)) if self.sample.source_rows is None else self.sample.source_rows
        return rows >= (self.first_test_row or np.inf)

    @property
    def n_values(self) -> int:
        """How many X stores."""
        if isinstance(self.X, list):
            return len(self.X)
        return int(self.X.nnz if sparse.issparse(self.X) else np.prod(self.X.shape))

    @cached_property
    def feature_columns(self) -> dict[str, Column]:
        """Empty for features that are not a table, such as texts, images or a sparse matrix."""
        if is_frame(X := self.X):
            table = FrameTable(X)
            return plain_columns(table, table.names)
        try:
            return to_columns(X) if len(getattr(X, "shape", ())) == 2 and not sparse.issparse(X) else {}
        except InputError:
            return {}

    @property
    def feature_names(self) -> list[str]:
        """Those of a matrix are x0, x1 and so on. Empty if X has no columns."""
        if is_frame(self.X):
            return list(FrameTable(self.X).names)
        shape: Sequence[int] = getattr(self.X, "shape", ())
        return [f"x{position}" for position in range(shape[1])] if len(shape) == 2 else []

    @property
    def named_features(self) -> dict[str, Column]:
        """`feature_columns`, under their `feature_names`."""
        prefix = "" if is_frame(self.X) else "x"
        return {prefix + name: column for name, column in self.feature_columns.items()}

    def columns_of_tested_rows(self, asked: Sequence[str] | None = None) -> dict[str, Column]:
        """All features and dropped columns, whatever is `asked`, of any separate test rows or else of all rows."""
        rows = None if self.first_test_row is None else np.flatnonzero(self.is_test)
        return {name: pick(column, rows) for name, column in {**self.named_features, **self.dropped_columns}.items()}

    @cached_property
    def prepared(self) -> tuple[Kind, Any]:
        return prepare(self.X, self.infinite_at)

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
    cv: object = "auto"
    test: TestRows | None = None
    params: Mapping[str, object] | None = None
    classes: Sequence[Label] | None = None


def make_dataset(
    request: FitRequest,
    task: type[Task] | None = None,
    is_task_stated: bool = False,
    is_picked: Callable[[str], bool] = lambda name: False,
) -> Dataset:
    """It shares no memory with the caller. Without a `task`, the target tells."""
    X, y = request.X, request.y
    if y is None:
        raise InputError("y is None. Pass the target's values, or the name of its column.")
    first_test_row = None
    if request.test is not None:
        X, y, first_test_row, n_rows = with_test_rows(X, y, request.test)
        _require_values_for_both(request.rows, first_test_row, n_rows)
    table = as_table(X)
    features = as_features(without_tensors(X)) if table is None else None
    arguments = Arguments(table)
    (task or Task).declare(arguments, "y", y)
    sample_arguments = SampleArguments(arguments, request.rows)
    drop = () if request.drop is None else request.drop
    dropped = [drop] if isinstance(drop, str) else list(drop)
    if table is None and dropped:
        raise InputError("drop names columns, but X is not a table with named columns.")
    arguments.load(request.missing, beside=features)
    labelling = Labelling(request.classes, request.pos_label, order=declared_order(request.y))
    inputs = Inputs(arguments, "y", labelling, is_task_stated=is_task_stated)
    coding = (task or recognised_task(inputs)).code_target(inputs)
    if request.classes is not None and not coding.task.is_categorical:
        raise InputError(
            f"classes= (--classes) lists classes, but the models, metrics or task call for {coding.task.noun}."
        )
    kept = arguments.kept
    sample = detached(sample_arguments.sample(coding.task, coding.truth), arguments.borrowed)
    clues = None if request.independent else _clues(request, arguments, sample)
    infinite_at: dict[str, str] = {}
    of_dropped: dict[str, Column] = {}
    if table is None:
        features = copied_features(features) if kept is None else take_rows(features, kept)
        dependence = _RULED_OUT if clues is None else _in_an_array(features, clues)
    else:
        dropped = [table.resolve(str(name)) for name in dropped]
        unused = [name for name in dropped if name not in arguments.own_names.values()]
        site = _site_column(table, arguments, sample) if leaves_out_segments(request.cv) else None
        if site is not None and site not in dropped and not is_picked(site):
            arguments.notes.append(
                f"Column {quoted(site)} is not a feature, as no model sees the segment it is tested on."
            )
            dropped.append(site)
        of_dropped = copy.deepcopy(plain_columns(table, unused, kept))
        features, dependence, infinite_at = _from_table(table, arguments, dropped, clues, is_picked)
    dataset = Dataset(
        features, dependence.applied_to(sample), Provenance(), dependence, infinite_at, {}, first_test_row, of_dropped
    )
    notes = arguments.notes if first_test_row is None else arguments.notes + unseen_classes(sample, dataset.is_test)
    names = dataset.feature_names
    origin = replace(arguments.origin("y"), features=tuple(names) if table else (), n_features=len(names))
    return replace(dataset, provenance=Provenance(tuple(notes), arguments.n_dropped, origin=origin))


def _require_values_for_both(rows: RowOptions, n_training: int, n_rows: int) -> None:
    for name, values in vars(rows).items():
        if not isinstance(values, str | None) and count_rows(values) == n_training:
            raise InputError(
                f"{name} has values for the training rows only. With test=, pass the name of a column that both "
                f"tables have, or {n_rows:,} values: the training rows' and then the test rows'."
            )


def _clues(request: FitRequest, arguments: Arguments, sample: Sample) -> Clues:
    indexed = (
        {"X": request.X, "y": request.y} if request.test is None else {"X": getattr(arguments.table, "indexed", None)}
    )
    indexes = index_columns(indexed, arguments.kept)
    target = target_of(sample)
    by = [name for argument, name in arguments.column_names.items() if argument.startswith("by")]
    has_time, is_rolled = sample.time is not None, rolls(request.cv)
    return Clues(
        indexes, target, sample.groups, has_time, is_rolled=is_rolled, segmenting=by, is_split=request.test is not None
    )


def _in_an_array(X: FeatureData, clues: Clues) -> Dependence:
    columns = array_columns(X)
    clues = replace(clues, columns={**columns, **clues.columns}, not_features=clues.columns)
    return find_dependence(replace(clues, are_named=False, opaque=None if columns else X))


def _from_table(
    table: Table, arguments: Arguments, dropped: list[str], clues: Clues | None, is_picked: Callable[[str], bool]
) -> tuple[object, Dependence, dict[str, str]]:
    """The features, what ties the rows together unless `clues` is None, and where a file's columns are infinite."""
    used = _columns_with_a_role(table, arguments)
    indexes = [name for name in saved_indexes(table) if name not in {*used, *dropped}]
    arguments.notes += [f"Column {quoted(name)} is a saved index, so it is not a feature." for name in indexes]
    others = [name for name in (*dropped, *indexes) if name not in used]
    names = [name for name in table.names if name not in {*used, *others, table.weights}]
    first = table.training if isinstance(table, TrainAndTest) else table
    is_users = isinstance(first, FrameTable) and not isinstance(first.frame, Mapping)
    users_frame = table if is_users and isinstance(table, FrameTable | TrainAndTest) else None
    read = {} if users_frame else table.read(dict.fromkeys(names, "feature"))
    lengths = {count_rows(users_frame.frame)} if isinstance(users_frame, FrameTable) else set(map(len, read.values()))
    if wrong := lengths - {arguments.n_given}:
        raise InputError(f"X has {counted(wrong.pop(), 'row')}, but y has {arguments.n_given:,}.")
    dependence = _RULED_OUT
    if clues is not None:
        kept = arguments.kept
        columns = table_columns(table, names, kept) if users_frame else named_columns(table, read, kept)
        rest = {**table_columns(table, others, kept), **clues.columns}
        dependence = find_dependence(replace(clues, columns=columns | rest, not_features=rest))
        left_out = _left_out(dependence, clues.target, is_picked)
        names = [name for name in names if name not in left_out]
    if not names:
        raise InputError(" ".join(["The table has no column left to use as a feature.", *dependence.sentences]))
    frame = users_frame.select(names) if users_frame else to_frame({name: read[name] for name in names})
    if isinstance(table, TrainAndTest):
        plain = read or plain_columns(table, names)
        arguments.notes += table.mismatches({name: plain[name] for name in names if name in plain})
    infinite = {name: pick(column, arguments.kept) for name, column in read.items() if has_infinity(column)}
    infinite_at = {name: arguments.where(np.isinf(column)) for name, column in infinite.items()}
    if arguments.kept is not None:
        frame = take_rows(frame, arguments.kept)
    elif users_frame:
        frame = copied_features(frame)
    return frame, dependence, infinite_at


def _columns_with_a_role(table: Table, arguments: Arguments) -> set[str]:
    used = set()
    for role, (argument, name) in product(_NEVER_FEATURES, arguments.own_names.items()):
        if argument.partition("[")[0] != role:  # one of several columns is named as in "time[0]"
            continue
        if _is_the_column(table, name, arguments, argument):
            used.add(name)
            if argument not in arguments.column_names:
                arguments.notes.append(f"Column {quoted(name)} was passed as {role}, so it is not a feature.")
    return used


def _site_column(table: Table, arguments: Arguments, sample: Sample) -> str | None:
    """The one column whose values are the segments. Quartiles and crossed columns still mean something in a new one."""
    by = {argument: name for argument, name in arguments.own_names.items() if argument.partition("[")[0] == "by"}
    if len(by) != 1 or sample.segments is None:
        return None
    ((argument, name),) = by.items()
    is_cut = len(to_coded(arguments[argument]).levels) > len(sample.segments.levels)
    return name if not is_cut and _is_the_column(table, name, arguments, argument) else None


def _left_out(dependence: Dependence, target: Target, is_picked: Callable[[str], bool]) -> set[str]:
    """A column that a model picks by name or position stays, as long as it cannot leak."""
    for key in dependence.row_numbers:
        if is_picked(key.origin.name) and tells_the_target(key, target):
            raise InputError(
                f"Column {quoted(key.origin.name)} only numbers the rows, and their order tells the target, but a "
                f"model picks it by name or position. Take it out of the model. {IF_INDEPENDENT}"
            )
    origins = [key.origin for key in (*dependence.row_numbers, dependence.subject, dependence.series) if key]
    return {origin.name for origin in origins if not origin.is_index and not is_picked(origin.name)}


def _is_the_column(table: Table, name: str, arguments: Arguments, argument: str) -> bool:
    """By its name, or by its values: evaluate(model, frame, frame["target"]) would hand the model its answers."""
    if argument in arguments.column_names:
        return True
    if name not in table.names:
        return False
    column = table.read({name: "key"})[name]
    if len(column) != arguments.n_given:
        return False
    return np.array_equal(to_coded(pick(column, arguments.kept)).codes, to_coded(arguments[argument]).codes)
