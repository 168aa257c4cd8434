"""The Evaluation: what `evaluate`, `score` and `from_confusion` return."""

import copy
import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from heldout.analysis import comparisons, curves, tables
from heldout.analysis.checks import run_checks, warn_of_leaks
from heldout.analysis.saving import save_study
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.data.labels import class_position
from heldout.errors import InputError, require_choice
from heldout.estimate import Comparison, Estimate
from heldout.inference.intervals import Settings, estimates
from heldout.inputs import guarding
from heldout.plans.base import require_count
from heldout.reported import Reported

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from heldout.report.views import Views


def _frame(*contents: Any, **options: Any) -> "pd.DataFrame":
    import pandas as pd  # slow to import, and the command line does without it

    return pd.DataFrame(*contents, **options)


def _stacked(frames: list["pd.DataFrame"]) -> "pd.DataFrame":
    import pandas as pd

    return pd.concat(frames, ignore_index=True)


class Evaluation(Reported):
    """Held-out predictions, from which any estimate, comparison or curve is computed on demand."""

    def __init__(self, study: Study) -> None:
        self._study = study

    @property
    def task(self) -> str:
        """One of "binary", "multiclass" and "regression"."""
        return self._study.target.task

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self._study.sample)

    @property
    def classes(self) -> list[Any]:
        return list(self._study.target.classes)

    @property
    def positive(self) -> Any:
        """The positive class. None unless there are two classes."""
        target = self._study.target
        return None if target.positive is None else target.classes[target.positive]

    @property
    def models(self) -> list[str]:
        return list(self._study.models)

    @property
    def plan(self) -> dict[str, Any]:
        """How rows were held out and, if the plan was chosen automatically, why."""
        return copy.deepcopy(self._study.resampling.plan)

    @property
    def shortcuts(self) -> dict[str, list[str]]:
        """For each model that had any, the exact shortcuts that stood in for refitting."""
        return dict(self.plan.get("shortcuts", {}))

    @property
    def notes(self) -> list[str]:
        """What happened on the way, such as dropped rows or a model's warnings."""
        return list(self._study.predictions.notes)

    def estimate(
        self,
        metric: Any,
        model: str | None = None,
        *,
        label: Any = None,
        segment: Any = None,
        interval: str = "auto",
        n_resamples: int = 2000,
    ) -> Estimate:
        """Any metric that the predictions support, overall or for one class (`label`) or one segment.

        >>> import heldout
        >>> print(heldout.from_confusion([[25, 5, 2], [3, 32, 4], [1, 0, 15]]).estimate("accuracy"))
        0.828 (95% CI 0.735 to 0.893)
        """
        study = self._study
        found, name = study.metric(metric), study.model(model)
        study.require(found, name)
        warn_of_leaks(study)
        position = self._class_position(label)
        if label is not None and found.average and found.averages:
            raise InputError(f"{found.name} is an average over classes, so it takes no label.")
        by = None if segment is None else study.segment_position(segment)
        settings = self._settings(n_resamples)
        if interval == "auto" and settings == study.settings:
            return study.estimates(found, name, by, position)[0]
        return estimates(study.scored(name, by).of_class(position), found, settings, interval)[0]

    def compare(
        self,
        a: str,
        b: str,
        metric: Any = None,
        *,
        test: str = "auto",
        margin: float = 0.0,
        segment: Any = None,
        n_resamples: int = 2000,
    ) -> Comparison:
        """Model a minus model b on the same rows, unadjusted. A difference inside ±margin is "equivalent"."""
        study = self._study
        found, a, b = study.metric(metric), study.model(a), study.model(b)
        study.require(found, a)
        study.require(found, b)
        warn_of_leaks(study)
        by = None if segment is None else study.segment_position(segment)
        margin, settings = comparisons.checked_margin(margin), self._settings(n_resamples)
        return comparisons.compare_parts(study, a, b, found, by, test=test, margin=margin, settings=settings)[0]

    def comparisons(
        self, metric: Any = None, *, by: str | None = None, test: str = "auto", margin: float = 0.0
    ) -> "pd.DataFrame":
        """The pairs of models, overall or `by="segment"`, with Holm's correction across the table."""
        require_choice("table of comparisons", by, (None, "segment"))
        if len(self.models) < 2:
            raise InputError(
                "comparisons() compares models with each other, and there is only one. "
                'For its own result in each segment, use table(by="segment").'
            )
        warn_of_leaks(self._study)
        found = comparisons.comparison_table(
            self._study, self._study.metric(metric), by, test=test, margin=comparisons.checked_margin(margin)
        )
        return _frame([comparisons.comparison_record(one) for one in found])

    def table(self, by: str | None = None) -> "pd.DataFrame":
        """One row an estimate: overall, or by "class", "fold", "group" or "segment"."""
        warn_of_leaks(self._study)
        return _frame(tables.estimate_records(self._study, by))

    def confusion(self, model: str | None = None) -> "pd.DataFrame":
        """Counts for one repeat, with the truth as the index and the prediction as the columns."""
        warn_of_leaks(self._study)
        counts = tables.confusion_counts(self._study, self._study.model(model))
        return _frame(counts, self.classes, self.classes).rename_axis(index="truth", columns="prediction")

    def curve(self, kind: str, model: str | None = None) -> "pd.DataFrame":
        """The curve "roc", "pr", "calibration", "threshold" or "net_benefit", of one model or of all."""
        study, needed = self._study, curves.needed_metric(kind)
        models = study.models_with(needed) if model is None else [study.model(model)]
        study.require(needed, (models or study.models)[0])
        warn_of_leaks(study)
        return _stacked(
            [
                _frame(curves.curve_columns(study, kind, name, position)).assign(
                    model=name, label=study.target.classes[position]
                )
                for name in models
                for position in curves.curve_classes(study)
            ]
        )

    @property
    def predictions(self) -> "pd.DataFrame":
        """Every held-out prediction: row, model, repeat, fold, y_true, y_pred, and the scores."""
        return _stacked([_frame(tables.prediction_columns(self._study, model)) for model in self._study.models])

    @property
    def checks(self) -> list[Check]:
        """What may mislead in this evaluation. Each has a stable `code` and a `message`."""
        return run_checks(self._study)

    def methods(self) -> str:
        """A methods paragraph for a paper, written from what really ran."""
        from heldout.report.methods import methods_paragraph

        return methods_paragraph(self._study)

    def plot(
        self, kind: str, *, ax: "Axes | None" = None, model: str | None = None, label: Any = None, metric: Any = None
    ) -> "Axes":
        """Draw on `ax`, or on a new figure. The best models are shown, unless `model` names one.

        `kind` is "confusion", "roc", "pr", "calibration", "threshold", "net_benefit", "predicted", "residuals",
        "forest" or "splits". `label` picks the class of a curve, and `metric` that of the forest plot.
        """
        from heldout.report.plots.kinds import PLOTS, drawn
        from heldout.report.plots.lines import Subject

        require_choice("plot", kind, PLOTS)
        study = self._study
        name, found = None if model is None else study.model(model), None if metric is None else study.metric(metric)
        return drawn(PLOTS[kind](Subject(study, name, self._class_position(label), found)), ax)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the predictions and settings to one file, which `heldout.load` opens."""
        with guarding(self._inputs):
            save_study(self._study, path)

    def _views(self) -> "Views":
        from heldout.report.page import evaluation_views

        return evaluation_views(self._study)

    def _class_position(self, label: Any) -> int | None:
        if label is not None and not self.classes:
            raise InputError("label picks a class, but the target was taken as regression.")
        return None if label is None else class_position(label, self._study.target.classes)

    def _settings(self, n_resamples: int) -> Settings:
        require_count("n_resamples", n_resamples, 20)
        return replace(self._study.settings, n_resamples=n_resamples)
