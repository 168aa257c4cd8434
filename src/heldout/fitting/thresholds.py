"""Chooses thresholds from held-out predictions, and turns scores into labels by them."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, pick
from heldout.data.output import Output
from heldout.data.sample import Sample
from heldout.data.scores import require_threshold
from heldout.errors import InputError, unknown
from heldout.fitting.choosing import first_within
from heldout.metrics.base import Metric
from heldout.metrics.curves import margins_by_threshold
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.names import ALIASES, REGISTRY, MetricLike, find_metric
from heldout.metrics.tallies.entries import Entries
from heldout.metrics.tallies.ranked import Ranked
from heldout.plans.nest import Nest
from heldout.words import quoted

# What is held above a bound, and what is then made as high as it can be.
_TRADE_OFFS = {"recall": "specificity", "npv": "specificity", "specificity": "recall", "precision": "recall"}


class Cut(NamedTuple):
    threshold: float
    falls_short: bool = False  # of the rule's bound


@dataclass(frozen=True)
class ThresholdRule:
    """Makes one metric as good as it can be, perhaps while another stays above a bound."""

    text: str
    sample: Sample
    optimised: LabelMetric
    bounded: LabelMetric | None = None
    bound: float = 0.0

    def within_folds(self, nest: Nest, scores: Array) -> list[Cut]:
        """One for each of the nest's outer folds."""
        rows, order = np.asarray(nest.resampling.row), np.argsort(nest.position_of_entry, kind="stable")
        by_fold = np.split(order, np.cumsum(np.bincount(nest.position_of_entry))[:-1])
        return [self._best(self._tally(rows[entries], scores[entries])) for entries in by_fold]

    def from_other_legs(self, nest: Nest, scores: Array) -> Array:
        """One for each entry, chosen without its leg, as an outer fold's is chosen without its test rows."""
        rows, thresholds = np.asarray(nest.resampling.row), np.empty(nest.n_legs)
        for position in range(len(nest.folds)):
            entries = np.flatnonzero(nest.position_of_entry == position)
            entries = entries[np.argsort(-scores[entries])]  # so that each leg's sort is quick
            legs = nest.leg_of_entry[entries]
            for leg in np.unique(legs):
                others = entries[legs != leg]
                others = others if self._has_both_classes(rows[others]) else entries
                thresholds[leg] = self._best(self._tally(rows[others], scores[others])).threshold
        return np.asarray(thresholds[nest.leg_of_entry])

    def _has_both_classes(self, rows: Array) -> bool:
        weights = np.bincount(self.sample.truth[rows], pick(self.sample.weight, rows))
        return bool(np.count_nonzero(weights) == 2)

    def _tally(self, rows: Array, scores: Array) -> Ranked:
        if not self._has_both_classes(rows):
            raise InputError("Cannot choose a threshold, as the held-out rows of a training set hold only one class.")
        sample = self.sample
        tally = Entries(sample.task, sample.truth[rows], None, scores, pick(sample.weight, rows)).ranked(
            every_score=True
        )
        return tally.occupied()

    def _best(self, tally: Ranked) -> Cut:
        """Of equally good ones, the highest that calls any row positive."""
        positive, scores = int(self.sample.task.positive or 0), tally.scores
        with_nobody = Ranked(np.append(0, tally.pos), np.append(0, tally.neg))
        margins = margins_by_threshold(with_nobody, positive)
        utility = self.optimised.utility(self.optimised.of_margins(margins, positive)[:, 0])
        falls_short = False
        if self.bounded is not None:
            # Where no threshold reaches the bound, the closest one is taken.
            reached = self.bounded.of_margins(margins, positive)[:, 0]
            reached[0] = np.nan
            shortfall = np.nan_to_num(self.bound - reached, nan=2).clip(min=0).round(12)
            utility = utility + 1e-9 * np.nan_to_num(reached)
            utility[shortfall > shortfall.min()] = np.nan
            falls_short = bool(shortfall.min() > 0)
        return Cut(_calling(scores, int(first_within(np.roll(utility, -1), np.zeros(1)))), falls_short)


def _calling(scores: Array, last: int) -> float:
    """The threshold that calls the falling scores up to this one positive or, past their end, none."""
    if last == len(scores):
        return float(np.nextafter(scores[0], np.inf))
    score, *lower = scores[last : last + 2].tolist()
    # Halfway to the next score labels these rows the same, and leaves most room for new ones.
    if lower and (halfway := (score + lower[0]) / 2) > lower[0]:
        return float(halfway)
    return float(score)


Threshold = float | ThresholdRule | None


def checked_threshold(given: float | MetricLike | None, sample: Sample) -> Threshold:
    if given is None:
        return None
    if sample.task.positive is None:
        raise InputError("A threshold needs a target with two classes.")
    if isinstance(given, str) and ">" in given:
        return _bounded_rule(given, sample)
    if not (isinstance(given, str | Metric) or callable(given)):
        require_threshold(given)
        return float(given)
    metric = _label_metric("balanced_accuracy" if given == "youden" else given, sample)
    return ThresholdRule(given if given == "youden" else metric.key, sample, metric)


def _label_metric(given: MetricLike, sample: Sample) -> LabelMetric:
    if callable(given) and not hasattr(given, "metric"):
        raise InputError("A plain function cannot be a threshold rule. Declare it with heldout.metric(Confusion).")
    try:
        metric = find_metric(given, sample)
    except InputError:
        if str(given).startswith("cost"):
            raise
        raise _unknown_rule(str(given)) from None
    if not isinstance(metric, LabelMetric):
        raise InputError(f"No threshold changes {metric.name}. A rule is a metric of labels, such as f1 or a cost.")
    return metric


def _bounded_rule(text: str, sample: Sample) -> ThresholdRule:
    match = re.fullmatch(r"\s*(\w+)\s*>=\s*(0?\.\d+|1(?:\.0*)?)\s*", text)
    if not match or (bounded := ALIASES.get(match[1], match[1])) not in _TRADE_OFFS:
        raise _unknown_rule(text)
    metrics = _label_metric(_TRADE_OFFS[bounded], sample), _label_metric(bounded, sample)
    return ThresholdRule(text, sample, *metrics, float(match[2]))


def _unknown_rule(text: str) -> InputError:
    of_labels = (name for name, metric in REGISTRY.items() if isinstance(metric, LabelMetric))
    bounds = (f"{name}>=0.9" for name in _TRADE_OFFS)
    return unknown("threshold rule", text, ["youden", "cost(fn=10,fp=1)", *bounds, *of_labels])


def scores_of(name: str, output: Output) -> Array:
    if output.scores is None:
        raise InputError(f"The model {quoted(name)} gives no scores, so a threshold cannot apply to it.")
    return output.scores


def cut(name: str, output: Output, threshold: float | Array, positive: int | None) -> Output:
    is_positive = scores_of(name, output) >= threshold
    return replace(output, predicted=(is_positive == bool(positive)).view(np.int8))
