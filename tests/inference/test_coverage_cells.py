"""A few small, seeded cells of the coverage benchmark."""

from pathlib import Path

import numpy as np
import pytest
from reference_files import MODELS, needs_reference

import heldout
from benchmarks.coverage import rules
from benchmarks.coverage.first import (
    clinical,
    clinical_plans,
    comparisons,
    diagnosis,
    groups,
    labels,
    losses,
    plans,
    scores,
    usability,
)
from benchmarks.coverage.first.worlds import Gaussian

SEED = 11
DESIGNS = [
    (labels.few_classes_design, (30, 0.1, (0.98, 0.98), 2), 300),
    (labels.many_classes_design, (200, 25, 1.2, (0.8, 0.8), "any"), 300),
    (scores.ranking_design, (100, 0.1, 0.85, "ties", 2), 300),
    (scores.probability_design, (100, 0.1, 1.5, 1), 300),
    (losses.noise_design, (100, "Laplace"), 300),
    (losses.series_design, (1000, 0.9), 300),
    (groups.classes_design, ("one large among 20", "no", 1.5), 300),
    (groups.classes_design, ("200 of 1", "lognormal", 1.5), 300),
    (groups.one_label_design, (40, 4, 1.5, 0.5), 300),
    (groups.numbers_design, ("30 of 200/rank", 1, 0), 300),
    (plans.plan_design, ("5x10", "best features", 60, Gaussian(0, columns=200)), 120),
    (plans.plan_design, ("2x5", "LDA", 300, Gaussian(1.5, group_size=20)), 120),
    (plans.plan_design, (".632+", "ridge", 50, plans.numbers(1)), 80),
    (plans.plan_design, ("rolling", "ridge", 200, plans.numbers(1, autocorrelation=0.7)), 150),
    (comparisons.groups_design, ("one large among 20",), 300),
    (comparisons.confidence_design, (100,), 1000),
    (comparisons.fitted_design, ("size", "2x5", "LDA", 100, Gaussian(2)), 120),
    (diagnosis.gap_design, ((300, 300), (2.0, 1.2), 20, True, False, ["accuracy"]), 200),
    (diagnosis.pooling_design, (40, 30, 0.4, 1, ["rmse"]), 150),
    (diagnosis.importance_design, ("ridge", diagnosis.Sloped(True), 200, "2x5", "rmse"), 120),
    (diagnosis.slice_design, (1000, "accuracy", 20, 2.5), 150),
    (clinical.cohort_design, (400, clinical.Cohort(-1.5, 1.3, group_size=20)), 100),
    (clinical.cohort_design, (500, clinical.Cohort(-4, 1.2)), 150),
    (clinical.bands_design, (400, clinical.Cohort(-1.5, 1.3, group_size=20)), 100),
    (clinical.equal_models_design, (1000, clinical.Cohort(-4.5, 1.2)), 150),
    (clinical.forecast_design, (50, "mostly zero", 1), 300),
    (clinical_plans.fitted_design, ("optimism", "least squares", 50, plans.numbers(1, columns=10)), 60),
    (usability.errors_design, (8, 3, 0.7), 300),
]


@pytest.mark.parametrize(("design", "options", "repetitions"), DESIGNS)
def test_intervals_cover_and_equal_models_seldom_differ(design, options, repetitions):
    assert list(filter(rules.misleads, design(*options, SEED, repetitions))) == []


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
