"""Refuses Harrell's bootstrap for a model that memorises its rows, going by what its first fits do."""

from typing import NamedTuple

import numpy as np

from heldout.data.output import Output
from heldout.data.resampling import PlanRecord
from heldout.errors import InputError
from heldout.estimate import formatted
from heldout.fitting.fitter import Run
from heldout.inference.linearized import linearize
from heldout.inference.optimism import blend
from heldout.inference.subsets import Subsets
from heldout.metrics.names import REGISTRY
from heldout.plans.splits import ALL_ROWS
from heldout.words import quoted

_RESAMPLES = 25
_JUDGED_BY = {"brier": 1, "roc_auc": 1, "error_rate": 1, "mae": 2}
"""The first that a model gives, with the power that makes its distance from perfect like a squared error."""
_LEAST_LOSS_KEPT = 0.25  # on its own rows. A forest keeps about 0.15, and a regression on five rows a feature 0.4.
_LEAST_GAP_CORRECTED = 0.6  # a regression corrects 2/3 of the gap to the out-of-bag loss, and a pure memoriser 0.368
_MOST_ERRORS_LEFT = 3


class _Values(NamedTuple):
    apparent: float
    corrected: float
    out_of_bag: float


def require_no_memorising(run: Run, plan: PlanRecord) -> None:
    """A resample holds 63% of the rows that its fit is then scored on, so what it memorised passes for skill."""
    folds = run.job.splits.tested_folds[:_RESAMPLES]
    subsets = Subsets(run.job.sample, run.job.splits.first(folds[-1] + 1).resampling(plan))
    for name, output in run.outputs([*folds, ALL_ROWS]).items():
        if evidence := _evidence(subsets, output):
            raise InputError(
                f"The model {quoted(name)} memorises its training rows: {evidence}. Harrell's bootstrap scores each "
                "fit on rows that it has mostly seen, so it would flatter this model. Use cross-validation "
                '(cv="5x10", --cv 5x10), or the rule ".632+" (--bootstrap-rule .632+).'
            )


def _evidence(subsets: Subsets, output: Output) -> str | None:
    task = subsets.sample.task
    able = (REGISTRY[name] for name in _JUDGED_BY if not REGISTRY[name].unmet_need(task, output))
    if (metric := next(able, None)) is None or _makes_no_mistake(subsets, output):
        return None
    stat = linearize(metric, subsets, output)
    blended = blend(stat)
    assert blended is not None
    values = _Values(blended.ingredients["apparent"][0], blended.by_rule["optimism"][0], stat.value[0])
    loss = _Values(*np.abs(np.subtract(values, metric.best == "high")) ** _JUDGED_BY[metric.name])
    is_far = abs(values.out_of_bag - values.corrected) > _MOST_ERRORS_LEFT * np.sqrt(stat.variance[0])
    gap = loss.out_of_bag - loss.apparent
    corrects_little = gap > 0 and loss.corrected - loss.apparent < _LEAST_GAP_CORRECTED * gap
    if loss.apparent < _LEAST_LOSS_KEPT * loss.out_of_bag or (is_far and corrects_little):
        on_them, on_others = formatted(values.apparent), formatted(values.out_of_bag)
        return f"its {metric.in_words} is {on_them} on them, and {on_others} on others"
    return None


def _makes_no_mistake(subsets: Subsets, output: Output) -> bool:
    """Then there is nothing to flatter, and ratios of losses are rounding."""
    truth = subsets.sample.truth[subsets.row]
    return bool(np.allclose(np.asarray(output.predicted), truth, rtol=0, atol=1e-9 * np.ptp(truth)))
