"""Checks how much of a model's score on its own training rows survives on held-out ones."""

from collections.abc import Iterator

from heldout.analysis.checks.results import contenders, one_check
from heldout.analysis.comparisons import ranked_models
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.data.resampling import Resampling
from heldout.errors import FitError
from heldout.estimate import formatted
from heldout.fitting.training import MOST_MODELS_KEPT, Training
from heldout.inference.linearized import linearize
from heldout.inference.subsets import Subsets
from heldout.metrics.names import named_metric

_MOST_SKILL_LOST = 0.4
_LEAST_GAP = 0.15  # as a share of the way from the baseline to a perfect 1


def overfitting(study: Study, training: Training) -> Iterator[Check]:
    if study.task.fit_metric is None:
        return iter(())
    sample, metric = training.dataset.sample, named_metric(study.task.fit_metric)
    baseline, seen = study.task.chance(sample.truth), {}
    refitted = (name for name in contenders(study, metric) if not study.outputs[name].is_fixed)
    examined = [name for name in refitted if not training.has_bagged_trees(name)]
    ranked = [name for name in ranked_models(study, study.lead) if name in examined]
    for model in ranked[:MOST_MODELS_KEPT]:
        held_out = study.estimate(metric, model)
        if not 1 - held_out.value > _MOST_SKILL_LOST * (1 - baseline):
            continue  # not even a perfect training score would be a cause for alarm
        try:
            rows, output = training.on_training_rows(model)
        except FitError:
            continue
        trained = float(linearize(metric, Subsets(sample, Resampling(row=rows)), output).value[0])
        least_gap = max(_MOST_SKILL_LOST * (trained - baseline), _LEAST_GAP * (1 - baseline))
        if trained > held_out.high and trained - held_out.value > least_gap:
            seen[model] = (
                f"has {metric.in_words} {formatted(trained, 0.5)} on its own training rows, "
                f"but {formatted(held_out.value, 0.5)} on held-out ones."
            )
    advice = (
        "Much of what it learns does not carry over to new rows. The held-out figure is the one "
        "to believe; a simpler or more strongly penalised model, or more rows, may raise it."
    )
    return one_check(study, "overfitting", seen, advice)
