"""Curves as columns of numbers. They pool all folds and repeats."""

import numpy as np

from heldout.arrays import Array, ratio
from heldout.metrics import labels
from heldout.metrics.kinds import LabelMetric
from heldout.metrics.tallies.confusion import Margins
from heldout.metrics.tallies.ranked import Ranked

_BY_THRESHOLD = (
    labels.accuracy,
    labels.precision,
    labels.recall,
    labels.specificity,
    labels.npv,
    labels.f1,
    labels.mcc,
)
_RISK_THRESHOLDS = np.arange(1, 100) / 100


def thinned(r: Ranked, points: int) -> Ranked:
    """Fewer cells, whose curves pass through points of the full ones: evenly spread in each rate and in the score."""
    assert r.score is not None
    if len(r.score) <= 3 * points:
        return r
    rising = (r.tp, r.fp, -r.score.clip(*r.score[np.isfinite(r.score)][[-1, 0]]))
    marks = [np.searchsorted(values, np.linspace(values[0], values[-1], points)) for values in rising]
    last = np.unique(np.concatenate([*marks, [len(r.score) - 1]]).clip(max=len(r.score) - 1))
    return Ranked(np.diff(r.tp[last], prepend=0), np.diff(r.fp[last], prepend=0), r.score[last])


def roc(r: Ranked) -> dict[str, Array]:
    assert r.score is not None
    return {
        "threshold": np.concatenate([[np.inf], r.score]),
        "fpr": ratio(np.concatenate([[0], r.fp]), r.fp[-1]),
        "tpr": ratio(np.concatenate([[0], r.tp]), r.tp[-1]),
    }


def precision_recall(r: Ranked) -> dict[str, Array]:
    assert r.score is not None
    return {"threshold": r.score, "recall": ratio(r.tp, r.tp[-1]), "precision": ratio(r.tp, r.tp + r.fp)}


def by_threshold(r: Ranked) -> dict[str, Array]:
    """The label metrics if rows with `score >= threshold` were called positive."""
    assert r.score is not None
    tp, fp, fn, tn = r.tp, r.fp, r.tp[-1] - r.tp, r.fp[-1] - r.fp
    n = np.array([[r.tp[-1] + r.fp[-1]]])
    margins = Margins(np.column_stack([tn, tp]), np.column_stack([fn, fp]), np.column_stack([fp, fn]), n)
    columns = {"threshold": r.score, "tp": tp, "fp": fp, "fn": fn, "tn": tn}
    for metric in _BY_THRESHOLD:
        assert isinstance(metric, LabelMetric)
        columns[metric.name] = metric.of_margins(margins, 1)[:, 0]
    return {**columns, "youden": columns["recall"] + columns["specificity"] - 1}


def net_benefit(r: Ranked) -> dict[str, Array]:
    """Vickers and Elkin's decision curve: true positives a row, less false positives at the threshold's odds."""
    assert r.score is not None
    called = np.searchsorted(-r.score, -_RISK_THRESHOLDS.astype(r.score.dtype), side="right")
    tp, fp = (np.concatenate([[0], counts]) / (r.tp[-1] + r.fp[-1]) for counts in (r.tp, r.fp))
    odds = _RISK_THRESHOLDS / (1 - _RISK_THRESHOLDS)
    return {
        "threshold": _RISK_THRESHOLDS,
        "net_benefit": tp[called] - fp[called] * odds,
        "treat_all": tp[-1] - fp[-1] * odds,
        "treat_none": 0 * odds,
    }


def convex_hull(fpr: Array, tpr: Array) -> Array:
    """Positions of the points on the ROC convex hull, which runs from (0, 0) to (1, 1)."""
    points = [(0.0, 0.0, -1), *sorted(zip(fpr.tolist(), tpr.tolist(), range(len(fpr)), strict=True)), (1.0, 1.0, -1)]
    hull: list[tuple[float, float, int]] = []
    for x, y, position in points:
        while len(hull) > 1 and (hull[-1][0] - hull[-2][0]) * (y - hull[-2][1]) >= (hull[-1][1] - hull[-2][1]) * (
            x - hull[-2][0]
        ):
            hull.pop()
        hull.append((x, y, position))
    return np.array([position for _, _, position in hull if position >= 0], dtype=np.intp)
