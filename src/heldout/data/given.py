"""Builds Predictions from labels and scores that were made elsewhere."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data import labels
from heldout.data.arguments import Arguments, Joined
from heldout.data.columns import are_whole, is_text, to_coded
from heldout.data.frames import FrameTable, is_frame
from heldout.data.predictions import Layout, Output, Predictions
from heldout.data.sample import SampleArguments, Target, names_columns
from heldout.data.table import Coded, Table
from heldout.errors import InputError
from heldout.words import counted, listing, quoted

_ROUNDING_PER_CLASS = 0.005
NEVER_GUESS = object()
"""As pos_label: ask for the positive class where the rarer one would be taken."""


@dataclass
class _Model:
    """The arguments that hold one model's values."""

    predicted: str | None = None
    scores: list[str] = field(default_factory=list)


def given_predictions(
    y_true: Any,
    y_pred: Any = None,
    y_score: Any = None,
    *,
    table: Table | None = None,
    classes: Any = None,
    folds: Any = None,
    pos_label: Any = None,
    threshold: Any = None,
    has_classes: bool | None = None,
    missing: str = "error",
    **per_row: Any,
) -> Predictions:
    """Check and encode the arguments of `score`. `per_row` holds sample_weight, groups and by."""
    if y_true is None:
        raise InputError("y_true is None. Pass the true values, or the name of their column.")
    guess_positive, pos_label = pos_label is not NEVER_GUESS, None if pos_label is NEVER_GUESS else pos_label
    arguments = Arguments(table)
    arguments.add("y_true", y_true, "label")
    models = _declare_models(arguments, y_pred, y_score)
    arguments.add("folds", folds, "key")
    sample_arguments = SampleArguments(arguments, **per_row)
    arguments.load(missing)

    if has_classes is None:
        has_classes = classes is not None or pos_label is not None or _suggest_classes(arguments, models)
    if has_classes:
        target, outputs = _classification(arguments, models, classes, pos_label, threshold, guess_positive)
    else:
        target, outputs = _regression(arguments, models, threshold)
    layout = _given_folds(to_coded(arguments["folds"])) if "folds" in arguments else Layout()
    if threshold is not None:
        layout.plan["threshold"] = float(threshold)
    return Predictions(sample_arguments.sample(target), layout, outputs, tuple(arguments.notes))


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
            scores, are_probabilities = _bound_scores(arguments, model.scores, target, declared is not None)
            if predicted is None and (are_probabilities or threshold is not None):
                predicted = _labels_from_scores(scores, target, threshold)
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


def _class_named_by(arguments: Arguments, argument: str, classes: tuple[Any, ...]) -> int | None:
    name = arguments.own_name(argument)
    return None if name is None else labels.find_class(name, classes)


def _positive(
    arguments: Arguments, models: dict[str, _Model], classes: tuple[Any, ...], pos_label: Any, truth: Array | None
) -> int | None:
    positive = labels.stated_positive(classes, pos_label)
    if len(classes) != 2:
        return None
    ask = f"Say which of {listing(classes)} is positive with pos_label= (--positive)."
    singles = [model.scores[0] for model in models.values() if len(model.scores) == 1]
    for argument in singles:
        named = _class_named_by(arguments, argument, classes)
        if positive is None and named is None:
            raise InputError(f"{arguments.title(argument)} does not say which class a high score stands for. {ask}")
        if positive is not None and named not in (None, positive):
            raise InputError(
                f"{arguments.title(argument)} is named after the class {quoted(classes[1 - positive])}, but the "
                f"positive class is {quoted(classes[positive])}. Pass that class's score, or change pos_label= "
                "(--positive)."
            )
        positive = named if positive is None else positive
    if positive is not None:
        return positive
    if truth is None:
        raise InputError(ask)
    return labels.rarer_class(truth)


def _bound_scores(arguments: Arguments, columns: list[str], target: Target, declared: bool) -> tuple[Array, bool]:
    """One model's scores in the order of the classes, and whether they are probabilities."""
    classes = target.classes
    if len(columns) != len(classes) and not (len(columns) == 1 and target.task == "binary"):
        raise InputError(
            f"There are {counted(len(classes), 'class', 'classes')} ({listing(classes)}) but "
            f"{counted(len(columns), 'score column')}. Pass one column a class (--proba), "
            "and name them all in classes= if some do not occur."
        )
    if len(columns) == 1:
        return _as_probabilities(arguments.numbers(columns[0], finite=False))
    named = [_class_named_by(arguments, column, classes) for column in columns]
    if set(named) == set(range(len(classes))):
        columns = [columns[named.index(position)] for position in range(len(classes))]
    elif not declared and isinstance(classes[0], str) and labels.stated_positive(classes, None) is None:
        raise InputError(
            f"It is unclear which score column belongs to which of the classes {listing(classes)}. Name the columns "
            "after the classes, or give their order with classes= (--classes), such as classes=model.classes_."
        )
    matrix, in_range = _as_probabilities(np.array([arguments.numbers(column, finite=False) for column in columns]).T)
    sum_to_one = in_range and np.abs(matrix.sum(axis=1) - 1).max() <= min(0.1, _ROUNDING_PER_CLASS * len(classes))
    if not sum_to_one:
        arguments.notes.append("The score columns are not probabilities that sum to 1, so they count as rankings.")
    return (matrix if target.positive is None else matrix[:, target.positive]), bool(sum_to_one)


def _as_probabilities(scores: Array) -> tuple[Array, bool]:
    """The scores, and whether they lie in [0, 1]. An overshoot by rounding is put right."""
    overshoot = max(-scores.min(), scores.max() - 1)
    return (
        (scores.clip(0, 1), True) if 0 < overshoot <= 4 * np.finfo(scores.dtype).eps else (scores, bool(overshoot <= 0))
    )


def require_threshold(threshold: Any) -> None:
    if isinstance(threshold, str):
        raise InputError(
            f"threshold must be a number here, not {quoted(threshold)}: a rule fitted to the rows being scored would "
            'flatter them. evaluate() fits rules on training rows, and curve("threshold") shows every choice.'
        )
    if threshold is not None and (not isinstance(threshold, Real) or np.isnan(float(threshold))):
        raise InputError(f"threshold must be a number, but it is {threshold!r}.")


def _labels_from_scores(scores: Array, target: Target, threshold: Any) -> Array:
    """The likeliest class or, with two classes, the positive one wherever `score >= threshold`."""
    require_threshold(threshold)
    if target.positive is None:
        if threshold is not None:
            raise InputError(f"A threshold needs two classes, but there are {len(target.classes)}.")
        return np.asarray(scores.argmax(axis=1))
    called_positive = scores >= (0.5 if threshold is None else float(threshold))
    return (called_positive if target.positive else ~called_positive).view(np.int8)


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
