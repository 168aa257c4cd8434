"""Sends the data of all jobs to a Dask cluster once, however many models and folds there are."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import joblib

from heldout.fitting.job import FoldResult, Job, run_folds


class _Jobs:
    """One object, so that the data which the jobs share is pickled once. Dask would take a list apart."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.jobs = jobs


def _run(sent: _Jobs, position: int, folds: Sequence[int]) -> list[FoldResult]:
    return run_folds(sent.jobs[position], folds)


def cluster_tasks(client: Any, jobs: Sequence[Job]) -> list[Callable[[Sequence[int]], Any]]:
    """For each job, what makes a joblib call of some folds. Every worker gets the data, so losing one loses none."""
    sent = client.scatter(_Jobs(jobs), broadcast=True, hash=False)
    return [partial(joblib.delayed(_run), sent, position) for position in range(len(jobs))]
