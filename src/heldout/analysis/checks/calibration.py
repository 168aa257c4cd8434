"""Checks whether predicted probabilities mean what they say."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from heldout.analysis.checks.results import check, contenders, one_check, subject
from heldout.analysis.study import Study
from heldout.arrays import Array, pick
from heldout.check import Check
from heldout.metrics.names import REGISTRY

_MOST_ENTRIES = 200_000
_SIGNIFICANCE = 0.001
_LEAST_MEAN_GAP, _LEAST_RATIO = 0.05, 1.5
_EDGES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


@check
def miscalibrated(study: Study) -> Iterator[Check]:
    seen = {}
    for model in contenders(study, REGISTRY["brier"]):
        if gap := _worst_gap(study, model):
            of_what = "the positive class" if study.task.positive is not None else "its chosen class"
            seen[model] = (
                f"{subject(study, model)} is miscalibrated: where it gives {of_what} about {100 * gap[0]:.3g}%, "
                f"the true share is {100 * gap[1]:.3g}%."
            )
    advice = (
        "Its ranking may still be good, but its scores should not be read as risks. If they will be, recalibrate them, "
        "as scikit-learn's CalibratedClassifierCV does."
    )
    return one_check("miscalibrated", seen, advice)


def _worst_gap(study: Study, model: str) -> tuple[float, float] | None:
    """The predicted and the observed share in the worst bin, if the gaps are both beyond chance and large."""
    entries, row = study.linearize(REGISTRY["brier"], model).from_rows.entries, study.resampling.row
    count = min(len(entries), _MOST_ENTRIES)
    edges = np.arange(count + 1) * len(entries) // count
    chosen = np.random.default_rng(0).integers(edges[:-1], edges[1:])  # one from each stretch
    if row is not None:
        chosen = chosen[np.unique(row[chosen], return_index=True)[1]]  # each row once
    risk, truth = np.asarray(entries.scores)[chosen].astype(np.float64), entries.truth[chosen]
    happened = truth == study.task.positive
    if risk.ndim == 2:
        risk, happened = risk.max(axis=1), risk.argmax(axis=1) == truth
    weight = np.ones(len(risk)) if entries.row_weight is None else entries.row_weight[chosen]
    if not weight.any():
        return None
    weight, residual, bins = weight / weight.mean(), happened - risk, np.searchsorted(_EDGES, risk)
    used = np.bincount(bins, weight) > 0
    size, expected, gap = (np.bincount(bins, weight * values)[used] for values in (1, risk, residual))
    variance = np.bincount(bins, weight**2 * risk * (1 - risk))[used] + 1  # the 1 keeps one surprise from deciding it
    groups = study.predictions.sample.groups
    clustering = 1.0 if groups is None else _clustering(weight * residual, pick(groups.codes, row)[chosen])
    if special.chdtrc(used.sum(), (gap**2 / variance).sum() / clustering) >= _SIGNIFICANCE:
        return None
    totals = sorted([expected.sum(), expected.sum() + gap.sum()])
    if np.abs(gap).sum() / size.sum() < _LEAST_MEAN_GAP and totals[1] < _LEAST_RATIO * totals[0]:
        return None
    worst = (np.abs(gap) / np.sqrt(size)).argmax()
    return expected[worst] / size[worst], abs(expected[worst] + gap[worst]) / size[worst]


def _clustering(residual: Array, group: Array) -> float:
    centred = residual - residual.mean()
    return max(1.0, float((np.bincount(group, centred) ** 2).sum() / max((centred**2).sum(), 1e-300)))
