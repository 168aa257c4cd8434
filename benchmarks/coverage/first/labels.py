"""Metrics of labels, on one test set of independent rows."""

from functools import partial
from itertools import product

import numpy as np
from sklearn import metrics as reference

from benchmarks.coverage.cells import generator
from benchmarks.coverage.first.segments import REPETITIONS, draw_classes, outcomes


def label_truths(joint):
    """scikit-learn's values on the population, given as one weighted row for each cell."""
    truth, predicted = np.divmod(np.arange(joint.size), len(joint))
    average = "binary" if len(joint) == 2 else "macro"
    functions = {
        "accuracy": reference.accuracy_score,
        "balanced_accuracy": reference.balanced_accuracy_score,
        "precision": partial(reference.precision_score, average=average),
        "recall": partial(reference.recall_score, average=average),
        "f1": partial(reference.f1_score, average=average),
        "f2": partial(reference.fbeta_score, beta=2, average=average),
        "mcc": reference.matthews_corrcoef,
        "kappa": reference.cohen_kappa_score,
    }
    if len(joint) > 2:
        del functions["recall"]  # which is the balanced accuracy
        functions["f1_weighted"] = partial(reference.f1_score, average="weighted")
    return {name: function(truth, predicted, sample_weight=joint.ravel()) for name, function in functions.items()}


def few_classes_design(n, prevalence, recalls, classes, seed, repetitions=REPETITIONS):
    """`recalls` are those of the other classes and of the last."""
    design = f"n={n} prevalence={prevalence} recalls={recalls} classes={classes}"
    rng = generator(seed, design)
    shares = np.array([(1 - prevalence) / (classes - 1)] * (classes - 1) + [prevalence])
    recall = np.array([recalls[0]] * (classes - 1) + [recalls[1]])
    given_truth = np.where(np.eye(classes), recall[:, None], (1 - recall[:, None]) / (classes - 1))
    truth = draw_classes(rng, shares, n, repetitions)
    mistake = (truth + rng.integers(1, classes, len(truth))) % classes
    predicted = np.where(rng.random(len(truth)) < recall[truth], truth, mistake)
    return outcomes(design, label_truths(shares[:, None] * given_truth), repetitions, truth, y_pred=predicted)


def many_classes_design(n, classes, decay, recalls, guesses, seed, repetitions=REPETITIONS // 2):
    """Shares fall as 1/rank^decay. `recalls` are those of the commonest and the rarest class."""
    design = f"n={n} classes={classes} decay={decay} recalls={recalls}, mistakes go to {guesses} classes"
    rng = generator(seed, design)
    shares = np.arange(1.0, classes + 1) ** -decay
    shares, recall = shares / shares.sum(), np.linspace(*recalls, classes)
    mistakes = (shares if guesses == "common" else 1) * (1 - np.eye(classes))
    joint = shares[:, None] * (np.diag(recall) + ((1 - recall) / mistakes.sum(axis=1))[:, None] * mistakes)
    truth, predicted = np.divmod(rng.choice(joint.size, n * repetitions, p=joint.ravel()), classes)
    truths = label_truths(joint)
    truths = {name: truths[name] for name in ("balanced_accuracy", "precision", "f1", "f1_weighted")}
    return outcomes(design, truths, repetitions, truth, y_pred=predicted, task="multiclass")


_RECALLS = ((0.6, 0.6), (0.85, 0.85), (0.98, 0.98), (0.97, 0.5), (0.7, 0.98))
FEW = [partial(few_classes_design, *design) for design in product((30, 100, 1000), (0.5, 0.1), _RECALLS, (2, 5))]
_SHAPES = ((200, 25, 1.2), (1000, 60, 1.2), (600, 200, 0), (600, 200, 0.8), (100, 10, 1), (5000, 100, 1))
_SKILLS = (((0.8, 0.8), "any"), ((0.9, 0.4), "common"), ((0.97, 0.9), "common"), ((0.9, 0.05), "common"))
MANY = [partial(many_classes_design, *shape, *skill) for shape, skill in product(_SHAPES, _SKILLS)]
