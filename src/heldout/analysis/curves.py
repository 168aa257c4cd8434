"""A model's curves, pooled over folds and repeats. Beyond two classes, each class stands against the rest."""

from copy import deepcopy
from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from heldout.analysis.study import Study
from heldout.arrays import Array, ratio, renumber
from heldout.errors import require_choice
from heldout.inference.bands import band_around
from heldout.inference.estimates import chosen_intervals
from heldout.inference.linearized import Linearized, RowsLinearized, linearize
from heldout.inference.risk_bands import benefit_curve, calibration_curve
from heldout.inference.settings import Settings
from heldout.metrics import curves
from heldout.metrics.base import Metric
from heldout.metrics.names import REGISTRY
from heldout.metrics.tallies.ranked import Ranked

CurveName = Literal["roc", "pr", "threshold", "net_benefit", "calibration", "smooth_calibration"]
_OF_A_RANKING = {
    "roc": curves.roc,
    "pr": curves.precision_recall,
    "threshold": curves.by_threshold,
}
_BIN_EDGES = np.linspace(0, 1, 11)
_POINTS = 200


def needed_metric(kind: str) -> Metric:
    """A metric that needs of the predictions what this curve needs."""
    require_choice("curve", kind, get_args(CurveName))
    alike = "brier" if kind in {"calibration", "smooth_calibration", "net_benefit"} else "roc_auc"
    return replace(REGISTRY[alike], name=f"the {kind} curve")


def curve_classes(study: Study) -> list[int]:
    positive = study.task.positive
    return list(range(len(study.task.classes))) if positive is None else [positive]


def curve_columns(study: Study, kind: str, model: str, position: int, *, thinned: bool = False) -> dict[str, Array]:
    """The arrays are the caller's own. `thinned` keeps only as many points as a plot can show."""
    auc = _auc(study, model, position)
    if kind == "calibration":
        return _calibration(auc.from_rows, study.settings)
    if kind == "smooth_calibration":
        return smooth_calibration(study, model, position)
    if kind == "net_benefit":
        return deepcopy(study.memo((kind, model, position), lambda: benefit_curve(auc, _pooled(auc), study.settings)))
    if thinned:
        tally = study.memo((Ranked, model, position), lambda: curves.thinned(_pooled(auc), _POINTS))
        return _OF_A_RANKING[kind](tally)
    columns = _OF_A_RANKING[kind](_pooled(auc))
    if kind == "roc":
        rates, *ends = roc_band(study, model, position)
        low, high = (np.interp(columns["fpr"], rates, end) for end in ends)
        columns["tpr_low"] = np.minimum(low, columns["tpr"])
        columns["tpr_high"] = np.maximum(high, columns["tpr"])
    return columns


def smooth_calibration(study: Study, model: str, position: int) -> dict[str, Array]:
    """The share that is "observed" at each "predicted" probability, with a pointwise band from "low" to "high"."""
    auc = _auc(study, model, position)
    key = "smooth_calibration", model, position
    return deepcopy(study.memo(key, lambda: calibration_curve(auc, _pooled(auc), study.settings)))


def risk_histogram(study: Study, model: str, position: int) -> dict[str, Array]:
    """The "positives" and "negatives" between "edges". With weights or repeats, they still add up to the rows."""
    auc = _auc(study, model, position)
    return curves.histogram(_pooled(auc), float(auc.n[0]))


def roc_band(study: Study, model: str, position: int) -> tuple[Array, Array, Array]:
    """False positive rates, with the two ends of the true positive rate at each. The band is heldout's own."""
    if study.settings.is_published:
        return np.array([0.0, 1.0]), np.full(2, np.nan), np.full(2, np.nan)
    auc = _auc(study, model, position)
    points = curve_columns(study, "roc", model, position, thinned=True)
    positives = auc.class_counts[auc.task.positive, 0]
    rows = np.array([auc.n[0] - positives, positives]) / auc.inflation(study.level).factor[0]
    return band_around(points["fpr"], points["tpr"], rows[0], rows[1], study.level)


def _auc(study: Study, model: str, position: int) -> Linearized:
    return study.linearize(REGISTRY["roc_auc"], model, label=position)


def _pooled(stat: Linearized) -> Ranked:
    """Every distinct score with any weight. Counts are per repeat."""

    def compute() -> Ranked:
        tallies, n_repeats = stat.tallies, stat.tallies.n_test_sets
        if n_repeats > 1:
            tallies = stat.from_rows.entries.altered(test_set=None, n_test_sets=1)
        tally = tallies.ranked(every_score=True).occupied()
        return tally if n_repeats == 1 else replace(tally, pos=tally.pos / n_repeats, neg=tally.neg / n_repeats)

    return stat.tallies.memo(_pooled, compute)


def _calibration(stat: RowsLinearized, settings: Settings) -> dict[str, Array]:
    """The share of positives in a bin is the precision of calling the whole bin positive, interval and all."""
    scores = np.asarray(stat.entries.scores)
    bins, bin_of_entry = renumber(np.searchsorted(_BIN_EDGES[1:-1], scores), len(_BIN_EDGES))
    subsets = replace(stat.subsets, subset=bin_of_entry, n_subsets=len(bins))
    placed = subsets.entries(stat.output)
    all_positive = np.full(len(scores), stat.entries.task.positive, dtype=np.int8)
    binned = stat.entries.altered(predicted=all_positive, test_set=placed.test_set, n_test_sets=placed.n_test_sets)
    precision = linearize(REGISTRY["precision"], subsets, stat.output, entries=binned)
    observed = chosen_intervals(precision, settings)
    return {
        "bin_low": _BIN_EDGES[bins],
        "bin_high": _BIN_EDGES[bins + 1],
        "n": subsets.sampling.n_rows.astype(np.int64),
        "predicted": subsets.sampling.over_repeats(ratio(binned.total(scores), binned.total_weight)),
        "observed": observed.value,
        "low": observed.low,
        "high": observed.high,
    }
