"""Runs a function on every partition of a Dask frame or a set of files, and adds up the results."""

import ctypes
import gc
import importlib.util
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from heldout.data.frames import FrameTable
from heldout.data.given import Given, ScoreRequest
from heldout.data.table import Table
from heldout.dependence.predictions import telling_names
from heldout.distributed.patterns import Pattern
from heldout.errors import InputError, NoRowsError
from heldout.files import ReadOptions, open_table
from heldout.harnesses.opening import open_results
from heldout.hints import Frame, TableLike
from heldout.words import quoted

T = TypeVar("T")
_Job = tuple[ScoreRequest, Callable[[Given, int], object]]
MOST_ROWS_AT_ONCE = 4_000_000
_FEWEST_ROWS_WORTH_COLLECTING = 100_000


@dataclass(frozen=True)
class _Piece:
    """A file, or a stretch of a large Parquet file. Each worker opens it for itself.

    Attributes
    ----------
    version
        The file's size and time of change, when it was first read.
    """

    path: str
    options: ReadOptions
    position: int
    most_rows: int
    version: tuple[int, int]

    def table(self) -> Table:
        if _version(self.path) != self.version:
            raise InputError(f"{quoted(self.path)} has changed since it was scored. Score the files again.")
        table = open_table(self.path, self.options)
        return type(table)(table.source.pieces(self.most_rows)[self.position], self.options)


def _version(path: str) -> tuple[int, int]:
    try:
        status = os.stat(path)
    except OSError as error:
        raise InputError(f"Cannot read {quoted(path)}. {error.strerror}.") from error
    return status.st_size, status.st_mtime_ns


class _Partition(FrameTable):
    def __init__(self, frame: Frame, number: int) -> None:
        super().__init__(frame)
        self._number = number

    def locate(self, row: int) -> str:
        return f"row {row} of partition {self._number}"


class _Opaque(Generic[T]):
    """Dask looks inside tuples, dicts and dataclasses for tasks, and leaves this alone."""

    def __init__(self, value: T) -> None:
        self.value = value

    def plus(self, other: "_Opaque[T]") -> "_Opaque[T]":
        return _Opaque(added(self.value, other.value))


def _apply(source: _Opaque[_Piece] | Frame, number: int, job: _Opaque[_Job]) -> _Opaque[object]:
    request, work = job.value
    try:
        table = source.value.table() if isinstance(source, _Opaque) else _Partition(source, number)
        given = Given(request, table)
    except NoRowsError as error:
        return _Opaque((None, error.dropped))
    result = work(given, number)
    if given.arguments.n_given >= _FEWEST_ROWS_WORTH_COLLECTING:
        _release_memory()
    return _Opaque((result, given.arguments.n_dropped))


def _release_memory() -> None:
    gc.collect()  # tallies and entries refer to each other, and large arrays do not set it off
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc keeps each thread's freed arrays, which doubles the peak


def added(first: Any, second: Any) -> Any:
    """Dicts and tuples, named or not, add item by item. Sets unite, and None is nothing."""
    if first is None or second is None:
        return second if first is None else first
    if isinstance(first, dict):
        return {key: added(first.get(key), second.get(key)) for key in first | second}
    if isinstance(first, tuple):
        return getattr(first, "_make", tuple)(map(added, first, second))
    return first | second if isinstance(first, frozenset) else first + second


class Partitions:
    def __init__(self, data: TableLike, request: ScoreRequest) -> None:
        if importlib.util.find_spec("dask") is None:
            raise InputError('Scoring many files needs Dask. Install heldout with its "dask" extra.')
        for option, given in (("folds= (--fold)", request.rows.folds), ("time= (--time)", request.rows.time)):
            if given is not None:
                raise InputError(f"{option} needs all rows at once. Pass one table, not partitions.")
        self.request, names = request, requested_columns(request)
        if isinstance(data, Pattern):
            pieces = (piece for path in data.paths for piece in _pieces(path, data.options))
            self._sources = list(map(_Opaque, pieces))
        else:
            self._sources = _dask_columns(data, names).to_delayed()

    def __len__(self) -> int:
        return len(self._sources)

    def total(self, work: Callable[[Given, int], T]) -> tuple[T, int]:
        """The sum of `work` over the partitions, in a fixed order, and the number of rows that were dropped."""
        from dask.delayed import delayed

        job = delayed(_Opaque((self.request, work)), traverse=False, pure=False)
        apply, add = delayed(_apply, pure=False), delayed(_Opaque.plus, pure=False)
        level = [apply(source, number, job) for number, source in enumerate(self._sources)]
        while len(level) > 1:
            unpaired = level[-1:] if len(level) % 2 else []
            level = [*map(add, level[::2], level[1::2]), *unpaired]
        result, dropped = level[0].compute().value
        if result is None:
            raise InputError("There are no rows to evaluate.")
        return result, dropped


def _header(frame: Any) -> FrameTable:
    return FrameTable({label: [] for label in frame.columns})


def _dask_columns(frame: Any, names: list[str]) -> Any:
    return frame[list(map(_header(frame).resolve, names))]


def _pieces(path: str, options: ReadOptions) -> list[_Piece]:
    is_parquet = path.lower().endswith((".parquet", ".pq"))
    if is_parquet and (count := len(open_table(path, options).source.pieces(MOST_ROWS_AT_ONCE))):
        return [_Piece(path, options, at, MOST_ROWS_AT_ONCE, _version(path)) for at in range(count)]
    return [_Piece(path, options, 0, 2**62, _version(path))]


def first_partition(data: TableLike) -> Table:
    """A Dask frame's has only the columns whose names may mark subjects."""
    if isinstance(data, Pattern):
        return _pieces(data.paths[0], data.options)[0].table()
    names = telling_names(_header(data), ())
    return FrameTable(_dask_columns(data, names).get_partition(0).compute() if names else {})


def all_partitions(data: TableLike, request: ScoreRequest) -> list[Table]:
    """For a request that needs all rows at once. Only the columns that it names are ever read."""
    if isinstance(data, Pattern):
        return [open_results(path, data.options) for path in data.paths]
    names = dict.fromkeys([*requested_columns(request), *telling_names(_header(data), ())])
    return [FrameTable(_dask_columns(data, list(names)).compute().reset_index(drop=True))]


def requested_columns(request: ScoreRequest) -> list[str]:
    return _column_names([request.y_true, request.y_pred, request.y_score, request.gold, vars(request.rows)])


def _column_names(argument: object) -> list[str]:
    if isinstance(argument, str):
        return [argument]
    if not isinstance(argument, Mapping | list | tuple):
        raise InputError("With a Dask frame or a pattern of files, every per-row argument must be a column name.")
    items = argument.values() if isinstance(argument, Mapping) else argument
    return list(dict.fromkeys(name for item in items if item is not None for name in _column_names(item)))
