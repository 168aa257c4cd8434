"""Runs batches of folds on a Dask cluster, and sends the data again if it dies with a worker."""

from concurrent.futures import CancelledError
from contextlib import nullcontext
from itertools import cycle
from types import SimpleNamespace
from typing import Any

import joblib

from heldout.errors import FitError
from heldout.fitting.job import Batches, FoldResult, Job, run_folds, run_folds_in_thread
from heldout.fitting.workers import WORKER_DIED

Call = tuple[Job, list[int]]
_SENT_ONCE = ("learners", "sample", "splits")
_MOST_FRUITLESS_TRIES = 3


class Cluster:
    """Uses the client of joblib's Dask back end directly, as that waits forever for a task that Dask gave up."""

    def __init__(self, whole: Job, backend: Any) -> None:
        self._whole, self._backend, self._client = whole, backend, backend.client
        self._sent: Any = None

    def run(self, calls: list[Call], is_crowded: bool) -> Batches:
        waiting, fruitless = dict(enumerate(calls)), 0
        while waiting:
            n_waiting = len(waiting)
            try:
                yield from self._try(waiting, is_crowded)
            except (CancelledError, OSError) as error:  # the data was lost, or no worker was there to take it
                if self._client.status != "running":
                    raise FitError("The connection to the cluster's scheduler was lost while fitting.") from error
                self._sent, fruitless = None, fruitless + 1 if len(waiting) == n_waiting else 0
                if fruitless == _MOST_FRUITLESS_TRIES:
                    raise FitError(WORKER_DIED) from error

    def _try(self, waiting: dict[int, Call], is_crowded: bool) -> Batches:
        """Takes each call out of `waiting` when it is done."""
        from distributed import KilledWorker, as_completed

        if self._sent is None:
            self._sent = self._send()
        # Left alone, Dask would queue the tasks at the one worker that has the data.
        threads = sorted((at, worker) for worker, count in self._client.nthreads().items() for at in range(count))
        places = cycle([{"workers": [worker], "allow_other_workers": True} for _, worker in threads] or [{}])
        running = {}
        for position, call in waiting.items():
            options = {"pure": False, "priority": -position} | (self._backend.submit_kwargs or next(places))
            running[self._client.submit(_run_sent, self._sent, _order(call, is_crowded), **options)] = position
        try:
            with self._backend.retrieval_context():
                for future in as_completed(running, loop=self._client.loop):  # type: ignore[no-untyped-call]
                    yield future.result()
                    del waiting[running.pop(future)]
        except KilledWorker as error:
            raise FitError(WORKER_DIED) from error
        finally:
            if self._client.status == "running":
                self._client.cancel(list(running))

    def _send(self) -> Any:
        """To one worker, from which the others fetch it. Dask's broadcast hangs if a worker dies meanwhile."""
        try:  # As one object, the data that the learners share is pickled once. Dask would take a job apart.
            return self._client.scatter(SimpleNamespace(job=self._whole), hash=False)
        except Exception as error:  # a worker's error arrives as a plain Exception with its text
            if "ModuleNotFoundError" not in repr(error) and "Can't get attribute" not in str(error):
                raise
            raise FitError(f"The cluster's workers cannot import a model's code: {error}. Install it there.") from error


def _order(call: Call, is_crowded: bool) -> SimpleNamespace:
    job, folds = call
    fields = {name: value for name, value in vars(job).items() if name not in _SENT_ONCE}
    return SimpleNamespace(kind=type(job), fields=fields, names=job.names, is_crowded=is_crowded, folds=folds)


def _run_sent(sent: SimpleNamespace, order: SimpleNamespace) -> list[FoldResult]:
    from distributed import get_worker

    data = {name: getattr(sent.job, name) for name in _SENT_ONCE}
    job, worker = order.kind(**data, **order.fields).only(order.names), get_worker()
    shares_its_process = worker.state.nthreads > 1 or worker.address.startswith("inproc")
    run = run_folds_in_thread if shares_its_process else run_folds
    job = job.single_threaded() if order.is_crowded else job
    with joblib.parallel_config(backend="dask") if job.starts_processes else nullcontext():
        return run(job, order.folds)
