"""Curves as columns of numbers. They pool all folds and repeats."""

from typing import cast

import numpy as np

from heldout.arrays import Array, ratio
from heldout.blocks import in_blocks
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.names import REGISTRY
from heldout.metrics.tallies.confusion import Margins
from heldout.metrics.tallies.ranked import Ranked

_BY_THRESHOLD = ("accuracy", "precision", "recall", "specificity", "npv", "f1", "mcc")
_RISK_THRESHOLDS = np.arange(1, 100) / 100
_MOST_BINS, _ROUND_WIDTHS = 50, np.array([1, 2, 2.5, 5, 10])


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
    return {"threshold": r.scores.copy(), "recall": recall, "precision": precision}


def margins_by_threshold(r: Ranked, positive: int = 1, cells: slice = slice(None)) -> Margins:
    """The two classes' counts if rows with `score >= threshold` were called positive, with a row for each score."""
    tp, fp, positives, negatives = r.tp[cells], r.fp[cells], r.tp[-1], r.fp[-1]
    fn, tn, order = positives - tp, negatives - fp, 1 if positive else -1
    # Transposed, each class lies in one piece of memory, which makes sums over classes many times as fast.
    hits, false_alarms, misses = (np.array(pair[::order]).T for pair in ([tn, tp], [fn, fp], [fp, fn]))
    return Margins(hits, false_alarms, misses, np.array([[positives + negatives]]))


def by_threshold(r: Ranked) -> dict[str, Array]:
    """The label metrics if rows with `score >= threshold` were called positive."""
    columns = {name: np.empty(len(r.scores)) for name in ("tp", "fp", "fn", "tn", *_BY_THRESHOLD, "youden")}

    def fill(cells: slice) -> None:
        c = margins_by_threshold(r, cells=cells)
        values = {"tp": c.tp[:, 1], "fp": c.fp[:, 1], "fn": c.fn[:, 1], "tn": c.tp[:, 0]}
        values |= {name: cast(LabelMetric, REGISTRY[name]).of_margins(c, 1)[:, 0] for name in _BY_THRESHOLD}
        values["youden"] = values["recall"] + values["specificity"] - 1
        for name, column in columns.items():
            column[cells] = values[name]

    in_blocks(fill, len(r.scores), width=4)
    return {"threshold": r.scores.copy(), **columns}


def treated_shares(r: Ranked, thresholds: Array) -> tuple[Array, Array]:
    """The true and the false positives at each threshold, as shares of all rows."""
    called = np.searchsorted(-r.scores, -thresholds.astype(r.scores.dtype), side="right")
    tp, fp = (np.append(0, counts)[called] / (r.tp[-1] + r.fp[-1]) for counts in (r.tp, r.fp))
    return tp, fp


def net_benefit(r: Ranked) -> dict[str, Array]:
    """Vickers and Elkin's decision curve: true positives a row, less false positives at the threshold's odds."""
    tp, fp = treated_shares(r, _RISK_THRESHOLDS)
    odds, prevalence = _RISK_THRESHOLDS / (1 - _RISK_THRESHOLDS), r.tp[-1] / (r.tp[-1] + r.fp[-1])
    benefits = {"net_benefit": tp - fp * odds, "treat_all": prevalence - (1 - prevalence) * odds}
    return {"threshold": _RISK_THRESHOLDS, **benefits, "treat_none": np.zeros_like(odds)}


def histogram(r: Ranked, rows: float) -> dict[str, Array]:
    """Each class's rows, in at most 50 bins of a round width that span the scores. A bin holds its lower edge."""
    least, most = float(r.scores[-1]), float(r.scores[0])
    finest = max((most - least or most or 1) / min(_MOST_BINS, max(10, 2 * np.sqrt(rows))), 1e-12)
    widths = _ROUND_WIDTHS * 10 ** np.floor(np.log10(finest))
    width = widths[np.searchsorted(widths, finest * (1 - 1e-9))]
    first = min(np.floor(least / width + 1e-6), np.ceil(1 / width - 1e-6) - 1)
    edges = (np.arange(first, max(np.ceil(most / width - 1e-6), first + 1) + 1) * width).round(13)
    from_edge_up = np.array(treated_shares(r, edges[:-1]))
    from_edge_up[:, 0] = np.array([r.tp[-1], r.fp[-1]]) / (r.tp[-1] + r.fp[-1])  # whatever the rounding of that edge
    positives, negatives = np.abs(np.diff(from_edge_up, append=0) * rows).round(6)
    return {"edges": edges, "positives": positives, "negatives": negatives}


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
