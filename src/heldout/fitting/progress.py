"""A progress bar on stderr, which appears only once the work has proved long."""

import sys
import time
from collections.abc import Iterator
from typing import TypeVar

T = TypeVar("T")
_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_LOG_LINES = 10.0


def with_progress(results: Iterator[T], total: int) -> Iterator[T]:
    start = time.monotonic()
    for done, result in enumerate(results, 1):
        yield result
        if time.monotonic() - start > _QUIET_SECONDS and done < total:
            yield from (_with_bar if sys.stderr.isatty() else _with_log_lines)(results, done, total)


def _with_bar(results: Iterator[T], done: int, total: int) -> Iterator[T]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Fitting", total=total, completed=done)
        for result in results:
            bar.advance(task)
            yield result


def _with_log_lines(results: Iterator[T], done: int, total: int) -> Iterator[T]:
    due = 0.0
    for count, result in enumerate(results, done + 1):
        if time.monotonic() >= due or count == total:
            print(f"Fitted {count:,} of {total:,}", file=sys.stderr, flush=True)
            due = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
        yield result
