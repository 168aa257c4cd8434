"""Comparisons between models, and which of them is best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np

from heldout.errors import InputError
from heldout.estimate import Comparison, Estimate, Verdict
from heldout.evaluation.study import Study
from heldout.inference.differences import differences, holm
from heldout.inference.intervals import Settings, point_values
from heldout.metrics import labels
from heldout.metrics.base import Metric

BASELINE = "baseline"
CONSTANT_BASELINE = "constant baseline"
_MOST_MODELS_FOR_ALL_PAIRS = 8


def checked_margin(margin: Any) -> float:
    if not isinstance(margin, Real) or not 0 <= float(margin) < np.inf:
        raise InputError(f"margin must be a number, 0 or more, but it is {margin!r}.")
    return float(margin)


def compare_parts(
    study: Study,
    a: str,
    b: str | None,
    metric: Metric,
    by: str | int | None = None,
    *,
    test: str = "auto",
    margin: float = 0.0,
    settings: Settings | None = None,
) -> list[Comparison]:
    """One unadjusted comparison for each part. b is None for the constant baseline."""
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
        comparisons.append(
            Comparison(a, b or CONSTANT_BASELINE, metric.name, difference, p_value, found.method, verdict, segment)
        )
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
    if len(models) <= _MOST_MODELS_FOR_ALL_PAIRS:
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


@dataclass(frozen=True)
class Standing:
    """Which model leads, which cannot be told from it, and which beat the baseline."""

    metric: Metric
    ranked: list[str]
    between_models: list[Comparison]
    against_baseline: list[Comparison]

    @property
    def beaten(self) -> list[str]:
        """The models that are significantly worse than the leader."""
        best = self.ranked[0]
        worse = {one.b for one in self.between_models if one.a == best and one.verdict == "better"}
        worse |= {one.a for one in self.between_models if one.b == best and one.verdict == "worse"}
        return [model for model in self.ranked if model in worse]


def standing(study: Study) -> Standing:
    return study.remembered(Standing, lambda: _standing(study))


def _standing(study: Study) -> Standing:
    metric = study.lead
    between = comparison_table(study, metric, None)
    # Under leave-one-out a fitted baseline leans away from the row that it lacks, so anything would beat it.
    fitted = (
        BASELINE in study.models_with(metric)
        and study.layout.design != "loo"
        and len(study.models) <= _MOST_MODELS_FOR_ALL_PAIRS
    )
    rivals = [model for model in study.models_with(metric) if model != BASELINE]
    if has_one_class(study):
        against = []
    elif fitted:
        against = [one if one.b == BASELINE else one.reversed() for one in between if BASELINE in (one.a, one.b)]
    elif isinstance(metric.best, str):
        against = adjusted([_against_constant(study, model, metric) for model in rivals], study.settings.level)
    else:
        against = []
    return Standing(metric, ranked_models(study, metric), between, against)


def has_one_class(study: Study) -> bool:
    return bool(study.target.classes and np.count_nonzero(study.scored(study.models[0]).class_sizes.sum(axis=0)) < 2)


def _against_constant(study: Study, model: str, metric: Metric) -> Comparison:
    found = compare_parts(study, model, None, metric)[0]
    if metric.interval != "auc" and metric.formula is not labels.balanced_accuracy.formula:
        return found
    # Chance is a number that readers know, so the verdict must agree with the interval that is printed beside it.
    own = study.estimates(metric, model)[0]
    chance = own.value - found.difference.value
    difference = replace(found.difference, low=own.low - chance, high=own.high - chance)
    return replace(found, difference=difference, verdict=verdict_of(difference, difference.value))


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
