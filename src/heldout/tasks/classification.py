"""Predicting one of two or more classes."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from heldout.arrays import Array, code_type
from heldout.data import labels
from heldout.data.amounts import amounts_or_classes, may_be_amounts, misses_narrowly
from heldout.data.class_coding import code_classes, code_learnable_classes, code_outputs
from heldout.data.class_order import class_order
from heldout.data.columns import are_whole, is_text, to_coded
from heldout.data.output import Output
from heldout.data.task import Coding, Inputs, Task
from heldout.errors import InputError
from heldout.hints import Label
from heldout.words import counted, listing, quoted

_OF_SCORES = ("roc_auc", "average_precision", "log_loss", "brier")
_OF_RISKS = ("roc_auc", "calibration_slope", "calibration_intercept", "oe_ratio", "ici", "brier")


class Classification(Task, name="classification", priority=10):
    """The truth and the labels are positions in `classes`. The baseline predicts the commonest class."""

    noun = "classes"
    provides = ("labels", "scores", "probabilities")
    estimator_type = "classifier"
    baseline = "the commonest class"
    row_losses = ("log_loss", "error_rate", "roc_auc")
    slice_metrics = ("accuracy", "roc_auc")  # a slice may hold one class, or rank badly only as its rows are alike
    clinical_metrics = (*_OF_RISKS, "sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative")
    fit_metric = "balanced_accuracy"
    checks = ("accuracy_paradox", "reversed_score", "no_better_than_baseline", "miscalibrated", "too_few_rows")
    plots_title = "Curves"
    is_categorical = True

    @classmethod
    def of(cls, classes: tuple[Label, ...], positive: int | None) -> Task:
        return Binary(classes, positive) if len(classes) == 2 else Multiclass(classes)

    @classmethod
    def recognises(cls, inputs: Inputs) -> bool:
        arguments, models = inputs.arguments, inputs.models.values()
        truth = arguments[inputs.truth]
        are_named = inputs.labelling.classes is not None or inputs.labelling.pos_label is not None
        if are_named or is_text(truth) or inputs.truth in arguments.one_hot or any(model.scores for model in models):
            return True
        if not labels.holds_classes(truth):
            return False
        coded, predicted = to_coded(truth), [arguments[str(model.predicted)] for model in models]
        if not all(map(are_whole, predicted)):
            return len(coded.levels) <= 2
        if may_be_amounts(coded) and (not predicted or any(misses_narrowly(truth, one) for one in predicted)):
            raise amounts_or_classes(arguments.title(inputs.truth), coded)
        return True

    @classmethod
    def code_predictions(cls, inputs: Inputs) -> Coding:
        classes, positive, codes = code_classes(inputs)
        task = replace(cls.of(classes, positive), order=class_order(inputs, classes))
        return Coding(task, codes[inputs.truth], code_outputs(inputs, task, codes))

    @classmethod
    def code_target(cls, inputs: Inputs) -> Coding:
        classes, positive, truth = code_learnable_classes(inputs)
        return Coding(replace(cls.of(classes, positive), order=class_order(inputs, classes)), truth, {})

    def usual_metrics(self, outputs: Mapping[str, Output]) -> tuple[str, ...]:
        if not any(output.log_odds is not None for output in outputs.values()):
            return self.default_metrics
        top = ("top_5_accuracy",) if len(self.classes) > 5 else ()
        if self.has_vocabulary:
            return ("accuracy", *top, "log_loss", "ece")
        return (*self.default_metrics[:1], *top, *self.default_metrics[1:], "ece")

    def decoded(self, values: Array) -> Array:
        return np.asarray(np.array(self.classes)[values])

    def summarise(self, truth: Array, weight: Array | None) -> Array:
        if weight is None and len(self.classes) == 2:
            return np.array([len(truth) - (second := np.count_nonzero(truth)), second])
        return np.bincount(truth, weight, len(self.classes))

    def constant_output(self, summary: Array, size: int) -> Output:
        shares = summary / summary.sum()
        scores = shares if self.positive is None else shares[self.positive]
        commonest = np.full(size, shares.argmax(), dtype=code_type(len(shares)))
        scores = np.broadcast_to(scores, (size, *np.shape(scores)))
        return Output(commonest, scores, are_probabilities=True, is_constant=True)

    def chance(self, truth: Array) -> float:
        return 1 / int(np.count_nonzero(np.bincount(truth)))

    def lead_metrics(self, has_pairs: bool) -> tuple[str, ...]:
        if self.positive is not None and has_pairs:
            return ("roc_auc", "balanced_accuracy")
        return ("balanced_accuracy", "roc_auc")

    def skill_metrics(self, lead: str, value_of: Callable[[str], float | None], has_pairs: bool) -> tuple[str, ...]:
        by_scores = lead == "roc_auc" or (self.positive is not None and lead != "balanced_accuracy")
        if has_pairs and by_scores and (auc := value_of("roc_auc")) is not None:
            return ("balanced_accuracy",) if math.isnan(auc) else ("roc_auc",)
        if self.has_vocabulary:
            return ("balanced_accuracy",)
        return ("balanced_accuracy", "roc_auc")  # a threshold can hide skill from the labels

    @property
    def description(self) -> str:
        return f"a classification task with {counted(len(self.classes), 'class', 'classes')}"


class Binary(Classification, name="binary"):
    """Scores are those of the positive class."""

    default_metrics = ("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "mcc", *_OF_SCORES)
    main_metrics = ("roc_auc", "accuracy", "recall", "precision", "f1")
    plots = ("roc", "calibration", "net_benefit", "pr", "threshold")

    @classmethod
    def of(cls, classes: tuple[Label, ...], positive: int | None) -> Task:
        if len(classes) != 2:
            raise InputError(f'The task is "binary", but there are {len(classes)} classes: {listing(classes)}.')
        return cls(classes, positive)

    @property
    def outcome(self) -> str:
        negative, positive = map(quoted, self.classes if self.positive else reversed(self.classes))
        return f"{positive} or {negative}"

    @property
    def description(self) -> str:
        return "a binary classification task"


class Multiclass(Classification, name="multiclass"):
    """Scores have a column for each class."""

    default_metrics = ("accuracy", "balanced_accuracy", "precision", "recall", "f1", "mcc", *_OF_SCORES)
    main_metrics = ("accuracy", "balanced_accuracy", "top_5_accuracy", "f1", "roc_auc")
    plots = ("roc", "pr", "calibration")

    @property
    def outcome(self) -> str:
        return f"one of {counted(len(self.classes), 'class', 'classes')}"
