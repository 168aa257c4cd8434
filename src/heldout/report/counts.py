"""A confusion matrix's counts, as a reader expects them."""

import numpy as np

from heldout.analysis.study import Study
from heldout.analysis.tables import confusion_counts
from heldout.arrays import Array
from heldout.words import joined


def shown_counts(study: Study, model: str) -> Array:
    """Whole numbers, unless they are weights. Means over repeats are rounded so that each row keeps its total."""
    counts = confusion_counts(study, model)
    if study.overview.is_weighted or counts.dtype.kind == "i":
        return counts
    whole = np.floor(counts)
    lacking = np.round(counts.sum(axis=1)) - whole.sum(axis=1)
    place = np.argsort(whole - counts, axis=1, kind="stable").argsort(axis=1)  # the largest remainder is first
    return np.asarray(whole + (place < lacking[:, None]), dtype=np.int64)


def count_format(study: Study, counts: Array) -> str:
    if not study.overview.is_weighted or np.array_equal(counts, np.floor(counts)):
        return ",.0f"
    return ",.1f" if counts.max() >= 5 else ".3g"


def count_remark(study: Study, model: str) -> str:
    """Empty for plain counts."""
    if study.resampling.plan.corrects_optimism:
        return "The counts are means for out-of-bag rows, while recall and precision are corrected for optimism."
    kinds = ["sums of weights"] if study.overview.is_weighted else []
    kinds += ["means over the runs"] if study.outputs[model].runs else []
    if study.resampling.n_repeats > 1 or study.resampling.design.averages_rows_first:
        kinds.append("means over the repeats")
    return f"The counts are {joined(kinds)}{'' if study.overview.is_weighted else ', rounded'}." if kinds else ""
