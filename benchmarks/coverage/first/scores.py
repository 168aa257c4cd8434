"""Metrics of scores and probabilities, on one test set of independent rows."""

from functools import partial
from itertools import product

import numpy as np
from scipy import special
from sklearn import metrics as reference

from benchmarks.coverage.cells import generator
from benchmarks.coverage.first.segments import FRESH_ROWS, REPETITIONS, draw_classes, outcomes

SIZES = (30, 100, 1000)


def draw_scores(rng, truth, auc, shape, classes):
    spread = 2 if shape == "double spread" else 1
    is_own = truth == 1 if classes == 2 else truth[:, None] == np.arange(classes)
    noise = rng.normal(size=is_own.shape)
    if shape == "hidden positives":  # some look like any negative
        return 5 + noise + 7 * (is_own & (rng.random(is_own.shape) < 2 * auc - 1))
    scores = np.where(is_own, special.ndtri(auc) * np.hypot(1, spread) + spread * noise, noise)
    if classes > 2:
        return special.softmax(scores, axis=1)
    return 5 + (np.round(scores) if shape == "ties" else scores)


def ranking_design(n, prevalence, auc, shape, classes, seed, repetitions=REPETITIONS // 2):
    design = f"n={n} prevalence={prevalence} auc={auc} {shape} classes={classes}"
    rng = generator(seed, design)
    shares = np.array([(1 - prevalence) / (classes - 1)] * (classes - 1) + [prevalence])
    fresh = rng.choice(classes, FRESH_ROWS * repetitions // REPETITIONS, p=shares)
    is_own = fresh if classes == 2 else fresh[:, None] == np.arange(classes)
    population = is_own, draw_scores(rng, fresh, auc, shape, classes)
    truths = {
        "roc_auc": reference.roc_auc_score(*population),
        "average_precision": reference.average_precision_score(*population),
    }
    if classes == 2:
        truths["partial_auc"] = reference.roc_auc_score(*population, max_fpr=0.2)
    truth = draw_classes(rng, shares, n, repetitions)
    return outcomes(design, truths, repetitions, truth, y_score=draw_scores(rng, truth, auc, shape, classes))


def probability_design(n, prevalence, separation, boldness, seed, repetitions=REPETITIONS):
    """The logits are the true ones times `boldness`, so the calibration slope is its inverse."""
    design = f"n={n} prevalence={prevalence} separation={separation} boldness={boldness}"
    rng = generator(seed, design)

    def chance(truth):
        x = rng.normal(size=len(truth)) + separation * (truth - 0.5)
        return special.expit(boldness * (separation * x + special.logit(prevalence)))

    fresh = rng.random(FRESH_ROWS * repetitions // REPETITIONS) < prevalence
    population = fresh, chance(fresh)
    truths = {"log_loss": reference.log_loss(*population), "brier": reference.brier_score_loss(*population)}
    if n * prevalence >= 50:
        truths["calibration_slope"] = 1 / boldness
        truths |= {"calibration_intercept": 0} if boldness == 1 else {}
    truth = draw_classes(rng, [1 - prevalence, prevalence], n, repetitions)
    return outcomes(design, truths, repetitions, truth, y_score=chance(truth))


_OF_TWO = product(SIZES, (0.5, 0.1), (0.5, 0.85, 0.99), ("equal spread", "double spread", "ties"), [2])
_NEAR_PERFECT = product([200], (0.5, 0.1), [0.95], ("equal spread", "double spread", "hidden positives"), [2])
_OF_SEVERAL = product(SIZES, [0.1], (0.5, 0.85, 0.99), ["equal spread"], [4])
RANKING = [partial(ranking_design, *design) for design in (*_OF_TWO, *_NEAR_PERFECT, *_OF_SEVERAL)]
_CALIBRATED = product(SIZES, (0.5, 0.1), (0.5, 1.5, 3.3), [1])
_MISCALIBRATED = product((60, 300), [0.3], (1.5, 3), (0.5, 2.5))
PROBABILITY = [partial(probability_design, *design) for design in (*_CALIBRATED, *_MISCALIBRATED)]
