"""The Evaluation: what `evaluate`, `score` and `from_confusion` return."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, get_args

from heldout.analysis import comparisons, curves, tables
from heldout.analysis.checks import run_checks, warn_of_leaks
from heldout.analysis.saving import save_study
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.data.labels import class_position
from heldout.errors import InputError, require_choice
from heldout.estimate import Comparison, Estimate
from heldout.hints import FilePath, Json, Label
from heldout.inference.differences import TestName
from heldout.inference.intervals import IntervalName, estimates
from heldout.inference.settings import Settings
from heldout.inputs import guarding
from heldout.metrics.names import MetricLike
from heldout.plans.base import require_count
from heldout.report.methods import methods_paragraph
from heldout.report.page import evaluation_views
from heldout.report.plots.kinds import PLOTS, drawn
from heldout.report.plots.registry import PlotRequest
from heldout.report.views import Views
from heldout.results.base import Reported

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

PlotName = Literal[
    "confusion", "roc", "pr", "calibration", "threshold", "net_benefit", "predicted", "residuals", "forest", "splits"
]


def _frame(*contents: object) -> "pd.DataFrame":
    import pandas as pd  # slow to import, and the command line does without it

    return pd.DataFrame(*contents)


def _stacked(columns: Iterable[Json]) -> "pd.DataFrame":
    import pandas as pd

    return pd.concat(map(pd.DataFrame, columns), ignore_index=True)


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Reported):
    """Held-out predictions, from which any estimate, comparison or curve is computed on demand."""

    study: Study

    @property
    def task(self) -> str:
        """The kind of problem, such as "binary", "multiclass" or "regression"."""
        return self.study.task.name

    @property
    def n(self) -> int:
        """The number of rows."""
        return self.study.overview.n_rows

    @property
    def classes(self) -> list[Label]:
        """The classes, in the order of the confusion matrix. Regression has none."""
        return list(self.study.task.classes)

    @property
    def positive(self) -> Label | None:
        """The positive class. None unless there are two classes."""
        return self.study.task.positive_class

    @property
    def models(self) -> list[str]:
        """The models' names."""
        return list(self.study.models)

    @property
    def plan(self) -> Json:
        """How rows were held out and, if the plan was chosen automatically, why."""
        return copy.deepcopy(self.study.resampling.plan.to_dict())

    @property
    def shortcuts(self) -> dict[str, list[str]]:
        """For each model that had any, the exact shortcuts that stood in for refitting."""
        return dict(self.plan.get("shortcuts", {}))

    @property
    def notes(self) -> list[str]:
        """What happened on the way, such as dropped rows or a model's warnings."""
        return list(self.study.provenance.notes)

    def estimate(
        self,
        metric: MetricLike | None,
        model: str | None = None,
        *,
        label: Label | None = None,
        segment: Label | None = None,
        interval: IntervalName = "auto",
        n_resamples: int = 2000,
    ) -> Estimate:
        """Any metric that the predictions support, overall or for one class (`label`) or one segment.

        >>> import heldout
        >>> print(heldout.from_confusion([[25, 5, 2], [3, 32, 4], [1, 0, 15]]).estimate("accuracy"))
        0.828 (95% CI 0.735 to 0.893)
        """
        study = self.study
        measure, name = study.metric(metric), study.model(model)
        study.require(measure, name)
        warn_of_leaks(study)
        position = self._class_position(label)
        if label is not None and measure.average and measure.averages:
            raise InputError(f"{measure.name} is an average over classes, so it takes no label.")
        by, settings = study.segment_position(segment), self._settings(n_resamples)
        if interval == "auto" and settings == study.settings:
            return study.estimates(measure, name, by, position)[0]
        return estimates(study.linearize(measure, name, by, position), settings, interval)[0]

    def compare(
        self,
        a: str,
        b: str,
        metric: MetricLike | None = None,
        *,
        test: TestName = "auto",
        margin: float = 0.0,
        segment: Label | None = None,
        n_resamples: int = 2000,
    ) -> Comparison:
        """Model a minus model b on the same rows, unadjusted. A difference inside ±margin is "equivalent"."""
        study = self.study
        measure, a, b = study.metric(metric), study.model(a), study.model(b)
        study.require(measure, a)
        study.require(measure, b)
        warn_of_leaks(study)
        by, margin = study.segment_position(segment), comparisons.checked_margin(margin)
        settings = self._settings(n_resamples)
        return comparisons.compare_subsets(study, a, b, measure, by, test=test, margin=margin, settings=settings)[0]

    def comparisons(
        self,
        metric: MetricLike | None = None,
        *,
        by: Literal["segment"] | None = None,
        test: TestName = "auto",
        margin: float = 0.0,
    ) -> "pd.DataFrame":
        """The pairs of models, overall or `by="segment"`, with Holm's correction across the table."""
        require_choice("table of comparisons", by, (None, "segment"))
        if len(self.models) < 2:
            raise InputError(
                "comparisons() compares models with each other, and there is only one. "
                'For its own result in each segment, use table(by="segment").'
            )
        warn_of_leaks(self.study)
        measure, margin = self.study.metric(metric), comparisons.checked_margin(margin)
        table = comparisons.comparison_table(self.study, measure, by, test=test, margin=margin)
        return _frame(list(map(comparisons.comparison_record, table)))

    def table(self, by: tables.TableBy = None) -> "pd.DataFrame":
        """One row an estimate: overall, or by "class", "fold", "group" or "segment"."""
        warn_of_leaks(self.study)
        return _frame(tables.estimate_records(self.study, by))

    def confusion(self, model: str | None = None) -> "pd.DataFrame":
        """Counts for one repeat, with the truth as the index and the prediction as the columns."""
        warn_of_leaks(self.study)
        counts = tables.confusion_counts(self.study, self.study.model(model))
        return _frame(counts, self.classes, self.classes).rename_axis(index="truth", columns="prediction")

    def curve(self, kind: curves.CurveName, model: str | None = None) -> "pd.DataFrame":
        """The curve "roc", "pr", "calibration", "threshold" or "net_benefit", of one model or of all."""
        study, needed = self.study, curves.needed_metric(kind)
        models = study.models_with(needed) if model is None else [study.model(model)]
        study.require(needed, (models or study.models)[0])
        warn_of_leaks(study)
        return _stacked(
            {**curves.curve_columns(study, kind, name, position), "model": name, "label": study.task.classes[position]}
            for name in models
            for position in curves.curve_classes(study)
        )

    @property
    def predictions(self) -> "pd.DataFrame":
        """Every held-out prediction: row, model, repeat, fold, y_true, y_pred, and the scores."""
        return _stacked(tables.prediction_columns(self.study, model) for model in self.study.models)

    @property
    def checks(self) -> list[Check]:
        """What may mislead in this evaluation. Each has a stable `code` and a `message`."""
        return run_checks(self.study)

    def methods(self) -> str:
        """A methods paragraph for a paper, written from what really ran."""
        return methods_paragraph(self.study)

    def plot(
        self,
        kind: PlotName,
        *,
        ax: "Axes | None" = None,
        model: str | None = None,
        label: Label | None = None,
        metric: MetricLike | None = None,
    ) -> "Axes":
        """Draw on `ax`, or on a new figure. The best models are shown, unless `model` names one.

        `kind` is "confusion", "roc", "pr", "calibration", "threshold", "net_benefit", "predicted", "residuals",
        "forest" or "splits". `label` picks the class of a curve, and `metric` that of the forest plot.
        """
        require_choice("plot", kind, dict.fromkeys([*get_args(PlotName), *PLOTS]))
        name = None if model is None else self.study.model(model)
        measure = None if metric is None else self.study.metric(metric)
        return drawn(PLOTS[kind](PlotRequest(self.study, name, self._class_position(label), measure)), ax)

    def save(self, path: FilePath) -> None:
        """Write the predictions and settings to one file, which `heldout.load` opens."""
        with guarding(self._inputs):
            save_study(self.study, path)

    @property
    def views(self) -> Views:
        return evaluation_views(self.study)

    def _class_position(self, label: Label | None) -> int | None:
        if label is not None and not self.classes:
            raise InputError(f"label picks a class, but the target was taken as {self.study.task.noun}.")
        return None if label is None else class_position(label, self.study.task.classes)

    def _settings(self, n_resamples: int) -> Settings:
        require_count("n_resamples", n_resamples, 20)
        return replace(self.study.settings, n_resamples=n_resamples)
