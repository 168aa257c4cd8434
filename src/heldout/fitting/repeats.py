"""Stops the automatic plan's repeats once more of them would not matter."""

import numpy as np

from heldout.data.output import Output
from heldout.data.resampling import PlanRecord
from heldout.fitting.fitter import Run
from heldout.inference.linearized import linearize
from heldout.inference.quantiles import z_quantile
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.names import MetricsLike, models_with, shown_metrics

_FEWEST_REPEATS = 2  # which show how much the fits vary, as intervals need to know
_NEGLIGIBLE_SHARE = 0.1  # of the margin
_LEVEL = 0.95


def repeats_needed(run: Run, metrics: MetricsLike | None) -> int:
    """Fits a repeat at a time, until the rest would hardly move the leading metric of any costly model."""
    splits, sample, costly = run.job.splits, run.fitter.dataset.sample, run.fitter.costly_models
    most = splits.n_repeats
    for n_repeats in range(_FEWEST_REPEATS, most) if costly else ():
        so_far = splits.first(len(splits) // most * n_repeats)
        outputs = run.outputs(so_far.tested_folds)
        subsets = Subsets(sample, so_far.resampling(PlanRecord()))
        _, lead = shown_metrics(metrics, sample, outputs, splits.design)
        judged = [outputs[name] for name in models_with(lead, sample.task, outputs) if name in costly]
        if judged and all(_is_steady(lead, subsets, output, most) for output in judged):
            return n_repeats
    return most


def _is_steady(metric: Metric, subsets: Subsets, output: Output, most: int) -> bool:
    """How folds shift between repeats shows what a repeat varies by, far better than so few repeats' own values."""
    if not metric.has_standard_error:
        return False
    stat = linearize(metric, subsets, output)
    between_repeats = np.max([shifts.of_folds for shifts in stat.spread().shifts.values()])
    movement = np.sqrt(between_repeats * (1 / subsets.n_repeats - 1 / most))
    margin = z_quantile(_LEVEL) * np.sqrt(stat.variance * stat.inflation(_LEVEL).factor)
    return bool(movement <= _NEGLIGIBLE_SHARE * margin[0])
