"""The gap between two segments, and an estimate that is pooled over all of them."""

import math
from dataclasses import dataclass, field

from heldout.estimate import Comparison, Estimate, p_text
from heldout.hints import GapScale


@dataclass(frozen=True)
class Gap(Comparison):
    """One model in segment a against the same model in segment b.

    Parameters
    ----------
    a : str
        The segment that the verdict is about.
    b : str
        The segment that it is compared with.
    metric : str
        The name of the metric.
    difference : Estimate
        The metric in a minus that in b or, if `scale` is "ratio", over that in b.
    p_value : float
        The two-sided p-value for no gap, not adjusted for other gaps.
    method : str
        The name of the method.
    verdict : {"better", "worse", "equivalent", "inconclusive"}
        How the model does in a, against b.
    segment : None
        Not used.
    p_adjusted : float, optional
        The p-value adjusted for the gaps that were tested together with this one, if any were.
    precision : tuple, optional
        What `rows_needed` works from. heldout fills it in.
    scale : {"difference", "ratio"}, default "difference"
        What `difference` holds.

    Examples
    --------
    >>> import heldout
    >>> result = heldout.score([1] * 200, [1] * 90 + [0] * 40 + [1] * 70, by=["a"] * 100 + ["b"] * 100)
    >>> print(result.gap("recall", "a", "b"))
    recall is higher in a than in b: difference 0.200 (95% CI 0.090 to 0.306), p < 0.001
    """

    scale: GapScale = field(default="difference", kw_only=True)

    def _opposite(self, difference: float) -> float:
        if self.scale == "difference":
            return -difference
        return 1 / difference if difference else math.inf

    def __str__(self) -> str:
        no_gap, gap = float(self.scale == "ratio"), self.difference
        if math.isnan(self.p_value):
            return f"{self.metric} could not be compared between {self.a} and {self.b}: {self.scale} {gap}"
        relation = f"cannot be told apart in {self.a} and {self.b}"
        is_adjusted_away = self.p_adjusted is not None and self.p_adjusted >= 1 - gap.level
        if (gap.low > no_gap or gap.high < no_gap) and not is_adjusted_away:
            relation = f"is {'higher' if gap.value > no_gap else 'lower'} in {self.a} than in {self.b}"
        return f"{self.metric} {relation}: {self.scale} {gap}, {p_text(self.p_value)}"


@dataclass(frozen=True)
class Pooled(Estimate):
    """The value in a typical segment, if the segments are a random draw from many, as sites may be.

    Parameters
    ----------
    value : float
        The random-effects mean, taken on `scale` and transformed back.
    low : float
        The lower end of its confidence interval.
    high : float
        The upper end of its confidence interval.
    level : float
        The level of both intervals, such as 0.95.
    method : str
        The name of the method.
    n : int
        The number of rows in the segments that were pooled.
    note : str, optional
        Which segments were left out, or why there is no interval.
    metric : str
        The name of the metric.
    tau2 : float
        τ², the variance of the segments' true values, on `scale`.
    scale : {"logit", "log", "identity"}
        The scale on which the segments were pooled.
    prediction_low : float
        The lower end of the prediction interval, for the true value in a new segment.
    prediction_high : float
        The upper end of the prediction interval.
    n_segments : int
        How many segments were pooled.

    Examples
    --------
    >>> import heldout
    >>> result = heldout.score("churned", y_score="score", data="examples/churn_new.csv", by="region")
    >>> pooled = result.pooled("roc_auc")
    >>> pooled.scale, pooled.prediction_low < pooled.low
    ('logit', True)
    """

    metric: str = field(kw_only=True)
    tau2: float = field(kw_only=True)
    scale: str = field(kw_only=True)
    prediction_low: float = field(kw_only=True)
    prediction_high: float = field(kw_only=True)
    n_segments: int = field(kw_only=True)

    @property
    def prediction(self) -> Estimate:
        """The same value, with the prediction interval for its `low` and `high`."""
        return Estimate(self.value, self.prediction_low, self.prediction_high, self.level, self.method, self.n)

    def __str__(self) -> str:
        typical = f"{self.metric} in a typical segment: {super().__str__()}"
        if math.isnan(self.prediction_low):
            return typical
        _, low, high = self.prediction.texts()
        return f"{typical}; in a new one: {low} to {high}; τ² = {self.tau2:.3g} on the {self.scale} scale"
