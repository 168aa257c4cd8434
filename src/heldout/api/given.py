"""What `score` and `measure` share: the way from a request and its data to a result."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from heldout import hints
from heldout.analysis.other_columns import OtherColumns
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.data.column_names import mark_of
from heldout.data.frames import is_frame
from heldout.data.given import Given, ScoreRequest
from heldout.data.owning import detached
from heldout.data.predictions import Predictions
from heldout.data.sequences import as_rows, has_sequences, has_tokens
from heldout.data.stacked import StackedTable
from heldout.data.table import Table
from heldout.data.task import Task, task_providing
from heldout.dependence.items import mixed_rows, pooled_models, topic_names, varying_names
from heldout.dependence.predictions import telling_names, with_dependence
from heldout.distributed.patterns import Pattern, is_partitioned, is_pattern
from heldout.errors import InputError
from heldout.files import as_table
from heldout.harnesses.log import Log
from heldout.harnesses.opening import one_model, one_table, open_results
from heldout.hints import FilePath
from heldout.inference.in_memory import InMemory
from heldout.inference.settings import Settings
from heldout.metrics.names import MetricsLike
from heldout.results.evaluation import Evaluation
from heldout.words import listing

Data = hints.TableLike | Sequence[hints.TableLike] | Mapping[str, hints.TableLike]


def evaluation_of(
    request: ScoreRequest, data: Data | None, metrics: MetricsLike | None, settings: Settings, *, independent: bool
) -> Evaluation:
    if is_pattern(data):
        data = Pattern(cast(FilePath, data))
    if is_partitioned(data) and _can_be_summed(request, data):
        from heldout.distributed.source import InPartitions

        source = InPartitions(cast(hints.TableLike, data), request, metrics, settings.seed, independent=independent)
        return Evaluation(Study(source, metrics, settings))
    table = None if data is None else _opened(data, request)
    request, notes = _without_sequences(_with_own_columns(request, table), independent)
    given = Given(request, table)
    given.arguments.notes += notes
    predictions = detached(given.predictions(), given.arguments.borrowed)
    if not independent:
        predictions = _with_dependence(predictions, given, {"data": data, "y_true": request.y_true})
    columns = OtherColumns(table, given, predictions.sample.source_rows)
    return Evaluation(Study(InMemory(predictions), metrics, settings, columns=columns))


def _can_be_summed(request: ScoreRequest, data: object) -> bool:
    """An item's rows may lie in any partition."""
    is_long = request.rows.is_long or (isinstance(data, Pattern) and data.item_column is not None)
    return not (is_long or request.gold is not None or (request.task or Task).needs_rows)


def _opened(data: Data, request: ScoreRequest) -> Table:
    if is_partitioned(data):
        from heldout.distributed.partitions import all_partitions

        parts = all_partitions(cast(hints.TableLike, data), request)
        return one_table(parts) if parts[0].item_column else StackedTable(parts)
    if isinstance(data, Mapping) and data and all(map(is_table, data.values())):
        return one_table([_of_one_model(one, request) for one in data.values()], list(map(str, data)))
    if not isinstance(data, list | tuple):
        table = _table(data, request)
        return one_table([table]) if isinstance(table, Log) else table
    tables = [_table(one, request) for one in data]
    if not tables or (len(tables) > 1 and request.rows.model is None and not all(table.paths for table in tables)):
        raise InputError("A list in data= must name files. For several tables, map each model's name to its table.")
    return one_table(tables) if request.rows.model is None else StackedTable(tables)


def is_table(data: object) -> bool:
    """Or the files of one."""
    are_paths = (
        isinstance(data, list)
        and bool(data)
        and all(isinstance(one, str | os.PathLike) and os.path.isfile(one) for one in data[:3])
    )
    return are_paths or isinstance(data, str | os.PathLike | Table | Mapping) or is_frame(data)


def _of_one_model(data: Any, request: ScoreRequest) -> Table:
    parts = Pattern(data).paths if is_pattern(data) else data
    return one_model([_table(part, request) for part in parts]) if isinstance(parts, list) else _table(data, request)


def _table(data: object, request: ScoreRequest) -> Table:
    """A harness's log holds values, and no predictions."""
    if isinstance(data, str | os.PathLike) and request.y_true is None:
        return open_results(data)
    if (table := as_table(data)) is None:
        raise InputError(f"data must be a table or a file's path, not {type(data).__name__}.")
    return table


def _with_own_columns(request: ScoreRequest, table: Table | None) -> ScoreRequest:
    """Those that the table itself declares, where the user named none."""
    if table is None:
        return request
    rows = request.rows
    model = table.model_column if rows.model is None else rows.model
    item = table.item_column if rows.item is None else rows.item
    if table.model_column and item is None and rows.query is None:
        raise InputError("Several files are several models. Say which column pairs their rows with item= (--item).")
    request = replace(request, rows=replace(rows, model=model, item=item))
    if request.y_true is not None or request.y_pred is not None:
        return request
    if not (columns := list(table.value_columns)):
        raise InputError(f"Name the column of values (--value). The columns are {listing(table.names, 20)}.")
    return replace(request, y_pred=columns, scale=replace(request.scale, names_metrics=len(columns) > 1))


def _without_sequences(request: ScoreRequest, independent: bool) -> tuple[ScoreRequest, list[str]]:
    """With a note of what was done. The tokens of a sequence are seldom independent."""
    task = request.task if request.is_task_stated else None
    if task is not None and "ranks" in task.provides and request.rows.query is None and has_sequences(request.y_true):
        request, query = as_rows(request)
        return replace(request, rows=replace(request.rows, query=query)), []
    if (task or Task).has_several_columns or not has_tokens(request):
        return request, []
    request, sequence = as_rows(request)
    if request.task is None and np.asarray(request.y_true).dtype.kind in "iu":  # ids of tokens are no amounts
        request = replace(request, task=task_providing("labels"))
    if independent or request.rows.groups is not None or sequence[-1] == 0:
        return request, []
    note = "A row is a token, and each sequence is a group. If these are batches of rows, concatenate them."
    return replace(request, rows=replace(request.rows, groups=sequence)), [note]


def _with_dependence(predictions: Predictions, given: Given, indexed: dict[str, object]) -> Predictions:
    table, long_table, names = given.arguments.table, given.long_table, given.arguments.own_names
    used = [name for argument, name in names.items() if not argument.startswith("by")]
    if given.request.y_true is None and table is not None:
        used = [*names.values(), *topic_names(table)]
    if long_table is None:
        found = with_dependence(predictions, table, used, indexed)
        return _with_checks(found, pooled_models(table, used) if table and given.request.y_true is None else ())
    if table is None:
        return predictions
    checks = tuple(mixed_rows(table, names.values(), long_table))
    telling = telling_names(table, used)
    if long_table.keys.query is not None:  # reading the ids of all documents would take longer than all else
        used += [name for name in telling if mark_of(name) != "subject"]
    used += varying_names(table, [name for name in telling if name not in used], long_table)
    return _with_checks(with_dependence(predictions, table, used, {}), checks)


def _with_checks(predictions: Predictions, checks: Iterable[Check]) -> Predictions:
    provenance = predictions.provenance
    return replace(predictions, provenance=replace(provenance, checks=(*provenance.checks, *checks)))
