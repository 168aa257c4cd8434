"""Shares NumPy work, which runs without the GIL, among threads."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
_FEWEST_FOR_THREADS = 300_000
_MOST_THREADS = 8
_POLARS_STARTED_IN: set[int] = set()


def claim_polars() -> None:
    """Call before using Polars, which would hang in a process that was forked after its threads started."""
    _POLARS_STARTED_IN.add(os.getpid())
    if len(_POLARS_STARTED_IN) > 1:
        raise RuntimeError(
            "heldout reads files and dates with Polars, which cannot run in a process that was forked after it was "
            'used. Start your workers with multiprocessing.get_context("spawn"), or with joblib.'
        )


def thread_count(size: int) -> int:
    """How many threads work on this many values is worth. joblib sets OMP_NUM_THREADS in its workers."""
    if size < _FEWEST_FOR_THREADS:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, _MOST_THREADS, int(limit) if limit.isdigit() else cores))


def in_threads(work: Callable[[T], U], items: Sequence[T], threads: int) -> list[U]:
    """`map`, on threads that end with the call, so that forking stays safe. Each sees the caller's `np.errstate`."""
    if threads == 1 or len(items) == 1:
        return [work(item) for item in items]
    waiting, done = iter(list(enumerate(items))), {}

    def take_turns() -> None:  # a future for each item would double the time of short ones
        try:
            for position, item in waiting:
                done[position] = work(item)
        finally:
            list(waiting)  # after a failure or Ctrl-C, leave nothing for the others

    with ThreadPoolExecutor(threads - 1) as executor:  # joblib would poll for results, and take 10 ms at least
        helpers = [executor.submit(copy_context().run, take_turns) for _ in range(threads - 1)]
        take_turns()
    for helper in helpers:
        helper.result()
    return [done[position] for position in range(len(items))]
