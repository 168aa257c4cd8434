"""The first pass: learns the task, classes, groups, segments and score bins that all partitions must agree on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, product
from heldout.data import labels
from heldout.data.class_coding import scores_by_class
from heldout.data.columns import are_whole, is_text, shared_order, to_coded
from heldout.data.frames import FrameTable
from heldout.data.given import Given
from heldout.data.output import Output
from heldout.data.predictions import Provenance
from heldout.data.sample import EMPTY_SEGMENT, RowOptions, Sample
from heldout.data.scores import ScoreKind
from heldout.data.table import Coded, Column
from heldout.data.task import Task, task_providing
from heldout.distributed.bins import ScoreSample
from heldout.distributed.partitions import Partitions
from heldout.errors import InputError
from heldout.hints import Label
from heldout.words import counted

MOST_CELLS = 2**21
_CELLS_OF_ALL_COLUMNS = 2**23
_MOST_CLASSES = 100_000
_RESCALED = {"logits", "confidences", "stated logits"}
_Samples = dict[tuple[str, int], ScoreSample]


@dataclass(frozen=True)
class Survey:
    """What all partitions must agree on.

    Attributes
    ----------
    example, outputs
        A few rows, which show the task, and their outputs.
    groups
        As text, since an id may be a number in one file and text in another.
    summary
        Of the truth, for the baseline.
    samples
        By model and class.
    """

    n_rows: int
    example: Sample
    outputs: dict[str, Output]
    score_kinds: dict[str, ScoreKind | None]
    is_weighted: bool
    groups: tuple[str, ...]
    segments: tuple[Label, ...]
    summary: Array
    samples: _Samples
    provenance: Provenance

    def coded(self, given: Given) -> tuple[Sample, dict[str | None, Output]]:
        """A partition, coded like every other. The model None is the constant baseline."""
        task, labelling = self.example.task, given.request.labelling
        for name, kind in self.score_kinds.items():
            given.models[name].kind = kind  # one partition's scores may look like another kind
        labelling = replace(labelling, classes=task.classes, pos_label=task.positive_class, order=task.order)
        _, truth, outputs = given.coding(type(task), labelling)
        groups = _recoded(given.rows.groups(), self.groups, self._group_positions)
        segments = _recoded(given.rows.segments(), self.segments, _positions(self.segments))
        weight = given.rows.weight() if self.is_weighted else None
        baseline = task.constant_output(self.summary, len(truth))
        return Sample(task, truth, weight, groups, segments, count=given.rows.count()), outputs | {None: baseline}

    @cached_property
    def _group_positions(self) -> dict[str, int]:
        return _positions(self.groups)


def _positions(levels: Sequence[Label]) -> dict[str, int]:
    return {str(level): position for position, level in enumerate(levels)}


def _recoded(column: Coded | None, levels: tuple[Label, ...], positions: dict[str, int]) -> Coded | None:
    if column is None or not levels:
        return None
    codes = np.array([positions[str(level)] for level in column.levels])
    return Coded(codes[column.codes], levels)


class _Look(NamedTuple):
    """What partitions show, in a form that adds.

    Attributes
    ----------
    examples, samples
        By column.
    by_label
        The rows and the weight of each value of the truth, while there are few.
    """

    n_rows: int
    examples: dict[str, list[Label]]
    by_label: dict[Label, Array]
    truth_total: float
    total_weight: float
    extreme_weights: frozenset[float]
    groups: frozenset[str]
    segments: frozenset[Label]
    samples: dict[str, ScoreSample]
    orders: frozenset[tuple[Label, ...]]


def _look(given: Given, number: int, *, seed: int) -> _Look:
    arguments, models = given.arguments, given.models.values()
    of_row, count = given.rows.weight(), given.rows.count()
    weight = product(of_row, count)
    scores = {name: arguments.numbers(name, finite=False) for model in models for name in model.scores}
    outputs = [] if given.request.y_true is None else ["y_true"]
    outputs += [model.predicted for model in models if model.predicted]
    columns = [column for name in outputs for column in arguments.matrices.get(name, [name])]
    levels = {name: _few_levels(arguments[name]) for name in columns}
    rows, by_label, total = _example_rows(given, scores, levels), {}, 0.0
    if (truth := levels.get("y_true")) is not None:
        totals = np.column_stack([np.bincount(truth.codes, count), np.bincount(truth.codes, weight)])
        by_label = dict(zip(truth.levels, totals, strict=True))
    if "y_true" in arguments and not is_text(arguments["y_true"]):
        weighted = arguments.numbers("y_true") * (1 if weight is None else weight)
        total = float(weighted.sum(dtype=np.float64))
    size, rng = _sample_size(len(scores)), np.random.default_rng([seed, number])
    groups, segments = given.rows.groups(), given.rows.segments()
    n_rows, column_of = len(arguments[columns[0]]) if count is None else int(count.sum()), arguments.column_names
    return _Look(
        n_rows,
        {column_of[name]: _listed(arguments[name][rows]) for name in (*levels, *scores)},
        by_label,
        total,
        float(n_rows if weight is None else weight.sum()),
        frozenset(() if of_row is None else (of_row.min(), of_row.max())),
        frozenset(() if groups is None else map(str, groups.levels)),
        frozenset(() if segments is None else segments.levels),
        {column_of[name]: ScoreSample.of(scores[name], weight, size, rng) for name in scores},
        frozenset([arguments.order_of("y_true")]),
    )


def _example_rows(given: Given, scores: dict[str, Array], levels: dict[str, Coded | None]) -> Array:
    """Rows that show all that decides the task: each label, and each extreme of the scores and of their sums."""
    rows = [_telling_rows(given.arguments[name], levels[name]) for name in levels]
    rows += map(_extremes, scores.values())
    for model in given.models.values():
        if len(model.scores) > 1:
            rows.append(_extremes(np.asarray(sum(scores[name] for name in model.scores))))
        elif model.scores and model.predicted and (predicted := levels[model.predicted]) is not None:
            for code in range(min(2, len(predicted.levels))):
                among = np.flatnonzero(predicted.codes == code)
                rows.append(among[_extremes(scores[model.scores[0]][among])])
    return np.unique(np.concatenate(rows))


def _extremes(values: Array) -> Array:
    return np.array([values.argmin(), values.argmax()])


def _few_levels(column: Column) -> Coded | None:
    coded = to_coded(column) if are_whole(column) else None
    return coded if coded is not None and len(coded.levels) <= _MOST_CLASSES else None


def _telling_rows(column: Column, levels: Coded | None) -> Array:
    if levels is not None:
        rows = np.empty(len(levels.levels), dtype=np.intp)
        rows[levels.codes] = np.arange(len(levels))
        return rows
    if isinstance(column, Coded):
        raise InputError(f"There are more than {_MOST_CLASSES:,} different labels. Is the column an id?")
    _, firsts = np.unique(column[:100_000], return_index=True)
    return np.hstack([firsts[:100], np.argmax(column % 1), _extremes(column)])


def _listed(column: Column) -> list[Label]:
    return [column.levels[at] for at in column.codes] if isinstance(column, Coded) else list(column.tolist())


def _sample_size(n_columns: int) -> int:
    return int(np.clip(_CELLS_OF_ALL_COLUMNS // max(1, n_columns), 2**12, MOST_CELLS))


def _sample_again(given: Given, number: int, *, seen: Survey, seed: int) -> _Samples:
    """For scores that were put on another scale than their columns have."""
    sample, outputs = seen.coded(given)
    rng, samples = np.random.default_rng([seed, number]), {}
    size = _sample_size(len(seen.score_kinds) * len(sample.task.classes))
    for name, kind in seen.score_kinds.items():
        if kind in _RESCALED:
            scores, positive = np.asarray(outputs[name].scores), sample.task.positive
            for at, column in enumerate(scores.T) if positive is None else [(positive, scores)]:
                samples[name, at] = ScoreSample.of(column, sample.weight_of_copies, size, rng)
    return samples


def _weighted_summary(given: Given, number: int, *, task: Task) -> Array:
    truth, weight = given.coding(type(task)).truth, product(given.rows.weight(), given.rows.count())
    total = len(truth) if weight is None else weight.sum()
    return np.asarray(task.summarise(truth, weight) * total if total else 0.0)


def survey(partitions: Partitions, seed: int) -> Survey:
    look, dropped = partitions.total(partial(_look, seed=seed))
    if look.total_weight == 0:
        raise InputError("The weight is 0 in every row, so no row would count.")
    labelling = replace(partitions.request.labelling, order=shared_order(list(look.orders)))
    examples = Given(replace(partitions.request, rows=RowOptions(), labelling=labelling), _Examples(look.examples))
    task, truth, outputs = examples.coding()
    if task.needs_rows:
        raise InputError(
            f'The task "{task.name}" needs all rows at once. State it with task= (--task) to read them all.'
        )
    if task.is_categorical:
        task, summary = _with_all_rows(task, look, examples)
    elif type(task) is task_providing("numbers"):  # its summary is the plain mean, which needs no second pass
        summary = np.array(look.truth_total / look.total_weight)
    else:
        summary = partitions.total(partial(_weighted_summary, task=task))[0] / look.total_weight
    samples = {}
    for name, model in examples.models.items():
        columns = scores_by_class(model, task.classes, True) if model.scores else []
        for at, column in enumerate(columns):
            # With two classes, only the positive one's scores are kept.
            position = task.positive if len(columns) == 1 and task.positive is not None else at
            if task.positive in (None, position):
                samples[name, position] = look.samples[examples.arguments.column_names[column]]
    notes = examples.arguments.notes
    if dropped:
        notes.append(f"Dropped {counted(dropped, 'row')} (in all partitions) with missing values.")
    seen = Survey(
        look.n_rows,
        Sample(task, truth),
        {name: output[:0] for name, output in outputs.items()},
        {name: model.kind for name, model in examples.models.items()},
        len(look.extreme_weights) > 1,
        tuple(sorted(look.groups)),
        _ordered(look.segments),
        summary,
        {},
        Provenance(tuple(notes), dropped, origin=examples.arguments.origin("y_true")),
    )
    if _RESCALED.intersection(seen.score_kinds.values()):
        samples |= partitions.total(partial(_sample_again, seen=seen, seed=seed))[0]
    return replace(seen, samples=samples)


def _with_all_rows(task: Task, look: _Look, examples: Given) -> tuple[Task, Array]:
    """The task and the classes' weights. If the positive class is just the rarer one, a few rows cannot tell it."""
    if not look.by_label:
        raise InputError("Classes in partitions must be text or whole numbers.")
    positions = np.array([labels.class_position(label, task.classes) for label in look.by_label])
    totals = np.transpose(list(look.by_label.values()))
    counts, weights = (task.summarise(positions, total) for total in totals)
    stated = labels.stated_positive(task.classes, examples.request.labelling.pos_label)
    is_in_a_name = any(len(model.scores) == 1 for model in examples.models.values())
    if task.positive is not None and stated is None and not is_in_a_name:
        task = replace(task, positive=int(counts[1] <= counts[0]))
    return task, weights


class _Examples(FrameTable):
    def resolve(self, name: str) -> str:
        """A file's columns may have been named in another case."""
        words = name.casefold().split()
        alike = (known for known in self.names if known.casefold().split() == words)
        return name if name in self.names else next(alike, name)


def _ordered(segments: frozenset[Label]) -> tuple[Label, ...]:
    named = segments - {EMPTY_SEGMENT}
    is_mixed = len({isinstance(level, str) for level in named}) > 1
    return (*sorted(set(map(str, named)) if is_mixed else named), *(segments & {EMPTY_SEGMENT}))
