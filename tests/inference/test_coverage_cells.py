"""A few small, seeded cells of the coverage benchmark."""

from pathlib import Path

import numpy as np
import pytest
from reference_files import MODELS, needs_reference

import heldout
from benchmarks.coverage import comparisons, fixed, plans
from benchmarks.coverage.cells import split_controls
from benchmarks.coverage.worlds import Gaussian

SEED = 11
CELLS = [
    (fixed.confusion_cell, (30, 0.1, 0.98, 2), 300, 92),
    (fixed.confusion_cell, (100, 0.5, 0.85, 5), 100, 92),
    (fixed.ranking_cell, (30, 0.1, 0.99, "equal spread", 2), 300, 92),
    (fixed.ranking_cell, (100, 0.1, 0.85, "ties", 2), 300, 92),
    (fixed.regression_cell, (100, "normal"), 1000, 92),
    (fixed.probability_cell, (100, 0.1, 1.5), 500, 92),
    (fixed.clustered_cell, (10, 50, "no"), 300, 92),
    (fixed.clustered_cell, (200, 1, "lognormal"), 300, 92),
    (plans.plan_cell, ("2x5", "LDA", 50, Gaussian(0)), 150, 91),
    (plans.plan_cell, ("2x5", "LDA", 300, Gaussian(1.5, group_size=20)), 150, 91),
    (plans.plan_cell, (".632+", "ridge", 50, plans.numbers(1)), 80, 91),
    (plans.plan_cell, ("rolling", "ridge", 200, plans.numbers(1, autocorrelation=0.7)), 150, 91),
]


@pytest.mark.parametrize(("cell", "options", "repetitions", "floor"), CELLS)
def test_intervals_cover(cell, options, repetitions, floor):
    outcomes, _ = split_controls(cell(*options, SEED, repetitions))
    assert min(outcome.most for outcome in outcomes) >= floor


@pytest.mark.parametrize(
    ("cell", "options"), [(fixed.confusion_cell, (30, 0.5, 0.98, 2)), (fixed.clustered_cell, (10, 50, "no"))]
)
def test_the_usual_practice_does_not(cell, options):
    _, controls = split_controls(cell(*options, SEED, 200))
    assert max(outcome.most for outcomes in controls.values() for outcome in outcomes) < 92


def test_equal_models_seldom_differ():
    outcomes = comparisons.fixed_cell(100, 0.3, 1.5, SEED, 1000)
    outcomes += comparisons.fitted_cell("2x5", "LDA", 100, Gaussian(2), 0, SEED, 150)
    assert max(outcome.least for outcome in outcomes) <= 7


@needs_reference
def test_real_subjects_widen_the_interval():
    path = MODELS / "activity_phone.csv"
    options = ({"groups": "subject"}, {"drop": "subject", "independent": True})
    results = (heldout.evaluate("lda", path, "activity", **option) for option in options)
    by_subject, by_row = (np.ptp([found.low, found.high]) for found in (one.estimate("accuracy") for one in results))
    assert by_subject > 1.8 * by_row


def test_a_few_wild_bootstrap_fits_do_not_blow_up_the_interval():
    rows = heldout.read(Path(__file__).parents[2] / "examples" / "concrete.csv").sample(50, random_state=0)
    result = heldout.evaluate("ridge", rows, "compressive_strength", cv="bootstrap")
    spread = rows.compressive_strength.std()
    assert spread / 5 < result.estimate("rmse").low < result.estimate("rmse").high < spread * 3
