"""The .632 and .632+ bootstrap estimates of Efron and Tibshirani (1997)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, pick, ratio, stable_order
from heldout.estimate import formatted
from heldout.inference.scored import Scored
from heldout.metrics import labels, probability, regression
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Entries


def _class_shares(side: Array | None, entries: Entries, share: Array) -> Array:
    assert side is not None
    return np.bincount(side, share, len(entries.classes))


def _chance_accuracy(entries: Entries, share: Array) -> float:
    return float(_class_shares(entries.truth, entries, share) @ _class_shares(entries.predicted, entries, share))


def _chance_squared_error(entries: Entries, share: Array) -> float:
    centre = share @ entries.truth
    return float(share @ (entries.truth - centre) ** 2 + share @ (entries.predicted - centre) ** 2)


def _chance_absolute_error(entries: Entries, share: Array) -> float:
    """The mean distance between any truth and any prediction, from their two distribution functions."""
    assert entries.predicted is not None
    values = np.concatenate([entries.truth, entries.predicted])
    order = np.argsort(values)
    truths, predictions = (
        np.cumsum(np.concatenate(pair)[order])[:-1] for pair in ((share, 0 * share), (0 * share, share))
    )
    return float(np.diff(values[order]) @ (truths * (1 - predictions) + predictions * (1 - truths)))


def _probability_matrix(entries: Entries) -> Array:
    assert entries.scores is not None
    if entries.positive is None:
        return entries.scores
    return np.column_stack([1 - entries.scores, entries.scores])[:, :: 1 if entries.positive else -1]


def _chance_log_loss(entries: Entries, share: Array) -> float:
    matrix = _probability_matrix(entries)
    return float(share @ probability.surprise(matrix, matrix.dtype) @ _class_shares(entries.truth, entries, share))


def _chance_brier(entries: Entries, share: Array) -> float:
    matrix = _probability_matrix(entries)
    summed = 1 + share @ (matrix**2).sum(axis=1) - 2 * share @ matrix @ _class_shares(entries.truth, entries, share)
    return float(summed if entries.positive is None else summed / 2)


_NO_INFORMATION: dict[Callable[..., object], Callable[[Entries, Array], float]] = {
    labels.accuracy.formula: _chance_accuracy,
    labels.error_rate.formula: lambda entries, share: 1 - _chance_accuracy(entries, share),
    regression.mse.formula: _chance_squared_error,
    regression.rmse.formula: _chance_squared_error,
    regression.mae.formula: _chance_absolute_error,
    probability.log_loss.formula: _chance_log_loss,
    probability.brier.formula: _chance_brier,
}


@dataclass(frozen=True)
class Blend:
    """The parts of a bootstrap estimate, and the estimates by each rule."""

    apparent: Array
    no_information: Array
    by_rule: dict[str, Array]

    def parts(self, metric: Metric, part: int) -> str:
        values = (self.apparent, self.by_rule["oob"], self.no_information)
        return "apparent {}, out-of-bag {}, no-information {}".format(
            *(formatted(float(metric.finished(value[part]))) for value in values)
        )


def blend(scored: Scored, metric: Metric) -> Blend | None:
    """None unless the plan fitted all rows as well and the metric is a mean loss."""
    rate = _NO_INFORMATION.get(metric.formula)
    if rate is None or scored.output.apparent is None or scored.slices.resampling.design != "bootstrap":
        return None
    no_information = np.array([rate(*pool) if len(pool[1]) else np.nan for pool in _pools(scored.apparent.entries)])
    as_loss = -1 if metric.best == "high" else 1
    apparent, out_of_bag, chance = (
        as_loss * value for value in (scored.apparent.values(metric), scored.values(metric), no_information)
    )
    plain = 0.368 * apparent + 0.632 * out_of_bag
    gap = np.minimum(out_of_bag, chance) - apparent
    overfitting = np.where(gap > 0, ratio(gap, chance - apparent), 0)
    plus = plain + gap * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    by_rule = {"oob": out_of_bag, ".632": plain, ".632+": plus}
    return Blend(as_loss * apparent, no_information, {rule: as_loss * value for rule, value in by_rule.items()})


def _pools(entries: Entries) -> list[tuple[Entries, Array]]:
    """Each pool's entries, with weights that sum to 1."""
    pool = np.zeros(len(entries), dtype=np.intp) if entries.pool is None else entries.pool
    weight = ratio(np.ones(len(entries)) if entries.weight is None else entries.weight, entries.pool_weight[pool])
    sizes = np.bincount(pool, minlength=entries.n_pools)
    return [
        (
            Entries(
                entries.truth[rows],
                pick(entries.predicted, rows),
                pick(entries.scores, rows),
                entries.classes,
                entries.positive,
            ),
            weight[rows],
        )
        for rows in np.split(stable_order(pool, entries.n_pools), np.cumsum(sizes)[:-1])
    ]
