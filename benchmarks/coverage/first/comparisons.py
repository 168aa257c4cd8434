"""How often a comparison finds a winner: between equal learners (its size), and between unequal ones (its power)."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import optimize, special

import heldout
from benchmarks.coverage.cells import coverage, ends, false_winners, generator, power
from benchmarks.coverage.first.groups import SIZES, group_of_rows
from benchmarks.coverage.first.learners import LEARNERS
from benchmarks.coverage.first.plans import PLANS, REPETITIONS, metrics_of, numbers, samples, true_score
from benchmarks.coverage.first.worlds import Gaussian


def fitted_outcomes(design, runs, kind):
    """`runs` gives each repetition's result, and the true difference by metric."""
    found, rivals, truths = {}, {}, {}
    for result, truth in runs:
        for metric in truth:
            found.setdefault(metric, []).append(result.compare("a", "b", metric))
            truths.setdefault(metric, []).append(truth[metric])
            if kind == "power":
                rivals.setdefault(metric, []).append(result.compare("a", "b", metric, test="corrected-t").p_value)
    for metric, pairs in found.items():
        p_values = [pair.p_value for pair in pairs]
        if kind == "size":
            yield false_winners(design, metric, p_values)
            continue
        yield coverage(design, metric, [ends(pair.difference) for pair in pairs], np.array(truths[metric]))
        if kind == "power":
            yield power(design, metric, p_values, rivals[metric])


def fitted_design(kind, plan, learner, n, world, seed, repetitions=REPETITIONS):
    """Equal learners see separate halves of the features. Or one lacks two of its half, or has a useless one more."""
    design, metrics, half = f"{kind}: {plan}, {learner}, n={n}, {world}", metrics_of(learner, plan)[:2], 3
    columns = {
        "size": (slice(half), slice(half, -1)),
        "power": (slice(half), slice(half + 2, -1)),
        "useless feature": (slice(-1), slice(None)),
    }[kind]
    rng = generator(seed, "useless feature")

    def run(X, y, options, fresh):
        X, fresh_X = (np.column_stack([rows, rng.normal(size=len(rows))]) for rows in (X, fresh[0]))
        models = {name: LEARNERS[learner](own) for name, own in zip("ab", columns, strict=True)}
        result = heldout.evaluate(models, X, y, cv=PLANS[plan], **options)
        if kind == "size":
            return result, dict.fromkeys(metrics)
        a, b = (model.fit(X, y) for model in models.values())
        score = partial(true_score, X=fresh_X, y=fresh[1])
        return result, {metric: score(metric, a) - score(metric, b) for metric in metrics}

    runs = (run(*sample) for sample in samples(design, world, n, seed, repetitions))
    return list(fitted_outcomes(design, runs, kind))


def _sizes(design, result, metrics):
    return [false_winners(design, metric, result.comparisons(metric, by="segment").p_value) for metric in metrics]


def scores_design(n, prevalence, separation, likeness, seed, repetitions=4 * REPETITIONS):
    """Two equally good models with correlated scores, on a fixed test set."""
    design = f"test set, n={n}, prevalence={prevalence}, separation={separation}, correlation={likeness}"
    rng = generator(seed, design)
    truth = (rng.random(n * repetitions) < prevalence) * 1
    common = separation * (truth - 0.5) + np.sqrt(likeness) * rng.normal(size=len(truth))
    scores = {model: special.expit(common + np.sqrt(1 - likeness) * rng.normal(size=len(truth))) for model in "ab"}
    result = heldout.score(truth, y_score=scores, by=np.arange(len(truth)) // n)
    return _sizes(design, result, ("accuracy", "f1", "mcc", "roc_auc", "average_precision", "log_loss"))


def groups_design(sizes, seed, repetitions=2 * REPETITIONS):
    """Each model has its own good and bad groups."""
    design = f"test set, {sizes}"
    rng, (group, repetition) = generator(seed, design), group_of_rows(SIZES[sizes], repetitions)

    def noise():
        return 0.4 * rng.normal(size=group[-1] + 1)[group] + rng.normal(size=len(group))

    truth, said = rng.integers(2, size=len(group)), {"groups": group, "by": repetition}
    scores = {model: special.expit((2 * truth - 1) * (1 + noise())) for model in "ab"}
    of_classes = _sizes(design, heldout.score(truth, y_score=scores, **said), ("accuracy", "f1", "roc_auc"))
    target = rng.normal(size=len(group))
    return of_classes + _sizes(design, heldout.score(target, {m: target + noise() for m in "ab"}, **said), ["rmse"])


def confidence_design(n, seed, repetitions=4 * REPETITIONS):
    """One model is overconfident, and the other is so timid that its log loss is the same."""
    design = f"test set, overconfident against timid, n={n}"
    rng = generator(seed, design)
    nodes, weights = special.roots_hermitenorm(80)

    def log_loss(factor):
        return weights @ np.logaddexp(0, -factor * (4.5 + 3 * nodes))

    timid = optimize.brentq(lambda factor: log_loss(factor) - log_loss(4), 0, 1)
    truth = rng.integers(2, size=n * repetitions)
    logit = (2 * truth - 1) * (4.5 + 3 * rng.normal(size=len(truth)))
    scores = {"a": special.expit(4 * logit), "b": special.expit(timid * logit)}
    return _sizes(design, heldout.score(truth, y_score=scores, by=np.arange(len(truth)) // n), ["log_loss"])


_USELESS, _USEFUL = Gaussian(0), Gaussian(2)
FITTED = [
    ("size", "5x10", "LDA", 50, _USELESS),
    ("size", "5x10", "LDA", 200, _USELESS),
    ("size", "5x10", "LDA", 200, _USEFUL),
    ("size", "5x10", "1-NN", 100, _USEFUL),
    ("size", "5x10", "tree", 100, _USEFUL),
    ("size", "5x10", "ridge", 100, numbers(1)),
    ("size", "5x10", "LDA", 400, replace(_USEFUL, group_size=20)),
    ("size", "2x5", "1-NN", 400, replace(_USEFUL, group_size=40)),
    ("size", "10-fold", "LDA", 200, _USELESS),
    ("size", "holdout", "tree", 300, _USEFUL),
    ("size", "20 holdouts", "LDA", 100, _USELESS),
    ("size", ".632+", "LDA", 100, _USELESS),
    ("power", "5x10", "LDA", 200, _USEFUL),
    ("power", "5x10", "1-NN", 200, _USEFUL),
    ("power", "5x10", "tree", 100, Gaussian(3)),
    ("power", "5x10", "ridge", 100, numbers(1)),
    ("useless feature", "5x10", "least squares", 100, numbers(1)),
    ("power", "5x10", "pruned tree", 150, Gaussian(2.5)),
]
_ON_TEST_SETS = [
    (30, 0.5, 1.5, 0.5),
    (100, 0.1, 1.5, 0.5),
    (100, 0.5, 3.5, 0.5),
    (1000, 0.1, 1.5, 0.5),
    (300, 0.3, 2, 0.995),
]
DESIGNS = [
    *(partial(fitted_design, *design) for design in FITTED),
    *(partial(scores_design, *design) for design in _ON_TEST_SETS),
    *(partial(groups_design, sizes) for sizes in ("one large among 20", "30 of 200/rank", "5 of 100")),
    *(partial(confidence_design, n) for n in (100, 400)),
]
