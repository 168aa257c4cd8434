"""Comparisons between models, and which of them is best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations
from numbers import Real
from typing import NamedTuple

import numpy as np

from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.errors import InputError
from heldout.estimate import Comparison, Estimate, Precision, Verdict
from heldout.hints import Json
from heldout.inference.differences import Differences, TestName, holm
from heldout.inference.estimates import chosen_differences
from heldout.inference.intervals import point_values
from heldout.inference.linearized import Linearized
from heldout.inference.pairs import side_by_side
from heldout.inference.quantiles import t_quantile, z_quantile
from heldout.inference.runs import run_variance
from heldout.inference.sampling import GROUP
from heldout.inference.settings import Settings
from heldout.inference.subsets import By
from heldout.inference.unpaired import unpaired_differences
from heldout.metrics.base import Metric

MOST_MODELS_FOR_ALL_PAIRS, _MOST_GIVEN_MODELS = 8, 60
_NO_VARIATION = "no interval, as the difference shows no variation to estimate one from"
COLUMNS = ["a", "b", "metric", "segment", "value", "low", "high", "p_value", "p_adjusted", "method", "verdict"]


class PairRow(NamedTuple):
    """A `Comparison` as a flat row, which is far quicker to make by the thousand. It starts with the `COLUMNS`."""

    a: str
    b: str
    metric: str
    segment: object
    value: float
    low: float
    high: float
    p_value: float
    p_adjusted: float | None
    method: str
    verdict: Verdict
    n: int
    note: str | None
    precision: list[float]

    def comparison(self, level: float) -> Comparison:
        gap = Estimate(self.value, self.low, self.high, level, self.method, self.n, self.note)
        tested = (self.p_value, self.method, self.verdict, self.segment, self.p_adjusted)
        return Comparison(self.a, self.b, self.metric, gap, *tested, precision=Precision(*self.precision))


def checked_margin(margin: object) -> float:
    if not isinstance(margin, Real) or not 0 <= float(margin) < np.inf:
        raise InputError(f"margin must be a number, 0 or more, but it is {margin!r}.")
    return float(margin)


def compare_subsets(
    study: Study, a: str, b: str, metric: Metric, by: By, settings: Settings, test: TestName, margin: float
) -> list[Comparison]:
    """One unadjusted comparison for each subset."""
    return [row.comparison(settings.level) for row in _of_subsets(study, a, b, metric, by, settings, test, margin)]


def _of_subsets(
    study: Study, a: str, b: str, metric: Metric, by: By, settings: Settings, test: TestName, margin: float
) -> list[PairRow]:
    first, second = study.linearize(metric, a, by), study.linearize(metric, b, by)
    segments = [None] if by is None else study.levels()
    places = [(a, b, segment) for segment in ([segments[by]] if isinstance(by, int) else segments)]
    return _compared(study, first, second, places, by, settings, test, margin)


def _compared(
    study: Study,
    first: Linearized,
    second: Linearized,
    places: Sequence[tuple[str, str, object]],
    by: By,
    settings: Settings,
    test: TestName,
    margin: float,
) -> list[PairRow]:
    """`places` has the two models and the segment of each subset."""
    metric = first.metric
    if study.source.is_paired:
        found = chosen_differences(first, second, settings, test)
        n_rows, precision = first.sampling.n_rows, _precision(first, second, found, settings)
    else:
        found, precision = unpaired_differences(first, second, settings, test)
        n_rows = first.sampling.n_rows + second.sampling.n_rows
    if isinstance(metric.best, str):
        leads = metric.utility(found.value)
    else:
        # On opposite sides of the ideal, a difference does not show which model is closer to it.
        off_a, off_b = point_values(first) - metric.best, point_values(second) - metric.best
        leads = np.where(off_a * off_b >= 0, np.sign(abs(off_b) - abs(off_a)), 0)
    rows = np.column_stack([*found[:4], leads, n_rows, *precision])
    comparisons = []
    for subset, ((a, b, segment), numbers) in enumerate(zip(places, rows.tolist(), strict=True)):
        (value, low, high, p_value, lead, n), note = numbers[:6], None
        if math.isnan(low):
            notes = (study.estimates(metric, model, by)[subset if by else 0].note for model in (a, b))
            note = next(filter(None, notes), _NO_VARIATION)
        tested = (p_value, None, found.method, verdict_of(low, high, lead, margin))
        comparisons.append(PairRow(a, b, metric.name, segment, value, low, high, *tested, int(n), note, numbers[6:]))
    return comparisons


def _precision(a: Linearized, b: Linearized, found: Differences, settings: Settings) -> tuple[Array, Array, Array]:
    """A method without a standard error has that which its interval implies."""
    units, runs = a.sampling.unit_counts.get(GROUP, a.n), run_variance(a, b)
    of_runs = np.zeros_like(units) if runs is None else runs.squared_margin(z_quantile(settings.level))
    if found.error is not None:
        return found.error, units, of_runs
    squared_margin = ((found.high - found.low) / 2) ** 2 - of_runs
    return np.sqrt(squared_margin.clip(min=0)) / t_quantile(settings.level, units - 1), units, of_runs


def _compare_pairs(
    study: Study, pairs: list[tuple[str, str]], metric: Metric, by: By, test: TestName, margin: float
) -> list[PairRow]:
    position = {model: at for at, model in enumerate(dict.fromkeys(chain(*pairs)))}
    is_usual = by is None and test == "auto" and study.source.is_paired and not study.settings.is_published
    if len(pairs) > len(position) and is_usual:
        positions = np.array([(position[a], position[b]) for a, b in pairs])
        if both := side_by_side([study.linearize(metric, model) for model in position], positions):
            return _compared(study, *both, [(a, b, None) for a, b in pairs], by, study.settings, test, margin)
    return [pair for a, b in pairs for pair in _of_subsets(study, a, b, metric, by, study.settings, test, margin)]


def verdict_of(low: float, high: float, lead: float, margin: float = 0) -> Verdict:
    """From the ends of a difference. `lead` is above 0 if a is ahead."""
    if margin > 0 and -margin <= low and high <= margin:
        return "equivalent"
    if (low > 0 or high < 0) and lead:
        return "better" if lead > 0 else "worse"
    return "inconclusive"


def adjusted(table: list[Comparison], level: float) -> list[Comparison]:
    """With Holm's p-values. "better" and "worse" stand only where those are significant."""
    return [
        replace(pair, p_adjusted=p, verdict=verdict)
        for pair, (p, verdict) in zip(table, _holm(table, level), strict=True)
    ]


def _holm(table: Sequence[Comparison | PairRow], level: float, n_untested: int = 0) -> Iterator[tuple[float, Verdict]]:
    p_values = holm(np.append([pair.p_value for pair in table], np.ones(n_untested)))
    for pair, p_value in zip(table, p_values.tolist(), strict=False):
        stands = p_value < 1 - level or pair.verdict == "equivalent"
        yield p_value, pair.verdict if stands else "inconclusive"


def ranked_models(study: Study, metric: Metric) -> list[str]:
    """The models whose value is defined, best first. Of equals, the one listed first leads."""

    def rank() -> list[str]:
        models = study.models_with(metric)
        values = {model: _value(study, metric, model) for model in models}
        defined = [model for model in models if not np.isnan(values[model])]
        return sorted(defined, key=lambda model: -float(metric.utility(values[model])))

    return study.memo((ranked_models, metric), rank)


def _value(study: Study, metric: Metric, model: str) -> float:
    """A published method may have a value of its own, such as the mean over folds."""
    if study.settings.is_published:
        return study.estimate(metric, model).value
    return float(point_values(study.linearize(metric, model))[0])


def best_first(study: Study, metric: Metric) -> list[str]:
    """The models that can give this metric, in the order of the leading one."""
    able, ranked = study.models_with(metric), ranked_models(study, study.lead)
    return list(dict.fromkeys([*(model for model in ranked if model in able), *able]))


def comparison_table(study: Study, metric: Metric, by: By = None) -> list[Comparison]:
    return [row.comparison(study.level) for row in pair_rows(study, metric, by)]


def has_all_pairs_at_hand(study: Study, metric: Metric) -> bool:
    """All pairs of many fitted models would hold a report up."""
    is_quick = study.resampling.plan.is_given and study.source.predictions is not None and metric.test != "bootstrap"
    return len(study.models_with(metric)) <= (_MOST_GIVEN_MODELS if is_quick else MOST_MODELS_FOR_ALL_PAIRS)


def pair_rows(
    study: Study,
    metric: Metric,
    by: By = None,
    *,
    test: TestName = "auto",
    margin: float = 0.0,
    all_pairs: bool = False,
) -> list[PairRow]:
    """All pairs or, with many models, the best against each other one."""
    models = study.models_with(metric)
    if all_pairs or len(models) <= MOST_MODELS_FOR_ALL_PAIRS:
        return _corrected(study, list(combinations(models, 2)), metric, by, test, margin)
    pairs, n_shown = _pairs_from_the_best(study, metric), len(models) - 1
    if by is None and test == "auto" and has_all_pairs_at_hand(study, metric):  # so that it agrees with the ranks
        return _corrected(study, pairs, metric, by, test, margin)[:n_shown]
    return _corrected(study, pairs[:n_shown], metric, by, test, margin)


def every_pair(study: Study, metric: Metric) -> list[PairRow]:
    """In whichever order a report has them too."""
    if len(study.models_with(metric)) <= MOST_MODELS_FOR_ALL_PAIRS:
        return pair_rows(study, metric)
    return _corrected(study, _pairs_from_the_best(study, metric), metric, None, "auto", 0.0)


def _pairs_from_the_best(study: Study, metric: Metric) -> list[tuple[str, str]]:
    models = dict.fromkeys([*ranked_models(study, metric)[:1], *study.models_with(metric)])
    return list(combinations(models, 2))


def _corrected(
    study: Study, pairs: list[tuple[str, str]], metric: Metric, by: By, test: TestName, margin: float
) -> list[PairRow]:
    """The best model was picked by these same results, so every pair counts as tested."""

    def compute() -> list[PairRow]:
        table = _compare_pairs(study, pairs, metric, by, test, margin)
        untested = math.comb(len(study.models_with(metric)), 2) - len(pairs)
        corrected = _holm(table, study.level, untested * len(table) // max(1, len(pairs)))
        return [row._replace(p_adjusted=p, verdict=verdict) for row, (p, verdict) in zip(table, corrected, strict=True)]

    return study.memo((_corrected, tuple(pairs), metric, by, test, margin), compute)


def comparison_record(pair: Comparison) -> Json:
    facts = vars(pair.difference) | vars(pair)
    return {name: facts[name] for name in COLUMNS}
