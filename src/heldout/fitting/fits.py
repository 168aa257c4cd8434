"""Gets models' outputs on one set of splits by the cheapest way: a shortcut, an earlier fit, a checkpoint or a fit."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from heldout.data.output import Output, concatenated
from heldout.errors import InputError
from heldout.fitting.checkpoint import Checkpoint
from heldout.fitting.job import FoldResult, Job
from heldout.fitting.options import FitOptions
from heldout.fitting.progress import Progress
from heldout.fitting.schedule import Scheduler
from heldout.fitting.shortcuts.finding import Work, plan_work
from heldout.plans.splits import ALL_ROWS

MOST_FITS = 200_000
Wanted = Mapping[str, Collection[int]]
"""The folds of each model."""


@dataclass
class FitLog:
    """What all the fits of one call add to. Each mapping is by model."""

    progress: Progress
    warnings: dict[str, list[str]] = field(default_factory=dict)
    shortcuts: dict[str, list[str]] = field(default_factory=dict)
    seconds_a_fit: dict[str, float] = field(default_factory=dict)


class Fits:
    """Asking in batches gives what asking at once gives, as shortcuts are settled once. No fit is made twice.

    Attributes
    ----------
    observations
        What the hooks saw, by model and fold.
    winners
        By model and fold: the candidate that a `Tuned` is to fit, where its choice was made beforehand.
    """

    def __init__(self, job: Job, options: FitOptions, log: FitLog, known: Mapping[str, Output] | None = None) -> None:
        """`known` has each model's output for all entries, if an earlier run made them."""
        self.job, self.options, self.log, self._known = job, options, log, known
        self.observations: dict[tuple[str, int], Sequence[object]] = {}
        self.winners: dict[tuple[str, int], str] = {}
        self._fitted: dict[str, dict[int, Output]] = defaultdict(dict)

    def outputs(self, wanted: Wanted) -> dict[str, Output]:
        """For the entries of its folds, in the order of the splits. ALL_ROWS among them gives the `apparent`."""
        if jobs := self._jobs(wanted):
            with self.log.progress.told():
                for result in self._results(jobs):
                    self._keep(result)
        return {name: self._assembled(name, folds) for name, folds in wanted.items()}

    def count(self, wanted: Wanted) -> int:
        """How many fits that would still take."""
        return sum(job.n_fits for job in self._jobs(wanted))

    @cached_property
    def _work(self) -> Work:
        if self._known is not None:
            return Work(served=dict(self._known))
        work, known = plan_work(self.job), self.log.shortcuts
        for name, used in work.shortcuts.items():
            known[name] = list(dict.fromkeys(known.get(name, []) + used))
        if (total := sum(len(job.folds) for job in work.jobs)) > MOST_FITS:
            raise InputError(
                f"This plan would need {total:,} fits, and the limit is {MOST_FITS:,}. "
                "With this many rows, k-fold gives practically the same answer."
            )
        return work

    def _jobs(self, wanted: Wanted) -> list[Job]:
        """A family's folds are grouped by the members that still need them."""
        missing = {name: set(folds) - self._fitted[name].keys() for name, folds in wanted.items()}
        jobs = []
        for job in self._work.jobs:
            folds_of: dict[tuple[str, ...], list[int]] = defaultdict(list)
            if names := [name for name in job.names if missing.get(name)]:
                for fold in job.folds:
                    folds_of[tuple(name for name in names if fold in missing[name])].append(fold)
            folds_of.pop((), None)
            jobs += [replace(job.only(names), folds=folds, winners=self.winners) for names, folds in folds_of.items()]
        return jobs

    @cached_property
    def _scheduler(self) -> Scheduler:
        learners = [learner for job in self._work.jobs for learner in job.learners]  # as shortcuts left them
        return Scheduler(replace(self.job, learners=learners), self.options.n_jobs, self.log.seconds_a_fit)

    @cached_property
    def _checkpoint(self) -> Checkpoint | None:
        folder = self.options.checkpoint
        return None if folder is None or self.job.needs_every_fit else Checkpoint(folder, self.job)

    def _results(self, jobs: list[Job]) -> Iterator[FoldResult]:
        progress, scheduler = self.log.progress, self._scheduler
        progress.expect(sum(job.n_fits for job in jobs))
        scheduler.fits_to_come = progress.later
        batches = self._checkpoint.resumed(jobs, scheduler.run) if self._checkpoint else scheduler.run(jobs)
        return chain.from_iterable(batches)

    def _keep(self, result: FoldResult) -> None:
        self.log.progress.add(result)
        for name, output in result.outputs.items():
            self._fitted[name][result.fold] = output
            self.observations[name, result.fold] = result.observations.get(name, ())
        for name, warning in result.warnings.items():
            self.log.warnings.setdefault(name, []).append(warning)

    def _assembled(self, name: str, folds: Collection[int]) -> Output:
        """From the folds that were fitted and, for the other entries, from a shortcut."""
        splits, fitted, served = self.job.splits, self._fitted[name], self._work.served.get(name)
        is_wanted = np.isin(np.arange(len(splits)), list(folds))
        own = sorted(fold for fold in fitted if fold != ALL_ROWS and is_wanted[fold])
        if served is None:
            output = concatenated([fitted[fold] for fold in own])
        else:
            pieces, done = [], 0
            for fold in own:
                pieces += [served[done : splits.bounds[fold]], fitted[fold]]
                done = splits.bounds[fold + 1]
            entries = None if is_wanted.all() else np.repeat(is_wanted, splits.test_sizes)
            output = concatenated([*pieces, served[done:]])[entries]
        return replace(output, apparent=fitted[ALL_ROWS]) if ALL_ROWS in folds else output
