"""Builds Predictions from labels and scores that were made elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data import labels
from heldout.data.amounts import amounts_or_classes, may_be_amounts, misses_narrowly
from heldout.data.arguments import Arguments, Joined
from heldout.data.columns import are_whole, is_text, to_coded
from heldout.data.matrices import matrix_columns
from heldout.data.predictions import Output, Predictions, Resampling
from heldout.data.sample import SampleArguments, Target, names_columns
from heldout.data.score_names import class_in_name, columns_by_class, labels_in_names, may_count_models
from heldout.data.scores import (
    ScoreKind,
    are_percent_confidences,
    column_kind,
    labels_from_scores,
    matrix_kind,
    on_one_scale,
)
from heldout.data.table import Coded, Table
from heldout.data.tensors import without_tensors
from heldout.errors import InputError
from heldout.words import counted, listing, quoted

NEVER_GUESS = object()
"""As pos_label: ask for the positive class where the rarer one would be taken."""
_REMARKS: dict[ScoreKind, str] = {
    "rankings": "The score columns are not probabilities that sum to 1, so they count as rankings.",
    "logits": "The score columns were taken for logits: each class's score is its log-odds against the others.",
    "confidences": "No threshold on the scores gives the labels, and one does if they are the probability of the "
    "predicted class. So they were taken for that.",
}


@dataclass
class _Model:
    """The arguments that hold one model's values."""

    predicted: str | None = None
    scores: list[str] = field(default_factory=list)
    score_names: list[str | None] = field(default_factory=list)
    kind: ScoreKind | None = None  # None until the scores are looked at

    def scores_by_class(self, classes: tuple[Any, ...], are_declared: bool) -> list[str]:
        """The score arguments in the order of the classes, or the only one."""
        if len(self.scores) == 1 and len(classes) == 2:
            return self.scores
        if len(self.scores) != len(classes):
            raise InputError(
                f"There are {counted(len(classes), 'class', 'classes')} ({listing(classes)}) but "
                f"{counted(len(self.scores), 'score column')}. Pass one column a class (--proba), "
                "and name them all in classes= if some do not occur."
            )
        return [self.scores[column] for column in columns_by_class(self.score_names, classes, are_declared)]


class Given:
    """The per-row arguments of `score`, read and lined up. `per_row` holds sample_weight, groups and by."""

    def __init__(
        self,
        y_true: Any,
        y_pred: Any = None,
        y_score: Any = None,
        *,
        table: Table | None = None,
        folds: Any = None,
        missing: str = "error",
        **per_row: Any,
    ) -> None:
        if y_true is None:
            raise InputError("y_true is None. Pass the true values, or the name of their column.")
        self.arguments = Arguments(table)
        self.arguments.add("y_true", y_true, "label")
        self.models = _declare_models(self.arguments, y_pred, y_score)
        self.rows = SampleArguments(self.arguments, folds=folds, **per_row)
        self.arguments.load(missing)

    def encoded(
        self, classes: Any = None, pos_label: Any = None, threshold: Any = None, has_classes: bool | None = None
    ) -> tuple[Target, dict[str, Output]]:
        arguments, models = self.arguments, self.models
        guess_positive, pos_label = pos_label is not NEVER_GUESS, None if pos_label is NEVER_GUESS else pos_label
        if has_classes is None:
            has_classes = classes is not None or pos_label is not None or _suggest_classes(arguments, models)
        if has_classes:
            return _classification(arguments, models, classes, pos_label, threshold, guess_positive)
        return _regression(arguments, models, threshold)

    def predictions(
        self, classes: Any = None, pos_label: Any = None, threshold: Any = None, has_classes: bool | None = None
    ) -> Predictions:
        """They may share arrays with the caller."""
        target, outputs = self.encoded(classes, pos_label, threshold, has_classes)
        folds = self.rows.folds()
        resampling = Resampling() if folds is None else _given_folds(folds)
        if threshold is not None:
            resampling.plan["threshold"] = float(threshold)
        return Predictions(self.rows.sample(target), resampling, outputs, tuple(self.arguments.notes))


def _declare_models(arguments: Arguments, y_pred: Any, y_score: Any) -> dict[str, _Model]:
    if y_pred is None and y_score is None:
        raise InputError("There is nothing to score. Pass y_pred or y_score (--pred, --score or --proba).")
    if names_columns(y_pred, arguments):
        y_pred = {name: name for name in y_pred}
    if y_pred is not None and y_score is not None and isinstance(y_pred, Mapping) != isinstance(y_score, Mapping):
        raise InputError("With several models, both y_pred and y_score must map each model's name to its values.")
    only_name = next((given for given in (y_pred, y_score) if isinstance(given, str)), "model")
    models: dict[str, _Model] = {}
    for kind, given in (("y_pred", y_pred), ("y_score", y_score)):
        several = isinstance(given, Mapping)
        for name, values in (given if several else {} if given is None else {only_name: given}).items():
            argument = f"{kind}[{quoted(name)}]" if several else kind
            model = models.setdefault(str(name), _Model())
            if kind == "y_pred":
                model.predicted = argument
                arguments.add(argument, values, "label")
            else:
                model.scores, model.score_names = _declare_scores(arguments, argument, without_tensors(values))
    if not models:
        raise InputError("There is nothing to score: the mapping of models is empty.")
    return models


def _declare_scores(arguments: Arguments, argument: str, given: Any) -> tuple[list[str], list[str | None]]:
    """The arguments that hold the columns, and the columns' own names."""
    if names_columns(given, arguments) or (isinstance(given, list) and given and isinstance(given[0], Joined)):
        columns: list[tuple[str | None, Any]] = [(None, column) for column in given]
    else:
        columns = matrix_columns(given, argument) or [(None, given)]
    parts = [argument] if len(columns) == 1 else [f"{argument}[:, {position}]" for position in range(len(columns))]
    for part, (_, column) in zip(parts, columns, strict=True):
        arguments.add(part, column, "number")
    return parts, [name or arguments.own_name(part) for part, (name, _) in zip(parts, columns, strict=True)]


def _suggest_classes(arguments: Arguments, models: dict[str, _Model]) -> bool:
    truth = arguments["y_true"]
    if any(model.scores for model in models.values()) or is_text(truth) or "y_true" in arguments.one_hot:
        return True
    if not labels.holds_classes(truth):
        return False
    predicted = [arguments[model.predicted] for model in models.values() if model.predicted]
    coded = to_coded(truth)
    if not all(map(are_whole, predicted)):
        return len(coded.levels) <= 2
    if may_be_amounts(coded) and any(misses_narrowly(truth, column) for column in predicted):
        raise amounts_or_classes(arguments.title("y_true"), coded)
    return True


def _regression(arguments: Arguments, models: dict[str, _Model], threshold: Any) -> tuple[Target, dict[str, Output]]:
    if threshold is not None or any(model.scores for model in models.values()):
        raise InputError("Regression has no scores or threshold. Pass the predicted numbers as y_pred (--pred).")
    target = Target(arguments.numbers("y_true").astype(np.float64, copy=False))
    return target, {name: Output(arguments.numbers(str(model.predicted))) for name, model in models.items()}


def _classification(
    arguments: Arguments, models: dict[str, _Model], declared: Any, pos_label: Any, threshold: Any, guess: bool
) -> tuple[Target, dict[str, Output]]:
    label_arguments = ["y_true", *(model.predicted for model in models.values() if model.predicted)]
    _reject_fractions(arguments, label_arguments, declared)
    coded = {argument: to_coded(arguments[argument]) for argument in label_arguments}
    are_stated = declared is not None
    if declared is None and "y_true" in arguments.one_hot:
        declared = arguments.one_hot["y_true"].levels
    if declared is not None:
        classes = labels.declared_classes(declared)
        coded |= {name: _one_hot_as(classes, arguments, name) for name in coded if name in arguments.one_hot}
    else:
        classes = labels.shared_classes({arguments.title(name): coded[name] for name in coded}, pos_label)
        classes = _with_classes_named_by_scores(arguments, models, classes)
    codes = {name: labels.class_codes(column, classes, arguments.title(name)) for name, column in coded.items()}
    positive = _positive(arguments, models, classes, pos_label, codes["y_true"] if guess else None)
    target = Target(codes["y_true"], classes, positive)
    if threshold is not None and not any(model.scores and not model.predicted for model in models.values()):
        raise InputError("A threshold turns scores into labels. Pass y_score (--score) without y_pred (--pred).")
    outputs = {}
    for name, model in models.items():
        predicted = codes[model.predicted] if model.predicted else None
        outputs[name] = Output(predicted)
        if model.scores:
            # Unnamed score columns follow the one-hot truth's, but named ones go by their names.
            is_order_known = are_stated or (declared is not None and None in model.score_names)
            scores = _scores(arguments, model, target, predicted, is_order_known)
            assert model.kind is not None
            if predicted is None:
                predicted = labels_from_scores(scores, model.kind, target, threshold)
            kept = scores if scores.ndim == 1 or positive is None else scores[:, positive]
            outputs[name] = Output(predicted, kept, model.kind in {"probabilities", "confidences"})
    return target, outputs


def _one_hot_as(classes: tuple[Any, ...], arguments: Arguments, argument: str) -> Coded:
    """One-hot columns are bound to the classes as score columns are."""
    own = arguments[argument]
    assert isinstance(own, Coded)
    if len(own.levels) != len(classes):
        raise InputError(f"{argument} has {len(own.levels)} one-hot columns, but the classes are {listing(classes)}.")
    are_unnamed = own.levels == tuple(range(len(classes)))
    columns = columns_by_class([None if are_unnamed else str(name) for name in own.levels], classes, True)
    return Coded(np.argsort(columns)[own.codes], classes)


def _scores(arguments: Arguments, model: _Model, target: Target, predicted: Array | None, are_declared: bool) -> Array:
    """One column, or one for each class in their order. This settles the model's kind of scores."""
    columns = [arguments.numbers(name, finite=False) for name in model.scores_by_class(target.classes, are_declared)]
    is_called_positive = None
    if len(columns) > 1:
        scores = np.array(columns).T
        model.kind = model.kind or matrix_kind(scores)
    else:
        (scores,) = columns
        if predicted is not None and class_in_name(model.score_names[0], target.classes) is None:
            is_called_positive = np.equal(predicted, target.positive or 0)
        model.kind = model.kind or column_kind(scores, is_called_positive)
        if (
            model.kind == "rankings"
            and is_called_positive is not None
            and are_percent_confidences(scores, is_called_positive)
        ):
            raise InputError(
                f"{arguments.title(model.scores[0])} looks like the percent confidence in the predicted class, as no "
                "threshold on it gives the labels. If so, divide it by 100. If it is the positive class's score, "
                "name it after that class, or pass it without the labels."
            )
    remark = _REMARKS.get(model.kind) if len(columns) > 1 or model.kind == "confidences" else None
    if remark and remark not in arguments.notes:
        arguments.notes.append(remark)
    return on_one_scale(scores, model.kind, is_called_positive)


def _reject_fractions(arguments: Arguments, label_arguments: list[str], declared: Any) -> None:
    if declared is not None and not are_whole(np.asarray(declared)):
        return
    truth, *predictions = label_arguments
    if not are_whole(arguments[truth]):
        if len(to_coded(arguments[truth]).levels) <= labels.MOST_WHOLE_NUMBER_CLASSES:
            return
        raise InputError(
            f"{arguments.title(truth)} holds fractions, so it is not a set of classes. "
            "For regression, pass the predicted numbers as y_pred (--pred) and use regression metrics."
        )
    for argument in predictions:
        if not are_whole(arguments[argument]):
            raise InputError(
                f"{arguments.title(argument)} holds fractions, but the truth holds classes. "
                'Pass scores or probabilities as y_score (--score), or set task="regression".'
            )


def _with_classes_named_by_scores(
    arguments: Arguments, models: dict[str, _Model], classes: tuple[Any, ...]
) -> tuple[Any, ...]:
    """A matrix may have columns for classes that these rows happen to lack."""
    for model in models.values():
        if len(model.scores) <= len(classes):
            continue
        if None in model.score_names:
            if set(classes) <= set(range(len(model.scores))) and 0 in classes:
                return tuple(range(len(model.scores)))
        elif named := labels_in_names(list(map(str, model.score_names)), classes):
            return tuple(sorted(set(named)))
    return classes


def _positive(
    arguments: Arguments, models: dict[str, _Model], classes: tuple[Any, ...], pos_label: Any, truth: Array | None
) -> int | None:
    positive = labels.stated_positive(classes, pos_label)
    if len(classes) != 2:
        return None
    ask = f"Say which of {listing(classes)} is positive with pos_label= (--positive)."
    singles = [(model.scores[0], model.score_names[0]) for model in models.values() if len(model.scores) == 1]
    for argument, name in singles:
        named = None if pos_label is not None and may_count_models(name) else class_in_name(name, classes)
        if positive is None and named is None:
            raise InputError(f"{arguments.title(argument)} does not say which class a high score stands for. {ask}")
        if positive is not None and named not in (None, positive):
            raise InputError(
                f"{arguments.title(argument)} is named after the class {quoted(classes[1 - positive])}, but the "
                f"positive class is {quoted(classes[positive])}. Pass that class's score, or change pos_label= "
                "(--positive). If the columns are one model's, for each class, pass them together (--proba A,B)."
            )
        positive = named if positive is None else positive
    if positive is not None:
        return positive
    if truth is None:
        raise InputError(ask)
    return labels.rarer_class(truth)


def _given_folds(folds: Coded) -> Resampling:
    count = len(folds.levels)
    if count == 1:
        return Resampling()
    return Resampling(
        "loo" if count == len(folds) else "kfold",
        fold=folds.codes.astype(np.intp, copy=False),
        repeat_of_fold=np.zeros(count, dtype=np.intp),
        train_sizes=len(folds) - np.bincount(folds.codes),
        fold_names=folds.levels,
        plan={"name": "given folds", "n_splits": count, "description": f"{count:,} given folds"},
    )
