"""Comparisons between models, and which of them is best."""

import math
from dataclasses import replace
from itertools import combinations
from numbers import Real

import numpy as np

from heldout.analysis.study import Study
from heldout.errors import InputError
from heldout.estimate import Comparison, Estimate, Verdict
from heldout.hints import Json
from heldout.inference.differences import TestName, holm
from heldout.inference.estimates import chosen_differences
from heldout.inference.intervals import point_values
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
    *numbers, method = chosen_differences(first, second, settings, test)
    if isinstance(metric.best, str):
        leads = metric.utility(numbers[0])
    else:
        # On opposite sides of the ideal, a difference does not show which model is closer to it.
        off_a, off_b = point_values(first) - metric.best, point_values(second) - metric.best
        leads = np.where(off_a * off_b >= 0, np.sign(abs(off_b) - abs(off_a)), 0)
    segments = [None] if by is None else study.levels()
    rows = np.column_stack([*numbers, leads, first.sampling.n_rows]).tolist()
    comparisons = []
    for subset, (value, low, high, p_value, lead, n) in enumerate(rows):
        notes = (study.estimates(metric, model, by)[subset].note for model in (a, b))
        note = next(filter(None, notes), _NO_VARIATION) if math.isnan(low) else None
        gap = Estimate(value, low, high, settings.level, method, int(n), note)
        verdict = verdict_of(gap, lead, margin)
        segment = segments[by if isinstance(by, int) else subset]
        comparisons.append(Comparison(a, b, metric.name, gap, p_value, method, verdict, segment))
    return comparisons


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
    study: Study, metric: Metric, by: By = None, *, test: TestName = "auto", margin: float = 0.0
) -> list[Comparison]:
    """All pairs or, with many models, the best against each other one."""
    models, table = study.models_with(metric), []
    pairs = list(combinations(models, 2))
    if len(models) > MOST_MODELS_FOR_ALL_PAIRS:
        best = next(iter(ranked_models(study, metric)), models[0])
        pairs = [(best, model) for model in models if model != best]
    for a, b in pairs:
        table += compare_subsets(study, a, b, metric, by, study.settings, test, margin)
    # The best model was picked by these same results, so every pair counts as tested.
    untested = math.comb(len(models), 2) - len(pairs)
    return adjusted(table, study.level, untested * len(table) // max(1, len(pairs)))


def comparison_record(pair: Comparison) -> Json:
    facts = vars(pair.difference) | vars(pair)
    return {name: facts[name] for name in _COLUMNS.split()}
