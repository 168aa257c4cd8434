"""Builds Predictions from labels and scores that were made elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from heldout.data.arguments import Arguments
from heldout.data.predictions import Predictions, Provenance
from heldout.data.resampling import GIVEN_FOLDS, KFOLD, LEAVE_ONE_OUT, PlanRecord, Resampling
from heldout.data.sample import RowOptions, Sample, SampleArguments
from heldout.data.table import Coded, Table
from heldout.data.task import Coding, Inputs, Labelling, ModelArguments, Task, declare, recognised_task
from heldout.errors import InputError
from heldout.hints import Missing
from heldout.words import printable


@dataclass(frozen=True)
class ScoreRequest:
    """What `score` was asked to measure, as values or as column names. Without a task, the inputs decide."""

    y_true: object
    y_pred: object = None
    y_score: object = None
    rows: RowOptions = field(default_factory=RowOptions)
    labelling: Labelling = field(default_factory=Labelling)
    task: type[Task] | None = None
    missing: Missing = "error"


class Given:
    """A request's columns, read and lined up."""

    def __init__(self, request: ScoreRequest, table: Table | None = None) -> None:
        if request.y_true is None:
            raise InputError("y_true is None. Pass the true values, or the name of their column.")
        self.request, self.arguments = request, Arguments(table)
        declare(request.task, self.arguments, "y_true", request.y_true)
        self.models = _declare_models(self.arguments, request)
        self.rows = SampleArguments(self.arguments, request.rows)
        self.arguments.load(request.missing)
        self.rows.drop_uncounted()

    def coding(self, task: type[Task] | None = None, labelling: Labelling | None = None) -> Coding:
        """The arguments replace the request's."""
        inputs = Inputs(self.arguments, "y_true", labelling or self.request.labelling, self.models)
        task = task or self.request.task or recognised_task(inputs)
        has_scores = inputs.labelling.threshold is not None or any(model.scores for model in self.models.values())
        if has_scores and "scores" not in task.provides:
            advice = "Pass the predicted numbers as y_pred (--pred)."
            raise InputError(f"{task.name.capitalize()} has no scores or threshold. {advice}")
        return task.code_predictions(inputs)

    def predictions(self) -> Predictions:
        """They may share arrays with the caller."""
        task, truth, outputs = self.coding()
        sample = self.rows.sample(task, truth)
        resampling = _given_folds(self.rows.folds(), sample)
        if (threshold := self.request.labelling.threshold) is not None:
            plan = replace(resampling.plan, threshold=float(threshold))
            resampling = replace(resampling, plan=plan)
        provenance = Provenance(tuple(self.arguments.notes), self.arguments.n_dropped)
        return Predictions(sample, resampling, outputs, provenance)


def _declare_models(arguments: Arguments, request: ScoreRequest) -> dict[str, ModelArguments]:
    y_pred, y_score = request.y_pred, request.y_score
    if y_pred is None and y_score is None:
        raise InputError("There is nothing to score. Pass y_pred or y_score (--pred, --score or --proba).")
    if not (request.task or Task).has_several_columns and (names := arguments.listed_columns(y_pred)):
        y_pred = {name: name for name in names}
    are_both_given = y_pred is not None and y_score is not None
    if are_both_given and isinstance(y_pred, Mapping) != isinstance(y_score, Mapping):
        raise InputError("With several models, both y_pred and y_score must map each model's name to its values.")
    only_name = next((given for given in (y_pred, y_score) if isinstance(given, str)), "model")
    models: dict[str, ModelArguments] = {}
    for name, argument, values in _by_model("y_pred", y_pred, only_name):
        models[name] = ModelArguments(argument)
        declare(request.task, arguments, argument, values)
    for name, argument, values in _by_model("y_score", y_score, only_name):
        model = models.setdefault(name, ModelArguments())
        columns = arguments.add_matrix(argument, values)
        model.scores, model.score_names = list(columns), list(columns.values())
    if not models:
        raise InputError("There is nothing to score: the mapping of models is empty.")
    return models


def _by_model(parameter: str, given: object, only_name: str) -> list[tuple[str, str, object]]:
    """Each model's name, what messages call its values, and the values."""
    if isinstance(given, Mapping):
        return [(str(name), f'{parameter}["{printable(name)}"]', given[name]) for name in given]
    return [] if given is None else [(only_name, parameter, given)]


def _given_folds(folds: Coded | None, sample: Sample) -> Resampling:
    if folds is None or (count := len(folds.levels)) == 1:
        return Resampling()
    return Resampling(
        LEAVE_ONE_OUT if count == sample.n_rows else KFOLD,
        fold=folds.codes.astype(np.intp, copy=False),
        repeat_of_fold=np.zeros(count, dtype=np.intp),
        train_sizes=sample.n_rows - np.bincount(folds.codes, sample.count).astype(np.int64),
        fold_names=folds.levels,
        plan=PlanRecord(GIVEN_FOLDS, f"{count:,} given folds", {"n_splits": count}),
    )
