"""Fits one of a result's models again: to permute its features, or to fewer rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.data.resampling import BOOTSTRAP, LEAVE_ONE_OUT, PAIRS
from heldout.data.table import Coded
from heldout.fitting.dataset import Dataset
from heldout.fitting.fitter import Fitter, Run
from heldout.fitting.job import Hook
from heldout.fitting.models import Learner
from heldout.fitting.permuting import Permuting
from heldout.fitting.predict import OutputPart
from heldout.fitting.shortcuts.forests import LEAN_FOREST, with_lean_forest
from heldout.fitting.thresholds import cut
from heldout.fitting.training import Training
from heldout.inference.subsets import Subsets
from heldout.plans.partitions import KFold
from heldout.plans.shrinking import shrunk_splits
from heldout.plans.splits import Splits
from heldout.plans.units import Units

_FOLDS_INSTEAD = 10
_SOME_ROWS = 1000


@dataclass(frozen=True)
class Refits:
    """On the result's own splits. Leave-one-out, pairs and the bootstrap take so many fits that k-fold stands in.

    Attributes
    ----------
    subsets
        The entries that outputs are for.
    """

    training: Training
    fitter: Fitter
    splits: Splits
    subsets: Subsets

    @classmethod
    def of(cls, training: Training, name: str) -> Self:
        fitter, predictions = training.fitter.of_model(name), training.predictions
        fitter = replace(fitter, options=replace(fitter.options, checkpoint=None))
        if training.splits.design not in (LEAVE_ONE_OUT, PAIRS, BOOTSTRAP):
            return cls(training, fitter, training.splits, Subsets(predictions.sample, predictions.resampling))
        splits, plan = fitter.plan(KFold(max(2, min(_FOLDS_INSTEAD, Units.of(fitter.sample).count // 2))))
        return cls(training, fitter, splits, Subsets(predictions.sample, splits.resampling(plan)))

    @property
    def learner(self) -> Learner:
        return self.fitter.learners[0]

    @property
    def has_own_splits(self) -> bool:
        return self.splits is self.training.splits

    @property
    def mean_train_size(self) -> float:
        return float(self.splits.train_sizes.mean())

    @property
    def whole_output(self) -> Output:
        """From whole training sets."""
        known = self.training.predictions.outputs if self.has_own_splits else self.fitter.start(self.splits).outputs()
        return known[self.learner.name]

    def shrunk_outputs(self, shares: Sequence[float]) -> list[tuple[float, Output]]:
        """For each share of the training sets, their mean number of rows and the output."""
        splits = shrunk_splits(self.splits, Units.of(self.fitter.sample), shares, self.fitter.options.seed)
        output, size = self.fitter.start(splits).outputs()[self.learner.name], len(self.splits.test_rows)
        n_train = splits.train_sizes.reshape(len(shares), -1).mean(axis=1)
        return [
            (rows, replace(output[at * size : (at + 1) * size], selected=output.selected))
            for at, rows in enumerate(n_train)
        ]

    def permuted(self, column_sets: Sequence[Sequence[int]], donors: Array, part: OutputPart) -> Iterator[Output]:
        """The model's own output, and then one for each set of columns and permutation of the entries."""
        name, splits, folds = self.learner.name, self.splits, self.splits.tested_folds
        is_cut = part == "predicted" and self.fitter.threshold is not None
        rows = splits.test_rows[donors]
        changes = _changes(self.fitter.dataset, column_sets, splits.test_rows, rows)
        run = self._run(Permuting(column_sets, rows, changes, splits.bounds, "scores" if is_cut else part))
        own = run.outputs()[name]
        by_fold = [np.asarray(run.fits.observations.pop((name, fold))[0]) for fold in folds]
        cuts = [each.threshold for each in run.thresholds([name], folds).get(name, ())]
        for copy in range(len(by_fold[0])):
            values = np.concatenate([copies[copy] for copies in by_fold])
            if is_cut:
                thresholds = np.repeat(cuts, splits.test_sizes[folds])
                values = np.asarray(cut(name, Output(None, values), thresholds, self.learner.task.positive).predicted)
            predicted, scores = (values, None) if part == "predicted" else (None, values)
            yield replace(own, predicted=predicted, scores=scores)

    def _run(self, hook: Hook) -> Run:
        """On the result's own splits, it starts with the choices and thresholds that were made there."""
        fitter, name, training = self.fitter, self.learner.name, self.training
        if LEAN_FOREST in training.fitter.log.shortcuts.get(name, ()):
            fitter = replace(fitter, learners=[with_lean_forest(self.learner, fitter.sample) or self.learner])
        run = fitter.start(self.splits, [hook])
        if self.has_own_splits:
            run.fits.winners |= training.job.winners
            run.cuts[name] |= training.cuts.get(name, {})
        return run


def _changes(dataset: Dataset, column_sets: Sequence[Sequence[int]], rows: Array, donors: Array) -> Array:
    """By set, permutation and entry: whether the donor's values may differ from the row's own."""
    columns, names = dataset.named_features, dataset.feature_names

    def of_column(position: int) -> Array:
        column = columns.get(names[position])
        values = column.codes if isinstance(column, Coded) else column
        if values is None or len(np.unique(values[:_SOME_ROWS])) > _SOME_ROWS / 10:  # too few would be saved
            return np.ones(donors.shape, bool)
        return np.asarray(values[donors] != values[rows])

    return np.array([np.any(list(map(of_column, positions)), axis=0) for positions in column_sets])
