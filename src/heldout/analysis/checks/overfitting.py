"""Checks how much of a model's score on its own training rows survives on held-out ones."""

from collections.abc import Iterator

import numpy as np

from heldout.analysis.checks.results import contenders, one_check, subject
from heldout.analysis.comparisons import ranked_models
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.data.predictions import Resampling
from heldout.errors import FitError
from heldout.estimate import formatted
from heldout.fitting.training import MOST_MODELS_KEPT, Training
from heldout.inference.scored import Scored
from heldout.inference.subsets import Subsets
from heldout.metrics import labels, regression

_MOST_SKILL_LOST = 0.4
_LEAST_GAP = 0.15  # as a share of the way from the baseline to perfect


def overfitting(study: Study, source: Training) -> Iterator[Check]:
    metric, perfect = labels.balanced_accuracy if study.target.classes else regression.r2, 1.0
    baseline = 1 / np.count_nonzero(np.bincount(study.target.values)) if study.target.classes else 0.0
    examined = [model for model in contenders(study, metric) if not source.has_bagged_trees(model)]
    seen = {}
    for model in [model for model in ranked_models(study, study.lead) if model in examined][:MOST_MODELS_KEPT]:
        held_out = study.estimates(metric, model)[0]
        if not perfect - held_out.value > _MOST_SKILL_LOST * (perfect - baseline):
            continue  # not even a perfect training score would be a cause for alarm
        try:
            rows, output = source.on_training_rows(model)
        except FitError:
            continue
        trained = float(Scored.of(Subsets(study.sample, Resampling(row=rows)), output).values(metric)[0])
        gap = trained - held_out.value
        if trained > held_out.high and gap > max(
            _MOST_SKILL_LOST * (trained - baseline), _LEAST_GAP * (perfect - baseline)
        ):
            seen[model] = (
                f"{subject(study, model)} has {metric.name} {formatted(trained, 0.5)} on its own training rows, but "
                f"{formatted(held_out.value, 0.5)} on held-out ones."
            )
    advice = (
        "Much of what it learns does not carry over to new rows. The held-out figure is the one to believe; a simpler "
        "or more strongly penalised model, or more rows, may raise it."
    )
    return one_check("overfitting", seen, advice)
