"""The mean cost of mistakes, at the user's own prices."""

import math
import re
from dataclasses import dataclass
from numbers import Real

from heldout.arrays import Array, ratio
from heldout.data.output import Output
from heldout.data.task import Task
from heldout.errors import InputError
from heldout.metrics.base import Metric
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.tallies.confusion import Margins
from heldout.metrics.tallies.entries import Tallies
from heldout.words import quoted


@dataclass(frozen=True)
class _MeanCost:
    """A class, so that equal prices make equal metrics."""

    fn: float
    fp: float

    def __call__(self, c: Margins) -> Array:
        return ratio(self.fn * c.fn + self.fp * c.fp, c.n)


@dataclass(frozen=True, kw_only=True)
class CostMetric(LabelMetric):
    def unmet_need(self, task: Task, output: Output) -> str | None:
        if task.is_categorical and task.positive is None:
            return f"its prices are for two classes, and there are {len(task.classes):,}"
        return super().unmet_need(task, output)

    def remark(self, tallies: Tallies, test_sets: slice) -> str:
        assert isinstance(self.formula, _MeanCost)
        return f"a false negative costs {self.formula.fn:,.15g}, and a false positive {self.formula.fp:,.15g}"


def cost(*, fn: float = 1, fp: float = 1) -> Metric:
    """The mean cost of mistakes a row, for two classes. Pass it as a metric, as a `threshold=` rule, or both.

    As a rule, it takes the threshold that costs least on held-out predictions within each training set. Its name in
    results is "cost". On the command line, write ``"cost(fn=10,fp=1)"``.

    Parameters
    ----------
    fn : float, default 1
        What a false negative costs: a positive row that is missed.
    fp : float, default 1
        What a false positive costs: a false alarm.

    Returns
    -------
    metric
        (fn × false negatives + fp × false positives) / rows, of which less is better.

    Raises
    ------
    InputError
        If a price is not a finite number, is negative, or both are 0.

    Examples
    --------
    >>> import heldout
    >>> price = heldout.cost(fn=10, fp=1)
    >>> heldout.score([1, 1, 0, 0], [1, 0, 1, 0]).estimate(price).value
    2.75
    >>> result = heldout.evaluate("lda", "examples/sonar.csv", "Class", cv=5, threshold=price)
    >>> result.estimate("recall").value > 0.9
    True
    """
    for name, price in {"fn": fn, "fp": fp}.items():
        if not isinstance(price, Real) or not 0 <= float(price) < math.inf:
            raise InputError(f"The cost {name} must be a number of at least 0, but it is {price!r}.")
    if not fn and not fp:
        raise InputError("The costs fn and fp are both 0, so no mistake would count.")
    fn, fp = float(fn), float(fp)
    return CostMetric(
        name="cost",
        key=f"cost(fn={fn:.15g}, fp={fp:.15g})",
        formula=_MeanCost(fn, fp),
        meaning="average cost of mistakes, for each row",
        best="low",
        bounds=(0, max(fn, fp)),
        is_built_in=True,
    )


def written_cost(text: str) -> Metric:
    """From text such as "cost(fn=10, fp=1)"."""
    price = r"(fn|fp)=([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"
    match = re.fullmatch(rf"cost\({price}(?:,(?!\1){price})?\)", text.replace(" ", ""))
    if not match:
        raise InputError(f'Cannot read the prices in {quoted(text)}. Write them like "cost(fn=10,fp=1)".')
    return cost(**{name: float(value) for name, value in re.findall(price, match[0])})
