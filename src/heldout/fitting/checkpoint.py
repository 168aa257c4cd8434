"""Keeps finished fits' predictions in a folder, so that an interrupted run goes on where it stopped."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from heldout.data.predictions import Output
from heldout.errors import InputError
from heldout.files.archive import read_archive, write_archive
from heldout.fitting.fingerprint import fingerprint
from heldout.fitting.job import FoldResult, Job
from heldout.version import __version__
from heldout.words import counted, quoted

Work = Sequence[tuple[Job, list[int]]]
Batches = Iterator[list[FoldResult]]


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
        keys, left, reused = _keys([job for job, folds in work if folds]), [], 0
        for job, folds in (item for item in work if item[1]):
            stored = {learner.name: self._stored(keys[learner.name]) for learner in job.learners}
            done = {fold for fold in folds if all(fold in own for own in stored.values())}
            first = next(iter(stored.values()))
            yield [
                FoldResult(fold, {name: own[fold][0] for name, own in stored.items()}, first[fold][1]) for fold in done
            ]
            left.append((job, [fold for fold in folds if fold not in done]))
            reused += len(done)
        if reused:
            print(f"Reusing {counted(reused, 'fit')} from the checkpoint.", file=sys.stderr)
        for batch in run(left):
            for name in batch[0].outputs:
                self._store(keys[name], name, batch)
            yield batch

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


def _keys(jobs: Sequence[Job]) -> dict[str, str]:
    if not jobs:
        return {}
    sample, splits = jobs[0].sample, jobs[0].splits
    trains = None if splits.training_rows is None else [fingerprint(splits.train(fold)) for fold in range(len(splits))]
    rows = (
        sample.target.values,
        sample.target.classes,
        sample.target.positive,
        sample.weight,
        sample.groups,
        sample.time,
    )
    shared = fingerprint(__version__, jobs[0].seed, rows, splits.test_rows, splits.bounds, trains)
    learners = [learner for job in jobs for learner in job.learners]
    tables: dict[int, str] = defaultdict(str)
    for learner in learners:
        tables[id(learner.X)] = tables[id(learner.X)] or fingerprint(learner.X)
    return {one.name: fingerprint(shared, tables[id(one.X)], one.estimator, one.fits_codes) for one in learners}
