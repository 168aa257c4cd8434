"""Shares NumPy work, which runs without the GIL, among threads."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")
_FEWEST_FOR_THREADS = 300_000
_MOST_THREADS = 8


def thread_count(size: int) -> int:
    """How many threads work on this many values is worth. joblib sets OMP_NUM_THREADS in its workers."""
    if size < _FEWEST_FOR_THREADS:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores, _MOST_THREADS, int(limit) if limit.isdigit() else cores))


def in_threads(work: Callable[[T], U], items: Sequence[T], threads: int) -> list[U]:
    """`map`, on this thread and on others that end with the call, so that forking stays safe."""
    if threads == 1:
        return [work(item) for item in items]
    waiting, done = deque(enumerate(items)), {}

    def take_turns() -> None:
        try:
            while (item := _next(waiting)) is not None:
                done[item[0]] = work(item[1])
        finally:
            waiting.clear()  # after a failure or Ctrl-C, the others stop too

    with ThreadPoolExecutor(threads - 1) as pool:
        helpers = [pool.submit(copy_context().run, take_turns) for _ in range(threads - 1)]
        take_turns()
    for helper in helpers:
        helper.result()
    return [done[position] for position in range(len(items))]


def _next(waiting: deque[T]) -> T | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
