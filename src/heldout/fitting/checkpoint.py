"""Keeps finished fits' predictions in a folder, so that an interrupted run goes on where it stopped."""

import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from heldout.data.output import Output
from heldout.errors import InputError
from heldout.fitting.fingerprint import fingerprint, is_all_library
from heldout.fitting.job import Batches, FoldResult, Job
from heldout.fitting.predict import agree
from heldout.hints import FilePath
from heldout.version import __version__
from heldout.words import counted, listing, quoted
from heldout.writing.archive import read_archive, write_archive

_FEWEST_ROWS_TO_CHECK = 30
_LARGEST_SHARE_TO_CHECK = 0.25


class Checkpoint:
    """A file holds one batch of one model's folds. Its name starts with a digest of the data, model and splits."""

    def __init__(self, folder: FilePath) -> None:
        self.folder = Path(folder)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {quoted(folder)} as a checkpoint folder. {error.strerror}.") from error

    def resumed(self, jobs: list[Job], run: Callable[[list[Job]], Batches]) -> Batches:
        """The stored results, and then the others, each stored before it is passed on."""
        keys = _keys(jobs) if jobs else {}
        stored = {job: self._results(job, keys) for job in jobs}
        checks = [_to_check(job, list(stored[job])) for job in jobs]
        stale = set(_differing(run(checks), stored))
        for job, results in stored.items():
            if not stale.isdisjoint(job.names):
                print(f"Refitting {listing(job.names)}, as a fresh fit differs from the checkpoint's.", file=sys.stderr)
                results.clear()
                for name in job.names:
                    self._discard(keys[name])
            yield list(results.values())
        if reused := sum(map(len, stored.values())):
            print(f"Reusing {counted(reused, 'fit')} from the checkpoint.", file=sys.stderr)
        left = [replace(job, folds=[fold for fold in job.folds if fold not in stored[job]]) for job in jobs]
        for batch in run(left):
            for name in batch[0].outputs:
                self._store(keys[name], name, batch)
            yield batch

    def _results(self, job: Job, keys: dict[str, str]) -> dict[int, FoldResult]:
        """Of the folds that are stored for all of the job's learners. A damaged file costs only its own fits."""
        results = {fold: FoldResult(fold) for fold in job.folds}
        for name in job.names:
            for path in self.folder.glob(f"{keys[name]}-*.fits"):
                with suppress(InputError):
                    for record in read_archive(path):
                        if result := results.get(record.pop("fold")):
                            result.warning = record.pop("warning")
                            result.outputs[name] = Output(**record)
        count = len(job.learners)
        return {fold: result for fold, result in results.items() if len(result.outputs) == count}

    def _discard(self, key: str) -> None:
        for path in self.folder.glob(f"{key}-*.fits"):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise InputError(f"Cannot remove the outdated {quoted(path)}. {error.strerror}.") from error

    def _store(self, key: str, name: str, batch: list[FoldResult]) -> None:
        folds = [{"fold": result.fold, "warning": result.warning, **vars(result.outputs[name])} for result in batch]
        write_archive(self.folder / f"{key}-{os.urandom(6).hex()}.fits", folds)


def _to_check(job: Job, stored: list[int]) -> Job:
    """No digest covers all that a user's code depends on, so some stored fits are made again and compared.

    One fold is enough, unless it tests so few rows that another model could agree on them by chance.
    """
    if not stored or all(is_all_library(learner.estimator) for learner in job.learners):
        return replace(job, folds=[])
    wanted = math.ceil(_FEWEST_ROWS_TO_CHECK / len(job.splits.test(stored[0])))
    count = max(1, min(wanted, int(len(stored) * _LARGEST_SHARE_TO_CHECK)))
    return replace(job, folds=stored[:: len(stored) // count][:count])


def _differing(fresh: Batches, stored: dict[Job, dict[int, FoldResult]]) -> Iterator[str]:
    """The models of which a fresh fit predicts something else than the stored one."""
    by_model = {name: results for job, results in stored.items() for name in job.names}
    for result in chain.from_iterable(fresh):
        old = {name: by_model[name][result.fold].outputs[name] for name in result.outputs}
        yield from (name for name in old if not agree(result.outputs[name], old[name]))


def _keys(jobs: list[Job]) -> dict[str, str]:
    first, sample, splits = jobs[0], jobs[0].sample, jobs[0].splits
    trains = None if splits.training_rows is None else [fingerprint(train) for train, _ in splits]
    target = sample.truth, sample.task.classes, sample.task.positive
    rows = *target, sample.weight, sample.groups, sample.time
    folds = splits.test_rows, splits.bounds, trains
    shared = fingerprint(__version__, first.seed, first.config, rows, *folds)
    keys, tables = {}, dict[int, str]()
    for learner in (learner for job in jobs for learner in job.learners):
        table = tables[id(learner.X)] = tables.get(id(learner.X)) or fingerprint(learner.X)
        keys[learner.name] = fingerprint(shared, table, learner.estimator, learner.fits_codes)
    return keys
