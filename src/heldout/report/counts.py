"""A confusion matrix's counts, as a reader expects them."""

import numpy as np

from heldout.analysis.study import Study
from heldout.analysis.tables import confusion_counts
from heldout.arrays import Array, ratio
from heldout.inference.intervals import point_values
from heldout.metrics.base import Metric
from heldout.metrics.names import named_metric
from heldout.words import joined


def shown_counts(study: Study, model: str) -> Array:
    """Whole numbers, unless they are weights. Means over repeats are rounded so that each row keeps its total."""
    counts = confusion_counts(study, model)
    counts = _at_corrected_recalls(study, model, counts) if study.resampling.plan.corrects_optimism else counts
    if study.overview.is_weighted or counts.dtype.kind == "i":
        return counts
    whole = np.floor(counts)
    lacking = np.round(counts.sum(axis=1)) - whole.sum(axis=1)
    place = np.argsort(whole - counts, axis=1, kind="stable").argsort(axis=1)  # the largest remainder is first
    return np.asarray(whole + (place < lacking[:, None]), dtype=np.int64)


def row_shares(counts: Array) -> Array:
    """Each count as a share of its row. An empty row has zeros."""
    return np.nan_to_num(ratio(counts, counts.sum(axis=1, keepdims=True)))


def class_values(study: Study, metric: Metric, model: str) -> Array:
    """For each class against the rest, without the cost of intervals."""
    classes = range(len(study.task.classes))
    return np.array([point_values(study.linearize(metric, model, label=at))[0] for at in classes])


def _at_corrected_recalls(study: Study, model: str, out_of_bag: Array) -> Array:
    """Each class's mistakes are shared out as they are out of bag."""
    recalls = np.nan_to_num(class_values(study, named_metric("recall"), model))
    shares, rows = row_shares(out_of_bag - np.diag(np.diag(out_of_bag))), out_of_bag.sum(axis=1)
    mistakes = shares * (rows * (1 - recalls))[:, None]
    return np.asarray(mistakes + np.diag(rows - mistakes.sum(axis=1)))


def count_format(study: Study, counts: Array) -> str:
    if not study.overview.is_weighted or np.array_equal(counts, np.floor(counts)):
        return ",.0f"
    return ",.1f" if counts.max() >= 5 else ".3g"


def count_remark(study: Study, model: str) -> str:
    """Empty for plain counts."""
    if study.resampling.plan.corrects_optimism:
        return "The counts follow from each class's recall, corrected for optimism."
    kinds = ["sums of weights"] if study.overview.is_weighted else []
    kinds += ["means over the runs"] if study.outputs[model].runs else []
    if study.resampling.n_repeats > 1 or study.resampling.design.averages_rows_first:
        kinds.append("means over the repeats")
    return f"The counts are {joined(kinds)}{'' if study.overview.is_weighted else ', rounded'}." if kinds else ""
