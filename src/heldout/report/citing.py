"""The sentences of the methods, where the intervals and tests are all published."""

import math
from collections import defaultdict
from collections.abc import Iterator

from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.inference.linearized import Linearized
from heldout.inference.published import is_over_folds, published_interval, published_test, unfit_design
from heldout.inference.references import Reference
from heldout.inference.sampling import TIME_BLOCK
from heldout.inference.unpaired import unpaired_test
from heldout.metrics.base import Metric
from heldout.report.document import percent
from heldout.words import counted, joined


def published_methods(study: Study) -> list[str]:
    sentences = [*_intervals(study), *_tests(study)]
    if any(source.citation in text for text in sentences for source in (Reference.EFRON, Reference.HALL_WILSON)):
        sentences.append(f"Each bootstrap drew {study.settings.n_resamples:,} resamples (seed {study.settings.seed}).")
    return sentences


def _first_model(study: Study, metric: Metric) -> Linearized:
    return study.linearize(metric, study.models_with(metric)[0])


def _intervals(study: Study) -> list[str]:
    by_method: dict[str, list[str]] = defaultdict(list)
    by_lack: dict[str | None, list[str]] = defaultdict(list)
    without = []
    for metric in study.metrics:
        if (method := published_interval(stat := _first_model(study, metric))) is None:
            by_lack[unfit_design(stat)].append(metric.in_words)
        elif all(math.isnan(study.estimate(metric, model).low) for model in study.models_with(metric)):
            without.append(metric.in_words)
        else:
            by_method[method.name].append(metric.in_words)
    methods = "; ".join(f"{method} for {joined(names)}" for method, names in by_method.items())
    sentences = (
        [f"We computed {percent(study.level)} confidence intervals by these methods: {methods}."] if methods else []
    )
    if is_over_folds(study.resampling) and by_method:
        sentences.append("Those values are means over the folds.")
    if by_method and (blocks := study.sampling().unit_counts.get(TIME_BLOCK)) is not None:
        sentences.append(f"The times were cut into {counted(int(blocks[0]), 'block')}.")
    if without:
        sentences.append(f"These rows give no published interval for {joined(without)}.")
    if is_over_folds(study.resampling) and (by_lack or without):
        sentences.append("Values without an interval were pooled over the folds of each repeat, and then averaged.")
    for design, names in by_lack.items():
        sentences.append(f"No published method fits {design}, so there is no interval or test for {joined(names)}.")
    return sentences


def _tests(study: Study) -> Iterator[str]:
    ranks = standing(study)
    families = {"with each other": ranks.between_models, "with a constant baseline": ranks.against_baseline}
    for rivals, pairs in families.items():
        for metric in map(study.metric, dict.fromkeys(pair.metric for pair in pairs if not math.isnan(pair.p_value))):
            is_paired = study.source.is_paired or pairs is ranks.against_baseline
            if method := (published_test if is_paired else unpaired_test)(_first_model(study, metric)):
                adjusted = f", with Holm's adjustment ({Reference.HOLM.citation})" if len(pairs) > 1 else ""
                yield f"We compared models {rivals} on {metric.in_words}, two-sided, by {method.name}{adjusted}."
