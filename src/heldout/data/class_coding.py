"""Codes class labels, finds the positive class, and binds each model's scores to the classes."""

import numpy as np

from heldout.arrays import Array
from heldout.data import labels, scores
from heldout.data.arguments import COUNT, Arguments
from heldout.data.columns import are_whole, to_coded, to_numbers
from heldout.data.labels import Classes, class_codes
from heldout.data.logits import require_logits, sigmoid, softmax
from heldout.data.output import Output
from heldout.data.score_names import class_in_name, columns_by_class, labels_in_names, may_count_models
from heldout.data.scores import ScoreKind
from heldout.data.table import Coded
from heldout.data.task import Inputs, ModelArguments, Task
from heldout.errors import InputError
from heldout.words import counted, listing, quoted

_MOST_CLASSES_OF_SINGLE_ROWS = 20
_MANY_CLASSES, _FEW_ROWS_A_CLASS, _MOST_SCORES = 100, 10, 10_000_000
_PADDING = -100  # PyTorch's
_REMARKS = {
    "rankings": "The score columns are not probabilities that sum to 1, so they count as rankings.",
    "logits": "The score columns were taken for logits: each class's score is its log-odds against the others.",
    "confidences": "No threshold on the scores gives the labels, and one does if they are "
    "the probability of the predicted class. So they were taken for that.",
}


def code_classes(inputs: Inputs) -> tuple[Classes, int | None, dict[str, Array]]:
    """The classes, the positive one, and the codes of each argument that holds labels."""
    arguments, declared = inputs.arguments, inputs.labelling.classes
    names = inputs.truth_and_predictions
    if declared is None or are_whole(np.asarray(declared)):
        _reject_fractions(arguments, *names)
    coded = {name: to_coded(arguments[name]) for name in names}
    for name in names:
        if np.inf in coded[name].levels[-1:] or -np.inf in coded[name].levels[:1]:
            arguments.numbers(name)  # which says where
    if declared is None and inputs.truth in arguments.one_hot:
        declared = arguments.one_hot[inputs.truth].levels
    if declared is not None:
        classes = labels.declared_classes(declared)
        one_hot = (name for name in names if name in arguments.one_hot)
        coded |= {name: _one_hot_as(classes, arguments, name) for name in one_hot}
    else:
        by_title = {arguments.title(name): coded[name] for name in names}
        classes = labels.shared_classes(by_title, inputs.labelling.pos_label)
        classes = _with_classes_named_by_scores(inputs, classes)
    codes = {name: class_codes(coded[name], classes, arguments.title(name)) for name in names}
    return classes, _positive(inputs, classes, codes[inputs.truth]), codes


def code_learnable_classes(inputs: Inputs) -> tuple[Classes, int | None, Array]:
    """The same of a target, which must be one that a model can learn.

    Many classes are costly, as each row gets a score for each, in every repeat and in every tree of a forest.
    """
    column, title = inputs.arguments[inputs.truth], inputs.arguments.title(inputs.truth)
    if not are_whole(column):
        raise InputError(f"{title} holds fractions, but the models, metrics or task call for classes.")
    coded = to_coded(column)
    classes = labels.shared_classes({title: coded})
    if inputs.labelling.classes is not None:
        class_codes(coded, labels.declared_classes(inputs.labelling.classes), title)  # which refuses other labels
    truth = class_codes(coded, classes, title)
    if truth.min() == truth.max():
        raise InputError(f"{title} holds only the class {quoted(coded.levels[0])}, so there is nothing to learn.")
    sizes = np.bincount(truth)
    variety = f"{title} has {len(classes):,} different values in {counted(len(truth), 'row')}"
    if np.count_nonzero(sizes == 1) > max(_MOST_CLASSES_OF_SINGLE_ROWS, 0.8 * len(truth)):
        raise InputError(
            f"{variety}, so it looks like an id, not like classes. Name the column that should be predicted."
        )
    are_too_large = len(sizes) > 5 * _MANY_CLASSES and len(sizes) * len(truth) > _MOST_SCORES
    are_too_thin = len(sizes) > _MANY_CLASSES and np.median(sizes) < _FEW_ROWS_A_CLASS
    if (are_too_large or are_too_thin) and not inputs.is_task_stated:
        raise InputError(
            f"{variety}. So many classes need much memory, and many rows each. Check that this is the column to "
            'predict, or merge rare classes. To go on as it is, pass task="classification" (--task classification).'
        )
    return classes, _positive(inputs, classes, truth), truth


def code_outputs(inputs: Inputs, task: Task, codes: dict[str, Array]) -> dict[str, Output]:
    scores_alone = any(model.scores and not model.predicted for model in inputs.models.values())
    threshold = inputs.labelling.threshold
    scores.require_use_for_threshold(threshold, has_scores_alone=scores_alone)
    outputs = {}
    for name, model in inputs.models.items():
        predicted = codes[model.predicted] if model.predicted else None
        outputs[name] = Output(predicted)
        if model.scores and inputs.labelling.logits:
            outputs[name], model.kind = (
                _from_logits(inputs, model, task, codes[inputs.truth], predicted),
                "stated logits",
            )
        elif model.scores:
            values, kind = _scores(inputs, model, task, predicted)
            if predicted is None:
                predicted = scores.labels_from_scores(values, kind, len(task.classes), task.positive, threshold)
            if values.ndim == 2 and task.positive is not None:
                values = values[:, task.positive]
            outputs[name] = Output(predicted, values, kind in ("probabilities", "confidences"))
            model.kind = kind
    return outputs


def scores_by_class(model: ModelArguments, classes: Classes, is_order_known: bool) -> list[str]:
    """The score arguments in the order of the classes, or the only one."""
    if len(model.scores) == 1 and len(classes) == 2:
        return model.scores
    if len(model.scores) == len(classes) == 1:
        raise InputError(f"The truth holds only the class {listing(classes)}. Name all classes in classes=.")
    if len(model.scores) != len(classes):
        if _PADDING in classes:
            raise InputError(f"The truth holds {_PADDING}. If that is padding, pass ignore={_PADDING} (--ignore).")
        raise InputError(
            f"There are {counted(len(classes), 'class', 'classes')} ({listing(classes)}) but "
            f"{counted(len(model.scores), 'score column')}. Pass one column a class (--proba), "
            "and name them all in classes= if some do not occur."
        )
    order = columns_by_class(model.score_names, classes, is_order_known)
    return [model.scores[column] for column in order]


def _one_hot_as(classes: Classes, arguments: Arguments, argument: str) -> Coded:
    """One-hot columns are bound to the classes as score columns are."""
    column = arguments[argument]
    assert isinstance(column, Coded)
    if (count := len(column.levels)) != len(classes):
        raise InputError(f"{argument} has {count} one-hot columns, but the classes are {listing(classes)}.")
    are_unnamed = column.levels == tuple(range(len(classes)))
    names = [None if are_unnamed else str(name) for name in column.levels]
    return Coded(np.argsort(columns_by_class(names, classes, True))[column.codes], classes)


def _score_columns(inputs: Inputs, model: ModelArguments, task: Task) -> list[str]:
    """One, or one for each class in their order. Unnamed columns follow a one-hot truth's."""
    follows_truth = inputs.truth in inputs.arguments.one_hot and None in model.score_names
    return scores_by_class(model, task.classes, inputs.labelling.classes is not None or follows_truth)


def _from_logits(inputs: Inputs, model: ModelArguments, task: Task, truth: Array, predicted: Array | None) -> Output:
    names = _score_columns(inputs, model, task)
    values = inputs.arguments.side_by_side(names)
    if model.kind is None:
        require_logits(values, sum_to_one=len(names) > 1)
    if (positive := task.positive) is None:
        probabilities, log_odds = softmax(values, truth)
    else:
        values = values.astype(np.float64).clip(-1e300, 1e300)
        log_odds = values[:, 0] if len(names) == 1 else values[:, positive] - values[:, 1 - positive]
        probabilities = sigmoid(log_odds)
    if predicted is None:
        threshold = inputs.labelling.threshold
        predicted = scores.labels_from_scores(probabilities, "probabilities", len(task.classes), positive, threshold)
    return Output(predicted, probabilities, are_probabilities=True, log_odds=log_odds)


def _scores(inputs: Inputs, model: ModelArguments, task: Task, predicted: Array | None) -> tuple[Array, ScoreKind]:
    arguments, is_called_positive = inputs.arguments, None
    names = _score_columns(inputs, model, task)
    if len(names) > 1:
        values = to_numbers(arguments.side_by_side(names), "y_score")
        kind = model.kind or scores.matrix_kind(values)
    else:
        values = arguments.numbers(names[0], finite=False)
        if predicted is not None and class_in_name(model.score_names[0], task.classes) is None:
            is_called_positive = np.equal(predicted, task.positive or 0)
        kind = model.kind or scores.column_kind(values, is_called_positive)
        if kind == "rankings" and scores.are_percent_confidences(values, is_called_positive):
            raise InputError(
                f"{arguments.title(names[0])} looks like the percent confidence in the predicted "
                "class, as no threshold on it gives the labels. If so, divide it by 100. If it is the "
                "positive class's score, name it after that class, or pass it without the labels."
            )
    remark = _REMARKS.get(kind) if len(names) > 1 or kind == "confidences" else None
    if remark and remark not in arguments.notes:
        arguments.notes.append(remark)
    return scores.on_one_scale(values, kind, is_called_positive), kind


def _reject_fractions(arguments: Arguments, truth: str, *predictions: str) -> None:
    if not are_whole(arguments[truth]):
        if len(to_coded(arguments[truth]).levels) <= labels.MOST_WHOLE_NUMBER_CLASSES:
            return
        raise InputError(
            f"{arguments.title(truth)} holds fractions, so it is not a set of classes. For "
            "regression, pass the predicted numbers as y_pred (--pred) and use regression metrics."
        )
    for argument in predictions:
        if not are_whole(arguments[argument]):
            raise InputError(
                f"{arguments.title(argument)} holds fractions, but the truth holds classes. "
                'Pass scores or probabilities as y_score (--score), or set task="regression".'
            )


def _with_classes_named_by_scores(inputs: Inputs, classes: Classes) -> Classes:
    """A matrix may have columns for classes that these rows happen to lack."""
    for model in inputs.models.values():
        if len(model.scores) <= len(classes):
            continue
        if None in model.score_names:
            if set(classes) <= set(range(len(model.scores))) and (0 in classes or inputs.labelling.logits):
                return tuple(range(len(model.scores)))
        elif named := labels_in_names(list(map(str, model.score_names)), classes):
            return tuple(sorted(set(named)))
    return classes


def _positive(inputs: Inputs, classes: Classes, truth: Array) -> int | None:
    pos_label = inputs.labelling.pos_label
    positive = labels.stated_positive(classes, pos_label)
    if len(classes) != 2:
        return None
    question = f"Say which of {listing(classes)} is positive with pos_label= (--positive)."
    for model in (model for model in inputs.models.values() if len(model.scores) == 1):
        title, name = inputs.arguments.title(model.scores[0]), model.score_names[0]
        is_model_number = pos_label is not None and may_count_models(name)
        named = None if is_model_number else class_in_name(name, classes)
        if positive is None and named is None:
            raise InputError(f"{title} does not say which class a high score stands for. {question}")
        if positive is not None and named not in (None, positive):
            raise InputError(
                f"{title} is named after the class {quoted(classes[1 - positive])}, but the positive class is "
                f"{quoted(classes[positive])}. Pass that class's score, or change pos_label= (--positive). "
                "If the columns are one model's, for each class, pass them together (--proba A,B)."
            )
        positive = named if positive is None else positive
    if positive is None and not inputs.labelling.may_guess_positive:
        raise InputError(question)
    count = inputs.arguments.numbers(COUNT) if COUNT in inputs.arguments else None
    return labels.rarer_class(truth, count) if positive is None else positive
