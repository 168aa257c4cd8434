"""Which model leads, and which models beat a baseline that ignores the features."""

from dataclasses import dataclass, replace

import numpy as np

from heldout.analysis.comparisons import (
    MOST_MODELS_FOR_ALL_PAIRS,
    adjusted,
    comparison_table,
    ranked_models,
    verdict_of,
)
from heldout.analysis.study import Study
from heldout.data.predictions import Output
from heldout.estimate import Comparison, Estimate
from heldout.inference.differences import differences
from heldout.inference.scored import Scored
from heldout.metrics import labels, ranking, regression
from heldout.metrics.base import Metric

_BASELINE, _CONSTANT_BASELINE = "baseline", "constant baseline"
_SHARE_FOR_A_SECOND_TEST = 0.2  # of the error rate, so that two tries hardly help a useless model
# Pooling the scores of leave-one-out understates the AUC, so it can still show that there is some skill.
_POOLED_AUC = replace(ranking.roc_auc, counts_pairs=False, within_folds=False)  # type: ignore[call-arg]


@dataclass(frozen=True)
class Standing:
    """`against_baseline` is on metrics that no constant answer can win, which the leading one may not be."""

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
    def compute() -> Standing:
        between = comparison_table(study, study.lead, None)
        against = [] if has_one_class(study) else _against_baseline(study, between)
        return Standing(study.lead, ranked_models(study, study.lead), between, against)

    return study.remembered(Standing, compute)


def has_one_class(study: Study) -> bool:
    return bool(study.target.classes and np.count_nonzero(study.scored(study.models[0]).class_sizes.sum(axis=0)) < 2)


def baseline_model(study: Study) -> str | None:
    """The model named "baseline", if it gives all rows of a fold one answer. Users call their old model that too."""

    def find() -> str | None:
        if _BASELINE not in study.models or not study.holds_rows:
            return None
        output, fold = study.output(_BASELINE), study.resampling.fold
        said = np.asarray(output.predicted if output.scores is None else output.scores)
        changes = (said[1:] != said[:-1]).reshape(len(said) - 1, said[:1].size).any(axis=1)
        return None if (changes if fold is None else changes & (fold[1:] == fold[:-1])).any() else _BASELINE

    return study.remembered(_BASELINE, find)


def _against_baseline(study: Study, between: list[Comparison]) -> list[Comparison]:
    baseline, level = baseline_model(study), study.settings.level
    yardsticks = {model: _yardsticks(study, model) for model in study.models if model != baseline}
    yardsticks = {model: metrics for model, metrics in yardsticks.items() if metrics}
    # Under leave-one-out a fitted baseline leans away from the row that it lacks, so anything would beat it.
    is_in_table = (
        baseline in study.models_with(study.lead)
        and all(metrics[0] is study.lead for metrics in yardsticks.values())
        and study.resampling.design != "loo"
        and len(study.models) <= MOST_MODELS_FOR_ALL_PAIRS
    )
    if is_in_table:
        first = [one if one.b == baseline else one.reversed() for one in between if baseline in (one.a, one.b)]
    else:
        first = [_against_constant(study, model, metrics[0], level) for model, metrics in yardsticks.items()]
        first = adjusted(first, level) if len(first) > 1 else first
    return [_second_chance(study, one, yardsticks[one.a][1:], len(first)) for one in first]


def _yardsticks(study: Study, model: str) -> list[Metric]:
    """The metric to judge by, and perhaps another that sees skill which a threshold or a skewed target hides."""
    if not study.target.classes:
        metrics = [regression.rmse, regression.mae] if study.holds_rows else [regression.rmse]
    elif study.resampling.design == "loo":
        metrics = [labels.balanced_accuracy, _POOLED_AUC]
    else:
        by_scores = study.target.task == "binary" and not _is_lead(study, labels.balanced_accuracy)
        has_auc = model in study.models_with(ranking.roc_auc)
        if has_auc and (by_scores or _is_lead(study, ranking.roc_auc)):
            has_auc = not np.isnan(study.scored(model).values(ranking.roc_auc)[0])
            metrics = [ranking.roc_auc if has_auc else labels.balanced_accuracy]
        else:
            metrics = [labels.balanced_accuracy, ranking.roc_auc]
    able = [metric for metric in metrics if model in study.models_with(metric)]
    return [study.lead if _is_lead(study, metric) and metric is not _POOLED_AUC else metric for metric in able]


def _is_lead(study: Study, metric: Metric) -> bool:
    return (study.lead.formula, study.lead.average) == (metric.formula, metric.average)


def _second_chance(study: Study, first: Comparison, others: list[Metric], n_models: int) -> Comparison:
    if first.verdict == "better" or not others:
        return first
    error_rate = (1 - study.settings.level) * _SHARE_FOR_A_SECOND_TEST / n_models
    second = _against_constant(study, first.a, others[0], study.settings.level)
    return second if second.verdict == "better" and second.p_value < error_rate else first


def _against_constant(study: Study, model: str, metric: Metric, level: float) -> Comparison:
    own = study.estimates(metric, model)[0]
    found = differences(study.scored(model), _best_constant(study, metric), metric, study.settings)
    value, low, high, p_value = (float(array[0]) for array in (found.value, found.low, found.high, found.p_value))
    if metric.counts_pairs or metric.formula is labels.balanced_accuracy.formula:
        # Chance is a number that readers know, so the verdict must agree with the interval that is printed beside it.
        chance = own.value - value
        low, high = own.low - chance, own.high - chance
    difference = Estimate(value, low, high, level, found.method, own.n, own.note if np.isnan(low) else None)
    verdict = verdict_of(difference, float(metric.merit(value)))
    if value > 0 and own.value == metric.bounds[1] and not study.slices(None).is_plain:
        # No mistake leaves an interval nothing to go by. But to be perfect in every unit passes a sign test.
        units = min(counts[0] for counts in study.slices(None).cluster_counts.values())
        if (sign_p := 2.0 ** (1 - units)) < 1 - level:
            p_value, verdict = min(p_value, sign_p), "better"
    return Comparison(model, _CONSTANT_BASELINE, metric.name, difference, p_value, found.method, verdict)


def _best_constant(study: Study, metric: Metric) -> Scored:
    if metric.formula is not regression.mae.formula:
        return study.scored(None)
    slices, values = study.slices(None), study.target.values
    median = np.quantile(values, 0.5, weights=study.sample.weight, method="inverted_cdf")
    return Scored.of(slices, Output(np.broadcast_to(median, len(slices))))
