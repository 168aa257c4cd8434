"""Refuses a named method where its assumptions do not hold, and says why."""

from heldout.errors import InputError
from heldout.inference.linearized import Linearized
from heldout.inference.sampling import GROUP, Sampling


def refuse(method: str, reason: str) -> InputError:
    return InputError(f'"{method}" does not apply here: {reason}. "auto" allows for that.')


def require_one_test_set(method: str, sampling: Sampling) -> None:
    if not sampling.resampling.is_one_test_set:
        plan = sampling.resampling.plan.description
        raise refuse(method, f"it assumes one fitted model on one test set, but the plan is {plan}")


def require_plain(method: str, sampling: Sampling) -> None:
    require_one_test_set(method, sampling)
    if GROUP in sampling.units:
        raise refuse(method, "it assumes independent rows, but these come in groups")
    if sampling.is_weighted:
        raise refuse(method, "it assumes equally weighted rows, but these have weights")


def is_two_class_auc(stat: Linearized) -> bool:
    return stat.metric.test == "delong" and not stat.metric.is_averaged(stat.task)


def require_delong(stat: Linearized) -> None:
    require_plain("delong", stat.sampling)
    if not is_two_class_auc(stat):
        raise refuse("delong", f"it is for the AUC of two classes, not for this {stat.metric.name}")
