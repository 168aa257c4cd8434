"""A number with its interval, and a comparison of two models."""

import math
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Literal, NamedTuple, Self

from heldout import special
from heldout.errors import InputError

Verdict = Literal["better", "worse", "equivalent", "inconclusive"]
_MANY_UNITS = 100
_OPPOSITE: dict[Verdict, Verdict] = {"better": "worse", "worse": "better"}


def formatted(value: float, scale: float | None = None) -> str:
    """A number with three decimals, or as many as suit a quantity of this scale."""
    if math.isnan(value):
        return "undefined"
    size = abs(value if scale is None else scale)
    if size == 0 or not math.isfinite(size):
        return f"{value:.3f}"
    if not 1e-6 <= size < 1e12:
        return f"{value:.3g}"
    magnitude = math.floor(math.log10(size))
    decimals = max(0, 3 - magnitude) if magnitude >= 0 else max(3, 1 - magnitude)
    return f"{round(value, decimals):z,.{decimals}f}"  # z drops the sign of a value that rounds to zero


def p_text(p_value: float) -> str:
    """Such as "p = 0.031" or "p < 0.001"."""
    if math.isnan(p_value):
        return "p undefined"
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def p_cell(p_value: float) -> str:
    """For a column of p-values: "0.031" or "<0.001"."""
    return p_text(p_value).removeprefix("p ").removeprefix("= ").replace(" ", "")


@dataclass(frozen=True)
class Estimate:
    """A value with its confidence interval.

    What is undefined is NaN, and `note` says why. `float(estimate)` gives the value, and so does a number's format,
    such as ``f"{estimate:.2f}"``.

    Parameters
    ----------
    value : float
        The point estimate.
    low : float
        The lower end of the interval.
    high : float
        The upper end of the interval.
    level : float
        The confidence level, such as 0.95.
    method : str
        The name of the method that gave the interval.
    n : int
        The number of rows behind the value, or of whatever else was observed, such as data sets or participants.
    note : str, optional
        Why the value or the interval is undefined, or a caution about them.

    Examples
    --------
    >>> import heldout
    >>> accuracy = heldout.score([1, 1, 0, 0] * 25, [1, 0, 0, 0] * 25).estimate("accuracy")
    >>> print(accuracy)
    0.750 (95% CI 0.657 to 0.825)
    >>> float(accuracy), accuracy.n, f"{accuracy:.0%}"
    (0.75, 100, '75%')
    """

    value: float
    low: float
    high: float
    level: float
    method: str
    n: int
    note: str | None = None

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        """A number's format, such as ".2f", gives the value. Without one, the interval is shown too."""
        is_numeric = spec.endswith(tuple("eEfFgGn%")) or "." in spec
        return format(self.value if is_numeric else str(self), spec)

    def texts(self) -> tuple[str, str, str]:
        """The value and the two ends, with enough decimals to tell them apart.

        Returns
        -------
        tuple of str
            The value, the lower end and the upper end. NaN is "undefined".

        Examples
        --------
        >>> from heldout import Estimate
        >>> Estimate(0.90512, 0.874, 0.934, 0.95, "Wilson", 400).texts()
        ('0.905', '0.874', '0.934')
        >>> Estimate(0.90512, 0.90454, 0.90569, 0.95, "Wilson", 1_000_000).texts()
        ('0.9051', '0.9045', '0.9057')
        """
        numbers = (self.value, self.low, self.high)
        size = max((abs(number) for number in numbers if math.isfinite(number)), default=0.0)
        width = self.high - self.low
        is_narrow = 0 < width < size / 300 and size < 10
        scale = min(width * 3, 0.009) if is_narrow else size
        return formatted(self.value, scale), formatted(self.low, scale), formatted(self.high, scale)

    def __str__(self) -> str:
        value, low, high = self.texts()
        if math.isnan(self.low):
            return f"{value} ({self.note})" if self.note else value
        return f"{value} ({self.level * 100:g}% CI {low} to {high})"


class Precision(NamedTuple):
    """What decides how many rows a difference needs.

    Attributes
    ----------
    error, n_units
        The standard error from the sampled rows or groups, and their number.
    of_runs
        The squared margin that training runs add, which more rows do not shrink.
    """

    error: float
    n_units: float
    of_runs: float = 0.0


@dataclass(frozen=True)
class Comparison:
    """Model a against model b on the same rows.

    Parameters
    ----------
    a : str
        The name of the model that the verdict is about.
    b : str
        The name of the model that it is compared with.
    metric : str
        The name of the metric.
    difference : Estimate
        The metric of a minus that of b. For a loss, a negative difference favours a.
    p_value : float
        The two-sided p-value for no difference, not adjusted for other comparisons.
    method : str
        The name of the test.
    verdict : {"better", "worse", "equivalent", "inconclusive"}
        What a is, against b. "equivalent" means that the interval lies within the margin that was asked for.
    segment : str, int or float, optional
        The segment whose rows were compared. None stands for all rows.
    p_adjusted : float, optional
        The p-value adjusted for the comparisons that were made together with this one, if any were.
    precision : tuple, optional
        What `rows_needed` works from. heldout fills it in.

    Examples
    --------
    >>> import heldout
    >>> models = {"new": [1, 1, 0, 0, 1] * 20, "old": [1, 0, 0, 0, 1] * 20}
    >>> comparison = heldout.score([1, 1, 0, 0, 0] * 20, models).compare("new", "old", "accuracy")
    >>> comparison.verdict, round(comparison.difference.value, 3)
    ('better', 0.2)
    """

    a: str
    b: str
    metric: str
    difference: Estimate
    p_value: float
    method: str
    verdict: Verdict
    segment: object = None
    p_adjusted: float | None = None
    precision: Precision | None = field(default=None, repr=False, compare=False, kw_only=True)

    def rows_needed(self, difference: float | None = None, power: float = 0.8) -> int:
        """How many rows in all would show a true difference of this size, if the models vary as they do here.

        It counts items or queries if those are the rows, and groups if there are groups. Each is taken to have as
        many samples, and the same chance of a gold value, as now.

        Parameters
        ----------
        difference : float, optional
            The smallest difference that matters, in the metric's units. By default the one that was seen.
        power : float, default 0.8
            The chance that a two-sided test, at the result's level, then finds it.

        Returns
        -------
        int
            The number, by the normal approximation.

        Raises
        ------
        InputError
            If the comparison has no interval, or the training runs differ too much for any number of rows.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.measure("score", data="examples/gpqa.csv", model="model_id", item="item_id")
        >>> result.compare(*result.models).rows_needed(0.06, power=0.8)
        334
        """
        size = self.difference.value if difference is None else difference
        if not isinstance(size, Real) or not 0 < abs(float(size)) < math.inf:
            raise InputError(f"The difference to find must be a number other than 0, but it is {size!r}.")
        if not isinstance(power, Real) or not 0.5 <= float(power) < 1:
            raise InputError(f"power must be from 0.5 up to 1, such as 0.8, but it is {power!r}.")
        if self.precision is None or not 0 < self.precision.error < math.inf:
            raise InputError("This comparison has no standard error over rows to plan from.")
        error, n_units, of_runs = self.precision
        z = float(special.ndtri((1 + self.difference.level) / 2))
        allowed_variance = (size / (z + float(special.ndtri(power)))) ** 2 - of_runs / z**2
        if allowed_variance <= 0:
            raise InputError(f"The runs differ too much for any number of rows to show {abs(size):g}. Train more runs.")
        needed = error**2 * n_units / allowed_variance
        # Guenther's (1981) allowance for the t distribution matters only for few units.
        return math.ceil(max(needed, min(needed + z**2 / 2, _MANY_UNITS)))

    def reversed(self) -> Self:
        """The same comparison, of b against a.

        Returns
        -------
        Comparison
            The models change places, and the difference and the verdict turn round. The p-values stay.

        Examples
        --------
        >>> from heldout import Comparison, Estimate
        >>> gain = Estimate(0.04, 0.01, 0.07, 0.95, "paired t", 400)
        >>> print(Comparison("new", "old", "r2", gain, 0.009, "paired t", "better").reversed())
        old is worse than new on r2: difference -0.040 (95% CI -0.070 to -0.010), p = 0.009
        """
        forward = self.difference
        value, low, high = map(self._opposite, (forward.value, forward.high, forward.low))
        backward = replace(forward, value=value, low=low, high=high)
        verdict = _OPPOSITE.get(self.verdict, self.verdict)
        return replace(self, a=self.b, b=self.a, difference=backward, verdict=verdict)

    def _opposite(self, difference: float) -> float:
        return -difference

    def __str__(self) -> str:
        relation = {
            "better": "is better than",
            "worse": "is worse than",
            "equivalent": "is equivalent to",
            "inconclusive": "is not clearly different from",
        }[self.verdict]
        evidence = f"difference {self.difference}, {p_text(self.p_value)}"
        return f"{self.a} {relation} {self.b} on {self.metric}: {evidence}"
