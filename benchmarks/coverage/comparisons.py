"""How often a comparison finds a winner: between equal learners (its size), and between unequal ones (its power)."""

from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import heldout
from benchmarks.coverage.cells import Limit, Outcome, generator, split_controls
from benchmarks.coverage.learners import LEARNERS, Learner
from benchmarks.coverage.plans import PLANS, metrics_of, numbers
from benchmarks.coverage.worlds import Gaussian

REPETITIONS = 500


class Tree(Learner):
    def fit(self, X, y):
        self.tree = DecisionTreeClassifier(random_state=0).fit(self._own(X), y, check_input=False)
        return self

    def predict(self, X):
        return self.tree.predict(self._own(X), check_input=False)

    def _own(self, X):
        return np.ascontiguousarray(X[:, self.columns], dtype=np.float32)


def fitted_cell(plan, learner, n, world, handicap, seed, repetitions=REPETITIONS):
    """Two learners see separate halves of the features. The second loses `handicap` of its features."""
    name = f"{'power' if handicap else 'size'}: {plan}, {learner}, n={n}, {world}"
    rng, metrics, half = generator(seed, name), metrics_of(learner, plan), world.columns // 2
    kind = Tree if learner == "tree" else LEARNERS[learner]
    models = {"a": kind(slice(half)), "b": kind(slice(half + handicap, None))}
    p_values = {}
    for repetition in range(repetitions):
        X, y, options = world.draw(rng, n)
        result = heldout.evaluate(models, X, y, cv=PLANS[plan], random_state=repetition, n_jobs=1, **options)
        for metric in metrics:
            p_values.setdefault(metric, []).append(result.compare("a", "b", metric).p_value)
        if plan == "5x10" and n // world.group_size > 10:
            p_values.setdefault("control: corrected t", []).append(
                result.compare("a", "b", metrics[0], test="corrected-t").p_value
            )
        if "groups" in options:
            once = result.predictions.query("repeat == 0")
            said = {model: rows.y_pred.to_numpy() for model, rows in once.groupby("model")}
            by_row = heldout.score(once.query("model == 'a'").y_true.to_numpy(), said).compare("a", "b", metrics[0])
            p_values.setdefault("control: rows as independent", []).append(by_row.p_value)
    return [
        Outcome(name, metric, int(np.sum(np.array(found) < 0.05)), repetitions) for metric, found in p_values.items()
    ]


def fixed_cell(n, prevalence, separation, seed, repetitions=4 * REPETITIONS):
    """Two equally good models with correlated scores, on a fixed test set."""
    name = f"size: test set, n={n}, prevalence={prevalence}, separation={separation}"
    rng = generator(seed, name)
    truth = (rng.random(n * repetitions) < prevalence) * 1
    common = separation * (truth - 0.5) + 0.7 * rng.normal(size=len(truth))
    scores = {model: 1 / (1 + np.exp(-common - 0.7 * rng.normal(size=len(truth)))) for model in "ab"}
    result = heldout.score(truth, y_score=scores, by=np.arange(len(truth)) // n)
    metrics = ("accuracy", "f1", "mcc", "roc_auc", "average_precision", "log_loss")
    return [
        Outcome(name, metric, int((result.comparisons(metric, by="segment").p_value < 0.05).sum()), repetitions)
        for metric in metrics
    ]


def comparison_cells():
    useless, useful = Gaussian(0), Gaussian(2)
    equal = [
        ("5x10", "LDA", 50, useless),
        ("5x10", "LDA", 200, useless),
        ("5x10", "LDA", 200, useful),
        ("5x10", "1-NN", 100, useful),
        ("5x10", "tree", 100, useful),
        ("5x10", "ridge", 100, numbers(1)),
        ("5x10", "LDA", 400, replace(useful, group_size=20)),
        ("2x5", "1-NN", 400, replace(useful, group_size=40)),
        ("10-fold", "LDA", 200, useless),
        ("holdout", "tree", 300, useful),
        ("20 holdouts", "LDA", 100, useless),
        (".632+", "LDA", 100, useless),
    ]
    unequal = [("5x10", "LDA", 200, useful), ("5x10", "1-NN", 200, useful), ("5x10", "tree", 100, Gaussian(3))]
    fixed = [(30, 0.5, 1.5), (100, 0.1, 1.5), (100, 0.5, 3.5), (1000, 0.1, 1.5)]
    return [
        *(partial(fitted_cell, *cell, 0) for cell in equal),
        *(partial(fitted_cell, *cell, 2) for cell in unequal),
        *(partial(fixed_cell, *cell) for cell in fixed),
    ]


def comparison_limits(outcomes):
    outcomes, controls = split_controls(outcomes)
    sizes = [outcome for outcome in outcomes if outcome.cell.startswith("size")]
    worst = max(sizes, key=lambda outcome: outcome.least)
    power = np.mean([one.rate for one in outcomes if one.cell.startswith("power") and one.metric == "accuracy"])
    their_power = np.mean([one.rate for one in controls["corrected t"] if one.cell.startswith("power")])
    their_size = max(one.rate for one in controls["corrected t"] if one.cell.startswith("size"))
    by_row = max(controls["rows as independent"], key=lambda outcome: outcome.least)
    return [
        Limit(
            f"size: lower bound of the worst of {len(sizes)} ({worst.rate:.1f} in {worst.cell}, {worst.metric})",
            worst.least,
            most=7,
        ),
        Limit("size: mean", np.mean([outcome.rate for outcome in sizes]), most=5),
        Limit(
            f"power {power:.1f} / that of corrected t, {their_power:.1f} (whose size reaches {their_size:.1f})",
            power / their_power,
            0.85,
        ),
        Limit(f"control, rows as independent: lower bound of the worst size ({by_row.rate:.1f})", by_row.least, 7),
    ]
