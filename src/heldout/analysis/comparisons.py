"""Comparisons between models, and which of them is best."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from numbers import Real

import numpy as np

from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.errors import InputError
from heldout.estimate import Comparison, Estimate, Verdict
from heldout.hints import Json
from heldout.inference.differences import TestName, differences, holm
from heldout.inference.intervals import point_values
from heldout.inference.settings import Settings
from heldout.inference.subsets import By
from heldout.metrics.base import Metric

MOST_MODELS_FOR_ALL_PAIRS = 8


def checked_margin(margin: object) -> float:
    if not isinstance(margin, Real) or not 0 <= float(margin) < np.inf:
        raise InputError(f"margin must be a number, 0 or more, but it is {margin!r}.")
    return float(margin)


def compare_subsets(
    study: Study,
    a: str,
    b: str,
    metric: Metric,
    by: By = None,
    *,
    test: TestName = "auto",
    margin: float = 0.0,
    settings: Settings | None = None,
) -> list[Comparison]:
    """One unadjusted comparison for each subset."""
    settings = settings or study.settings
    first, second = study.linearize(metric, a, by), study.linearize(metric, b, by)
    *numbers, method = differences(first, second, settings, test)
    if isinstance(metric.best, str):
        leads = metric.utility(numbers[0])
    else:
        leads = _closer_to_ideal(point_values(first), point_values(second), metric.best)
    segments = [None] if by is None else study.levels()
    rows = np.column_stack([*numbers, leads, first.sampling.n_rows]).tolist()
    comparisons = []
    for subset, (value, low, high, p_value, lead, n) in enumerate(rows):
        notes = (study.estimates(metric, model, by)[subset].note for model in (a, b))
        note = next(filter(None, notes), None) if math.isnan(low) else None
        difference = Estimate(value, low, high, settings.level, method, int(n), note)
        verdict, segment = verdict_of(difference, lead, margin), segments[by if isinstance(by, int) else subset]
        comparisons.append(Comparison(a, b, metric.name, difference, p_value, method, verdict, segment))
    return comparisons


def _closer_to_ideal(a: Array, b: Array, ideal: float) -> Array:
    """On opposite sides of the ideal, a difference does not show which model is closer to it."""
    return np.where((a - ideal) * (b - ideal) >= 0, np.sign(abs(b - ideal) - abs(a - ideal)), 0)


def verdict_of(difference: Estimate, lead: float, margin: float = 0) -> Verdict:
    """`lead` is above 0 if a is ahead."""
    if margin > 0 and -margin <= difference.low and difference.high <= margin:
        return "equivalent"
    if (difference.low > 0 or difference.high < 0) and lead:
        return "better" if lead > 0 else "worse"
    return "inconclusive"


def adjusted(comparisons: Sequence[Comparison], level: float) -> list[Comparison]:
    """With Holm's p-values. "better" and "worse" stand only where those are significant."""
    p_values = holm(np.array([comparison.p_value for comparison in comparisons])).tolist()
    results = []
    for comparison, p_value in zip(comparisons, p_values, strict=True):
        stands = p_value < 1 - level or comparison.verdict == "equivalent"
        results.append(
            replace(comparison, p_adjusted=p_value, verdict=comparison.verdict if stands else "inconclusive")
        )
    return results


def ranked_models(study: Study, metric: Metric) -> list[str]:
    """The models whose value is defined, best first. Of equals, the one listed first leads."""

    def rank() -> list[str]:
        values = {model: point_values(study.linearize(metric, model))[0] for model in study.models_with(metric)}
        defined = [model for model, value in values.items() if not np.isnan(value)]
        return sorted(defined, key=lambda model: -float(metric.utility(values[model])))

    return study.memo((ranked_models, metric), rank)


def best_first(study: Study, metric: Metric) -> list[str]:
    """The models that can give this metric, in the order of the leading one."""
    able, ranked = study.models_with(metric), ranked_models(study, study.lead)
    return list(dict.fromkeys([*(model for model in ranked if model in able), *able]))


def model_pairs(study: Study, metric: Metric) -> list[tuple[str, str]]:
    """All pairs or, with many models, the best against each other one."""
    models = study.models_with(metric)
    if len(models) <= MOST_MODELS_FOR_ALL_PAIRS:
        return list(combinations(models, 2))
    best = next(iter(ranked_models(study, metric)), models[0])
    return [(best, model) for model in models if model != best]


def comparison_table(
    study: Study, metric: Metric, by: By = None, *, test: TestName = "auto", margin: float = 0.0
) -> list[Comparison]:
    pairs = model_pairs(study, metric)
    table = [one for a, b in pairs for one in compare_subsets(study, a, b, metric, by, test=test, margin=margin)]
    # The best model was picked by these same results, so every pair counts as tested.
    untested = math.comb(len(study.models_with(metric)), 2) - len(pairs)
    padding = [replace(table[0], p_value=1.0)] * (untested * len(table) // len(pairs)) if untested else []
    return adjusted(table + padding, study.settings.level)[: len(table)]


def comparison_record(one: Comparison) -> Json:
    record = {"a": one.a, "b": one.b, "metric": one.metric, "segment": one.segment}
    record |= {"value": one.difference.value, "low": one.difference.low, "high": one.difference.high}
    return record | {"p_value": one.p_value, "p_adjusted": one.p_adjusted, "method": one.method, "verdict": one.verdict}
