"""Which model leads, and which models beat a baseline that ignores the features."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from heldout.analysis import comparisons
from heldout.analysis.study import Study
from heldout.analysis.tables import class_rows
from heldout.errors import NeedsRowsError
from heldout.estimate import Comparison, Estimate
from heldout.inference.estimates import MANY_SINGLES, chosen_differences
from heldout.metrics.base import Metric
from heldout.metrics.names import named_metric

_BASELINE = "baseline"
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
        best, pairs = self.ranked[0], self.between_models
        worse = {pair.b for pair in pairs if pair.a == best and pair.verdict == "better"}
        worse |= {pair.a for pair in pairs if pair.b == best and pair.verdict == "worse"}
        return [model for model in self.ranked if model in worse]


def standing(study: Study) -> Standing:
    def compute() -> Standing:
        between = comparisons.comparison_table(study, study.lead)
        against = [] if has_one_class(study) else _against_baseline(study, between)
        return Standing(study.lead, comparisons.ranked_models(study, study.lead), between, against)

    return study.memo(Standing, compute)


def has_one_class(study: Study) -> bool:
    sizes = (study.tallies(model).class_totals("rows") for model in study.one_for_each_sample)
    return study.task.is_categorical and any(own.any(axis=0).sum() < 2 for own in sizes)


def baseline_model(study: Study) -> str | None:
    """The model named "baseline", if it gives all rows of a fold one answer. Users call their old model that too."""

    def find() -> str | None:
        output, fold = study.outputs[_BASELINE], study.resampling.fold
        answers = np.asarray(output.predicted if output.scores is None else output.scores)
        changes = answers[1:] != answers[:-1]
        if fold is not None:
            changes = changes[fold[1:] == fold[:-1]]
        return None if changes.any() else _BASELINE

    has_rows = study.source.predictions is not None
    return study.memo(_BASELINE, find) if has_rows and study.task.baseline and _BASELINE in study.models else None


def _against_baseline(study: Study, between: list[Comparison]) -> list[Comparison]:
    if study.task.baseline is None:
        return []
    baseline = baseline_model(study)
    skills = {model: _skill_metrics(study, model) for model in study.models if model != baseline}
    leads = {model: metrics[0] for model, metrics in skills.items() if metrics}
    # Under leave-one-out a fitted baseline leans away from the row it lacks, so anything beats it.
    if (
        baseline in study.models_with(study.lead)
        and all(metric is study.lead for metric in leads.values())
        and study.design.has_pairs
        and len(study.models) <= comparisons.MOST_MODELS_FOR_ALL_PAIRS
    ):
        pairs = [pair for pair in between if baseline in (pair.a, pair.b)]
        pairs = [pair if pair.b == baseline else pair.reversed() for pair in pairs]
    else:
        pairs = [_against_constant(study, model, metric) for model, metric in leads.items()]
        pairs = comparisons.adjusted(pairs, study.level) if len(pairs) > 1 else pairs
    return [_second_chance(study, pair, skills[pair.a][1:], len(pairs)) for pair in pairs]


def _skill_metrics(study: Study, model: str) -> list[Metric]:
    def value_of(name: str) -> float | None:
        metric = named_metric(name, study.task)
        return float(study.linearize(metric, model).value[0]) if study.gives(model, metric) else None

    has_pairs, metrics = study.design.has_pairs, []
    for name in study.task.skill_metrics(study.lead.key, value_of, has_pairs):
        metric = named_metric(name, study.task)
        if metric.counts_pairs and not has_pairs:  # pooled scores understate it, so skill is real
            metrics.append(replace(metric, counts_pairs=False, within_folds=False, has_known_chance=False))
        else:
            metrics.append(study.lead if metric.key == study.lead.key else metric)
    return [metric for metric in metrics if study.gives(model, metric)]


def _second_chance(study: Study, first: Comparison, others: list[Metric], n_models: int) -> Comparison:
    if first.verdict != "better" and others and not _has_single_rows(study, first.a):
        error_rate = (1 - study.level) * _SHARE_FOR_A_SECOND_TEST / n_models
        with suppress(NeedsRowsError):
            second = _against_constant(study, first.a, others[0])
            return second if second.verdict == "better" and second.p_value < error_rate else first
    return first


def _has_single_rows(study: Study, model: str) -> bool:
    """A class of one row shows no variance in its AUC, so many of them would let chance pass for skill."""
    rows = class_rows(study, model) if study.task.averages_classes else np.zeros(0)
    return bool(np.count_nonzero(rows == 1) > MANY_SINGLES * np.count_nonzero(rows))


def _against_constant(study: Study, model: str, metric: Metric) -> Comparison:
    constant, alone = study.source.of_model(model).linearize(metric, None, None, None), study.estimate(metric, model)
    found = chosen_differences(study.linearize(metric, model), constant, study.settings)
    value, low, high, p_value = np.ravel([found.value, found.low, found.high, found.p_value]).tolist()
    if metric.has_known_chance:  # so the verdict must agree with the interval printed beside it
        chance = alone.value - value
        low, high = alone.low - chance, alone.high - chance
    note = alone.note if math.isnan(low) else None
    gap = Estimate(value, low, high, study.level, found.method, alone.n, note)
    verdict = comparisons.verdict_of(low, high, float(metric.utility(value)))
    is_perfect = value > 0 and alone.value == metric.bounds[1]
    if is_perfect and (math.isnan(p_value) or not constant.sampling.is_plain):
        # Without a mistake an interval has nothing to go by, but the units can pass a sign test.
        units = min(counts[0] for counts in constant.sampling.unit_counts.values())
        if (sign_p := 2.0 ** (1 - units)) < 1 - study.level:
            p_value, verdict = float(np.fmin(p_value, sign_p)), "better"
    return Comparison(model, "constant baseline", metric.name, gap, p_value, found.method, verdict)
