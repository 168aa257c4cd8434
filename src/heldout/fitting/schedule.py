"""Runs jobs in this process, on threads or on other processes, whichever pays."""

import math
import time
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral

import joblib
from joblib.parallel import LokyBackend, ParallelBackendBase, get_active_backend

from heldout.errors import FitError, InputError
from heldout.fitting.cluster import Call, Cluster
from heldout.fitting.job import Batches, Job, run_folds, run_folds_in_thread
from heldout.fitting.models import SINGLE_TREES, is_plain
from heldout.fitting.nesting import final_step, is_a
from heldout.fitting.workers import WORKER_DIED, is_dask, pool_options, running_workers
from heldout.threads import in_threads

_SHORTEST_FIT_FOR_THREADS, _SECONDS_A_FOREST_HOLDS_THE_GIL = 0.001, 0.03
# Seconds of remaining work from which processes pay.
_WORTH_RUNNING_PROCESSES = 0.15
_WORTH_STARTING_PROCESSES = 3.0
_LONGEST_BATCH = 1.0
_MOST_BATCHES_A_WORKER = 25
_LONGEST_SILENCE = 10.0  # seconds, for which more batches than that are worth sending
_SURELY_SLOW_VALUES, _VALUES_FOR_RUNNING_PROCESSES = 20_000_000, 1_000_000
_ENSEMBLES = ("sklearn.ensemble", "lightgbm", "xgboost", "catboost")
_FEWEST_TASKS_A_WORKER = 3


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
        return (is_tree or self.is_lean_forest) and self.seconds_each > _SHORTEST_FIT_FOR_THREADS

    @property
    def is_lean_forest(self) -> bool:
        return all(is_a(final_step(learner.estimator), "LeanForest") for learner in self.job.learners)

    @property
    def seconds_for_processes(self) -> float:
        """The work that threads cannot share."""
        if not self.suits_threads:
            return self.seconds_each * len(self.folds)
        return min(self.seconds_each, _SECONDS_A_FOREST_HOLDS_THE_GIL) * len(self.folds) if self.is_lean_forest else 0

    def take(self, count: int) -> list[int]:
        taken, self.folds = self.folds[:count], self.folds[count:]
        return taken

    def batches(self, workers: int, seconds_of_all: float) -> list[list[int]]:
        """Few enough to send the data seldom, and short enough to keep all workers busy and show progress."""
        seconds = len(self.folds) * self.seconds_each / workers
        rounds = max(min(seconds / _LONGEST_BATCH, _MOST_BATCHES_A_WORKER), seconds / _LONGEST_SILENCE)
        fair_share = math.ceil(workers * _FEWEST_TASKS_A_WORKER * seconds * workers / seconds_of_all)
        count = min(len(self.folds), max(fair_share, workers * math.floor(rounds)))
        return [self.folds[start::count] for start in range(count)]


def count_workers(n_jobs: int | None) -> int:
    """All cores, unless `n_jobs`, a `joblib.parallel_config` or a parallel loop around us says otherwise."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be a whole number other than 0, or None, but it is {n_jobs!r}.")
    backend, configured = get_active_backend()
    if n_jobs is None and configured is None:
        n_jobs = 1 if backend.nesting_level else -1
    return int(joblib.effective_n_jobs(n_jobs))


class Scheduler:
    """Runs parts of one job, batch after batch. Which way the work runs never changes a result.

    Attributes
    ----------
    fits_to_come
        After the present batch. They help to pay for starting processes.
    """

    def __init__(self, whole: Job, n_jobs: int | None, seconds_a_fit: dict[str, float]) -> None:
        self._whole, self._n_jobs, self._seconds_a_fit = whole, n_jobs, seconds_a_fit
        self.fits_to_come = 0
        self._cluster: Cluster | None = None

    def run(self, jobs: list[Job]) -> Batches:
        """Yields batches of results as they come."""
        for batch in self._run([self._pending(job) for job in jobs if job.folds]):
            seconds = min(result.seconds for result in batch) / len(batch[0].outputs)
            self._seconds_a_fit |= dict.fromkeys(batch[0].outputs, seconds)
            yield batch

    def _pending(self, job: Job) -> _Pending:
        if not self._seconds_a_fit.keys() >= set(job.names):
            return _Pending(job, job.folds)
        return _Pending(job, job.folds, sum(map(self._seconds_a_fit.__getitem__, job.names)), is_measured=True)

    def _run(self, pending: list[_Pending]) -> Batches:
        workers = count_workers(self._n_jobs)
        backend, configured = get_active_backend()
        is_default = isinstance(backend, LokyBackend) and not backend.nesting_level
        was_asked = self._n_jobs is not None or configured is not None or not is_default
        if workers > 1 and not was_asked and pending:
            running = bool(running_workers())
            worth = _WORTH_RUNNING_PROCESSES if running else _WORTH_STARTING_PROCESSES
            worth /= 1 + self.fits_to_come / sum(item.job.n_fits for item in pending)
            yield from _first_folds(pending, running, worth)
            pending = [item for item in pending if item.folds]
            if sum(item.seconds_for_processes for item in pending) < worth:
                yield from _in_this_process(pending, workers)
                return
        if workers > 1:
            pending = self._in_enough_pieces(pending, workers)
        is_remote = is_dask(backend) and (self._n_jobs or configured) != 1  # even with a single thread
        if (workers == 1 and not is_remote) or sum(len(item.folds) for item in pending) < 2:
            yield from _in_this_process(pending, 1)
        else:
            yield from self._on_workers(pending, workers, backend)

    def _in_enough_pieces(self, pending: list[_Pending], workers: int) -> list[_Pending]:
        """A round of a race may have too few folds to keep all workers busy."""
        count = math.ceil(workers * _FEWEST_TASKS_A_WORKER / max(1, sum(len(item.folds) for item in pending)))
        if count == 1:
            return pending
        return [self._pending(piece) for item in pending for piece in replace(item.job, folds=item.folds).pieces(count)]

    def _on_workers(self, pending: list[_Pending], workers: int, backend: ParallelBackendBase) -> Batches:
        is_crowded = sum(len(item.folds) for item in pending) >= workers
        run = partial(self._called, is_crowded=is_crowded, workers=workers, backend=backend)
        for item in pending:
            # Batches that are sized by a guess could each take hours, so one round times a fit.
            if not item.is_measured and len(item.folds) > workers * _MOST_BATCHES_A_WORKER * _LONGEST_SILENCE:
                for batch in run([(item.job, [fold]) for fold in item.take(workers)]):
                    item.seconds_each = batch[0].seconds
                    yield batch
        seconds = sum(item.seconds_each * len(item.folds) for item in pending)
        calls = [(item, batch) for item in pending for batch in item.batches(workers, seconds)]
        calls.sort(key=lambda call: -call[0].seconds_each * len(call[1]))
        yield from run([(item.job, batch) for item, batch in calls])

    def _called(self, calls: list[Call], is_crowded: bool, workers: int, backend: ParallelBackendBase) -> Batches:
        if not is_dask(backend):
            return _through_joblib(calls, is_crowded, workers, backend)
        self._cluster = self._cluster or Cluster(self._whole, backend)
        return self._cluster.run(calls, is_crowded)


def _first_folds(pending: list[_Pending], running: bool, worth: float) -> Batches:
    """Runs one fold of each job here, to learn how long it takes, until processes surely pay."""
    for item in pending:
        if sum(each.seconds_for_processes for each in pending if each.is_measured) >= worth:
            return
        module = type(final_step(item.job.learners[0].estimator)).__module__
        is_slow = item.is_lean_forest or module.startswith(_ENSEMBLES)
        if item.is_measured or item.job.n_values >= _SURELY_SLOW_VALUES or (running and is_slow):
            continue
        if running and not item.suits_threads and item.job.n_values * len(item.folds) >= _VALUES_FOR_RUNNING_PROCESSES:
            item.seconds_each = _WORTH_RUNNING_PROCESSES  # a guess, as the workers would idle during a timed fit
        else:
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


def _through_joblib(calls: list[Call], is_crowded: bool, workers: int, backend: ParallelBackendBase) -> Batches:
    run = joblib.delayed(run_folds_in_thread if getattr(backend, "uses_threads", False) else run_folds)
    jobs = {job: job.single_threaded() if is_crowded else job for job in dict(calls)}
    return_as = "generator_unordered" if backend.supports_return_generator else "list"
    try:
        with pool_options(backend) as options:
            parallel = joblib.Parallel(workers, return_as=return_as, batch_size=1, **options)
            yield from parallel([run(jobs[job], folds) for job, folds in calls])
    except BrokenExecutor as error:
        if "un-serialize" in str(error):
            raise FitError(
                "The worker processes cannot import a model's code. Put it in a module on their path, or pass "
                "n_jobs=1 (--jobs 1)."
            ) from error
        raise FitError(WORKER_DIED) from error
