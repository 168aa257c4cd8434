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
        self.choice, self.honest = choice, None
        self.candidates = Study(InMemory(choice.training.predictions), choice.metrics, settings, choice.training)
        if isinstance(choice.honest, Estimate):
            self.estimate = choice.honest
            return
        (name, output), task = next(iter(choice.honest.outputs.items())), self.candidates.task
        able = [metric for metric in self.candidates.metrics if metric.unmet_need(task, output) is None]
        self.honest = Study(InMemory(choice.honest), list(dict.fromkeys([self.candidates.lead, *able])), settings)
        self.estimate = self.honest.estimate(self.honest.lead, name)

    @property
    def naive(self) -> Estimate:
        return self.candidates.estimate(self.candidates.lead, self.choice.chosen)

    @property
    def checks(self) -> list[Check]:
        if self.honest is None:
            return run_checks(self.candidates)
        return leak_checks(self.candidates) + run_checks(self.honest)
