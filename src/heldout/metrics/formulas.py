"""Tries a user's formula over a tally when it is declared, as a slip in its axes would spoil intervals unseen."""

from dataclasses import replace

import numpy as np

from heldout.errors import InputError
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.confusion import full_matrix
from heldout.words import quoted

_MOST_CLASSES_TRIED = 20
_BATCH = (23, 29)
"""As replicates and segments lie side by side. Neither is a number of classes that is tried."""


def checked_label_metric(metric: LabelMetric) -> LabelMetric:
    """With the facts that its formula shows. It may be written for just one number of classes."""
    metric = replace(metric, nudges_singly=True)
    for size in (3, 2, *range(4, _MOST_CLASSES_TRIED)):
        counts = np.random.default_rng(0).integers(1, 50, (*_BATCH, size * size)).astype(np.float64)
        try:
            alone = metric.by_class(full_matrix(counts[0, 0], size).margins)
        except (ValueError, IndexError):
            continue
        try:
            together = metric.by_class(full_matrix(counts, size).margins)
        except (ValueError, IndexError, TypeError):
            together = np.empty(0)
        has_right_shape = together.shape in {(*_BATCH, 1, size), (*_BATCH, 1, 1)}
        if not has_right_shape or not np.allclose(together[0, 0], alone, equal_nan=True):
            raise InputError(
                f"The formula {quoted(metric.name)} must keep every axis of its counts, as segments and resamples lie "
                "along the first ones and classes along the last. Sum over classes with c.over_classes(...), and pass "
                "axis=-1, keepdims=True to other reductions."
            )
        return replace(metric, per_class=metric.per_class and together.shape[-1] > 1)
    return metric


def checked_sums_metric(metric: SumsMetric) -> SumsMetric:
    means = np.random.default_rng(0).uniform(0.1, 0.9, (len(metric.terms), 5))
    with np.errstate(all="ignore"):
        together, alone = np.asarray(metric.formula(*means)), metric.formula(*means[:, :1])
    if together.shape != (5,) or not np.allclose(together[:1], alone, equal_nan=True):
        raise InputError(
            f"The formula {quoted(metric.name)} gets each term's mean, with one for each segment or resample side by "
            "side. It must work element by element, and not average them again."
        )
    return metric
