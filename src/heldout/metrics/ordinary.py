"""A plain function's value without the detour through coding, for columns that leave nothing to ask or explain."""

import math
from functools import cache

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import is_pandas, recognise, to_column
from heldout.data.matches import matching_rows
from heldout.data.output import Output
from heldout.data.score_names import class_in_name
from heldout.data.task import TASKS, Task
from heldout.metrics.base import Metric
from heldout.metrics.tallies.unchecked import Unchecked, UnusualRows

_ANY_OUTPUT = Output(np.empty(0), np.empty(0), are_probabilities=True)


def ordinary_value(
    metric: Metric, y_true: object, output: object, pos_label: object, sample_weight: object
) -> float | None:
    """None unless they are columns of numbers, with a truth of 0 and 1 for classes, and the value is defined."""
    given = [y_true, output] if sample_weight is None else [y_true, output, sample_weight]
    if pos_label not in (None, 1) or not _share_an_index(given):
        return None
    if metric.reads_only_matches and pos_label is None and (matches := matching_rows(y_true, output)) is not None:
        given[:2] = np.ones_like(matches), matches
    columns = _plain_columns(given)
    if columns is None or metric.unmet_need(task := _task_for(metric.needs), _ANY_OUTPUT):
        return None
    name = getattr(output, "name", None)
    if isinstance(name, str) and task.classes and class_in_name(name, task.classes) == 0:
        return None
    weight = None if sample_weight is None else columns[2]
    tallies = Unchecked(task, columns[0], columns[1], weight, metric.needs, metric.terms)
    try:
        value = float(metric.reported(metric.values(tallies))[0])
    except UnusualRows:
        return None
    return None if math.isnan(value) or metric.remark(tallies, slice(0, 1)) else value


@cache
def _task_for(needs: str) -> Task:
    return TASKS["regression"]() if needs == "numbers" else TASKS["binary"]((0, 1), 1)


def _share_an_index(given: list[object]) -> bool:
    indexes = [values.index for values in given if is_pandas(values) and hasattr(values, "index")]
    return all(index.equals(indexes[0]) for index in indexes[1:])


def _plain_columns(given: list[object]) -> list[Array] | None:
    """Arrays and series of numbers, if they are equally long."""
    columns = []
    for values in given:
        if type(values) is not np.ndarray:
            library, is_table = recognise(values)
            if is_table or library is None or not _holds_numbers(values):
                return None
            values = to_column(values, "")
        if not isinstance(values, np.ndarray) or values.ndim != 1 or values.dtype.kind not in "biuf":
            return None
        columns.append(values)
    return columns if len(columns[0]) and len(set(map(len, columns))) == 1 else None


def _holds_numbers(series: object) -> bool:
    """Anything else would be coded here, and then once more."""
    kind = getattr(series, "dtype" if hasattr(series, "dtype") else "type")
    return str(kind).casefold().startswith(("float", "double", "int", "uint", "bool"))
