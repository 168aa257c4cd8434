"""Predicting a number."""

from collections.abc import Callable

import numpy as np

from heldout.data.columns import is_text
from heldout.data.output import Output
from heldout.data.task import Coding, Inputs, Task
from heldout.errors import InputError


class Regression(Task, name="regression", priority=0):
    """The truth and the predictions are floats. The baseline predicts the mean."""

    noun = "regression"
    provides = ("numbers",)
    default_metrics = ("mae", "rmse", "r2")
    main_metrics = ("rmse", "mae", "r2")
    clinical_metrics = ("rmse", "mae", "r2")
    fit_metric = "r2"
    row_losses = ("mae",)
    checks = (*Task.checks, "heavy_tails")
    plots = ("predicted", "residuals")
    plots_title = "Errors"

    @property
    def outcome(self) -> str:
        return "a number"

    @classmethod
    def recognises(cls, inputs: Inputs) -> bool:
        return True  # whatever no other task claims

    @classmethod
    def code_predictions(cls, inputs: Inputs) -> Coding:
        truth = inputs.numbers(inputs.truth).astype(np.float64, copy=False)
        outputs = {name: Output(inputs.numbers(model.predicted)) for name, model in inputs.models.items()}
        return Coding(cls(), truth, outputs)

    @classmethod
    def code_target(cls, inputs: Inputs) -> Coding:
        if not cls.has_several_columns and is_text(inputs.arguments[inputs.truth]):
            title = inputs.arguments.title(inputs.truth)
            raise InputError(f"{title} holds text, but the models, metrics or task call for regression.")
        return cls.code_predictions(inputs)

    def lead_metrics(self, has_pairs: bool) -> tuple[str, ...]:
        return ("rmse",)

    def skill_metrics(self, lead: str, value_of: Callable[[str], float | None], has_pairs: bool) -> tuple[str, ...]:
        if lead.startswith("pinball_"):  # a quantile is meant to miss the mean
            return (lead,)
        return ("rmse", "mae")  # a skewed target can hide skill from the RMSE
