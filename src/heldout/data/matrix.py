"""A confusion matrix as it was given, and the square of counts, with the truth in its rows, that it stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from heldout.arrays import Array
from heldout.data import labels
from heldout.data.columns import is_pandas
from heldout.data.labels import Labels
from heldout.data.tensors import without_tensors
from heldout.errors import InputError
from heldout.hints import Label, MatrixAxis
from heldout.words import listing, name_words, quoted

MOST_ROWS = 1_000_000_000
TRUTH_OPTION = "truth_in= (--truth-in)"
_WITH_AXIS = (  # "Actual yes", "pred_1", "yes (predicted)"
    re.compile(r"(?P<axis>[^\W\d_]+)(?:[.:=]? +|[_:.=])(?P<label>.+)"),
    re.compile(r"(?P<label>.+?)[ _]\(?(?P<axis>[^\W\d_]+)\)?"),
)
_DENIAL = re.compile(r"(?i)(?<![^\W_])(?:no|not|non|without|absent|neg|negative)(?![^\W_])|[-−–]\)?$")


@dataclass(frozen=True)
class MatrixSide:
    """The rows or the columns: their classes, if they have labels, and what the axis is called."""

    classes: Sequence[Label] = ()
    name: object = None

    def plain(self) -> "MatrixSide":
        """Labels such as "Actual yes" name their axis too."""
        for form in _WITH_AXIS:
            parts = [
                found for label in self.classes if (found := form.fullmatch(str(label))) and leaning(found["axis"])
            ]
            if parts and len(parts) == len(self.classes) and len({found["axis"].casefold() for found in parts}) == 1:
                return MatrixSide([found["label"] for found in parts], parts[0]["axis"])
        return self

    def only(self, kept: Sequence[bool]) -> "MatrixSide":
        return MatrixSide(list(compress(self.classes, kept)), self.name)


@dataclass(frozen=True)
class CountTable:
    """`file` is the path of its file. Files follow no one convention, so less is assumed of them."""

    counts: Array
    rows: MatrixSide = MatrixSide()
    columns: MatrixSide = MatrixSide()
    file: str | None = None

    def transposed(self) -> "CountTable":
        return CountTable(self.counts.T, self.columns, self.rows, self.file)


def leaning(name: object) -> int:
    """1 for a name of the truth, and -1 for one of predictions."""
    words = set(name_words(str(name or "")))
    return -1 if words & labels.PREDICTION_WORDS else int(bool(words & labels.TRUTH_WORDS))


def is_total(counts: Array, row: int) -> bool:
    return bool(counts[row].any() and np.array_equal(2 * counts[row], counts.sum(axis=0)))


def count_table(matrix: object) -> CountTable:
    if isinstance(matrix, CountTable):
        return matrix
    try:
        counts = np.asarray(without_tensors(matrix), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("A confusion matrix must be a square table of counts.") from error
    if counts.ndim != 2 or not counts.size:
        raise _not_square(counts)
    if is_pandas(matrix):
        rows, columns = (MatrixSide(axis.tolist(), axis.name) for axis in matrix.axes)
        return CountTable(counts, rows, columns)
    return CountTable(counts)


def squared(
    table: CountTable, classes: Labels | None, truth_in: MatrixAxis | None, notes: list[str]
) -> tuple[Array, list[Label]]:
    """The counts, and their classes if the table has labels."""
    table = _without_margins(table, classes, notes)
    if not (np.isfinite(table.counts) & (table.counts >= 0) & (table.counts == np.floor(table.counts))).all():
        raise InputError("A confusion matrix must hold counts: whole numbers, 0 or more. Shares give no interval.")
    if not 0 < table.counts.sum() <= MOST_ROWS:
        raise InputError(f"The matrix counts {table.counts.sum():,.0f} rows. It must count from 1 to {MOST_ROWS:,}.")
    rows, columns = table.rows, table.columns
    if rows.classes and columns.classes and set(rows.classes).isdisjoint(columns.classes):  # "on target" may be a class
        rows, columns = _as_test_and_condition(rows.plain(), columns.plain(), notes)
    rows, columns = _spelled_alike(rows, columns, classes)
    if rows.classes and columns.classes:
        _require_same_classes(rows.classes, columns.classes, classes, is_strict=bool(table.file))
    elif table.counts.shape[0] != table.counts.shape[1] or len(table.counts) < 2:
        raise _not_square(table.counts)
    table = _with_truth_in_rows(replace(table, rows=rows, columns=columns), truth_in, notes)
    if not (order := list(dict.fromkeys([*table.rows.classes, *table.columns.classes]))):
        return table.counts, order
    return laid_out(table.counts, table.rows.classes or order, table.columns.classes or order, order), order


def laid_out(counts: Array, rows: Labels, columns: Labels, order: Labels) -> Array:
    """A crosstab has no column for a class that was never predicted."""
    position, square = {label: at for at, label in enumerate(order)}, np.zeros((len(order), len(order)))
    square[np.ix_([position[label] for label in rows], [position[label] for label in columns])] = counts
    return square


def _as_test_and_condition(rows: MatrixSide, columns: MatrixSide, notes: list[str]) -> list[MatrixSide]:
    """A diagnostic table sets "Test positive" and "Test negative" against "Disease" and "No disease"."""
    sides = [rows, columns]
    denials = [[bool(_DENIAL.search(str(label))) for label in side.classes] for side in sides]
    if not set(rows.classes).isdisjoint(columns.classes) or any(sorted(own) != [False, True] for own in denials):
        return sides
    positives = (side.classes[own.index(False)] for side, own in zip(sides, denials, strict=True))
    notes.append(f"Took {listing(positives)} for the positive class.")
    names = [
        "prediction" if all("test" in name_words(str(one)) for one in side.classes) else side.name for side in sides
    ]
    return [
        MatrixSide(["negative" if is_denied else "positive" for is_denied in own], name)
        for own, name in zip(denials, names, strict=True)
    ]


def _not_square(counts: Array) -> InputError:
    return InputError(f"A confusion matrix must be square and at least 2 by 2, but its shape is {counts.shape}.")


def _spelled_alike(rows: MatrixSide, columns: MatrixSide, classes: Labels | None) -> list[MatrixSide]:
    """A header that was read from a file holds numbers as text."""
    usual = {str(labels.canonical(label)): label for label in [*columns.classes, *rows.classes, *(classes or ())]}
    sides = [
        replace(side, classes=[usual[str(labels.canonical(label))] for label in side.classes])
        for side in (rows, columns)
    ]
    for side in sides:
        if len(set(side.classes)) < len(side.classes):
            raise InputError(f"The matrix names a class twice: {listing(side.classes)}.")
    return sides


def _require_same_classes(rows: Labels, columns: Labels, classes: Labels | None, *, is_strict: bool) -> None:
    if set(rows) == set(columns) or {*rows, *columns} <= set(classes or ()):
        return
    if not (set(columns) <= set(rows) or set(rows) <= set(columns)):
        raise InputError(
            f"The rows ({listing(rows)}) and columns ({listing(columns)}) must name the same classes. Rename some."
        )
    if is_strict:
        lone = [label for label in (*rows, *columns) if (label in rows) != (label in columns)]
        raise InputError(
            f"Only the {'rows' if len(rows) > len(columns) else 'columns'} have {listing(lone)}. "
            "Remove what is no class, or list all the classes with classes= (--classes)."
        )


def _with_truth_in_rows(table: CountTable, stated: MatrixAxis | None, notes: list[str]) -> CountTable:
    names = [table.rows.name, table.columns.name]
    rows, columns = map(leaning, names)
    named = None if rows == columns else "rows" if rows > columns else "columns"
    if stated and named and stated != named:
        raise InputError(
            f"By the names of its axes ({listing(filter(None, names))}), the matrix has the truth in its {named}, "
            f"but {TRUTH_OPTION} says {stated}. Leave that out, or correct the names."
        )
    if rows == columns != 0 and not stated:
        raise InputError(
            f"The matrix's axes are named {listing(names)}, so it is unclear which "
            f'holds the truth. Name them "truth" and "prediction", or say which with {TRUTH_OPTION}.'
        )
    axis = stated or named
    if table.file and axis is None:
        raise InputError(
            "Nothing in it says which axis holds the truth, and tools differ: scikit-learn has it in the rows, "
            "and R's caret in the columns. Pass --truth-in rows or --truth-in columns (truth_in= in Python)."
        )
    if table.file or axis == "columns":
        reason = "As stated" if stated else "By the names of its axes"
        notes.append(f"{reason}, the matrix has the truth in its {axis}.")
    elif table.rows.name and axis is None:
        notes.append(f"The rows, {quoted(table.rows.name)}, were taken for the truth.")
    return table.transposed() if axis == "columns" else table


def _without_margins(table: CountTable, classes: Labels | None, notes: list[str]) -> CountTable:
    """Totals are known by their arithmetic, as each language and tool has its own word for them."""
    counts, rows, columns = table.counts, table.rows.classes, table.columns.classes
    if not (rows and columns):
        are_all_named = classes is not None and len(classes) == len(counts)
        if not are_all_named and min(counts.shape) > 2 and is_total(counts, -1) and is_total(counts.T, -1):
            raise InputError(
                "The last row and column are the sums of the others. If they are totals, "
                "leave them out. If they are a class, name all the classes with classes= (--classes)."
            )
        return table
    total_rows, total_columns = _totals(table), _totals(table.transposed())
    margins = total_rows & total_columns
    if min(counts.shape) >= 2:  # a total of only the rows, or of only the columns
        margins |= (total_rows - set(map(_bare, columns))) | (total_columns - set(map(_bare, rows)))
    if not (margins := margins - set(map(_bare, classes or ()))):
        return table
    notes.append(f"Left out {listing(sorted(margins))}, which holds the totals of the other classes.")
    kept = [[_bare(label) not in margins for label in side] for side in (rows, columns)]
    return CountTable(counts[np.ix_(*kept)], table.rows.only(kept[0]), table.columns.only(kept[1]), table.file)


def _totals(table: CountTable) -> set[str]:
    ends = (0, -1) if max(table.counts.shape) > 2 else ()
    return {_bare(table.rows.classes[at]) for at in ends if is_total(table.counts, at)}


def _bare(label: Label) -> str:
    return str(MatrixSide([label]).plain().classes[0])
