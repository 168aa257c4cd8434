"""Metrics that follow from the two rates of a test alone: likelihood ratios, and others at a stated prevalence."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from heldout.arrays import Array, ratio
from heldout.data.task import Task
from heldout.errors import InputError
from heldout.metrics.base import IntervalKind, Metric, in_name, require_share
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.tallies.confusion import Margins
from heldout.metrics.tallies.entries import Entries, Tallies

_SAME_AT_ANY_PREVALENCE = ("recall", "specificity", "false_positive_rate", "balanced_accuracy")
_PREDICTIVE_VALUES = ("precision", "npv")


def _rates(c: Margins) -> tuple[Array, Array]:
    return ratio(c.tp, c.actual), ratio(c.fp, c.fp + c.tn)


@dataclass(frozen=True, kw_only=True)
class RatesMetric(LabelMetric):
    """A formula over the true and the false positive rate, which may be infinite.

    Attributes
    ----------
    published_scale
        That on which a paper's interval for it is symmetric.
    """

    interval: IntervalKind = "rates"
    needs_two_classes: bool = True
    published_scale: Literal["log", "logit"] | None = None

    def by_class(self, c: Margins) -> Array:
        return np.asarray(self.formula(*_rates(c)))

    def over_repeats(self, tallies: Tallies, mean: Callable[[Array], Array]) -> Array:
        """From the mean rates, as one repeat without a false positive would make a mean of ratios infinite."""
        rates = _rates(tallies.confusion.margins)
        return np.asarray(self.formula(*(mean(rate[..., tallies.task.positive]) for rate in rates)))

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        with np.errstate(invalid="ignore"):  # an infinite value has no slope
            return super().influence(tallies, entries)

    def squares_by_class(self, tallies: Tallies) -> Array:
        with np.errstate(invalid="ignore"):
            return super().squares_by_class(tallies)

    @property
    def is_tame_when_perfect(self) -> bool:
        return False

    def trials(self, tallies: Tallies) -> None:
        return None

    def is_within_classes(self, task: Task) -> bool:
        return True

    def why_undefined(self, tallies: Tallies, test_sets: slice) -> str:
        has_both = (tallies.class_totals()[test_sets] > 0).all()
        return self.undefined if has_both else "the rows hold only one class"


@dataclass(frozen=True)
class _AtPrevalence:
    """A class, so that equal prevalences make equal metrics."""

    metric: LabelMetric
    prevalence: float

    def __call__(self, tpr: Array, fpr: Array) -> Array:
        tp, fn = self.prevalence * tpr, self.prevalence * (1 - tpr)
        fp, tn = (1 - self.prevalence) * fpr, (1 - self.prevalence) * (1 - fpr)
        hits, false_alarms, misses = (np.stack(pair, axis=-1) for pair in ([tn, tp], [fn, fp], [fp, fn]))
        margins = Margins(hits, false_alarms, misses, np.ones_like(hits[..., :1]))
        return self.metric.of_margins(margins, 1)[..., 0]


def at_prevalence(metric: Metric, prevalence: float) -> Metric:
    """The metric where this share is positive, and the recall and the specificity are the same."""
    require_share("The prevalence", prevalence, 0.05)
    if isinstance(metric.formula, _AtPrevalence):
        raise InputError(f"{metric.name} states a prevalence already.")
    is_of_roc_curve = metric.counts_pairs and metric.average is None
    if isinstance(metric, RatesMetric) or is_of_roc_curve or metric.key in _SAME_AT_ANY_PREVALENCE:
        return replace(metric, needs_two_classes=True)
    if not isinstance(metric, LabelMetric) or metric.average is not None:
        raise InputError(
            f"{metric.name} cannot be moved to another prevalence, as only a metric of two classes' labels, such as "
            "ppv, follows from recall and specificity. For others, weight the rows with sample_weight= (--weight)."
        )
    share = float(prevalence)
    suffix, is_alias = f"_at_prevalence_{in_name(share)}", metric.name in metric.aliases
    return RatesMetric(
        name=metric.name + suffix,
        key=(metric.name if is_alias else metric.key) + suffix,
        formula=_AtPrevalence(metric, share),
        title=f"{metric.in_words} at {100 * share:.6g}% prevalence",
        published_scale="logit" if metric.key in _PREDICTIVE_VALUES else None,
        **{
            fact: getattr(metric, fact)
            for fact in ("best", "is_neutral", "bounds", "meaning", "undefined", "is_built_in")
        },
    )
