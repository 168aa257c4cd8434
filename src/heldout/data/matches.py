"""Compares two long columns of text row by row, which is quicker than finding the classes of all their rows."""

from typing import TYPE_CHECKING, Any

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import is_pandas, recognise
from heldout.data.labels import canonical
from heldout.data.level_codes import sampled_rows
from heldout.data.tags import written_tags
from heldout.threads import in_threads, thread_count

if TYPE_CHECKING:
    import narwhals as nw

_FEWEST_ROWS, _MOST_LABELS = 100_000, 200


def matching_rows(y_true: Any, y_pred: Any) -> Array | None:
    """None unless they are series of plain labels, and every wrong prediction is a label that the truth has too."""
    library, is_table = recognise(y_true)
    if (
        library is None
        or is_table
        or type(y_pred) is not type(y_true)
        or not _FEWEST_ROWS <= len(y_true) == len(y_pred)
    ):
        return None
    truth, predicted = _as_text(y_true), _as_text(y_pred)
    if truth is None or predicted is None:
        return None
    known = set(truth[sampled_rows(len(truth))].unique().to_list())
    if len(known) > _MOST_LABELS or any(written_tags(label) != (label,) for label in known):
        return None
    has_several_spellings = any(canonical(label.upper()) != label.upper() for label in known)  # as yes and Yes

    def compare(rows: slice) -> tuple[Array, set[str]]:
        is_wrong = truth[rows] != predicted[rows]
        columns = [predicted, truth] if has_several_spellings else [predicted]
        labels = {label for column in columns for label in column[rows].filter(is_wrong).unique().to_list()}
        if (truth[rows] == "").any():  # a gap
            labels.add("")
        return ~is_wrong.to_numpy(), labels

    threads = thread_count(len(truth))
    edges = np.linspace(0, len(truth), threads + 1).astype(int).tolist()
    matches, labels = zip(*in_threads(compare, list(map(slice, edges, edges[1:])), threads), strict=True)
    are_known = known.issuperset(set().union(*labels)) and len(set(map(canonical, known))) == len(known)
    return np.concatenate(matches) if are_known else None


def _as_text(values: Any) -> "nw.Series[Any] | None":
    """None if it has gaps. pandas' text is taken only from Arrow's storage, which threads can share."""
    import narwhals as nw

    if is_pandas(values):
        if getattr(values.dtype, "storage", None) != "pyarrow":
            return None
        values = values.array.__arrow_array__()
    series = nw.from_native(values, series_only=True, pass_through=True)
    return series if isinstance(series, nw.Series) and series.dtype == nw.String and not series.null_count() else None
