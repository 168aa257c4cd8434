"""Keeps finished fits' predictions in a folder, so that an interrupted run goes on where it stopped."""

import math
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from heldout.data.output import Output
from heldout.errors import InputError
from heldout.files.archive import read_archive, write_archive
from heldout.fitting.fingerprint import fingerprint, is_all_library
from heldout.fitting.job import FoldResult, Job
from heldout.fitting.predict import agree
from heldout.version import __version__
from heldout.words import counted, listing, quoted

Work = Sequence[tuple[Job, list[int]]]
Batches = Iterator[list[FoldResult]]
_FEWEST_ROWS_TO_CHECK = 30
_LARGEST_SHARE_TO_CHECK = 0.25


class Checkpoint:
    """A file holds one batch of one model's folds. Its name starts with a digest of the data, model and splits."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {quoted(folder)} as a checkpoint folder. {error.strerror}.") from error

    def resumed(self, work: Work, run: Callable[[Work], Batches]) -> Batches:
        """The stored results, and then the others, each stored before it is passed on."""
        work = [(job, folds) for job, folds in work if folds]
        keys = _keys([job for job, _ in work])
        stored = [self._results(job, folds, keys) for job, folds in work]
        samples = [(job, _folds_to_check(job, list(own))) for (job, _), own in zip(work, stored, strict=True)]
        stale = _differing(run(samples), stored)
        left, reused = [], 0
        for (job, folds), own in zip(work, stored, strict=True):
            names = [learner.name for learner in job.learners]
            if not stale.isdisjoint(names):
                print(f"Refitting {listing(names)}, as a fresh fit differs from the checkpoint's.", file=sys.stderr)
                own.clear()
                for name in names:
                    self._discard(keys[name])
            yield list(own.values())
            left.append((job, [fold for fold in folds if fold not in own]))
            reused += len(own)
        if reused:
            print(f"Reusing {counted(reused, 'fit')} from the checkpoint.", file=sys.stderr)
        for batch in run(left):
            for name in batch[0].outputs:
                self._store(keys[name], name, batch)
            yield batch

    def _results(self, job: Job, folds: list[int], keys: dict[str, str]) -> dict[int, FoldResult]:
        """Of the folds that are stored for all of the job's learners."""
        stored = {learner.name: self._stored(keys[learner.name]) for learner in job.learners}
        first = next(iter(stored.values()))
        return {
            fold: FoldResult(fold, {name: own[fold][0] for name, own in stored.items()}, first[fold][1])
            for fold in folds
            if all(fold in own for own in stored.values())
        }

    def _discard(self, key: str) -> None:
        for path in self.folder.glob(f"{key}-*.fits"):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise InputError(f"Cannot remove the outdated {quoted(path)}. {error.strerror}.") from error

    def _store(self, key: str, name: str, batch: list[FoldResult]) -> None:
        folds = [{"fold": result.fold, "warning": result.warning, **vars(result.outputs[name])} for result in batch]
        write_archive(self.folder / f"{key}-{os.urandom(6).hex()}.fits", folds)

    def _stored(self, key: str) -> dict[int, tuple[Output, Any]]:
        found = {}
        for path in self.folder.glob(f"{key}-*.fits"):
            try:
                folds = read_archive(path)
            except InputError:
                continue  # a damaged file costs only its own fits
            for fold in folds:
                number, warning = fold.pop("fold"), fold.pop("warning")
                found[number] = Output(**fold), warning
        return found


def _folds_to_check(job: Job, stored: list[int]) -> list[int]:
    """No digest covers all that a user's code depends on, so some stored fits are made again and compared.

    One fold is enough, unless it tests so few rows that another model could say the same of them by chance.
    """
    if not stored or all(is_all_library(learner.estimator) for learner in job.learners):
        return []
    wanted = math.ceil(_FEWEST_ROWS_TO_CHECK / len(job.splits.test(stored[0])))
    count = max(1, min(wanted, int(len(stored) * _LARGEST_SHARE_TO_CHECK)))
    return stored[:: len(stored) // count][:count]


def _differing(fresh: Batches, stored: list[dict[int, FoldResult]]) -> set[str]:
    """The models of which a fresh fit says something else than the stored one."""
    kept = {(name, fold): said for own in stored for fold in own for name, said in own[fold].outputs.items()}
    results = (result for batch in fresh for result in batch)
    return {name for one in results for name, said in one.outputs.items() if not agree(said, kept[name, one.fold])}


def _keys(jobs: Sequence[Job]) -> dict[str, str]:
    if not jobs:
        return {}
    sample, splits = jobs[0].sample, jobs[0].splits
    trains = None if splits.training_rows is None else [fingerprint(splits.train(fold)) for fold in range(len(splits))]
    rows = (
        sample.truth,
        sample.task.classes,
        sample.task.positive,
        sample.weight,
        sample.groups,
        sample.time,
    )
    shared = fingerprint(__version__, jobs[0].seed, jobs[0].config, rows, splits.test_rows, splits.bounds, trains)
    learners = [learner for job in jobs for learner in job.learners]
    tables: dict[int, str] = defaultdict(str)
    for learner in learners:
        tables[id(learner.X)] = tables[id(learner.X)] or fingerprint(learner.X)
    return {one.name: fingerprint(shared, tables[id(one.X)], one.estimator, one.fits_codes) for one in learners}
