"""Comparisons between models, and which of them is best."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np

from heldout.analysis.study import Study
from heldout.errors import InputError
from heldout.estimate import Comparison, Estimate, Verdict
from heldout.inference.differences import differences, holm
from heldout.inference.intervals import Settings, point_values
from heldout.metrics.base import Metric

MOST_MODELS_FOR_ALL_PAIRS = 8


def checked_margin(margin: Any) -> float:
    if not isinstance(margin, Real) or not 0 <= float(margin) < np.inf:
        raise InputError(f"margin must be a number, 0 or more, but it is {margin!r}.")
    return float(margin)


def compare_parts(
    study: Study,
    a: str,
    b: str,
    metric: Metric,
    by: str | int | None = None,
    *,
    test: str = "auto",
    margin: float = 0.0,
    settings: Settings | None = None,
) -> list[Comparison]:
    """One unadjusted comparison for each part."""
    settings = settings or study.settings
    first, second = study.scored(a, by), study.scored(b, by)
    found = differences(first, second, metric, settings, test)
    leads = np.sign(found.value) * np.sign(metric.merit(1.0))
    if not isinstance(metric.best, str):
        leads = _closer_to_ideal(point_values(first, metric), point_values(second, metric), metric.best)
    levels = () if by is None else study.partition("segment").levels
    segments = [None] if by is None else [levels[by]] if isinstance(by, int) else levels
    comparisons = []
    for part, segment in enumerate(segments):
        value, low, high, p_value = (
            float(array[part]) for array in (found.value, found.low, found.high, found.p_value)
        )
        note = (
            None
            if low == low
            else next(filter(None, (study.estimates(metric, model, by)[part].note for model in (a, b))), None)
        )
        difference = Estimate(value, low, high, settings.level, found.method, int(first.slices.n_rows[part]), note)
        verdict = verdict_of(difference, float(leads[part]), margin)
        comparisons.append(Comparison(a, b, metric.name, difference, p_value, found.method, verdict, segment))
    return comparisons


def _closer_to_ideal(a: Any, b: Any, ideal: float) -> Any:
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
    return [
        replace(
            one, p_adjusted=p, verdict=one.verdict if p < 1 - level or one.verdict == "equivalent" else "inconclusive"
        )
        for one, p in zip(comparisons, p_values, strict=True)
    ]


def ranked_models(study: Study, metric: Metric) -> list[str]:
    """The models whose value is defined, best first. Of equals, the one listed first leads."""

    def merits() -> dict[str, float]:
        able = study.models_with(metric)
        return {model: float(metric.merit(point_values(study.scored(model), metric))[0]) for model in able}

    merit = study.remembered(("merit", metric), merits)
    return sorted((model for model in merit if merit[model] == merit[model]), key=lambda model: -merit[model])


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
    study: Study, metric: Metric, by: str | None, *, test: str = "auto", margin: float = 0.0
) -> list[Comparison]:
    pairs = model_pairs(study, metric)
    found = [one for a, b in pairs for one in compare_parts(study, a, b, metric, by, test=test, margin=margin)]
    # The best model was picked by these same results, so every pair counts as tested.
    untested = len(study.models_with(metric)) * (len(study.models_with(metric)) - 1) // 2 - len(pairs)
    padding = [replace(found[0], p_value=1.0)] * (untested * len(found) // len(pairs)) if untested else []
    return adjusted(found + padding, study.settings.level)[: len(found)]


def comparison_record(one: Comparison) -> dict[str, Any]:
    names = {"a": one.a, "b": one.b, "metric": one.metric, "segment": one.segment}
    ends = {"value": one.difference.value, "low": one.difference.low, "high": one.difference.high}
    return {
        **names,
        **ends,
        "p_value": one.p_value,
        "p_adjusted": one.p_adjusted,
        "method": one.method,
        "verdict": one.verdict,
    }
