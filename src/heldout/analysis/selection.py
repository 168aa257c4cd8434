"""A choice among models, with the studies of its candidates and of its honest predictions."""

from typing import TYPE_CHECKING

from heldout.analysis.checks import leak_checks, run_checks
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.estimate import Estimate
from heldout.inference.in_memory import InMemory
from heldout.inference.settings import Settings

if TYPE_CHECKING:
    from heldout.fitting.selection import Choice


class SelectionStudy:
    def __init__(self, choice: "Choice", settings: Settings) -> None:
        self.choice, self.honest, training = choice, None, choice.training
        study = self.candidates = Study(InMemory(training.predictions), choice.metrics, settings, training)
        if isinstance(choice.honest, Estimate):
            self.estimate = choice.honest
            return
        name, output = next(iter(choice.honest.outputs.items()))
        able = [metric for metric in study.metrics if not metric.unmet_need(study.task, output)]
        metrics = list(dict.fromkeys([study.lead, *able]))
        dataset = training.dataset if training.set_aside is None else training.set_aside[0]
        self.honest = Study(InMemory(choice.honest), metrics, settings, columns=dataset.columns_of_tested_rows)
        self.honest.has_chosen_metrics = study.has_chosen_metrics
        self.estimate = self.honest.estimate(self.honest.lead, name)

    @property
    def naive(self) -> Estimate:
        return self.candidates.estimate(self.candidates.lead, self.choice.chosen)

    @property
    def checks(self) -> list[Check]:
        if self.honest is None:
            return run_checks(self.candidates)
        return leak_checks(self.candidates) + run_checks(self.honest)
