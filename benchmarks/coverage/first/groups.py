"""Groups and weights on one test set. The truth is for new groups."""

from functools import partial
from itertools import product

import numpy as np
from scipy import special
from sklearn import metrics as reference

from benchmarks.coverage.cells import generator
from benchmarks.coverage.first.losses import loss_truths
from benchmarks.coverage.first.segments import FRESH_ROWS, REPETITIONS, outcomes

SIZES = {
    "5 of 100": [100] * 5,
    "10 of 50": [50] * 10,
    "30 of 20": [20] * 30,
    "100 of 5": [5] * 100,
    "200 of 1": [1] * 200,
    "one large among 20": [475] + [25] * 19,
    "30 of 200/rank": [200 // rank for rank in range(1, 31)],
}


def group_of_rows(sizes, repetitions):
    """Each row's group, and its repetition."""
    group = np.repeat(np.arange(len(sizes) * repetitions), np.tile(sizes, repetitions))
    return group, group // len(sizes)


def _truths(truth, scores, weight=None):
    said = dict.fromkeys(["accuracy", "recall", "f1", "balanced_accuracy"], scores >= 0.5) | {"roc_auc": scores}
    truths = {name: getattr(reference, f"{name}_score")(truth, said[name], sample_weight=weight) for name in said}
    return truths | {"brier": reference.brier_score_loss(truth, scores, sample_weight=weight)}


def classes_design(sizes, weights, skill, seed, repetitions=REPETITIONS // 2):
    """Groups differ in prevalence and in how well they are predicted."""
    design = f"{sizes}, {weights} weights, skill={skill}"
    rng, (group, _) = generator(seed, design), group_of_rows(SIZES[sizes], repetitions)

    def draw(group):
        count = group[-1] + 1
        truth = (rng.random(len(group)) < rng.beta(4, 6, count)[group]) * 1
        scores = special.expit((truth - 0.5) * rng.normal(skill, 0.7, count)[group] + rng.normal(size=len(group)))
        weight = {"no": None, "lognormal": rng.lognormal(size=len(group)), "class": 10.0 - 9 * truth}[weights]
        return truth, scores, weight

    truths, (truth, scores, weight) = _truths(*draw(np.arange(FRESH_ROWS * repetitions // REPETITIONS))), draw(group)
    groups = group if max(SIZES[sizes]) > 1 else None
    return outcomes(design, truths, repetitions, truth, y_score=scores, sample_weight=weight, groups=groups)


def one_label_design(n_groups, positives, skill, likeness, seed, repetitions=REPETITIONS // 2):
    """As with the images of patients. `likeness` is the share of the scores' variance that lies between groups."""
    design = f"one label a group, {positives} of {n_groups} positive, skill={skill}, likeness={likeness}"
    rng, (group, _) = generator(seed, design), group_of_rows([20] * n_groups, repetitions)

    def draw(group):
        truth, shared = (group % n_groups < positives) * 1, rng.normal(size=group[-1] + 1)[group]
        noise = np.sqrt(likeness) * shared + np.sqrt(1 - likeness) * rng.normal(size=len(group))
        return truth, special.expit(skill * (truth - 0.5) + noise)

    truths, (truth, scores) = _truths(*draw(np.arange(FRESH_ROWS * repetitions // REPETITIONS))), draw(group)
    del truths["f1"], truths["brier"]  # they vary with the share of positives, which is fixed here
    return outcomes(design, truths, repetitions, truth, y_score=scores, groups=group)


def numbers_design(sizes, offset, spread, seed, repetitions=REPETITIONS // 2):
    """Each group's errors have an offset and a scale of their own."""
    design = f"{sizes}, offsets of {offset}, scales that vary by {spread}"
    rng, (group, _) = generator(seed, design), group_of_rows(SIZES[sizes], repetitions)

    def draw(group):
        offsets, log_scales = rng.normal(size=(2, group[-1] + 1))[:, group]
        predicted = 2 * rng.normal(size=len(group))
        return predicted + offset * offsets + np.exp(spread * log_scales) * rng.normal(size=len(group)), predicted

    truths, (truth, predicted) = loss_truths(*draw(np.arange(FRESH_ROWS))), draw(group)
    return outcomes(design, truths, repetitions, truth, y_pred=predicted, groups=group)


_GROUPED = [sizes for sizes in SIZES if sizes != "200 of 1"]
_WEIGHTED = product(("10 of 50", "30 of 200/rank", "200 of 1"), ("lognormal", "class"), [1.5])
_ONE_LABEL = ((40, 4, 1.5, 0.5), (40, 20, 3, 0.9), (20, 10, 2, 0.3), (100, 20, 4, 0.7))
DESIGNS = [
    *(partial(classes_design, *design) for design in (*product(_GROUPED, ["no"], (1.5, 4)), *_WEIGHTED)),
    *(partial(one_label_design, *design) for design in _ONE_LABEL),
    *(partial(numbers_design, sizes, *effects) for sizes in _GROUPED for effects in ((0.5, 0), (1, 0), (0, 0.3))),
]
