"""The factor c, with the constants of docs/intervals.md."""

from dataclasses import replace

import numpy as np
import pytest
from inference.worked import AMOUNTS, FORECAST, N, Y, kfold, linearized
from pytest import approx

from heldout.data.output import Output
from heldout.data.resampling import HOLDOUT, ROLLING, PlanRecord, Resampling
from heldout.inference.refitting import assumed_factor

_RNG = np.random.default_rng(1)


def terms(losses):
    """From losses by repeat and row, in four folds: V / V₀, the instability, and its part in concert."""
    losses = losses - losses.mean(axis=1, keepdims=True)
    shifts, variance = losses - losses.mean(axis=0), np.sum(losses.mean(axis=0) ** 2)
    of_folds, alone = np.sum(shifts.reshape(12, 10).sum(axis=1) ** 2) / 2, np.sum(shifts**2) / 2 * 3 / 4
    return variance / N / losses.var(), 3 * of_folds / variance, 3 * (of_folds - alone) / variance


@pytest.mark.parametrize("of_a_fold", [0, 1], ids=["alone", "in concert"])
def test_repeats_measure_the_instability_of_a_loss(of_a_fold):
    truth = 10 + AMOUNTS
    forecasts = FORECAST + _RNG.normal(0, 0.4, (3, N)) + of_a_fold * _RNG.normal(size=12).repeat(10).reshape(3, N)
    kept, instability, in_concert = terms(truth - forecasts)
    factor = linearized("mae", truth, forecasts.ravel(), kfold(4, 3)).inflation(0.95).factor
    assert factor == approx([kept * (np.sqrt(1 + 1.5 * instability) + 1.5 * max(in_concert, 0))])


@pytest.mark.parametrize(("selected", "slope"), [(False, 0.7), (True, 3)])
def test_flipping_labels_count_by_their_root(selected, slope):
    predicted = Y ^ (_RNG.random((3, N)) < 0.3)
    kept, instability, _ = terms(1.0 * (predicted == Y))
    x = linearized("accuracy", Y, Output(predicted.ravel(), selected=selected), kfold(4, 3))
    assert x.inflation(0.95).factor == approx([kept * np.sqrt(1 + slope * instability)])


def test_a_perfect_model_is_stable():
    assert linearized("accuracy", Y, np.tile(Y, 3), kfold(4, 3)).inflation(0.95).factor == approx([1])


@pytest.mark.parametrize(
    ("resampling", "want"),
    [
        (Resampling(), [1, 1, 1, 1]),
        (kfold(4), [1.7, 2.5, 2, 2.5]),
        (replace(kfold(4), plan=PlanRecord(threshold="youden")), [2.5, 2.5, 2, 2.5]),
        (replace(kfold(1, 4), design=HOLDOUT), [2, 2.5, 2, 2.5]),
        (replace(kfold(4), design=ROLLING), [1.25, 1.25, 1.25, 2.5]),
    ],
)
def test_other_plans_assume_a_factor(resampling, want):
    cases = (("labels", False), ("scores", False), ("numbers", False), ("labels", True))
    assert [assumed_factor(resampling, *case) for case in cases] == want
