"""Model a against model b: false winners, coverage of the difference, and power."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special

import heldout
from benchmarks.coverage import cells
from benchmarks.coverage.first.varied import fitting, groups, populations, scoring, tables, truths
from benchmarks.coverage.first.varied.fitting import Real, Simulated
from benchmarks.coverage.first.varied.learners import ForwardSelection, Huber, NaiveBayes, PrincipalComponents, Stump


def mirrored(n, rng):
    """With even classes, one model's recall is the other's specificity. Both find the same rows hard."""
    y, difficulty = rng.integers(2, size=n), rng.logistic(size=n)
    ease = {"a": np.where(y, 2.8, 1.2), "b": np.where(y, 1.2, 2.8)}
    return {
        "y_true": y,
        "y_pred": {model: np.where(rng.logistic(ease[model], 0.4) > difficulty, y, 1 - y) for model in ease},
    }


def retrained(n, noise_a, noise_b, rng):
    """Each model has the true logit plus noise of its own. With equal noise, they are exchangeable."""
    logit = rng.gumbel(-2.3, 1.4, n).clip(max=8)
    y_score = {"a": special.expit(rng.logistic(logit, noise_a)), "b": special.expit(rng.logistic(logit, noise_b))}
    y_pred = {model: (risk >= 0.5).astype(int) for model, risk in y_score.items()}
    return {"y_true": rng.binomial(1, special.expit(logit)), "y_pred": y_pred, "y_score": y_score}


def by_site(draw_sizes, advantage, rng):
    """Each model suits some groups better than the other does. With no advantage, they are exchangeable."""
    sizes = draw_sizes(rng)
    group = groups.members(sizes)
    y, difficulty = rng.binomial(1, 0.35, len(group)), rng.logistic(size=len(group))
    y_pred = {}
    for model, best in {"a": 2.3 + advantage, "b": 2.3}.items():
        ease = best - rng.gamma(2, 0.3, len(sizes))
        y_pred[model] = np.where(rng.logistic(ease[group], 0.4) > difficulty, y, 1 - y)
    return {"y_true": y, "y_pred": y_pred, "groups": group}


def steady_and_erratic(n, half_range, rng):
    """Model a has uniform errors, and b has centred exponential ones, whose RMSE is 1 and whose MAE is 2 / e."""
    y = rng.gamma(6, 1, n)
    return {
        "y_true": y,
        "y_pred": {"a": y + rng.uniform(-half_range, half_range, n), "b": y + 1 - rng.exponential(1, n)},
    }


def _compared(draw, metrics, rng, repetitions):
    results = scoring.evaluations(draw, metrics, rng, repetitions)
    table = pd.concat(result.comparisons(metric, by="segment") for result in results for metric in metrics)
    # A table may put either model first.
    is_reversed = (table["a"] == "b").to_numpy()
    table.loc[is_reversed, ["value", "low", "high"]] = -table.loc[is_reversed, ["value", "high", "low"]].to_numpy()
    return table


def equal_on_test_set(name, draw, metrics, seed, repetitions=scoring.REPETITIONS):
    """Two fixed models whose metrics are equal in the population."""
    table = _compared(draw, metrics, cells.generator(seed, name), repetitions)
    return [cells.false_winners(name, metric, table.loc[table["metric"] == metric, "p_value"]) for metric in metrics]


def unequal_on_test_set(name, draw, metrics, seed, repetitions=scoring.REPETITIONS):
    """Two fixed models, whose true difference comes from a very large fresh sample."""
    rng = cells.generator(seed, name)
    fresh, table = scoring.population(draw, rng), _compared(draw, metrics, rng, repetitions)
    true = {metric: truths.of_rows(metric, fresh, "a") - truths.of_rows(metric, fresh, "b") for metric in metrics}
    return [cells.coverage(name, metric, scoring.ends(table, metric), true[metric]) for metric in metrics]


def _cross_validations(population, n, a, b, cv, metrics, rng, repetitions):
    for _ in range(repetitions):
        rows = population.sample(n, rng)
        yield rows, heldout.evaluate({"a": a, "b": b}, **fitting.arguments(rows, rng), cv=cv, metrics=metrics)


def equal_learners(name, population, n, a, b, cv, metrics, seed, repetitions=2 * fitting.REPETITIONS):
    """One learner on two exchangeable sets of features, so that neither is better on average over training sets."""
    runs = _cross_validations(population, n, a, b, cv, metrics, cells.generator(seed, name), repetitions)
    p_values = np.array([[result.compare("a", "b", metric).p_value for metric in metrics] for _, result in runs])
    return [cells.false_winners(name, metric, p_values[:, i]) for i, metric in enumerate(metrics)]


def unequal_learners(name, population, n, a, b, cv, metric, seed, repetitions=2 * fitting.REPETITIONS):
    """Power against corrected t, and coverage of the difference between the models fitted to all rows."""
    rng, found, of_corrected_t, true = cells.generator(seed, name), [], [], []
    for rows, result in _cross_validations(population, n, a, b, cv, [metric], rng, repetitions):
        found.append(result.compare("a", "b", metric))
        of_corrected_t.append(result.compare("a", "b", metric, test="corrected-t").p_value)
        fresh = population.fresh(n, rng)
        of_a, of_b = (truths.of_model(metric, fitting.fitted(learner, rows), fresh) for learner in (a, b))
        true.append(of_a - of_b)
    return [
        cells.power(name, metric, [comparison.p_value for comparison in found], of_corrected_t),
        cells.coverage(name, metric, [cells.ends(comparison.difference) for comparison in found], np.array(true)),
    ]


DESIGNS = [
    partial(
        equal_on_test_set,
        "Sensitive against specific, n = 160",
        partial(mirrored, 160),
        ["accuracy", "balanced_accuracy", "mcc"],
    ),
    partial(
        equal_on_test_set,
        "One recipe trained twice, n = 450",
        partial(retrained, 450, 0.25, 0.25),
        ["f1", "roc_auc", "average_precision", "log_loss"],
    ),
    partial(
        equal_on_test_set,
        "Equal over 16 sites of lognormal size",
        partial(by_site, partial(groups.lognormal_sizes, 16, 25, 0.9), 0),
        ["accuracy", "f1"],
    ),
    partial(
        equal_on_test_set,
        "Steady against erratic, equal RMSE, n = 200",
        partial(steady_and_erratic, 200, np.sqrt(3)),
        ["rmse", "r2"],
    ),
    partial(
        equal_on_test_set,
        "Steady against erratic, equal MAE, n = 60",
        partial(steady_and_erratic, 60, 4 / np.e),
        ["mae"],
    ),
    partial(
        unequal_on_test_set,
        "Less against more noise, n = 260",
        partial(retrained, 260, 0.2, 0.6),
        ["f1", "roc_auc", "brier"],
    ),
    partial(
        unequal_on_test_set,
        "Unequal over 35 sites",
        partial(by_site, partial(groups.geometric_sizes, 35, 14), 0.5),
        ["accuracy", "recall"],
    ),
    partial(
        equal_learners,
        "10-fold, naive Bayes on either half of the markers, n = 140",
        Simulated(populations.markers),
        140,
        NaiveBayes(slice(3)),
        NaiveBayes(slice(3, 6)),
        10,
        ["accuracy", "roc_auc", "brier"],
    ),
    partial(
        equal_learners,
        "Default plan, Huber on either half of the features, n = 100",
        Simulated(populations.factors),
        100,
        Huber(slice(6)),
        Huber(slice(6, 12)),
        "auto",
        ["mae", "rmse"],
    ),
    partial(
        unequal_learners,
        "Default plan, naive Bayes against a stump, n = 150",
        Simulated(populations.markers),
        150,
        NaiveBayes(),
        Stump(),
        "auto",
        "accuracy",
    ),
    partial(
        unequal_learners,
        "10-fold, one component against forward selection, n = 90",
        Simulated(populations.factors),
        90,
        PrincipalComponents(1),
        ForwardSelection(3),
        10,
        "rmse",
    ),
    partial(
        unequal_learners,
        "3 × 5-fold, delivery times with and without the day, n = 120",
        Real(tables.deliveries),
        120,
        Huber(),
        Huber(slice(2)),
        "3x5",
        "mae",
    ),
]
