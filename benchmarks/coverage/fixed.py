"""One fixed test set. A cell's repetitions are scored in one call, as the segments of a table."""

from functools import partial
from itertools import product

import numpy as np
from scipy import special
from sklearn import metrics as reference

import heldout
from benchmarks.coverage.cells import Limit, control_limit, coverage, coverage_limits, ends, generator, split_controls

REPETITIONS = 2000
SIZES = (30, 100, 1000)
_FRESH_ROWS = 2_000_000
_FOR_WIDTHS = 200


def draw_classes(rng, shares, n, repetitions):
    """Samples hold at least two rows of each class."""
    counts = rng.multinomial(n, shares, repetitions)
    while (short := counts.min(axis=1) < 2).any():
        counts[short] = rng.multinomial(n, shares, short.sum())
    return np.concatenate([np.repeat(np.arange(len(shares)), row) for row in counts])


def by_repetition(repetitions, truth, names, **said):
    segments = np.repeat(np.arange(repetitions), len(truth) // repetitions)
    result = heldout.score(truth, by=segments, metrics=names, **said)
    table = result.table("segment")
    return {name: table[table.metric == name][["value", "low", "high"]].to_numpy() for name in names}


def named_method(repetitions, count, truth, metric, interval, **said):
    """The first few repetitions, by a method that users name."""
    n, estimates = len(truth) // repetitions, []
    for start in range(0, n * min(count, repetitions), n):
        result = heldout.score(
            truth[start : start + n], **{key: values[start : start + n] for key, values in said.items()}
        )
        estimates.append(ends(result.estimate(metric, interval=interval)))
    return np.array(estimates)


def width_ratio(ours, theirs):
    return float(np.nanmean(np.diff(ours[: len(theirs), 1:])) / np.nanmean(np.diff(theirs[:, 1:])))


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
    return {name: function(truth, predicted, sample_weight=joint.ravel()) for name, function in functions.items()}


def confusion_cell(n, prevalence, accuracy, classes, seed, repetitions=REPETITIONS):
    name = f"n={n} prevalence={prevalence} accuracy={accuracy} classes={classes}"
    rng = generator(seed, name)
    shares = np.array([(1 - prevalence) / (classes - 1)] * (classes - 1) + [prevalence])
    given_truth = np.where(np.eye(classes), accuracy, (1 - accuracy) / (classes - 1))
    truth = draw_classes(rng, shares, n, repetitions)
    predicted = np.where(
        rng.random(len(truth)) < accuracy, truth, (truth + rng.integers(1, classes, len(truth))) % classes
    )
    truths = label_truths(shares[:, None] * given_truth)
    found = by_repetition(repetitions, truth, list(truths), y_pred=predicted)
    outcomes = [coverage(name, metric, found[metric], truths[metric]) for metric in truths]
    for outcome in outcomes if n == 1000 else []:
        resampled = named_method(repetitions, _FOR_WIDTHS // 4, truth, outcome.metric, "bootstrap", y_pred=predicted)
        outcome.extras["width / bootstrap"] = width_ratio(found[outcome.metric], resampled)
    if classes == 2:
        resampled = named_method(repetitions, 500, truth, "accuracy", "bootstrap", y_pred=predicted)
        outcomes.append(coverage(name, "control: percentile bootstrap", resampled, accuracy))
    return outcomes


def confusion_cells():
    return [partial(confusion_cell, *cell) for cell in product(SIZES, (0.5, 0.1), (0.6, 0.85, 0.98), (2, 5))]


def confusion_limits(outcomes):
    outcomes, controls = split_controls(outcomes)
    ratios = [outcome.extras["width / bootstrap"] for outcome in outcomes if "width / bootstrap" in outcome.extras]
    return [
        *coverage_limits("label metrics", outcomes, 92, 94.5, 98),
        Limit(
            f"label metrics: mean width / bootstrap at n = 1000 (widest {max(ratios):.2f})", np.mean(ratios), most=1.2
        ),
        control_limit("percentile bootstrap", controls["percentile bootstrap"], 92),
    ]


def draw_scores(rng, truth, auc, shape, classes):
    spread = 2 if shape == "double spread" else 1
    is_own = truth == 1 if classes == 2 else truth[:, None] == np.arange(classes)
    noise = rng.normal(size=is_own.shape)
    scores = np.where(is_own, special.ndtri(auc) * np.hypot(1, spread) + spread * noise, noise)
    return 5 + (np.round(scores) if shape == "ties" else scores)


def ranking_cell(n, prevalence, auc, shape, classes, seed, repetitions=REPETITIONS):
    name = f"n={n} prevalence={prevalence} auc={auc} {shape} classes={classes}"
    rng = generator(seed, name)
    shares = np.array([(1 - prevalence) / (classes - 1)] * (classes - 1) + [prevalence])
    fresh = rng.choice(classes, _FRESH_ROWS * repetitions // REPETITIONS, p=shares)
    population = (
        fresh if classes == 2 else fresh[:, None] == np.arange(classes),
        draw_scores(rng, fresh, auc, shape, classes),
    )
    truths = {
        "roc_auc": reference.roc_auc_score(*population),
        "average_precision": reference.average_precision_score(*population),
    }
    if classes == 2:
        truths["partial_auc"] = reference.roc_auc_score(*population, max_fpr=0.2)
    truth = draw_classes(rng, shares, n, repetitions)
    scores = draw_scores(rng, truth, auc, shape, classes)
    found = by_repetition(repetitions, truth, list(truths), y_score=scores)
    outcomes = [coverage(name, metric, found[metric], truths[metric]) for metric in truths]
    if classes == 2:
        delong = named_method(repetitions, 500, truth, "roc_auc", "delong", y_score=scores)
        if (n, auc) == (1000, 0.85):
            outcomes[0].extras["width / DeLong"] = width_ratio(found["roc_auc"], delong)
        outcomes.append(coverage(name, "control: plain DeLong", delong, truths["roc_auc"]))
    return outcomes


def ranking_cells():
    two = product(SIZES, (0.5, 0.1), (0.5, 0.85, 0.99), ("equal spread", "double spread", "ties"), [2])
    twenty_positives = product([200], [0.1], (0.85, 0.99), ["double spread"], [2])
    several = product(SIZES, [0.1], (0.5, 0.85, 0.99), ["equal spread"], [4])
    return [partial(ranking_cell, *cell) for cell in (*two, *twenty_positives, *several)]


def ranking_limits(outcomes):
    outcomes, controls = split_controls(outcomes)
    ratios = [outcome.extras["width / DeLong"] for outcome in outcomes if "width / DeLong" in outcome.extras]
    limits = []
    for metric in ("roc_auc", "average_precision", "partial_auc"):
        limits += coverage_limits(metric, [outcome for outcome in outcomes if outcome.metric == metric], 92, 95, 98.5)
    return [
        *limits,
        Limit(f"roc_auc: mean width / DeLong at 0.85, n = 1000 (widest {max(ratios):.2f})", np.mean(ratios), most=1.1),
        control_limit("plain DeLong", controls["plain DeLong"], 92),
    ]


def regression_cell(n, noise, seed, repetitions=REPETITIONS):
    name = f"n={n} {noise}"
    rng = generator(seed, name)
    draw, mae, mse = {
        "normal": (rng.normal, np.sqrt(2 / np.pi), 1),
        "Laplace": (rng.laplace, 1, 2),
        "t5": (partial(rng.standard_t, 5), 4 * np.sqrt(5) / (3 * np.pi), 5 / 3),
    }[noise]
    predicted = 2 * rng.normal(size=n * repetitions)
    truths = {"mae": mae, "rmse": np.sqrt(mse), "r2": 4 / (4 + mse)}
    found = by_repetition(repetitions, predicted + draw(size=len(predicted)), list(truths), y_pred=predicted)
    return [coverage(name, metric, found[metric], truths[metric]) for metric in truths]


def regression_cells():
    return [partial(regression_cell, *cell) for cell in product(SIZES, ("normal", "Laplace", "t5"))]


def regression_limits(outcomes):
    lenient = [outcome for outcome in outcomes if outcome.metric == "rmse" and "normal" not in outcome.cell]
    strict = [outcome for outcome in outcomes if outcome not in lenient]
    mean = coverage_limits("regression", outcomes, 90, 93)[1]
    return [
        coverage_limits("regression", strict, 92, 93)[0],
        coverage_limits("rmse, not normal", lenient, 90, 0)[0],
        mean,
    ]


def probability_cell(n, prevalence, separation, seed, repetitions=REPETITIONS):
    """The probabilities are the true ones, so the calibration slope is 1 and the intercept 0."""
    name = f"n={n} prevalence={prevalence} separation={separation}"
    rng = generator(seed, name)

    def chance(truth):
        x = rng.normal(size=len(truth)) + separation * (truth - 0.5)
        return special.expit(separation * x + special.logit(prevalence))

    fresh = rng.random(_FRESH_ROWS) < prevalence
    population = fresh, chance(fresh)
    truths = {"log_loss": reference.log_loss(*population), "brier": reference.brier_score_loss(*population)}
    if n * prevalence >= 50:
        truths.update(calibration_slope=1, calibration_intercept=0)
    truth = draw_classes(rng, [1 - prevalence, prevalence], n, repetitions)
    found = by_repetition(repetitions, truth, list(truths), y_score=chance(truth))
    return [coverage(name, metric, found[metric], truths[metric]) for metric in truths]


def probability_cells():
    return [partial(probability_cell, *cell) for cell in product(SIZES, (0.5, 0.1), (0.5, 1.5, 3.3))]


def probability_limits(outcomes):
    return coverage_limits("probability metrics", outcomes, 92, 94.5, 98.5)


def clustered_cell(n_groups, rows_each, weights, seed, repetitions=REPETITIONS):
    """Groups differ in prevalence and in how well they are predicted."""
    name = f"{n_groups} groups of {rows_each}, {weights} weights"
    rng = generator(seed, name)

    def draw(count):
        group = np.repeat(np.arange(count), rows_each)
        truth = (rng.random(len(group)) < rng.beta(4, 6, count)[group]) * 1
        scores = special.expit((truth - 0.5) * rng.normal(1.5, 0.7, count)[group] + rng.normal(size=len(group)))
        weight = {"no": np.ones(len(group)), "lognormal": rng.lognormal(size=len(group)), "class": 10.0 - 9 * truth}[
            weights
        ]
        return truth, scores, weight, group

    truth, scores, weight, _ = draw(_FRESH_ROWS // rows_each)
    said = {
        "accuracy": scores >= 0.5,
        "recall": scores >= 0.5,
        "f1": scores >= 0.5,
        "balanced_accuracy": scores >= 0.5,
        "roc_auc": scores,
    }
    truths = {
        metric: getattr(reference, f"{metric}_score")(truth, said[metric], sample_weight=weight) for metric in said
    }
    truths["brier"] = reference.brier_score_loss(truth, scores, sample_weight=weight)
    truth, scores, weight, group = draw(n_groups * repetitions)
    found = by_repetition(
        repetitions, truth, list(truths), y_score=scores, sample_weight=weight, groups=group if rows_each > 1 else None
    )
    outcomes = [coverage(name, metric, found[metric], truths[metric]) for metric in truths]
    if rows_each > 1 and weights == "no":
        naive = by_repetition(repetitions, truth, ["accuracy"], y_score=scores)["accuracy"]
        outcomes.append(coverage(name, "control: rows as independent", naive, truths["accuracy"]))
    return outcomes


def clustered_cells():
    return [
        partial(clustered_cell, *size, weights)
        for size in ((10, 50), (30, 20), (100, 5), (200, 1))
        for weights in ("no", "lognormal", "class")
    ]


def clustered_limits(outcomes):
    outcomes, controls = split_controls(outcomes)
    return [
        *coverage_limits("groups and weights", outcomes, 92, 94.5, 98.5),
        control_limit("rows as independent", controls["rows as independent"], 92),
    ]
