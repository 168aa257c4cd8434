"""Weighted kappa, for classes that have an order."""

from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Real

import numpy as np

from heldout.arrays import Array, ratio, sum_by
from heldout.data.output import Output
from heldout.data.task import Task
from heldout.hints import Label
from heldout.metrics.label_kind import ConfusionMetric
from heldout.metrics.plain import of_ordered_labels
from heldout.metrics.tallies.entries import Tallies
from heldout.words import listing

__all__ = ["kappa_linear", "kappa_quadratic"]

_MOST_GRADES = 2000


@lru_cache(maxsize=16)
def _steps(classes: tuple[Label, ...], order: tuple[Label, ...]) -> Array:
    """How many grades lie between each two classes."""
    place = {label: at for at, label in enumerate(order or sorted(classes))}
    grades = np.array([place[label] for label in classes], dtype=np.float64)
    return np.abs(grades[:, None] - grades)


def _doubt_about_order(task: Task) -> str | None:
    if len(task.classes) > _MOST_GRADES:
        return f"it is for at most {_MOST_GRADES:,} grades, and there are {len(task.classes):,} classes"
    if task.order or len(task.classes) <= 2:
        return None
    if not all(isinstance(label, Real) for label in task.classes):
        return (
            f"it needs the order of the classes {listing(task.classes)}. List them from the lowest to the highest "
            "in classes= (--classes), or pass the truth as an ordered categorical"
        )
    gaps = np.diff(np.sort(np.array(task.classes, dtype=np.float64)))
    if np.allclose(gaps, gaps[0]):
        return None
    return (
        f"the classes {listing(task.classes)} are unevenly spaced, so some grades may be absent from these rows. "
        "List all grades in classes= (--classes), where each counts as one step"
    )


@dataclass(frozen=True, kw_only=True)
class WeightedKappa(ConfusionMetric):
    """Its formula gives the cost of a mistake of so many steps."""

    undefined: str = "only one class occurs"

    def _costs(self, task: Task) -> Array:
        return np.asarray(self.formula(_steps(task.classes, task.order)))

    def _disagreement(self, tallies: Tallies) -> tuple[Array, Array]:
        """The total cost in each test set, and that which chance would give."""
        tally, costs = tallies.confusion, self._costs(tallies.task)
        (test_set, truth, predicted), c = tally.cells, tally.margins
        observed = sum_by(test_set, tally.counts * costs[truth, predicted], tally.n_test_sets)
        return observed, ratio(((c.actual @ costs) * c.predicted).sum(axis=-1), c.n[..., 0])

    def values(self, tallies: Tallies) -> Array:
        return 1 - ratio(*self._disagreement(tallies))

    def _cell_influence(self, tallies: Tallies, keys: Array) -> Array:
        c, costs = tallies.confusion.margins, self._costs(tallies.task)
        test_set, truth, predicted = replace(tallies.confusion, keys=keys).cells
        observed, expected = (total[test_set] for total in self._disagreement(tallies))
        against_all = (c.predicted @ costs)[test_set, truth] + (c.actual @ costs)[test_set, predicted]
        of_expected = ratio(against_all - expected, c.n[test_set, 0])
        return np.nan_to_num(ratio(ratio(observed, expected) * of_expected - costs[truth, predicted], expected))

    def mistake(self, tallies: Tallies) -> Array:
        """That of a row which goes to another class, drawn by size."""
        c = tallies.confusion.margins
        shares = ratio(c.actual, c.n)
        return ratio(1, (1 - (shares**2).sum(axis=-1)) * c.n[..., 0])

    def of_one_class(self) -> None:
        return None

    def is_within_classes(self, task: Task) -> bool:
        return task.positive is not None

    def unmet_need(self, task: Task, output: Output) -> str | None:
        return super().unmet_need(task, output) or _doubt_about_order(task)


_KAPPA = WeightedKappa(best="high", bounds=(-1, 1))


@of_ordered_labels(replace(_KAPPA, title="linear weighted kappa", meaning="agreement on grades; near misses cost less"))
def kappa_linear(steps: Array) -> Array:
    """Cohen's weighted kappa, in which a mistake costs the number of grades that it is off by.

    Notes
    -----
    kappa = 1 − Σ w·o / Σ w·e over the cells of the confusion matrix, where o is a cell's count, e that which
    chance would give, and w = |i − j| for the grades i and j. It is 1 for full agreement and 0 for chance. With
    two classes it is `kappa`.

    In an `Evaluation`, it gets an extended Wilson interval by default, and models are compared by a paired z test.

    References
    ----------
    .. [1] Cohen, J. (1968). Weighted kappa: nominal scale agreement with provision for scaled disagreement or
       partial credit. Psychological Bulletin 70(4), 213-220.

    Examples
    --------
    >>> from heldout import metrics
    >>> truth, said = ["low", "mid", "high", "high"], ["low", "mid", "high", "mid"]
    >>> round(metrics.kappa_linear(truth, said, classes=["low", "mid", "high"]), 4)  # 1 − 1 / 3.5
    0.7143
    """
    return steps


@of_ordered_labels(
    replace(_KAPPA, title="quadratic weighted kappa", meaning="agreement on grades; far misses cost most")
)
def kappa_quadratic(steps: Array) -> Array:
    """Cohen's weighted kappa, in which a mistake costs the square of the number of grades that it is off by.

    Notes
    -----
    It is `kappa_linear` with w = (i − j)², and is also called QWK. It is 1 for full agreement and 0 for chance.

    In an `Evaluation`, it gets an extended Wilson interval by default, and models are compared by a paired z test.

    References
    ----------
    .. [1] Cohen, J. (1968). Weighted kappa: nominal scale agreement with provision for scaled disagreement or
       partial credit. Psychological Bulletin 70(4), 213-220.

    Examples
    --------
    >>> from heldout import metrics
    >>> round(metrics.kappa_quadratic([1, 2, 3, 3], [1, 2, 3, 2]), 4)  # 1 − 1 / 5
    0.8
    """
    return steps**2
