"""Curves as columns of numbers. They pool all folds and repeats."""

import numpy as np

from heldout.arrays import Array, ratio
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.names import REGISTRY
from heldout.metrics.tallies.confusion import Margins
from heldout.metrics.tallies.ranked import Ranked

_BY_THRESHOLD = ("accuracy", "precision", "recall", "specificity", "npv", "f1", "mcc")
_RISK_THRESHOLDS = np.arange(1, 100) / 100


def thinned(r: Ranked, points: int) -> Ranked:
    """Fewer cells, whose curves pass through points of the full ones: evenly spread in each rate and in the score."""
    scores, end = r.scores, len(r.scores) - 1
    if len(scores) <= 3 * points:
        return r
    rising = (r.tp, r.fp, -scores.clip(*scores[np.isfinite(scores)][[-1, 0]]))
    marks = [axis.searchsorted(np.linspace(axis[0], axis[-1], points)) for axis in rising]
    last = np.unique(np.append(marks, end).clip(max=end))
    return Ranked(np.diff(r.tp[last], prepend=0), np.diff(r.fp[last], prepend=0), scores[last])


def roc(r: Ranked) -> dict[str, Array]:
    fpr, tpr = (ratio(np.append(0, counts), counts[-1]) for counts in (r.fp, r.tp))
    return {"threshold": np.append(np.inf, r.scores), "fpr": fpr, "tpr": tpr}


def precision_recall(r: Ranked) -> dict[str, Array]:
    recall, precision = ratio(r.tp, r.tp[-1]), ratio(r.tp, r.tp + r.fp)
    return {"threshold": r.scores, "recall": recall, "precision": precision}


def margins_by_threshold(r: Ranked, positive: int = 1) -> Margins:
    """The two classes' counts if rows with `score >= threshold` were called positive, with a row for each score."""
    tp, fp, fn, tn = r.tp, r.fp, r.tp[-1] - r.tp, r.fp[-1] - r.fp
    order = 1 if positive else -1
    hits, false_alarms, misses = (np.column_stack(pair[::order]) for pair in ([tn, tp], [fn, fp], [fp, fn]))
    return Margins(hits, false_alarms, misses, np.array([[tp[-1] + fp[-1]]]))


def by_threshold(r: Ranked) -> dict[str, Array]:
    """The label metrics if rows with `score >= threshold` were called positive."""
    margins = margins_by_threshold(r)
    columns = {"threshold": r.scores, "tp": r.tp, "fp": r.fp, "fn": margins.fn[:, 1], "tn": margins.tp[:, 0]}
    for metric in map(REGISTRY.__getitem__, _BY_THRESHOLD):
        assert isinstance(metric, LabelMetric)
        columns[metric.name] = metric.of_margins(margins, 1)[:, 0]
    return {**columns, "youden": columns["recall"] + columns["specificity"] - 1}


def net_benefit(r: Ranked) -> dict[str, Array]:
    """Vickers and Elkin's decision curve: true positives a row, less false positives at the threshold's odds."""
    called = np.searchsorted(-r.scores, -_RISK_THRESHOLDS.astype(r.scores.dtype), side="right")
    tp, fp = (np.append(0, counts) / (r.tp[-1] + r.fp[-1]) for counts in (r.tp, r.fp))
    odds = _RISK_THRESHOLDS / (1 - _RISK_THRESHOLDS)
    benefits = {"net_benefit": tp[called] - fp[called] * odds, "treat_all": tp[-1] - fp[-1] * odds}
    return {"threshold": _RISK_THRESHOLDS, **benefits, "treat_none": np.zeros_like(odds)}


def convex_hull(fpr: Array, tpr: Array) -> Array:
    """Positions of the points on the ROC convex hull, which runs from (0, 0) to (1, 1)."""
    points = sorted(zip(fpr.tolist(), tpr.tolist(), range(len(fpr)), strict=True))
    hull = [(0.0, 0.0, -1)]
    for x, y, position in [*points, (1.0, 1.0, -1)]:
        while len(hull) > 1:
            (x0, y0, _), (x1, y1, _) = hull[-2:]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):  # the last point is a corner
                break
            hull.pop()
        hull.append((x, y, position))
    return np.array([position for _, _, position in hull if position >= 0], dtype=np.intp)
