"""Refuses a named method where its assumptions do not hold, and says why."""

from heldout.errors import InputError
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.tallies.entries import Entries


def refuse(method: str, reason: str) -> InputError:
    return InputError(f'"{method}" does not apply here: {reason}. "auto" allows for that.')


def require_one_test_set(method: str, slices: Subsets) -> None:
    if not slices.resampling.is_one_test_set:
        plan = slices.resampling.plan["description"]
        raise refuse(method, f"it assumes one fitted model on one test set, but the plan is {plan}")


def require_plain(method: str, slices: Subsets) -> None:
    require_one_test_set(method, slices)
    if slices.sample.groups is not None:
        raise refuse(method, "it assumes independent rows, but these come in groups")
    if slices.sample.weight is not None:
        raise refuse(method, "it assumes equally weighted rows, but these have weights")


def two_class_auc(method: str, metric: Metric, entries: Entries) -> RankedMetric:
    if not isinstance(metric, RankedMetric) or metric.interval != "auc" or metric.is_averaged(entries):
        raise refuse(method, f"it is for the AUC of two classes, not for this {metric.name}")
    return metric


def require_random_folds(method: str, slices: Subsets) -> None:
    resampling = slices.resampling
    if resampling.design not in {"kfold", "holdout"} or resampling.n_folds < 2:
        raise refuse(method, f"it is for k-fold or repeated hold-out, but the plan is {resampling.plan['description']}")


def allowances(slices: Subsets) -> list[str]:
    """What the default rule widens an interval for."""
    clustered = [f"{clusters.noun}s" for clusters in slices.clusterings if clusters.noun != "row"]
    weighted = [] if slices.sample.weight is None else ["weights"]
    return [*clustered, *weighted, *([] if slices.resampling.is_one_test_set else ["refitting"])]
