"""Estimates, confusion matrices and predictions as plain rows and columns."""

from itertools import product
from typing import Literal

import numpy as np

from heldout.analysis.study import Study
from heldout.arrays import Array, pick
from heldout.data.resampling import Resampling
from heldout.errors import InputError, require_choice
from heldout.estimate import Estimate
from heldout.hints import Json, Label
from heldout.metrics.base import Metric
from heldout.metrics.names import named_metric
from heldout.words import quoted

TableBy = Literal["class", "fold", "group", "run", "segment"] | None
MOST_CLASSES_IN_A_MATRIX = 10_000


def estimate_records(study: Study, by: TableBy = None) -> list[Json]:
    require_choice("table", by, (None, "class", "fold", "group", "run", "segment"))
    if by == "run":
        return _by_run(study)
    if by == "class":
        if not study.task.classes:
            raise InputError(f"There are no classes, as the target was taken as {study.task.noun}.")
        return [
            estimate_record(model, metric.name, study.estimate(metric, model, at), label=label)
            for model, metric in _able(study, class_metrics(study))
            for at, label in enumerate(study.task.classes)
        ]
    places = _places(study, by)
    return [
        estimate_record(model, metric.name, estimate, **place)
        for model, metric in _able(study, study.metrics)
        for place, estimate in zip(places, study.estimates(metric, model, by), strict=True)
    ]


def _by_run(study: Study) -> list[Json]:
    """Each run is a fold of its model's resampling."""
    if not study.has_runs:
        raise InputError("No model has several runs. Pass run= (--run) when measuring or scoring.")
    records = []
    for model, metric in _able(study, study.metrics):
        runs = study.outputs[model].runs
        estimates = study.estimates(metric, model, "fold" if runs else None)
        by_run = zip(runs or [None], estimates, strict=True)
        records += [estimate_record(model, metric.name, estimate, run=run) for run, estimate in by_run]
    return records


def _able(study: Study, metrics: list[Metric]) -> list[tuple[str, Metric]]:
    return [pair for pair in product(study.models, metrics) if study.gives(*pair)]


def estimate_record(model: str, metric: str, estimate: Estimate, **place: object) -> Json:
    return {"model": model, "metric": metric, "label": None, "segment": None, **place, **vars(estimate)}


def _places(study: Study, by: Literal["fold", "group", "segment"] | None) -> list[Json]:
    if by is None:
        return [{}]
    if by != "fold":
        return [{by: level} for level in study.levels(by)]
    if study.resampling.fold is None:
        raise InputError("There are no folds. Pass folds= (--fold) when scoring.")
    repeats, folds = study.resampling.repeat_of_fold.tolist(), _fold_names(study.resampling).tolist()
    return [{"repeat": repeat, "fold": fold} for repeat, fold in zip(repeats, folds, strict=True)]


def _fold_names(resampling: Resampling) -> Array:
    """The user's names, or numbers from 0 within each repeat."""
    if resampling.fold_names is not None:
        return np.array(resampling.fold_names)
    repeats = resampling.repeat_of_fold
    return np.arange(resampling.n_folds) - np.searchsorted(repeats, repeats)


def per_class(metrics: list[Metric]) -> list[Metric]:
    """Those that each class has for itself."""
    return [metric for metric in metrics if metric.averages and metric.average is None]


def shows_classes(study: Study) -> bool:
    """Whether a report goes into single classes."""
    return bool(per_class(study.metrics) if study.task.has_vocabulary else study.task.classes)


def class_metrics(study: Study) -> list[Metric]:
    if shown := per_class(study.metrics):
        return shown
    names = ("precision", "recall", "f1", "roc_auc") if study.task.classes else ()
    usual = [named_metric(name, study.task) for name in names]
    return [metric for metric in usual if study.models_with(metric)]


def confusion_counts(study: Study, model: str) -> Array:
    """Rows are the truth. Counts are means over repeats, and sums of weights if there are weights."""
    if study.task.classes and not study.task.is_categorical:
        raise InputError('A row with several tags has no one cell in a confusion matrix. Use table(by="class").')
    if not study.gives(model, named_metric("accuracy")):
        raise InputError(f"{quoted(model)} has no predicted classes, so it has no confusion matrix.")
    if (size := len(study.task.classes)) > MOST_CLASSES_IN_A_MATRIX:
        raise InputError(f'A matrix of {size:,} by {size:,} classes is too large. Use table(by="class").')
    tally = study.tallies(model).confusion
    counts = np.bincount(tally.keys % size**2, tally.counts, size**2) / tally.n_test_sets
    counts = counts.reshape(size, size)
    return counts.astype(np.int64) if np.array_equal(counts, np.floor(counts)) else counts


def commonest_mistakes(study: Study, model: str, most: int) -> list[tuple[Label, Label, float]]:
    """The truth, the prediction and the count. Needs no matrix, so it works with any number of classes."""
    classes, tally = study.task.classes, study.tallies(model).confusion
    cells, cell = np.unique_inverse(tally.keys % len(classes) ** 2)
    truth, predicted = np.divmod(cells, len(classes))
    counts = np.where(truth == predicted, 0, np.bincount(cell, tally.counts) / tally.n_test_sets)
    order = [at for at in np.argsort(-counts, kind="stable")[:most] if counts[at] > 0]
    return [(classes[truth[at]], classes[predicted[at]], float(counts[at])) for at in order]


def class_rows(study: Study, model: str | None = None) -> Array:
    """How many rows each class has. Unpaired models have their own, and by default it is the fewest."""
    if study.source.predictions is None:
        models = study.one_for_each_sample if model is None else [model]
        return np.asarray(np.min([study.tallies(name).class_totals("rows")[0] for name in models], axis=0))
    return study.task.summarise(study.predictions.sample.truth, study.predictions.sample.count)


def one_prediction_a_row(study: Study, model: str) -> tuple[Array, Array]:
    """The truth and the first held-out prediction of each tested row."""
    row = study.resampling_of(model).row
    first = None if row is None else np.unique(row, return_index=True)[1]
    truth = pick(study.predictions.sample.truth, pick(row, first))
    predicted = pick(np.asarray(study.outputs[model].predicted), first)
    return truth.astype(np.float64).ravel(), predicted.astype(np.float64).ravel()


def prediction_columns(study: Study, model: str, entries: Array | None = None) -> Json:
    """Of these entries, or of all."""
    sample, resampling = study.predictions.sample, study.resampling_of(model)
    task, output = study.task, study.outputs[model]
    row = pick(study.subsets_of(model).row, entries)
    fold = np.zeros(len(row), dtype=np.intp) if resampling.fold is None else pick(resampling.fold, entries)
    columns = {
        "row": row if sample.source_rows is None else sample.source_rows[row],
        "model": model,
        "repeat": resampling.repeat_of_fold[fold],
        "fold": 0 if output.runs else _fold_names(resampling)[fold],
        **task.named_columns(sample.truth[row], output[entries]),
    }
    if study.has_runs:
        columns["run"] = _fold_names(resampling)[fold] if output.runs else None
    for name, key in (
        (task.unit[0].replace("row", "item"), sample.items),
        ("group", sample.groups),
        ("segment", sample.segments),
    ):
        if key is not None:
            columns[name] = np.array(key.levels, dtype=object)[key.codes[row]]
    if sample.count is not None:
        columns["count"] = sample.count[row].astype(np.int64)
    return columns if sample.weight is None else {**columns, "weight": sample.weight[row]}
