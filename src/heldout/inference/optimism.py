"""The bootstrap's estimates: .632 and .632+ of Efron and Tibshirani (1997), and Harrell's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, pick, ratio
from heldout.data.output import Output
from heldout.data.resampling import Resampling
from heldout.inference.harrell import corrected_heights, optimism
from heldout.inference.inflation import Inflation
from heldout.inference.linearized import Linearized, RowsLinearized, linearize
from heldout.inference.rates import both_rates
from heldout.inference.subsets import Subsets
from heldout.metrics.tallies.entries import Entries
from heldout.metrics.tallies.ranked import Ranked

_TOWARDS_OUT_OF_BAG, _REFITTING = 0.5, 1.2  # both set on the first grid of the coverage benchmark


class Blend(NamedTuple):
    """The ingredients of a bootstrap estimate, by their names, and the estimates by each rule.

    Attributes
    ----------
    n_undefined
        The resamples that were left out, as they gave no value.
    of_scale
        A factor on the out-of-bag variance. A calibration slope's grows with the slope, so it is taken midway to the
        apparent one's.
    """

    ingredients: dict[str, Array]
    by_rule: dict[str, Array]
    n_undefined: Array | None = None
    of_scale: Array | float = 1.0

    def centres(self, rule: str) -> list[Array]:
        """The interval holds those around each. Harrell's rule flatters a model that is flexible enough."""
        value, out_of_bag = self.by_rule[rule], self.ingredients["out-of-bag"]
        if rule == "optimism":
            return [value, value + _TOWARDS_OUT_OF_BAG * np.nan_to_num(out_of_bag - value)]
        return [out_of_bag, value, self.by_rule[".632+"]]

    def allowing(self, inflation: Inflation) -> Inflation:
        """Harrell's value rests on one fit to all rows, which is neither averaged nor as unstable as a resample's."""
        if "optimism" not in self.by_rule:
            return inflation
        refitting = np.minimum(inflation.of_refitting, _REFITTING)
        factor = np.maximum(inflation.factor / inflation.of_refitting, inflation.of_unseen) * self.of_scale
        return inflation._replace(factor=factor * refitting, of_refitting=refitting)


def blend(stat: Linearized) -> Blend | None:
    """None unless the plan fitted all rows as well, and the metric has a no-information rate or an ideal value."""
    metric, rate, on_all_rows = stat.metric, stat.metric.no_information, stat.output.apparent
    if on_all_rows is None or stat.resampling.plan.bootstrap_rule is None:
        return None
    if stat.resampling.plan.corrects_optimism:
        return None if stat.output.refitted is None else _less_optimism(stat.from_rows, on_all_rows)
    if rate is None:
        return None if isinstance(metric.best, str) else _towards_ideal(stat, on_all_rows, metric.best)
    in_sample = _in_sample(stat.from_rows, on_all_rows)
    entries = in_sample.entries
    chance, weight = np.full(entries.n_test_sets, np.nan), entries.full_weight
    for test_set, rows in enumerate(entries.by_test_set()):
        if len(rows):
            outputs = pick(entries.predicted, rows), pick(entries.scores, rows)
            share = ratio(weight[rows], entries.total_weight[test_set])
            chance[test_set] = rate(Entries(stat.task, entries.truth[rows], *outputs), share)
    ingredients = {"apparent": in_sample.value, "out-of-bag": stat.value, "no-information": chance}
    sign = -1 if stat.metric.best == "high" else 1  # the rules are for losses
    apparent, out_of_bag, chance = (sign * values for values in ingredients.values())
    plain = 0.368 * apparent + 0.632 * out_of_bag
    gap = np.minimum(out_of_bag, chance) - apparent
    overfitting = np.where(gap > 0, ratio(gap, chance - apparent), 0)
    plus = plain + gap * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    return Blend(ingredients, {"oob": stat.value, ".632": sign * plain, ".632+": sign * plus})


def _less_optimism(stat: RowsLinearized, on_all_rows: Output) -> Blend:
    """A metric of two rates follows from the corrected rates, as one resample could make a ratio infinite."""
    in_sample = _in_sample(stat, on_all_rows)
    apparent, out_of_bag = in_sample.value, stat.value
    ingredients = {"apparent": apparent, "out-of-bag": out_of_bag}
    if stat.metric.interval == "rates":
        rates = (_less_optimism(rate.from_rows, on_all_rows).by_rule["optimism"] for rate in both_rates(stat))
        return Blend(ingredients, {"optimism": np.asarray(stat.metric.formula(*rates))})
    found = optimism(stat, in_sample)
    corrected = np.clip(apparent - found.value, *stat.metric.bounds)
    is_calibration = stat.metric.has_standard_error and not isinstance(stat.metric.best, str)
    of_scale = np.sqrt(np.fmax(1, ratio(in_sample.variance, stat.variance))) if is_calibration else 1.0
    return Blend(ingredients, {"optimism": corrected}, found.n_undefined, of_scale)


def corrected_curve(stat: Linearized, heights: Callable[[Ranked], Array], out_of_bag: Array) -> Array:
    """A curve's heights, lower and upper ends, from those of the `out_of_bag` rows. Only Harrell's rule moves them."""
    on_all_rows = stat.output.apparent if stat.resampling.plan.corrects_optimism else None
    if on_all_rows is None or stat.output.refitted is None:
        return out_of_bag
    value, low, high = out_of_bag
    corrected = corrected_heights(stat.from_rows, _in_sample(stat.from_rows, on_all_rows), heights)
    shifts = np.array(Blend({"out-of-bag": value}, {"optimism": corrected}).centres("optimism")) - value
    return np.array([corrected, low + shifts.min(axis=0), high + shifts.max(axis=0)])


def _towards_ideal(stat: Linearized, on_all_rows: Output, ideal: float) -> Blend:
    """A resample's fit is twice as noisy as the real one, which flattens its calibration slope.

    A model that memorises its rows overshoots the ideal on them, so the apparent value counts only up to that.
    """
    apparent, out_of_bag = _in_sample(stat.from_rows, on_all_rows).value, stat.value
    within = np.clip(apparent, np.minimum(out_of_bag, ideal), np.maximum(out_of_bag, ideal))
    plain = np.where(np.isnan(apparent), out_of_bag, 0.368 * within + 0.632 * out_of_bag)
    return Blend({"apparent": apparent, "out-of-bag": out_of_bag}, {"oob": out_of_bag, ".632": plain, ".632+": plain})


def _in_sample(stat: RowsLinearized, on_all_rows: Output) -> RowsLinearized:
    """The same subsets, predicted by a fit to all rows."""
    subsets = stat.subsets
    rows, first = np.unique(subsets.row, return_index=True)
    if subsets.subset is None and subsets.chosen is None:
        rows = np.arange(len(subsets.sample))
    subset = pick(subsets.subset, first)
    whole = Subsets(subsets.sample, Resampling(row=rows), subset, subsets.n_subsets, chosen=rows)
    return linearize(stat.metric, whole, on_all_rows, stat.label)
