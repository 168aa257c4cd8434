"""The confusion tally: weight in each (truth, prediction) cell, stored sparsely."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.arrays import Array, ratio, sum_by, sum_by_key

_STEP = 1e-5
_MARGINS = ("tp", "fp", "fn", "n")
_MOST_BINS_BY_PRODUCT = 16  # a matrix product also lays replicates side by side, for speed
MarginsFormula = Callable[["Margins"], Array]


@dataclass(frozen=True)
class Margins:
    """What a formula over `Confusion` gets: each class against the rest. Classes lie along the last axis."""

    tp: Array
    fp: Array
    fn: Array
    n: Array
    _probing: bool = False

    @property
    def tn(self) -> Array:
        return without_rounding(self.n - self.tp - self.fp - self.fn, self.n)

    @property
    def actual(self) -> Array:
        return self.tp + self.fn

    @property
    def predicted(self) -> Array:
        return self.tp + self.fp

    def over_classes(self, values: Array) -> Array:
        """The sum over classes. Formulas that use it in place of `.sum()` get all their slopes at once.

        While `slope` probes, position k holds the sum with only class k nudged, so one evaluation is enough.
        """
        if self._probing:
            return np.asarray(values[0].sum(axis=-1, keepdims=True) + (values - values[0]))
        return np.asarray(values.sum(axis=-1, keepdims=True))

    def of_class(self, values: Array, position: int) -> Array:
        """One class's value, in the form that `over_classes` gives."""
        if self._probing:
            return self.over_classes(np.where(np.arange(self.tp.shape[-1]) == position, values, 0))
        return values[..., position, None]

    def slope(self, formula: MarginsFormula, margin: str) -> Array:
        """The formula's derivative in each class's tp, fp or fn, or in n."""
        nudge = np.array([1, 1 + _STEP, 1 - _STEP]).reshape(3, *[1] * self.tp.ndim)
        factors = dict.fromkeys(_MARGINS, np.ones_like(nudge)) | {margin: nudge}
        margins = {name: getattr(self, name) * factor for name, factor in factors.items()}
        _, above, below = formula(Margins(**margins, _probing=margin != "n"))
        return _per_unit(above - below, getattr(self, margin))

    def slope_class_by_class(self, formula: MarginsFormula, margin: str) -> Array:
        """As `slope`, but right for any formula, at one evaluation for each class."""
        size, rises = getattr(self, margin), []
        for step in _STEP * np.eye(size.shape[-1]):
            above = formula(replace(self, **{margin: size * (1 + step)}))
            below = formula(replace(self, **{margin: size * (1 - step)}))
            rises.append(above - below)
        return _per_unit(np.concatenate(rises, axis=-1), size)

    def loss_of(self, formula: MarginsFormula, margin: str, weight: Array) -> Array:
        """As `slope` in tp, fp, fn or tn, but over the step of leaving a row of this weight out of each class's."""
        size = getattr(self, margin)
        taken = np.where(size > weight * (1 + 1e-9), weight, size)
        before = {name: np.broadcast_to(getattr(self, name), size.shape) for name in _MARGINS}
        both = {name: np.stack([sums, sums - taken * (name in (margin, "n"))]) for name, sums in before.items()}
        whole, without = formula(Margins(**both, _probing=True))
        return np.nan_to_num(ratio(whole - without, taken))


def without_rounding(rest: Array, n: Array) -> Array:
    """What subtraction left of the total weight `n`. Rounding in sums of weights is not a row, so it gives 0."""
    return np.where(np.abs(rest) < 1e-13 * n, 0.0, rest)


def _per_unit(rise: Array, size: Array) -> Array:
    return np.nan_to_num(rise / np.where(size == 0, 1, 2 * _STEP * size))


@dataclass(frozen=True)
class Confusion:
    """The tally of a metric of labels: the weight in each cell of the confusion matrix.

    Pass the class itself to `metric`. The formula then gets each class's `tp`, `fp`, `fn`, `tn`, `actual` and
    `predicted`, and `n`, with the classes along the last axis. `over_classes(values)` sums over them.

    Parameters
    ----------
    keys : array of int
        The cells that occur, numbered by test set, truth and prediction, and in that order.
    counts : array of float
        The weight in each. Leading axes hold bootstrap replicates.
    n_classes : int
        The number of classes.
    n_test_sets : int
        The number of matrices.

    Examples
    --------
    >>> from heldout import score
    >>> from heldout.metrics import Confusion, metric, ratio
    >>> @metric(Confusion, best="low", bounds=(0, 1))
    ... def miss_rate(c):
    ...     return ratio(c.fn, c.actual)
    >>> score([1, 1, 0, 0], [1, 0, 0, 0]).estimate(miss_rate).value
    0.5
    """

    keys: Array
    counts: Array
    n_classes: int
    n_test_sets: int

    def __add__(self, other: "Confusion") -> "Confusion":
        keys, counts = sum_by_key([self.keys, other.keys], [self.counts, other.counts])
        return replace(self, keys=keys, counts=counts)

    @cached_property
    def cells(self) -> tuple[Array, Array, Array]:
        """Each cell's test set, truth and prediction."""
        rest, predicted = np.divmod(self.keys, self.n_classes)
        return *np.divmod(rest, self.n_classes), predicted

    @cached_property
    def margins(self) -> Margins:
        """Each class against the rest, by test set and class."""
        return margins_of(self, self.counts)


def full_matrix(counts: Array, n_classes: int = 2) -> Confusion:
    """From the counts of all cells, row by row."""
    return Confusion(np.arange(n_classes**2), counts, n_classes, 1)


def margins_of(tally: Confusion, counts: Array) -> Margins:
    """Had the tally's cells these counts, which may have leading axes."""
    if tally.n_classes == 2 and counts.shape == (4,) and tally.n_test_sets == 1:  # the commonest, without the sums
        return Margins(counts[None, ::3], counts[None, 2:0:-1], counts[None, 1:3], counts.sum().reshape(1, 1))
    test_set, truth, predicted = tally.cells
    is_right, size = truth == predicted, tally.n_test_sets * tally.n_classes
    wrong = counts * ~is_right

    def by_class(bins: Array, values: Array) -> Array:
        if values.ndim == 2 and size <= _MOST_BINS_BY_PRODUCT:
            sums = ((np.arange(size)[:, None] == bins) @ values.T).T
        else:
            sums = sum_by(bins, values, size)
        return np.reshape(sums, (*values.shape[:-1], tally.n_test_sets, tally.n_classes))

    first = test_set * tally.n_classes
    tp = by_class((first + truth)[is_right], counts[..., is_right])
    fp, fn = by_class(first + predicted, wrong), by_class(first + truth, wrong)
    return Margins(tp, fp, fn, (tp + fn).sum(axis=-1, keepdims=True))


def confusion_against_rest(tally: Confusion, position: int) -> Confusion:
    c = tally.margins
    own = Margins(c.tp[..., position], c.fp[..., position], c.fn[..., position], c.n[..., 0])
    counts = np.stack([own.tn, own.fp, own.fn, own.tp], axis=-1).reshape(*own.n.shape[:-1], -1)
    return Confusion(np.arange(4 * tally.n_test_sets), counts, 2, tally.n_test_sets)


def cell_slopes(tally: Confusion, keys: Array, formula: MarginsFormula, singly: bool) -> Array:
    """How the formula's value in a test set changes with the weight in each of these cells."""
    c = tally.margins
    slope_in = c.slope_class_by_class if singly else c.slope
    tp, fp, fn, n = (slope_in(formula, margin) for margin in _MARGINS)
    return cell_effects(tally, keys, tp, fp, fn, n[:, 0])


def cell_effects(tally: Confusion, keys: Array, tp: Array, fp: Array, fn: Array, of_any_row: Array) -> Array:
    """The effect of a row in each of these cells, from those of each class's margins and that which all rows have.

    What is left of two effects that cancel is rounding, so it gives 0.
    """
    test_set, truth, predicted = replace(tally, keys=keys).cells
    if_wrong = fn[test_set, truth] + fp[test_set, predicted]
    effect = np.where(truth == predicted, tp[test_set, truth], if_wrong) + of_any_row[test_set]
    return np.where(np.abs(effect) * tally.margins.n[test_set, 0] < 1e-9, 0.0, effect)
