"""The sentences and references of a methods paragraph whose intervals and tests are all published."""

import math
from collections import defaultdict

from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.inference.linearized import Linearized
from heldout.inference.published import is_over_folds, published_interval, published_test, unfit_design
from heldout.inference.references import Reference
from heldout.inference.sampling import TIME_BLOCK
from heldout.inference.unpaired import unpaired_test
from heldout.metrics.base import Metric
from heldout.metrics.names import in_prose
from heldout.report.document import percent
from heldout.words import counted, joined


def published_methods(study: Study) -> tuple[list[str], list[Reference]]:
    intervals, of_intervals = _intervals(study)
    tests, of_tests = _tests(study)
    references = of_intervals + of_tests
    if study.resampling.plan.bootstrap_rule is not None:
        references.append(Reference.EFRON_TIBSHIRANI)
    if Reference.EFRON in references or Reference.HALL_WILSON in references:
        tests.append(f"Each bootstrap drew {study.settings.n_resamples:,} resamples (seed {study.settings.seed}).")
    return intervals + tests, references


def reference_list(references: list[Reference]) -> list[str]:
    return ["References:", *sorted({reference.entry for reference in references})] if references else []


def _first_model(study: Study, metric: Metric) -> Linearized:
    return study.linearize(metric, study.models_with(metric)[0])


def _intervals(study: Study) -> tuple[list[str], list[Reference]]:
    by_method: dict[str, list[str]] = defaultdict(list)
    by_lack: dict[str | None, list[str]] = defaultdict(list)
    references, without = list[Reference](), []
    for metric in study.metrics:
        if (method := published_interval(stat := _first_model(study, metric))) is None:
            by_lack[unfit_design(stat)].append(in_prose(metric.name))
        elif all(math.isnan(study.estimate(metric, model).low) for model in study.models_with(metric)):
            without.append(in_prose(metric.name))
        else:
            by_method[method.name].append(in_prose(metric.name))
            references += method.references
    methods = "; ".join(f"{method} for {joined(names)}" for method, names in by_method.items())
    sentences = [f"The {percent(study.level)} confidence intervals are: {methods}."] if methods else []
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
    return sentences, references


def _tests(study: Study) -> tuple[list[str], list[Reference]]:
    ranks, sentences, references = standing(study), list[str](), list[Reference]()
    families = {"with each other": ranks.between_models, "with a constant baseline": ranks.against_baseline}
    for rivals, pairs in families.items():
        for name in dict.fromkeys(pair.metric for pair in pairs if not math.isnan(pair.p_value)):
            is_paired = study.source.is_paired or pairs is ranks.against_baseline
            if method := (published_test if is_paired else unpaired_test)(_first_model(study, study.metric(name))):
                references += [*method.references, *[Reference.HOLM] * (len(pairs) > 1)]
                adjusted = f", with Holm's adjustment ({Reference.HOLM.citation})" if len(pairs) > 1 else ""
                sentences.append(
                    f"Models were compared {rivals} on {in_prose(name)}, two-sided, by {method.name}{adjusted}."
                )
    return sentences, references
