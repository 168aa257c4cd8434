"""Runs batches of folds on a Dask cluster, and sends the data again if it dies with a worker."""

from concurrent.futures import CancelledError
from types import SimpleNamespace
from typing import Any

import joblib

from heldout.errors import FitError
from heldout.fitting.job import Batches, FoldResult, Job, run_folds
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
                self._sent, fruitless = None, fruitless + 1 if len(waiting) == n_waiting else 0
                if fruitless == _MOST_FRUITLESS_TRIES:
                    raise FitError(WORKER_DIED) from error

    def _try(self, waiting: dict[int, Call], is_crowded: bool) -> Batches:
        """Takes each call out of `waiting` when it is done."""
        from distributed import KilledWorker, as_completed

        if self._sent is None:  # Dask soon drops the copies that no task needs, so one death can lose the last.
            # As one object, the data that the learners share is pickled once. Dask would take a job apart.
            self._sent = self._client.scatter(SimpleNamespace(job=self._whole), broadcast=True, hash=False)
        running = {self._submit(call, position, is_crowded): position for position, call in waiting.items()}
        try:
            with self._backend.retrieval_context():
                for future in as_completed(running, loop=self._client.loop):  # type: ignore[no-untyped-call]
                    yield future.result()
                    del waiting[running.pop(future)]
        except KilledWorker as error:
            raise FitError(WORKER_DIED) from error
        finally:
            self._client.cancel(list(running))

    def _submit(self, call: Call, position: int, is_crowded: bool) -> Any:
        job, folds = call
        fields = {name: value for name, value in vars(job).items() if name not in _SENT_ONCE}
        order = SimpleNamespace(kind=type(job), fields=fields, names=job.names, is_crowded=is_crowded, folds=folds)
        options = {"pure": False, "priority": -position} | self._backend.submit_kwargs
        return self._client.submit(_run_sent, self._sent, order, **options)


def _run_sent(sent: SimpleNamespace, order: SimpleNamespace) -> list[FoldResult]:
    data = {name: getattr(sent.job, name) for name in _SENT_ONCE}
    job = order.kind(**data, **order.fields).only(order.names)
    with joblib.parallel_config(backend="dask"):  # for a model's own n_jobs
        return run_folds(job.single_threaded() if order.is_crowded else job, order.folds)
