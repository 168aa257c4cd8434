"""A model's curves, pooled over folds and repeats. Beyond two classes, each class stands against the rest."""

from dataclasses import replace

import numpy as np

from heldout.analysis.study import Study
from heldout.arrays import Array, ratio, renumber
from heldout.errors import require_choice
from heldout.inference.bands import band_around
from heldout.inference.intervals import default_intervals
from heldout.inference.scored import Scored
from heldout.metrics import curves, labels, probability, ranking
from heldout.metrics.base import Metric
from heldout.metrics.tallies.ranked import Ranked, ranked

_OF_A_RANKING = {
    "roc": curves.roc,
    "pr": curves.precision_recall,
    "threshold": curves.by_threshold,
    "net_benefit": curves.net_benefit,
}
CURVES = (*_OF_A_RANKING, "calibration")
_BIN_EDGES = np.linspace(0, 1, 11)
_POINTS = 200


def needed_metric(kind: str) -> Metric:
    """A metric that needs of the predictions what this curve needs."""
    require_choice("curve", kind, CURVES)
    return replace(
        probability.brier if kind in {"calibration", "net_benefit"} else ranking.roc_auc, name=f"the {kind} curve"
    )


def curve_classes(study: Study) -> list[int]:
    return list(range(len(study.target.classes))) if study.target.positive is None else [study.target.positive]


def curve_columns(study: Study, kind: str, model: str, position: int, *, thinned: bool = False) -> dict[str, Array]:
    """`thinned` keeps only as many points as a plot can show."""
    scored = study.scored(model).of_class(position)
    if kind == "calibration":
        return _calibration(study, scored)
    if thinned and kind != "net_benefit":
        key = ("thinned", model, position)
        return _OF_A_RANKING[kind](study.remembered(key, lambda: curves.thinned(pooled_ranking(scored), _POINTS)))
    columns = _OF_A_RANKING[kind](pooled_ranking(scored))
    if kind == "roc":
        rates, *ends = roc_band(study, model, position)
        low, high = (np.interp(columns["fpr"], rates, end) for end in ends)
        columns |= {"tpr_low": np.minimum(low, columns["tpr"]), "tpr_high": np.maximum(high, columns["tpr"])}
    return columns


def roc_band(study: Study, model: str, position: int) -> tuple[Array, Array, Array]:
    """False positive rates, with the two ends of the true positive rate at each."""
    scored, level = study.scored(model).of_class(position), study.settings.level
    points = curve_columns(study, "roc", model, position, thinned=True)
    positives = scored.class_counts[scored.entries.positive, 0]
    rows = np.array([scored.n[0] - positives, positives]) / scored.inflation(ranking.roc_auc, level)[0]
    return band_around(points["fpr"], points["tpr"], rows[0], rows[1], level)


def pooled_ranking(scored: Scored) -> Ranked:
    """Every distinct score with any weight. Counts are per repeat."""
    entries = scored.entries
    tally = ranked(entries if entries.pool is None else entries.altered(pool=None, n_pools=1), every_score=True)
    assert tally.score is not None
    used = tally.pos + tally.neg > 0
    return Ranked(tally.pos[used] / entries.n_pools, tally.neg[used] / entries.n_pools, tally.score[used])


def _calibration(study: Study, scored: Scored) -> dict[str, Array]:
    """The share of positives in a bin is the precision of calling the whole bin positive, interval and all."""
    entries = scored.entries
    assert entries.scores is not None
    bins, part = renumber(np.searchsorted(_BIN_EDGES[1:-1], entries.scores), len(_BIN_EDGES))
    slices = replace(scored.slices, part=part, n_parts=len(bins))
    placed = slices.entries(scored.output)
    all_positive = np.full(len(entries), entries.positive, dtype=np.int8)
    binned = entries.altered(predicted=all_positive, pool=placed.pool, n_pools=placed.n_pools)
    observed = default_intervals(Scored(slices, scored.output, binned), labels.precision, study.settings.level)
    return {
        "bin_low": _BIN_EDGES[bins],
        "bin_high": _BIN_EDGES[bins + 1],
        "n": slices.n_rows.astype(np.int64),
        "predicted": slices.over_repeats(ratio(binned.total(entries.scores), binned.pool_weight)),
        "observed": observed.value,
        "low": observed.low,
        "high": observed.high,
    }
