"""Builds Predictions from labels and scores that were made elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from heldout.arrays import pick
from heldout.data.arguments import Arguments
from heldout.data.columns import to_numbers
from heldout.data.items import LongTable
from heldout.data.predictions import Predictions, Provenance
from heldout.data.resampling import GIVEN_FOLDS, KFOLD, LEAVE_ONE_OUT, PlanRecord, Resampling
from heldout.data.sample import RowOptions, Sample, SampleArguments, folded_sample
from heldout.data.scores import column_kind, matrix_kind
from heldout.data.table import Coded, Table
from heldout.data.task import TASKS, Coding, Form, Inputs, Labelling, ModelArguments, Scale, Task, recognised_task
from heldout.errors import InputError
from heldout.hints import Missing
from heldout.words import listing, printable


@dataclass(frozen=True)
class ScoreRequest:
    """What `score` or `measure` was asked for, as values or as column names. Without a task, the inputs decide.

    Values that are already scored stand in `y_pred`, and have no truth.
    """

    y_true: object
    y_pred: object = None
    y_score: object = None
    rows: RowOptions = field(default_factory=RowOptions)
    labelling: Labelling = field(default_factory=Labelling)
    task: type[Task] | None = None
    missing: Missing = "error"
    is_task_stated: bool = False
    gold: object = None
    scale: Scale = field(default_factory=Scale)


class Given:
    """A request's columns, read and lined up.

    Attributes
    ----------
    long_table
        What the rows belong to, if several may stand for one item or query.
    """

    def __init__(self, request: ScoreRequest, table: Table | None = None) -> None:
        self.request = request = _claimed(request, table)
        self.arguments = arguments = Arguments(table)
        if request.y_true is not None:
            (request.task or Task).declare(arguments, "y_true", request.y_true)
        self.models = _declare_models(arguments, request)
        self.rows = SampleArguments(arguments, request.rows)
        ignore = request.labelling.ignore
        arguments.load(request.missing, padding=None if ignore is None else ("y_true", ignore))
        self.rows.drop_uncounted()
        self.long_table = self._complete_items() if request.rows.is_long else None

    def _complete_items(self) -> LongTable:
        """A query that a model lacks is one for which it found nothing, so all queries stay."""
        table = LongTable(self.rows.keys(), self.arguments, self.request.missing)
        if table.keys.query is not None or (rows := table.complete_rows()) is None:
            return table
        self.arguments.keep(rows)
        return self._complete_items()

    def coding(self, task: type[Task] | None = None, labelling: Labelling | None = None) -> Coding:
        """The arguments replace the request's."""
        request = self.request
        labelling = labelling or request.labelling
        inputs = Inputs(self.arguments, "y_true", labelling, self.models, request.is_task_stated, request.scale)
        if task is None and not request.is_task_stated:
            task = next((kind for kind in TASKS.values() if kind.is_unmistakable and kind.recognises(inputs)), None)
        task = task or request.task or recognised_task(inputs)
        has_scores = any(model.scores for model in self.models.values())
        if labelling.logits and not has_scores:
            raise InputError("logits=True (--logits) is about the scores. Pass them as y_score (--score or --proba).")
        takes_scores = any(need.endswith("scores") for need in task.provides)
        if (has_scores or labelling.threshold is not None) and not takes_scores:
            advice = "Pass the predicted numbers as y_pred (--pred)."
            raise InputError(f"{task.name.capitalize()} has no scores or threshold. {advice}")
        return task.code_predictions(inputs)

    def predictions(self) -> Predictions:
        """They may share arrays with the caller."""
        task, truth, outputs = self.coding()
        sample, folds = self.rows.sample(task, truth), self.rows.folds()
        if (table := self.long_table) is not None:
            if folds is not None and table.keys.run is not None:
                raise InputError("Runs are tested on one test set, so run= (--run) does not go with folds= (--fold).")
            table.require_one_each("folds= (--fold)", None if folds is None else folds.codes)
            if task.is_categorical:
                self._require_one_kind_of_scores(table)
            coding, rows = task.folded(table, truth, outputs)
            sample, outputs, folds = folded_sample(sample, table, rows, coding), coding.outputs, pick(folds, rows)
        resampling, arguments = _given_folds(folds, sample), self.arguments
        if (threshold := self.request.labelling.threshold) is not None:
            plan = replace(resampling.plan, threshold=float(threshold))
            resampling = replace(resampling, plan=plan)
        provenance = Provenance(tuple(arguments.notes), arguments.n_dropped, origin=arguments.origin("y_true"))
        return Predictions(sample, resampling, outputs, provenance)

    def _require_one_kind_of_scores(self, table: LongTable) -> None:
        """A column is read as one kind, which would be wrong for some of its models."""
        for model in self.models.values():
            if model.kind in ("rankings", "logits"):
                scores = to_numbers(self.arguments.side_by_side(model.scores), "y_score")
                for at, series in enumerate(table.series):
                    own = scores[table.of_row == at]
                    if (column_kind(own) if own.shape[1] == 1 else matrix_kind(own)) == "probabilities":
                        raise InputError(
                            f"The scores of {series} are probabilities, but others in the same column are not. "
                            "Put them on one scale, or give each model a column of its own."
                        )


def _claimed(request: ScoreRequest, table: Table | None) -> ScoreRequest:
    form = Form(request.y_true, request.y_pred, request.y_score, request.rows.query, table)
    claimants = (task for task in TASKS.values() if task.claims(form))
    if request.is_task_stated or (task := next(claimants, None)) is None:
        return request
    return replace(request, task=task)


def _declare_models(arguments: Arguments, request: ScoreRequest) -> dict[str, ModelArguments]:
    y_pred, y_score, task = request.y_pred, request.y_score, request.task or Task
    if y_pred is None and y_score is None:
        raise InputError("There is nothing to score. Pass y_pred or y_score (--pred, --score or --proba).")
    if not task.has_several_columns and (names := arguments.listed_columns(y_pred)):
        y_pred = {name: name for name in names}
    are_both_given = y_pred is not None and y_score is not None
    if are_both_given and isinstance(y_pred, Mapping) != isinstance(y_score, Mapping):
        raise InputError("With several models, both y_pred and y_score must map each model's name to its values.")
    are_values = request.y_true is None
    names_model = (given for given in (y_pred, y_score) if isinstance(given, str) and not are_values)
    only_name = next(names_model, "model")
    models: dict[str, ModelArguments] = {}
    for name, argument, values in _by_model("values" if are_values else "y_pred", y_pred, only_name):
        models[name] = ModelArguments(argument)
        task.declare(arguments, argument, values)
    for name, argument, values in _by_model("y_score", y_score, only_name):
        model = models.setdefault(name, ModelArguments())
        columns = task.declare_scores(arguments, argument, values)
        model.scores, model.score_names = list(columns), list(columns.values())
    if not models:
        raise InputError("There is nothing to score: the mapping of models is empty.")
    gold = _by_model("gold", request.gold, next(iter(models)))
    if gold and {name for name, _, _ in gold} != set(models):
        raise InputError(f"Each model needs gold values of its own. Map {listing(models)} to them in gold=.")
    for name, argument, values in gold:
        models[name].gold = argument
        arguments.add(argument, values, "feature", may_be_empty=True)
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
