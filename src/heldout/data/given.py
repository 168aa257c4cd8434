"""Builds Predictions from labels and scores that were made elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data import labels
from heldout.data.arguments import Arguments, Joined
from heldout.data.columns import are_whole, is_text, to_coded
from heldout.data.frames import FrameTable, is_frame
from heldout.data.predictions import Layout, Output, Predictions
from heldout.data.sample import SampleArguments, Target, names_columns
from heldout.data.scores import bound_scores, class_named_by, labels_from_scores
from heldout.data.table import Coded, Table
from heldout.errors import InputError
from heldout.words import listing, quoted

NEVER_GUESS = object()
"""As pos_label: ask for the positive class where the rarer one would be taken."""


@dataclass
class _Model:
    """The arguments that hold one model's values."""

    predicted: str | None = None
    scores: list[str] = field(default_factory=list)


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
        self.arguments.add("folds", folds, "key")
        self.rows = SampleArguments(self.arguments, **per_row)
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


def given_predictions(
    y_true: Any,
    *,
    classes: Any = None,
    pos_label: Any = None,
    threshold: Any = None,
    has_classes: bool | None = None,
    **others: Any,
) -> Predictions:
    """Check and encode the arguments of `score`. `others` are those of Given."""
    given = Given(y_true, **others)
    target, outputs = given.encoded(classes, pos_label, threshold, has_classes)
    layout = _given_folds(to_coded(given.arguments["folds"])) if "folds" in given.arguments else Layout()
    if threshold is not None:
        layout.plan["threshold"] = float(threshold)
    return Predictions(given.rows.sample(target), layout, outputs, tuple(given.arguments.notes))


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
                model.scores = _declare_scores(arguments, argument, values)
    if not models:
        raise InputError("There is nothing to score: the mapping of models is empty.")
    return models


def _declare_scores(arguments: Arguments, argument: str, given: Any) -> list[str]:
    columns: list[Any] = [given]
    if names_columns(given, arguments) or (isinstance(given, list) and given and isinstance(given[0], Joined)):
        columns = list(given)
    elif is_frame(given):
        frame = FrameTable(given)
        columns = [frame.series(name) for name in frame.names]
    elif isinstance(given, np.ndarray | list | tuple) and len(given) and np.ndim(given[0]) == 1:
        if len({len(row) for row in given[: len(given) if isinstance(given, list | tuple) else 1]}) > 1:
            raise InputError(f"The rows of {argument} differ in length.")
        columns = list(np.asarray(given).T)
    names = [argument] if len(columns) == 1 else [f"{argument}[:, {position}]" for position in range(len(columns))]
    for name, column in zip(names, columns, strict=True):
        arguments.add(name, column, "number")
    return names


def _suggest_classes(arguments: Arguments, models: dict[str, _Model]) -> bool:
    truth = arguments["y_true"]
    if any(model.scores for model in models.values()) or is_text(truth):
        return True
    if not labels.holds_classes(truth):
        return False
    whole = all(are_whole(arguments[model.predicted]) for model in models.values() if model.predicted)
    return whole or len(to_coded(truth).levels) <= 2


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
    if declared is not None:
        classes = labels.declared_classes(declared)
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
            scores, are_probabilities = bound_scores(arguments, model.scores, target, declared is not None)
            if predicted is None and (are_probabilities or threshold is not None):
                predicted = labels_from_scores(scores, target, threshold)
            outputs[name] = Output(predicted, scores, are_probabilities)
    return target, outputs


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
        names = [arguments.own_name(argument) for argument in model.scores]
        if set(classes) <= set(names) and None not in names:
            return tuple(sorted(map(str, names)))
        if set(classes) <= set(range(len(names))) and names[0] in (None, "0") and 0 in classes:
            return tuple(range(len(names)))
    return classes


def _positive(
    arguments: Arguments, models: dict[str, _Model], classes: tuple[Any, ...], pos_label: Any, truth: Array | None
) -> int | None:
    positive = labels.stated_positive(classes, pos_label)
    if len(classes) != 2:
        return None
    ask = f"Say which of {listing(classes)} is positive with pos_label= (--positive)."
    singles = [model.scores[0] for model in models.values() if len(model.scores) == 1]
    for argument in singles:
        named = class_named_by(arguments, argument, classes)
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


def _given_folds(folds: Coded) -> Layout:
    count = len(folds.levels)
    if count == 1:
        return Layout()
    return Layout(
        "loo" if count == len(folds) else "kfold",
        fold=folds.codes.astype(np.intp, copy=False),
        repeat_of_fold=np.zeros(count, dtype=np.intp),
        train_sizes=len(folds) - np.bincount(folds.codes),
        fold_names=folds.levels,
        plan={"name": "given folds", "n_splits": count, "description": f"{count:,} given folds"},
    )
