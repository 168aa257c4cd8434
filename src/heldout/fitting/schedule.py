"""Runs jobs in this process, on threads or on other processes, whichever pays."""

import math
import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from types import SimpleNamespace

import joblib
from joblib.parallel import LokyBackend, ParallelBackendBase, get_active_backend

from heldout.errors import FitError, InputError
from heldout.fitting.job import Batches, FoldResult, Job, run_folds, run_folds_in_thread
from heldout.fitting.models import SINGLE_TREES, is_plain
from heldout.fitting.nesting import final_step
from heldout.fitting.workers import ending_with_us
from heldout.threads import in_threads

_SHORTEST_FIT_FOR_THREADS = 0.001
# Seconds of remaining work from which processes pay.
_WORTH_RUNNING_PROCESSES = 0.15
_WORTH_STARTING_PROCESSES = 3.0
_LONGEST_BATCH = 1.0
_MOST_BATCHES_A_WORKER = 25
_LONGEST_SILENCE = 10.0  # seconds, for which more batches than that are worth sending
_LOST_WORKER = {"KilledWorker", "FutureCancelledError"}  # Dask's, which may not be installed
_SURELY_SLOW_VALUES = 20_000_000


@dataclass
class _Pending:
    job: Job
    folds: list[int]
    seconds_each: float = _LONGEST_BATCH  # until it is measured
    is_measured: bool = False

    @property
    def suits_threads(self) -> bool:
        """A tree grows without the GIL, so threads serve it as well as processes do, and cost nothing to start."""
        is_tree = all(is_plain(learner.estimator, SINGLE_TREES) for learner in self.job.learners)
        return is_tree and self.seconds_each > _SHORTEST_FIT_FOR_THREADS

    def take(self, count: int) -> list[int]:
        taken, self.folds = self.folds[:count], self.folds[count:]
        return taken

    def batches(self, workers: int) -> list[list[int]]:
        """Few enough to send the data seldom, and short enough to keep all workers busy and show progress."""
        seconds = len(self.folds) * self.seconds_each / workers
        rounds = max(1, min(seconds / _LONGEST_BATCH, _MOST_BATCHES_A_WORKER), seconds / _LONGEST_SILENCE)
        count = min(len(self.folds), workers * math.ceil(rounds))
        return [self.folds[start::count] for start in range(count)]


def count_workers(n_jobs: int | None) -> int:
    """All cores, unless `n_jobs`, a `joblib.parallel_config` or a parallel loop around us says otherwise."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a whole number other than 0, or None, but it is {n_jobs!r}.")
    backend, configured = get_active_backend()
    if n_jobs is None and configured is None:
        n_jobs = 1 if backend.nesting_level else -1
    return int(joblib.effective_n_jobs(n_jobs))


def run_jobs(jobs: list[Job], n_jobs: int | None) -> Batches:
    """Yields batches of results as they come. Which way the work runs never changes a result."""
    workers = count_workers(n_jobs)
    pending = [_Pending(job, job.folds) for job in jobs if job.folds]
    backend, configured = get_active_backend()
    is_default = isinstance(backend, LokyBackend) and not backend.nesting_level
    was_asked = n_jobs is not None or configured is not None or not is_default
    if workers > 1 and not was_asked:
        running = any(child.name.startswith("Loky") for child in multiprocessing.active_children())
        yield from _first_folds(pending, running)
        pending = [item for item in pending if item.folds]
        seconds = sum(item.seconds_each * len(item.folds) for item in pending if not item.suits_threads)
        if seconds < (_WORTH_RUNNING_PROCESSES if running else _WORTH_STARTING_PROCESSES):
            yield from _in_this_process(pending, workers)
            return
    if (workers == 1 and not hasattr(backend, "client")) or sum(len(item.folds) for item in pending) < 2:
        yield from _in_this_process(pending, 1)
    else:
        yield from _through_joblib(pending, workers, backend)


def _first_folds(pending: list[_Pending], running: bool) -> Batches:
    """Runs one fold of each job here, to learn how long it takes, unless it surely pays for processes."""
    for item in pending:
        model = final_step(item.job.learners[0].estimator)
        is_ensemble = type(model).__module__.startswith("sklearn.ensemble")
        if item.job.n_values < _SURELY_SLOW_VALUES and not (running and is_ensemble):
            start = time.perf_counter()
            results = run_folds(item.job, item.take(1))
            item.seconds_each, item.is_measured = time.perf_counter() - start, True
            yield results


def _in_this_process(pending: list[_Pending], threads: int) -> Batches:
    for item in pending:
        uses_threads = threads > 1 and item.suits_threads
        yield from _on_threads(item, threads) if uses_threads else _one_by_one(item)


def _on_threads(item: _Pending, threads: int) -> Batches:
    size = threads * math.ceil(_LONGEST_BATCH / item.seconds_each)
    while folds := item.take(size):
        yield in_threads(lambda fold: run_folds_in_thread(item.job, [fold])[0], folds, threads)


def _one_by_one(item: _Pending) -> Batches:
    size = 1
    while folds := item.take(size):  # in batches short enough to show progress
        began = time.perf_counter()
        results = run_folds(item.job, folds)
        size = math.ceil(size * _LONGEST_BATCH / 4 / (time.perf_counter() - began + 1e-6))
        yield results


def _through_joblib(pending: list[_Pending], workers: int, backend: ParallelBackendBase) -> Batches:
    if sum(len(item.folds) for item in pending) >= workers:
        for item in pending:
            learners = [learner.single_threaded() for learner in item.job.learners]
            item.job = replace(item.job, learners=learners)
    work = list(zip(pending, _tasks([item.job for item in pending], backend), strict=True))
    for item, task in work:
        # Batches that are sized by a guess could each take hours, so one round times a fit.
        if not item.is_measured and len(item.folds) > workers * _MOST_BATCHES_A_WORKER * _LONGEST_SILENCE:
            for batch in _called([task([fold]) for fold in item.take(workers)], workers, backend):
                item.seconds_each = batch[0].seconds
                yield batch
    work.sort(key=lambda pair: -pair[0].seconds_each)
    calls = [task(batch) for item, task in work for batch in item.batches(workers)]
    yield from _called(calls, workers, backend)


def _tasks(jobs: list[Job], backend: ParallelBackendBase) -> list[Callable[[list[int]], object]]:
    """For each job, what makes a joblib call of some folds."""
    if hasattr(backend, "client"):  # Every Dask worker gets the data, so losing one loses none.
        # As one object, the data that the jobs share is pickled once. Dask would take a list apart.
        sent = backend.client.scatter(SimpleNamespace(jobs=jobs), broadcast=True, hash=False)
        return [partial(joblib.delayed(_run_sent), sent, position) for position in range(len(jobs))]
    run = run_folds_in_thread if getattr(backend, "uses_threads", False) else run_folds
    return [partial(joblib.delayed(run), job) for job in jobs]


def _run_sent(sent: SimpleNamespace, position: int, folds: list[int]) -> list[FoldResult]:
    return run_folds(sent.jobs[position], folds)


def _called(calls: list[object], workers: int, backend: ParallelBackendBase) -> Batches:
    return_as = "generator_unordered" if backend.supports_return_generator else "list"
    try:
        options = ending_with_us(backend)
        yield from joblib.Parallel(workers, return_as=return_as, batch_size=1, **options)(calls)
    except Exception as error:
        if not isinstance(error, BrokenExecutor) and type(error).__name__ not in _LOST_WORKER:
            raise
        raise FitError(
            "A worker process died while fitting, perhaps for lack of memory. Try fewer jobs. "
            "With checkpoint= (--checkpoint), the same command goes on from the fits that were done."
        ) from error
