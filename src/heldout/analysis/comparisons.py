"""Comparisons between models, and which of them is best."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, combinations
from numbers import Real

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
from heldout.metrics.base import Metric

MOST_MODELS_FOR_ALL_PAIRS = 8
_NO_VARIATION = "no interval, as the difference shows no variation to estimate one from"
_COLUMNS = "a b metric segment value low high p_value p_adjusted method verdict"


def checked_margin(margin: object) -> float:
    if not isinstance(margin, Real) or not 0 <= float(margin) < np.inf:
        raise InputError(f"margin must be a number, 0 or more, but it is {margin!r}.")
    return float(margin)


def compare_subsets(
    study: Study, a: str, b: str, metric: Metric, by: By, settings: Settings, test: TestName, margin: float
) -> list[Comparison]:
    """One unadjusted comparison for each subset."""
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
) -> list[Comparison]:
    """`places` has the two models and the segment of each subset."""
    metric, found = first.metric, chosen_differences(first, second, settings, test)
    if isinstance(metric.best, str):
        leads = metric.utility(found.value)
    else:
        # On opposite sides of the ideal, a difference does not show which model is closer to it.
        off_a, off_b = point_values(first) - metric.best, point_values(second) - metric.best
        leads = np.where(off_a * off_b >= 0, np.sign(abs(off_b) - abs(off_a)), 0)
    rows = np.column_stack([*found[:4], leads, first.sampling.n_rows, *_precision(first, second, found, settings)])
    comparisons = []
    for subset, ((a, b, segment), numbers) in enumerate(zip(places, rows.tolist(), strict=True)):
        (value, low, high, p_value, lead, n), note = numbers[:6], None
        if math.isnan(low):
            notes = (study.estimates(metric, model, by)[subset if by else 0].note for model in (a, b))
            note = next(filter(None, notes), _NO_VARIATION)
        gap = Estimate(value, low, high, settings.level, found.method, int(n), note)
        verdict, precision = verdict_of(gap, lead, margin), Precision(*numbers[6:])
        comparisons.append(
            Comparison(a, b, metric.name, gap, p_value, found.method, verdict, segment, precision=precision)
        )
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
) -> list[Comparison]:
    position = {model: at for at, model in enumerate(dict.fromkeys(chain(*pairs)))}
    if len(pairs) > len(position) and by is None and test == "auto" and not study.settings.is_published:
        positions = np.array([(position[a], position[b]) for a, b in pairs])
        if both := side_by_side([study.linearize(metric, model) for model in position], positions):
            return _compared(study, *both, [(a, b, None) for a, b in pairs], by, study.settings, test, margin)
    return [pair for a, b in pairs for pair in compare_subsets(study, a, b, metric, by, study.settings, test, margin)]


def verdict_of(difference: Estimate, lead: float, margin: float = 0) -> Verdict:
    """`lead` is above 0 if a is ahead."""
    if margin > 0 and -margin <= difference.low and difference.high <= margin:
        return "equivalent"
    if (difference.low > 0 or difference.high < 0) and lead:
        return "better" if lead > 0 else "worse"
    return "inconclusive"


def adjusted(table: list[Comparison], level: float, n_untested: int = 0) -> list[Comparison]:
    """With Holm's p-values. "better" and "worse" stand only where those are significant."""
    p_values = holm(np.append([pair.p_value for pair in table], np.ones(n_untested)))
    results = []
    for pair, p_value in zip(table, p_values.tolist(), strict=False):
        stands = p_value < 1 - level or pair.verdict == "equivalent"
        verdict = pair.verdict if stands else "inconclusive"
        results.append(replace(pair, p_adjusted=p_value, verdict=verdict))
    return results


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


def comparison_table(
    study: Study,
    metric: Metric,
    by: By = None,
    *,
    test: TestName = "auto",
    margin: float = 0.0,
    all_pairs: bool = False,
) -> list[Comparison]:
    """All pairs or, with many models, the best against each other one."""
    models = study.models_with(metric)
    pairs = list(combinations(models, 2))
    if len(models) > MOST_MODELS_FOR_ALL_PAIRS and not all_pairs:
        best = next(iter(ranked_models(study, metric)), models[0])
        pairs = [(best, model) for model in models if model != best]

    def compute() -> list[Comparison]:
        return _compare_pairs(study, pairs, metric, by, test, margin)

    table = study.memo((_compare_pairs, tuple(pairs), metric, by, test, margin), compute)
    # The best model was picked by these same results, so every pair counts as tested.
    untested = math.comb(len(models), 2) - len(pairs)
    return adjusted(table, study.level, untested * len(table) // max(1, len(pairs)))


def comparison_record(pair: Comparison) -> Json:
    facts = vars(pair.difference) | vars(pair)
    return {name: facts[name] for name in _COLUMNS.split()}
