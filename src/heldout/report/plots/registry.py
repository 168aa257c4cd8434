"""The plots by name, and what each is asked to show."""

from collections.abc import Callable
from dataclasses import dataclass

from heldout.analysis.comparisons import best_first
from heldout.analysis.study import Study
from heldout.metrics.base import Metric
from heldout.metrics.names import named_metric
from heldout.report.document import Figure
from heldout.report.verdict import without_baseline


@dataclass(frozen=True)
class PlotRequest:
    """What was asked for. None leaves the choice to the plot."""

    study: Study
    model: str | None = None
    position: int | None = None  # of the class
    metric: Metric | None = None
    is_beside_tables: bool = False  # which hold the numbers that a legend would

    def ranked(self, metric: Metric) -> list[str]:
        """The model that was asked for, or else those that can give this metric, best first."""
        able = [self.model] if self.model else best_first(self.study, metric)
        self.study.require(metric, (able or self.study.models)[0])
        return able

    def best_by(self, metric: str) -> str:
        return without_baseline(self.study, self.ranked(named_metric(metric)))[0]

    def title(self, model: str) -> str:
        return model if len(self.study.models) > 1 else ""


Plot = Callable[[PlotRequest], Figure]
PLOTS: dict[str, Plot] = {}
IS_SHOWN: dict[str, Callable[[Study], object]] = {}


def plot(name: str, shown_if: Callable[[Study], object] = bool) -> Callable[[Plot], Plot]:
    """Registers a plot, for users and tasks to name. A report leaves it out of a study that fails `shown_if`."""
    IS_SHOWN[name] = shown_if
    return lambda function: PLOTS.setdefault(name, function)


def has_rows(study: Study) -> bool:
    return study.source.predictions is not None
