"""Values that are already scored: few items, nearly perfect scores, skew, runs, gold values and ranks."""

from functools import partial
from itertools import product

import numpy as np
from scipy import special

from benchmarks.coverage.cells import coverage, ends, false_winners, generator, joint_coverage
from heldout import measure, score

REPETITIONS = 1000
POPULATION = 2_000_000

# Each draws n items for two equally good models, and gives the bounds that a user would state.
KINDS = {
    "right or wrong, 0.7": (lambda rng, n: 1.0 * (rng.random((2, n)) < rng.beta(1.4, 0.6, n)), None),
    "right or wrong, 0.98": (lambda rng, n: 1.0 * (rng.random((2, n)) < rng.beta(4.9, 0.1, n)), None),
    "five samples, 0.6": (lambda rng, n: rng.binomial(5, rng.beta(0.6, 0.4, n), (2, n)) / 5, None),
    "five samples, 0.97": (lambda rng, n: rng.binomial(5, rng.beta(1.94, 0.06, n), (2, n)) / 5, None),
    "graded": (lambda rng, n: special.expit(rng.normal(size=n) + rng.normal(0, 0.6, (2, n))), None),
    "graded with failures": (lambda rng, n: rng.beta(12, 1.5, (2, n)) * (rng.random((2, n)) > 0.06), None),
    "ratings near the top": (lambda rng, n: rng.choice(5, (2, n), p=[0.02, 0.02, 0.04, 0.17, 0.75]) + 1.0, (1, 5)),
    "latency, sigma 0.5": (lambda rng, n: 300 * np.exp(rng.normal(0, 0.35, n) + rng.normal(0, 0.35, (2, n))), None),
    "latency, sigma 1": (lambda rng, n: 300 * np.exp(rng.normal(0, 0.7, n) + rng.normal(0, 0.7, (2, n))), None),
    "rewards": (lambda rng, n: rng.normal(size=n) + rng.standard_t(5, (2, n)), None),
}


def items_design(kind, n, seed, repetitions=REPETITIONS):
    design, (draw, bounds), found, pairs = f"{n} items, {kind}", KINDS[kind], [], []
    rng = generator(seed, design)
    for _ in range(repetitions):
        result = measure(dict(zip("ab", draw(rng, n), strict=True)), bounds=bounds)
        found.append(ends(result.estimate("mean", "a")))
        pairs.append(result.compare("a", "b").p_value)
    return [coverage(design, "mean", found, draw(rng, POPULATION).mean()), false_winners(design, "mean", pairs)]


def passing_design(n, shape, seed, repetitions=REPETITIONS):
    design, found = f"{n} items with 8 samples, beta{shape}", []
    rng = generator(seed, design)
    for _ in range(repetitions):
        right = rng.random((n, 8)) < rng.beta(*shape, (n, 1))
        found.append(ends(measure(right.ravel(), item=np.repeat(np.arange(n), 8)).estimate("pass@4")))
    return [coverage(design, "pass@4", found, 1 - special.beta(shape[0], shape[1] + 4) / special.beta(*shape))]


def _keys(runs, n):
    models, run = np.repeat(["a", "b"], np.multiply(runs, n)), np.repeat(np.arange(sum(runs)), n)
    return {"model": models, "run": run, "item": np.tile(np.arange(n), sum(runs))}


def runs_design(runs, seed_sd, n, seed, repetitions=REPETITIONS):
    """Two equally good recipes. A seed moves the chance of every item alike, on the probit scale."""
    design = f"{runs[0]} and {runs[1]} runs with a seed SD of {seed_sd}, {n} items"
    rng, sd = generator(seed, design), seed_sd / 0.25
    keys, found, aucs, pairs = _keys(runs, n), [], [], []
    for _ in range(repetitions):
        margin = 1 + rng.normal(size=n) + rng.normal(0, sd, (sum(runs), 1)) + rng.normal(0, 0.7, (sum(runs), n))
        result = measure((margin > 0).ravel(), **keys)
        found.append(ends(result.estimate("mean", "a")))
        pairs.append(result.compare("a", "b"))
        truth = np.arange(n) % 2
        scored = score(np.tile(truth, sum(runs)), y_score=(margin * (2 * truth - 1)).ravel(), **keys)
        aucs.append(ends(scored.estimate("roc_auc", "a")))
    return [
        coverage(design, "mean", found, special.ndtr(1 / np.sqrt(1.49 + sd**2))),
        coverage(design, "roc_auc", aucs, special.ndtr(2 / np.sqrt(2.98 + 4 * sd**2))),
        coverage(design, "difference", [ends(pair.difference) for pair in pairs], 0),
        false_winners(design, "mean", [pair.p_value for pair in pairs]),
    ]


def unsteady_design(runs, seed, repetitions=REPETITIONS):
    """The first recipe's seeds matter, and the second's hardly do."""
    design = f"{runs[0]} unsteady and {runs[1]} steady runs"
    rng, pairs = generator(seed, design), []
    for _ in range(repetitions):
        effects = rng.normal(0, np.repeat([0.3, 0.1], runs))[:, None]
        pairs.append(
            measure((effects + rng.normal(size=(sum(runs), 300))).ravel(), **_keys(runs, 300)).compare("a", "b")
        )
    return [false_winners(design, "mean", [pair.p_value for pair in pairs])]


def _judged(rng, n, share, misses, false_alarms):
    gold = rng.random((2, n)) < share
    return gold ^ (rng.random((2, n)) < np.where(gold, misses, false_alarms)), gold


def _rated(rng, n):
    gold = rng.beta(4, 2, (2, n))
    return (0.2 + 0.8 * gold + rng.normal(0, 0.1, (2, n))).clip(0, 1), gold


JUDGES = {
    "a good judge": partial(_judged, share=0.6, misses=0.03, false_alarms=0.08),
    "a lenient judge": partial(_judged, share=0.6, misses=0.0, false_alarms=0.4),
    "a useless judge": partial(_judged, share=0.6, misses=0.5, false_alarms=0.5),
    "a nearly perfect model": partial(_judged, share=0.95, misses=0.02, false_alarms=0.3),
    "graded": _rated,
}


def gold_design(judge, n_gold, n, seed, repetitions=REPETITIONS):
    design, found, pairs = f"{n_gold} gold values of {n}, {judge}", [], []
    rng = generator(seed, design)
    for _ in range(repetitions):
        judged, gold = JUDGES[judge](rng, n)
        gold = np.where(np.arange(n) < n_gold, gold, np.nan)
        result = measure(dict(zip("ab", judged, strict=True)), gold=dict(zip("ab", gold, strict=True)))
        found.append(ends(result.estimate("mean", "a")))
        pairs.append(result.compare("a", "b").p_value)
    truth = JUDGES[judge](rng, POPULATION)[1].mean()
    return [coverage(design, "mean", found, truth), false_winners(design, "mean", pairs)]


def ranks_design(n_models, step, n, is_graded, seed, repetitions=REPETITIONS):
    design = f"{n_models} models {step} apart, {n} {'graded' if is_graded else 'right or wrong'} items"
    rng, boards = generator(seed, design), []
    for _ in range(repetitions):
        margins = 0.8 - step * np.arange(n_models)[:, None] + rng.normal(size=n) + rng.normal(size=(n_models, n))
        boards.append(measure(dict(enumerate(special.expit(2 * margins) if is_graded else margins > 0))).leaderboard())
    ranks = {str(at): (at + 1, at + 1) if step else (1, n_models) for at in range(n_models)}
    return [joint_coverage(design, "rank", boards, ranks)]


VALUES = [
    *(partial(items_design, *design) for design in product(KINDS, (15, 50, 300))),
    *(partial(passing_design, *design) for design in product((15, 164), ((0.4, 0.8), (3, 0.7)))),
]
RUNS = [partial(runs_design, *design, 300) for design in product(((2, 2), (3, 3), (5, 3), (10, 10)), (0, 0.015, 0.05))]
RUNS += [partial(unsteady_design, runs) for runs in ((2, 2), (2, 3), (2, 10), (3, 3), (3, 10))]
GOLD = [
    *(partial(gold_design, judge, 50, 1000) for judge in JUDGES),
    *(partial(gold_design, judge, *sizes) for judge in JUDGES for sizes in ((15, 100), (200, 3000))),
]
RANKS = [partial(ranks_design, *design) for design in product((4, 15), (0, 0.05), (15, 300), (False, True))]
