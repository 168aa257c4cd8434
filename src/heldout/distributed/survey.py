"""The first pass: learns the task, classes, groups, segments and score grids that all partitions must agree on."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from heldout.analysis.baseline import constant_output
from heldout.arrays import Array
from heldout.data import labels
from heldout.data.columns import are_whole, to_coded
from heldout.data.frames import FrameTable
from heldout.data.given import Given
from heldout.data.predictions import Output, Predictions, Resampling
from heldout.data.sample import EMPTY_SEGMENT, Sample, Target
from heldout.data.scores import ScoreKind
from heldout.data.table import Coded, Column
from heldout.distributed.bins import ScoreSample
from heldout.distributed.partitions import Partitions
from heldout.errors import InputError

MOST_CELLS = 2**21
_CELLS_OF_ALL_COLUMNS = 2**23
_MOST_CLASSES = 100_000
_RESCALED = frozenset({"logits", "confidences"})


class _Union(frozenset[Any]):
    def __add__(self, other: "_Union") -> "_Union":
        return _Union(self | other)


@dataclass(frozen=True)
class Survey:
    """Turns any partition into Predictions that are coded like every other's."""

    n_rows: int
    target: Target
    kinds: dict[str, Output]  # of a few rows: only what each model gives matters
    score_kinds: dict[str, ScoreKind | None]
    reading: dict[str, Any]
    is_weighted: bool
    groups: dict[str, int] | None
    segments: tuple[Any, ...] | None
    totals: Any  # each class's weight, or the mean
    samples: dict[tuple[str, int], ScoreSample]  # by model and class

    def for_workers(self) -> "Survey":
        return replace(self, samples={})

    def predictions(self, given: Given) -> Predictions:
        """The constant baseline is under the name ""."""
        for name, kind in self.score_kinds.items():
            given.models[name].kind = kind  # one partition's scores may look like another kind
        target, outputs = given.encoded(**self.reading)
        outputs[""] = constant_output(target, self.totals, len(target.values))
        groups = given.rows.groups()
        groups = None if groups is None or self.groups is None else _recoded(groups, self.groups)
        own = given.rows.segments()
        positions = {str(level): position for position, level in enumerate(self.segments or ())}
        segments = None if own is None else Coded(_recoded(own, positions).codes, self.segments or ())
        return Predictions(
            Sample(target, given.rows.weight() if self.is_weighted else None, groups, segments), Resampling(), outputs
        )


def _recoded(column: Coded, positions: Mapping[str, int]) -> Coded:
    # As text, since an id may be a number in one file and text in another.
    return Coded(np.array([positions[str(level)] for level in column.levels])[column.codes], ())


def _look(given: Given, number: int, *, seed: int) -> dict[str, Any]:
    arguments, weight, segments = given.arguments, given.rows.weight(), given.rows.segments()
    label_arguments = ["y_true", *(model.predicted for model in given.models.values() if model.predicted)]
    scores = {name: arguments.numbers(name, finite=False) for model in given.models.values() for name in model.scores}
    levels = {name: _few_levels(arguments[name]) for name in label_arguments}
    # Some rows show all that decides the task: each label, and each extreme of the scores and of their sums.
    sums = [sum(scores[name] for name in model.scores) for model in given.models.values() if len(model.scores) > 1]
    extremes = [[np.argmin(values), np.argmax(values)] for values in (*scores.values(), *sums)]
    for model in given.models.values():
        if model.predicted and len(model.scores) == 1 and (said := levels[model.predicted]) is not None:
            extremes += [_extremes(scores[model.scores[0]], said.codes == code) for code in range(len(said.levels[:2]))]
    rows = np.unique(np.concatenate([*extremes, *(_telling_rows(arguments[name], levels[name]) for name in levels)]))
    size, rng = _sample_size(len(scores)), np.random.default_rng([seed, number])
    truth, n_rows = levels["y_true"], len(arguments["y_true"])
    is_numeric = not isinstance(arguments["y_true"], Coded) or not isinstance(arguments["y_true"].levels[0], str)
    return {
        "rows": n_rows,
        "examples": {arguments.column_names[name]: _listed(arguments[name][rows]) for name in (*levels, *scores)},
        "counts": truth and dict(zip(truth.levels, np.bincount(truth.codes).tolist(), strict=True)),
        "weights": truth and dict(zip(truth.levels, np.bincount(truth.codes, weight).tolist(), strict=True)),
        "sum": float(np.sum(arguments.numbers("y_true") * (1 if weight is None else weight), dtype=np.float64))
        if is_numeric
        else None,
        "weight": float(n_rows if weight is None else weight.sum()),
        "weight extremes": None if weight is None else _Union([weight.min(), weight.max()]),
        "groups": None if (groups := given.rows.groups()) is None else _Union(map(str, groups.levels)),
        "segments": segments and _Union(segments.levels),
        "samples": {
            arguments.column_names[name]: ScoreSample.of(values, weight, size, rng) for name, values in scores.items()
        },
    }


def _extremes(values: Array, among: Array) -> list[Any]:
    return [np.where(among, values, np.inf).argmin(), np.where(among, values, -np.inf).argmax()]


def _sample_size(n_columns: int) -> int:
    return int(np.clip(_CELLS_OF_ALL_COLUMNS // max(1, n_columns), 2**12, MOST_CELLS))


def _sample_again(given: Given, number: int, *, found: Survey, seed: int) -> dict[tuple[str, int], ScoreSample]:
    """For scores that were put on another scale than their columns have."""
    predictions, rng = found.predictions(given), np.random.default_rng([seed, number])
    size = _sample_size(len(found.score_kinds) * len(found.target.classes))
    samples: dict[tuple[str, int], ScoreSample] = {}
    for name, output in predictions.outputs.items():
        if found.score_kinds.get(name) in _RESCALED and output.scores is not None:
            columns = (
                enumerate(output.scores.T)
                if found.target.positive is None
                else [(found.target.positive, output.scores)]
            )
            samples |= {(name, at): ScoreSample.of(own, predictions.sample.weight, size, rng) for at, own in columns}
    return samples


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
    return np.append(np.unique(column[:100_000], return_index=True)[1][:100], np.argmax(column % 1))


def _listed(column: Column) -> list[Any]:
    return [column.levels[code] for code in column.codes] if isinstance(column, Coded) else list(column.tolist())


def survey(
    partitions: Partitions, columns: Mapping[str, Any], reading: dict[str, Any], seed: int
) -> tuple[Survey, list[str], int]:
    """Also the notes of the border, and the number of rows that were dropped."""
    seen, dropped = partitions.total(partial(_look, seed=seed))
    if seen["weight"] == 0:
        raise InputError("The weight is 0 in every row, so no row would count.")
    examples = Given(
        table=_Examples(seen["examples"]), **{name: columns[name] for name in ("y_true", "y_pred", "y_score")}
    )
    target, kinds = examples.encoded(**reading)
    totals: Any = seen["sum"] and seen["sum"] / seen["weight"]
    if target.classes:
        counts, totals = (_by_class(seen[name], target) for name in ("counts", "weights"))
        if target.positive is not None and _was_guessed(examples, target, reading):
            target = replace(target, positive=int(counts[1] <= counts[0]))
        positive = None if target.positive is None else target.classes[target.positive]
        reading = {**reading, "classes": target.classes, "pos_label": positive}
    samples = {
        (name, position): seen["samples"][examples.arguments.column_names[column]]
        for name, model in examples.models.items()
        if model.scores
        for position, column in _kept_columns(model.scores_by_class(target.classes, True), target).items()
    }
    score_kinds = {name: model.kind for name, model in examples.models.items()}
    groups = seen["groups"] and {level: position for position, level in enumerate(sorted(seen["groups"]))}
    is_weighted = len(seen["weight extremes"] or ()) > 1
    reading = {**reading, "has_classes": bool(target.classes)}
    segments = _ordered(seen["segments"])
    found = Survey(seen["rows"], target, kinds, score_kinds, reading, is_weighted, groups, segments, totals, samples)
    if _RESCALED.intersection(score_kinds.values()):
        samples |= partitions.total(partial(_sample_again, found=found.for_workers(), seed=seed))[0]
    return replace(found, samples=samples), examples.arguments.notes, dropped


def _kept_columns(columns: list[str], target: Target) -> dict[int, str]:
    """With two classes, only the positive one's scores are kept."""
    if target.positive is None:
        return dict(enumerate(columns))
    return {target.positive: columns[target.positive if len(columns) > 1 else 0]}


class _Examples(FrameTable):
    def resolve(self, name: str) -> str:
        """A file's columns may have been named in another case."""
        return next(
            (
                own
                for own in (name, *self.names)
                if own in self.names and own.casefold().split() == name.casefold().split()
            ),
            name,
        )


def _by_class(by_label: Mapping[Any, float] | None, target: Target) -> Array:
    if by_label is None:
        raise InputError("Classes in partitions must be text or whole numbers.")
    totals: Counter[Any] = Counter()
    for label, total in by_label.items():
        totals[labels.class_position(label, target.classes)] += total  # type: ignore[assignment]
    return np.array([totals[position] for position in range(len(target.classes))], dtype=np.float64)


def _was_guessed(examples: Given, target: Target, reading: dict[str, Any]) -> bool:
    """Whether the positive class is just the rarer one, which a few rows cannot tell."""
    has_one_column = any(len(model.scores) == 1 for model in examples.models.values())
    return reading["pos_label"] is None and not has_one_column and labels.stated_positive(target.classes, None) is None


def _ordered(segments: frozenset[Any] | None) -> tuple[Any, ...] | None:
    if segments is None:
        return None
    named = segments - {EMPTY_SEGMENT}
    is_mixed = len({isinstance(level, str) for level in named}) > 1
    return (*sorted(set(map(str, named)) if is_mixed else named), *(segments & {EMPTY_SEGMENT}))
