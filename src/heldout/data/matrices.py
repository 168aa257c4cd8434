"""Builds Predictions from the confusion matrices of one or more models."""

from collections.abc import Mapping

import numpy as np

from heldout.arrays import Array, code_type
from heldout.data import labels
from heldout.data.labels import Classes, Labels
from heldout.data.matrix import count_table, laid_out, squared
from heldout.data.naming import DataNames, file_titles
from heldout.data.output import Output
from heldout.data.predictions import Predictions, Provenance
from heldout.data.resampling import PlanRecord, Resampling
from heldout.data.sample import Sample
from heldout.data.task import TASKS, Task
from heldout.errors import InputError
from heldout.hints import Label, MatrixAxis
from heldout.words import counted, joined, listing, quoted

_UNPAIRED = (
    "Matrices do not say on which rows the models agree, so comparisons are unpaired. "
    "If the models were tested on the same rows, score their predictions for the right, paired test."
)
_OTHER_SHARES = (
    "The classes' shares differ between the matrices, which by itself moves precision, accuracy and F1. "
    "Recall, specificity and balanced accuracy do not depend on them."
)


def matrix_predictions(
    matrices: Mapping[str, object], classes: Labels | None, pos_label: Label | None, truth_in: MatrixAxis | None
) -> list[Predictions]:
    """Each model has rows of its own."""
    declared = None if classes is None else labels.declared_classes(classes)
    notes, files, given = list[str](), list[str](), {}
    for model, matrix in matrices.items():
        own = list[str]()
        try:
            table = count_table(matrix)
            given[model] = squared(table, declared, truth_in, own)
        except InputError as error:
            if (file := getattr(matrix, "file", None)) or model != "model":
                which = quoted(file) if file else f"the matrix of {quoted(model)}"
                raise InputError(f"Cannot use {which}. {error}") from error
            raise
        notes += [f"{quoted(model)}: {note}" for note in own] if len(matrices) > 1 else own
        files += filter(None, [table.file])
    names, squares = _on_shared_classes(given, declared)
    totals = np.array([square.sum(axis=1) for square in squares.values()])
    positive = labels.stated_positive(names, pos_label)
    if positive is None and len(names) == 2:
        positive = labels.rarer_class(np.arange(2), totals.sum(axis=0))
    grades = names if declared is not None and len(names) > 2 else ()  # a table's own labels are mostly just sorted
    task, plan = TASKS["binary" if len(names) == 2 else "multiclass"](names, positive, order=grades), PlanRecord()
    if is_unpaired := len(squares) > 1:
        shares = totals / totals.sum(axis=1, keepdims=True)
        notes += [_UNPAIRED] if np.allclose(shares, shares[0]) else [_UNPAIRED, _OTHER_SHARES]
        plan = PlanRecord(description=f"a confusion matrix for each model, of {_sizes(totals.sum(axis=1))}")
    provenance = Provenance(tuple(notes), origin=DataNames(file_titles(files)), from_matrices=True)
    rows = {model: _rows(task, square, is_compact=is_unpaired) for model, square in squares.items()}
    return [Predictions(sample, Resampling(plan=plan), {m: output}, provenance) for m, (sample, output) in rows.items()]


def _sizes(sizes: Array) -> str:
    if np.ptp(sizes) == 0:
        return f"{counted(int(sizes[0]), 'row')} each"
    return f"{joined(f'{size:,.0f}' for size in sizes)} rows"


def _on_shared_classes(
    given: Mapping[str, tuple[Array, list[Label]]], declared: Classes | None
) -> tuple[Classes, dict[str, Array]]:
    """Labels align the matrices. Declared classes order those, or else name the positions."""
    labelled = {model: own for model, (_, own) in given.items() if own}
    order: Labels = max(labelled.values(), key=len, default=range(len(next(iter(given.values()))[0])))
    if declared is not None and all(set(own) <= set(declared) for own in labelled.values()):
        order = declared
    elif declared is not None and any(isinstance(label, str) and label in declared for label in order):
        raise InputError(f"The matrix has the labels {listing(order)}, but classes names {listing(declared)}.")
    elif declared is None and len(labelled) < len(given) and list(order) != list(range(len(order))):
        raise InputError("Only some of the matrices have labels. Give the others' order with classes= (--classes).")
    names = labels.declared_classes(order if declared is None else declared)
    for model, (counts, own) in given.items():
        if not set(own) <= set(order):
            raise InputError(
                f"The matrix of {quoted(model)} has the classes {listing(own)}, but another has {listing(order)}. "
                "Spell them alike or, if they differ, list all with classes= (--classes)."
            )
        if (size := len(order if own else counts)) != len(names):
            which = "The matrix" if len(given) == 1 else f"The matrix of {quoted(model)}"
            raise InputError(
                f"{which} has {size} rows, but {'classes names' if declared else 'another has'} {len(names)}."
            )
    if len(names) < 2:
        raise InputError("A confusion matrix must be square and at least 2 by 2, but it has one class.")
    return names, {m: laid_out(counts, own, own, order) if own else counts for m, (counts, own) in given.items()}


def _rows(task: Task, counts: Array, *, is_compact: bool) -> tuple[Sample, Output]:
    """One for each count, as `Evaluation.predictions` lists them, or else one for each cell."""
    cells = np.nonzero(counts)
    copies = 1 if is_compact else counts[cells].astype(np.intp)
    truth, predicted = (np.repeat(side.astype(code_type(len(counts))), copies) for side in cells)
    return Sample(task, truth, count=counts[cells] if is_compact else None), Output(predicted)
