"""Estimates, confusion matrices and predictions as plain rows and columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from heldout.analysis.study import Study
from heldout.arrays import Array, pick
from heldout.data.predictions import Resampling
from heldout.errors import InputError, require_choice
from heldout.estimate import Estimate
from heldout.metrics import labels, ranking
from heldout.metrics.base import Metric
from heldout.metrics.tallies.confusion import Confusion
from heldout.words import quoted

Record = dict[str, Any]
MOST_CLASSES_IN_A_MATRIX = 10_000


def estimate_records(study: Study, by: str | None = None) -> list[Record]:
    require_choice("table", by, (None, "class", "fold", "group", "segment"))
    if by == "class":
        return list(_class_records(study))
    places = _places(study, by)
    return [
        _record(model, metric, estimate, place)
        for model in study.models
        for metric in study.metrics
        if model in study.models_with(metric)
        for place, estimate in zip(places, study.estimates(metric, model, by), strict=True)
    ]


def _record(model: str, metric: Metric, estimate: Estimate, place: Record) -> Record:
    return {"model": model, "metric": metric.name, "label": None, "segment": None, **place, **vars(estimate)}


def _places(study: Study, by: str | None) -> list[Record]:
    if by is None:
        return [{}]
    if by != "fold":
        return [{by: level} for level in study.partition(by).levels]
    if study.resampling.fold is None:
        raise InputError("There are no folds. Pass folds= (--fold) when scoring.")
    places = zip(study.resampling.repeat_of_fold.tolist(), _fold_names(study.resampling).tolist(), strict=True)
    return [{"repeat": repeat, "fold": fold} for repeat, fold in places]


def _fold_names(resampling: Resampling) -> Array:
    """The user's names, or numbers from 0 within each repeat."""
    if resampling.fold_names is not None:
        return np.array(resampling.fold_names)
    return np.arange(resampling.n_folds) - np.searchsorted(resampling.repeat_of_fold, resampling.repeat_of_fold)


def class_metrics(study: Study) -> list[Metric]:
    """The study's metrics that each class has for itself."""
    own = [metric for metric in study.metrics if metric.averages and metric.average is None]
    usual = (labels.precision, labels.recall, labels.f1, ranking.roc_auc)
    return own or [metric for metric in usual if study.models_with(metric)]


def _class_records(study: Study) -> Iterator[Record]:
    if not study.target.classes:
        raise InputError("There are no classes, as the target was taken as regression.")
    for model in study.models:
        for metric in class_metrics(study):
            if model in study.models_with(metric):
                for position, label in enumerate(study.target.classes):
                    yield _record(model, metric, study.estimates(metric, model, label=position)[0], {"label": label})


def confusion_counts(study: Study, model: str) -> Array:
    """Rows are the truth. Counts are means over repeats, and sums of weights if there are weights."""
    size = len(study.target.classes)
    if not size or study.output(model).predicted is None:
        raise InputError(f"{quoted(model)} has no predicted classes, so it has no confusion matrix.")
    if size > MOST_CLASSES_IN_A_MATRIX:
        raise InputError(f'A matrix of {size:,} by {size:,} classes is too large. Use table(by="class").')
    tally = Confusion.of(study.scored(model).entries)
    counts = np.bincount(tally.keys % size**2, tally.counts, size**2).reshape(size, size) / tally.n_pools
    return counts.astype(np.int64) if np.array_equal(counts, np.floor(counts)) else counts


def commonest_mistakes(study: Study, model: str, most: int) -> list[tuple[Any, Any, float]]:
    """The truth, the prediction and the count. Needs no matrix, so it works with any number of classes."""
    classes, tally = study.target.classes, Confusion.of(study.scored(model).entries)
    cells, cell = np.unique(tally.keys % len(classes) ** 2, return_inverse=True)
    truth, said = np.divmod(cells, len(classes))
    counts = np.bincount(cell, tally.counts) / tally.n_pools * (truth != said)
    order = np.argsort(-counts, kind="stable")[:most]
    return [(classes[truth[at]], classes[said[at]], float(counts[at])) for at in order if counts[at] > 0]


def class_rows(study: Study) -> Array:
    """How many rows each class has."""
    if study.holds_rows:
        return np.bincount(study.target.values, minlength=len(study.target.classes))
    return np.asarray(study.scored(study.models[0]).class_sizes[0])


def one_prediction_a_row(study: Study, model: str) -> tuple[Array, Array]:
    """The truth and the first held-out prediction of each tested row."""
    predicted = study.output(model).predicted
    assert predicted is not None
    truth = study.target.values[study.slices(None).row]
    first = None if study.resampling.row is None else np.unique(study.resampling.row, return_index=True)[1]
    return pick(truth, first).astype(np.float64), pick(predicted, first).astype(np.float64)


def prediction_columns(study: Study, model: str) -> dict[str, Any]:
    sample, resampling, target, output = study.sample, study.resampling, study.target, study.output(model)
    row = study.slices(None).row
    fold = np.zeros(len(row), dtype=np.intp) if resampling.fold is None else resampling.fold
    columns = {
        "row": row if sample.source_rows is None else sample.source_rows[row],
        "model": model,
        "repeat": resampling.repeat_of_fold[fold],
        "fold": _fold_names(resampling)[fold],
        "y_true": target.labels(target.values[row]),
        "y_pred": None if output.predicted is None else target.labels(output.predicted),
    }
    if output.scores is not None and target.positive is not None:
        columns["y_score"] = output.scores
    elif output.scores is not None:
        columns.update(
            {f"score_{label}": scores for label, scores in zip(target.classes, output.scores.T, strict=True)}
        )
    for name, parts in (("group", sample.groups), ("segment", sample.segments)):
        if parts is not None:
            columns[name] = np.array(parts.levels, dtype=object)[parts.codes[row]]
    return columns if sample.weight is None else {**columns, "weight": pick(sample.weight, row)}
