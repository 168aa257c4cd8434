"""The jackknife of an average over classes, from the confusion tally alone.

A slope misses that a class of few rows might as well have lacked them, or had others.
"""

import numpy as np

from heldout.arrays import Array, ratio, sum_by
from heldout.metrics.tallies.confusion import Confusion, MarginsFormula, cell_effects


class Jackknife:
    """`rows` are by test set and class. A mean of recalls `is_stratified`: only the true classes count."""

    def __init__(self, tally: Confusion, rows: Array, formula: MarginsFormula, *, is_stratified: bool) -> None:
        self._tally, self._rows, self._is_stratified = tally, rows, is_stratified
        c = tally.margins
        of_class, of_any = np.nan_to_num(ratio(c.actual, rows)), ratio(c.n, rows.sum(axis=-1, keepdims=True))
        weights = {"tp": of_class, "fp": of_any, "fn": of_class, "tn": of_any}
        self._by_margin = [c.loss_of(formula, margin, weight) for margin, weight in weights.items()]

    def influence(self, keys: Array) -> Array:
        """Of a unit of weight in each of these cells."""
        tally = self._tally
        mean = np.nan_to_num(ratio(self._total(self._unbiased_losses(tally.keys)), tally.margins.n[:, 0]))
        return np.asarray(self._unbiased_losses(keys) - mean[keys // tally.n_classes**2])

    def bias(self) -> Array:
        """Quenouille's estimate falls short where classes have one row, as many more then have none."""
        rows, is_predicted = self._rows.round(), self._is_stratified | (self._tally.margins.predicted > 0)
        of_several_rows = ratio(((rows > 1) & is_predicted).sum(axis=-1) + 1, (rows > 0).sum(axis=-1) + 1)
        return np.asarray(-self._total(self._losses(self._tally.keys)) / of_several_rows**2)

    def _total(self, by_cell: Array) -> Array:
        return sum_by(self._tally.cells[0], self._tally.counts * by_cell, self._tally.n_test_sets)

    def _losses(self, keys: Array) -> Array:
        """What the value loses with a row of each cell. The row is a true negative of every other class."""
        tp, fp, fn, tn = self._by_margin
        return cell_effects(self._tally, keys, tp - tn, fp - tn, fn - tn, tn.sum(axis=-1))

    def _unbiased_losses(self, keys: Array) -> Array:
        """The jackknife overstates the variance in each class of a stratified mean."""
        rows = self._rows.ravel()[keys // self._tally.n_classes]
        shrink = np.where((rows > 1.5) & self._is_stratified, 1 - 1 / rows.clip(min=1), 1)
        return np.asarray(self._losses(keys) * np.sqrt(shrink))
