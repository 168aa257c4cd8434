"""Giving each row any number of tags."""

from collections.abc import Mapping

import numpy as np

from heldout.arrays import Array, as_flags
from heldout.blocks import by_column
from heldout.data.arguments import Arguments, Joined
from heldout.data.columns import is_text
from heldout.data.logits import require_logits, sigmoid
from heldout.data.output import Output
from heldout.data.scores import column_kind, require_threshold, require_use_for_threshold
from heldout.data.table import Coded, Table
from heldout.data.tag_arguments import TagArguments
from heldout.data.tags import tag_lists, written_list, written_tags
from heldout.data.task import Coding, Form, Inputs, Task
from heldout.errors import InputError
from heldout.metrics.base import Metric
from heldout.metrics.tag_kind import LABELS, SCORES
from heldout.metrics.tags import tag_metric
from heldout.tasks.classification import Binary
from heldout.words import counted, quoted

_OF_LABELS = ("f1_micro", "f1_macro", "f1_samples", "precision_micro", "recall_micro", "accuracy", "hamming_loss")


class Multilabel(Task, name="multilabel"):
    """The truth and the labels are matrices of booleans, with a column for each of `classes`. So are the scores."""

    noun = "several tags a row"
    provides = (LABELS, SCORES)
    has_several_columns = is_unmistakable = needs_rows = True
    baseline = None  # each metric has another constant answer that does best on it
    main_metrics = ("f1_micro", "precision_micro", "recall_micro", "accuracy", "f1_macro")
    default_metrics = (*_OF_LABELS, "roc_auc", "average_precision")
    row_losses = ("hamming_loss",)
    checks = ("too_few_rows",)

    @classmethod
    def claims(cls, given: Form) -> bool:
        """Lists of tags, or a matrix of 0 and 1 that is not one-hot, beside outputs with several values a row."""
        if (tags := tag_lists(given.y_true, given.table)) is not None:
            return not _are_single(tags) or _has_several(given.y_pred, given.table)
        if (truth := _given_flags(given.y_true, given.table)) is None:
            return False
        if truth.shape[0] == np.count_nonzero(truth) and truth.any(axis=1).all():
            return False
        return _has_several(given.y_pred, given.table) or _has_several(given.y_score, given.table)

    @classmethod
    def recognises(cls, inputs: Inputs) -> bool:
        """Lists that a file holds as text. Labels that join other labels may be lists too."""
        if inputs.truth in inputs.arguments.matrices or inputs.truth not in inputs.arguments:
            return False
        truth = inputs.arguments[inputs.truth]
        if not isinstance(truth, Coded) or not is_text(truth):
            return False
        if all(written_list(text) is not None for text in truth.levels):
            return True
        labels = set(truth.levels)
        for text in truth.levels if inputs.labelling.classes is None else ():
            if len(parts := set(written_tags(text))) > 1 and parts <= labels:
                raise InputError(
                    f"{inputs.arguments.title(inputs.truth)} holds {quoted(text)}, and also its parts by themselves. "
                    'If rows have several tags, pass task="multilabel" (--task), and otherwise task="classification".'
                )
        return False

    @classmethod
    def declare(cls, arguments: Arguments, argument: str, values: object) -> None:
        """In a column of text, an empty cell has no tags."""
        if isinstance(values, list | tuple) and len(arguments.listed_columns(values)) == 1:
            values = values[0]
        if (tags := tag_lists(values, arguments.table)) is not None:
            arguments.add(argument, tags, "key")
        elif _is_wide(values) or len(arguments.listed_columns(values)) > 1:
            arguments.add_matrix(argument, values, "feature")
        else:
            arguments.add(argument, values, "key", may_be_empty=True)

    @classmethod
    def code_predictions(cls, inputs: Inputs) -> Coding:
        if inputs.labelling.pos_label is not None:
            raise InputError("Each tag is a positive class of its own, so leave out pos_label= (--positive).")
        tags = TagArguments(inputs)
        outputs = {}
        for name, model in inputs.models.items():
            predicted = tags.flags(model.predicted) if model.predicted else None
            outputs[name] = _with_scores(inputs, tags.scores(model), predicted) if model.scores else Output(predicted)
        return Coding(cls(tags.classes), tags.flags(inputs.truth), outputs)

    def own_metric(self, name: str) -> Metric | None:
        return tag_metric(name)

    def against_rest(self, position: int) -> Task:
        return Binary(("the rest", self.classes[position]), 1)

    def decoded(self, values: Array) -> Array:
        return values.view(np.int8)

    def summarise(self, truth: Array, weight: Array | None) -> Array:
        return np.asarray(np.count_nonzero(truth, axis=0) if weight is None else weight @ truth)

    def lead_metrics(self, has_pairs: bool) -> tuple[str, ...]:
        return ("f1_micro", "average_precision")

    @property
    def outcome(self) -> str:
        return f"any of {counted(len(self.classes), 'tag')}"

    @property
    def description(self) -> str:
        return f"a multi-label task with {counted(len(self.classes), 'tag')}"


def _is_wide(values: object) -> bool:
    if isinstance(values, list) and values and isinstance(values[0], Joined):
        return len(values) > 1
    shape = np.shape(values[0]) if isinstance(values, list | tuple) and values else getattr(values, "shape", ())[1:]
    return len(shape) == 1 and shape[0] > 1


def _are_single(tags: Coded) -> bool:
    return all(len(written_tags(text)) == 1 for text in tags.levels)


def _has_several(given: object, table: Table | None) -> bool:
    """Whether some model's output has several values a row."""
    for values in given.values() if isinstance(given, Mapping) else [given]:
        if (tags := tag_lists(values, table)) is not None:
            if not _are_single(tags):
                return True
        elif _is_wide(values) or len(Arguments(table).listed_columns(values)) > 1:
            return True
    return False


def _given_flags(values: object, table: Table | None) -> Array | None:
    """The truth, if it is several columns of 0 and 1. Gaps are dealt with later."""
    arguments = Arguments(table)
    names = arguments.listed_columns(values)
    if not _is_wide(values) and not (len(names) > 1 and table is not None and set(names) <= set(table.names)):
        return None
    try:
        columns = list(arguments.add_matrix("y_true", values, "feature", may_be_empty=True))
        arguments.load()
        matrix = arguments.side_by_side(columns)
    except InputError:
        if hasattr(values, "toarray"):  # it is too large
            raise
        return None
    return as_flags(np.nan_to_num(matrix) if matrix.dtype.kind == "f" else matrix)


def _with_scores(inputs: Inputs, scores: Array, predicted: Array | None) -> Output:
    """A tag is given from a probability of 0.5, or from the threshold."""
    threshold, notes = inputs.labelling.threshold, inputs.arguments.notes
    require_threshold(threshold)
    require_use_for_threshold(threshold, has_scores_alone=predicted is None)
    if inputs.labelling.logits:
        require_logits(scores, sum_to_one=False)
        scores = sigmoid(scores)
    are_probabilities = inputs.labelling.logits or column_kind(scores) == "probabilities"
    if predicted is None and (are_probabilities or threshold is not None):
        predicted = scores >= (cut := 0.5 if threshold is None else threshold)
        if (note := f"A row was given each tag whose score is at least {cut:g}.") not in notes:
            notes.append(note)
    return Output(predicted, scores if scores.flags.f_contiguous else by_column(scores), are_probabilities)
