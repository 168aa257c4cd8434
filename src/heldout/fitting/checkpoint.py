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
from heldout.words import listing, quoted
from heldout.writing.archive import read_archive, write_archive

_FEWEST_ROWS_TO_CHECK = 30
_LARGEST_SHARE_TO_CHECK = 0.25
_Stored = tuple[Output, str | None]  # with its warning


class Checkpoint:
    """A file holds one batch of one model's folds. Its name starts with a digest of the data, model and splits."""

    def __init__(self, folder: FilePath, job: Job) -> None:
        """For all the batches of this job."""
        self.folder = Path(folder)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {quoted(folder)} as a checkpoint folder. {error.strerror}.") from error
        self._keys = _keys(job)
        self._stored = {name: self._read(name) for name in job.names}
        self._checked: set[str] = set()

    def resumed(self, jobs: list[Job], run: Callable[[list[Job]], Batches]) -> Batches:
        """The stored results, and then the others, each stored before it is passed on."""
        for job in jobs:
            self._check(job, run)
        stored = [self._results(job) for job in jobs]
        yield from (list(results.values()) for results in stored)
        done = zip(jobs, stored, strict=True)
        for batch in run([replace(job, folds=[fold for fold in job.folds if fold not in own]) for job, own in done]):
            for name in batch[0].outputs:
                self._store(name, batch)
            yield batch

    def _files(self, name: str) -> Iterator[Path]:
        return self.folder.glob(f"{self._keys[name]}-*.fits")

    def _read(self, name: str) -> dict[int, _Stored]:
        """A damaged file costs only its own fits."""
        stored = {}
        for path in self._files(name):
            with suppress(InputError):
                for record in read_archive(path):
                    fold, warning = record.pop("fold"), record.pop("warning")
                    stored[fold] = Output(**record), warning
        return stored

    def _results(self, job: Job) -> dict[int, FoldResult]:
        """Of the folds that are stored for all of the job's learners."""
        results, stored = {}, {name: self._stored[name] for name in job.names}
        for fold in job.folds:
            if all(fold in folds for folds in stored.values()):
                outputs = {name: folds[fold][0] for name, folds in stored.items()}
                warnings = {name: text for name, folds in stored.items() if (text := folds[fold][1])}
                results[fold] = FoldResult(fold, outputs, warnings)
        return results

    def _check(self, job: Job, run: Callable[[list[Job]], Batches]) -> None:
        """Once for each model. If a fresh fit predicts something else, all of its stored ones go."""
        stored = self._results(job)
        if not stored or self._checked.issuperset(job.names):
            return
        self._checked.update(job.names)
        fresh = list(chain.from_iterable(run([_to_check(job, list(stored))])))
        pairs = ((output, stored[each.fold].outputs[name]) for each in fresh for name, output in each.outputs.items())
        if not all(agree(*pair) for pair in pairs):
            print(f"Refitting {listing(job.names)}, as a fresh fit differs from the checkpoint's.", file=sys.stderr)
            for name in job.names:
                self._discard(name)

    def _discard(self, name: str) -> None:
        self._stored[name].clear()
        for path in self._files(name):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                raise InputError(f"Cannot remove the outdated {quoted(path)}. {error.strerror}.") from error

    def _store(self, name: str, batch: list[FoldResult]) -> None:
        folds = [
            {"fold": result.fold, "warning": result.warnings.get(name), **vars(result.outputs[name])}
            for result in batch
        ]
        write_archive(self.folder / f"{self._keys[name]}-{os.urandom(6).hex()}.fits", folds)


def _to_check(job: Job, stored: list[int]) -> Job:
    """No digest covers all that a user's code depends on, so some stored fits are made again and compared.

    One fold is enough, unless it tests so few rows that another model could agree on them by chance.
    """
    if all(is_all_library(learner.estimator) and not learner.params for learner in job.learners):
        return replace(job, folds=[])
    wanted = math.ceil(_FEWEST_ROWS_TO_CHECK / len(job.splits.test(stored[0])))
    count = max(1, min(wanted, int(len(stored) * _LARGEST_SHARE_TO_CHECK)))
    return replace(job, folds=stored[:: len(stored) // count][:count])


def _keys(job: Job) -> dict[str, str]:
    sample, splits = job.sample, job.splits
    trains = None if splits.training_rows is None else [fingerprint(train) for train, _ in splits]
    target = sample.truth, sample.task.classes, sample.task.positive
    rows = *target, sample.weight, sample.groups, sample.time
    folds = splits.test_rows, splits.bounds, trains
    shared = fingerprint(__version__, job.seed, job.config, rows, *folds)
    tables = {id(learner.X): learner.X for learner in job.learners}
    digests = {key: fingerprint(X) for key, X in tables.items()}
    return {
        learner.name: fingerprint(shared, digests[id(learner.X)], learner.estimator, learner.fits_codes, learner.params)
        for learner in job.learners
    }
