"""Which model leads, and which models beat a baseline that ignores the features."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from heldout.analysis import comparisons
from heldout.analysis.study import Study
from heldout.errors import NeedsRowsError
from heldout.estimate import Comparison, Estimate
from heldout.inference.differences import differences
from heldout.metrics.base import Metric
from heldout.metrics.names import named_metric

_BASELINE, _CONSTANT_BASELINE = "baseline", "constant baseline"
_SHARE_FOR_A_SECOND_TEST = 0.2  # of the error rate, so that two tries hardly help a useless model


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
        between = comparisons.comparison_table(study, study.lead)
        against = [] if has_one_class(study) else _against_baseline(study, between)
        return Standing(study.lead, comparisons.ranked_models(study, study.lead), between, against)

    return study.memo(Standing, compute)


def has_one_class(study: Study) -> bool:
    tallies = study.tallies(study.models[0])
    return study.task.is_categorical and bool(np.count_nonzero(tallies.class_totals("rows").sum(axis=0)) < 2)


def baseline_model(study: Study) -> str | None:
    """The model named "baseline", if it gives all rows of a fold one answer. Users call their old model that too."""

    def find() -> str | None:
        output, fold = study.predictions.outputs[_BASELINE], study.resampling.fold
        answers = np.asarray(output.predicted if output.scores is None else output.scores)
        changes = (answers[1:] != answers[:-1]).reshape(len(answers) - 1, answers[:1].size).any(axis=1)
        return None if (changes if fold is None else changes & (fold[1:] == fold[:-1])).any() else _BASELINE

    with suppress(NeedsRowsError):
        return study.memo(_BASELINE, find) if _BASELINE in study.models else None
    return None


def _against_baseline(study: Study, between: list[Comparison]) -> list[Comparison]:
    baseline = baseline_model(study)
    judged = {
        model: metrics for model in study.models if model != baseline and (metrics := _skill_metrics(study, model))
    }
    # Under leave-one-out a fitted baseline leans away from the row that it lacks, so anything would beat it.
    is_in_table = (
        baseline in study.models_with(study.lead)
        and all(metrics[0] is study.lead for metrics in judged.values())
        and study.resampling.design.has_pairs
        and len(study.models) <= comparisons.MOST_MODELS_FOR_ALL_PAIRS
    )
    if is_in_table:
        first = [one if one.b == baseline else one.reversed() for one in between if baseline in (one.a, one.b)]
    else:
        first = [_against_constant(study, model, metrics[0]) for model, metrics in judged.items()]
        first = comparisons.adjusted(first, study.settings.level) if len(first) > 1 else first
    return [_second_chance(study, one, judged[one.a][1:], len(first)) for one in first]


def _skill_metrics(study: Study, model: str) -> list[Metric]:
    def value_of(name: str) -> float | None:
        metric = named_metric(name)
        return float(study.linearize(metric, model).value[0]) if model in study.models_with(metric) else None

    has_pairs, metrics = study.resampling.design.has_pairs, []
    for metric in map(named_metric, study.task.skill_metrics(study.lead.key, value_of, has_pairs)):
        if metric.counts_pairs and not has_pairs:  # pooled scores understate it, so it can still show some skill
            metrics.append(replace(metric, counts_pairs=False, within_folds=False, has_known_chance=False))
        else:
            metrics.append(study.lead if metric.key == study.lead.key else metric)
    return [metric for metric in metrics if model in study.models_with(metric)]


def _second_chance(study: Study, first: Comparison, others: list[Metric], n_models: int) -> Comparison:
    error_rate = (1 - study.settings.level) * _SHARE_FOR_A_SECOND_TEST / n_models
    with suppress(NeedsRowsError):
        if first.verdict != "better" and others:
            second = _against_constant(study, first.a, others[0])
            return second if second.verdict == "better" and second.p_value < error_rate else first
    return first


def _against_constant(study: Study, model: str, metric: Metric) -> Comparison:
    constant, sampling, level = study.linearize(metric, None), study.sampling(), study.settings.level
    alone = study.estimate(metric, model)
    *numbers, method = differences(study.linearize(metric, model), constant, study.settings)
    value, low, high, p_value = np.ravel(numbers).tolist()
    if metric.has_known_chance:  # so the verdict must agree with the interval that is printed beside it
        chance = alone.value - value
        low, high = alone.low - chance, alone.high - chance
    difference = Estimate(value, low, high, level, method, alone.n, alone.note if math.isnan(low) else None)
    verdict = comparisons.verdict_of(difference, float(metric.utility(value)))
    if value > 0 and alone.value == metric.bounds[1] and not sampling.is_plain:
        # No mistake leaves an interval nothing to go by. But to be perfect in every unit passes a sign test.
        units = min(counts[0] for counts in sampling.unit_counts.values())
        if (sign_p := 2.0 ** (1 - units)) < 1 - level:
            p_value, verdict = min(p_value, sign_p), "better"
    return Comparison(model, _CONSTANT_BASELINE, metric.name, difference, p_value, method, verdict)
