"""Effect sizes and rank tests on small samples of skewed, bounded scores. The truth is for new people."""

from functools import partial
from itertools import product

import numpy as np
from scipy import special, stats

from benchmarks.coverage import cells
from heldout.ux.stats import differences, wilcoxon

REPETITIONS = 1000
FRESH_PEOPLE = 200_000
CORRELATION = 0.5
# Each turns a normal liking for the product into a score.
SCORES = {
    "SUS near its top": lambda liking, rng: 2.5 * np.round(40 * special.expit(1.8 + 1.3 * liking)),
    "SUS, one in ten reversed": lambda liking, rng: np.abs(
        100 * (rng.random(liking.shape) < 0.1) - 2.5 * np.round(40 * special.expit(1 + liking))
    ),
    "SEQ": lambda liking, rng: np.round(5.4 + 1.3 * liking).clip(1, 7),
    "TLX near its floor": lambda liking, rng: 5 * np.round(20 * special.expit(-1.6 - 1.1 * liking)),
    "errors": lambda liking, rng: 1.0 * rng.poisson(np.exp(0.2 - 0.6 * liking)),
}


def sample(score, sizes, shift, rng):
    """One size stands for the same people in both conditions."""
    a, b = rng.normal(size=sizes[0]), rng.normal(size=sizes[-1])
    if len(sizes) == 1:
        b = CORRELATION * a + np.sqrt(1 - CORRELATION**2) * b
    return SCORES[score](a + shift, rng), SCORES[score](b, rng)


def true_effects(score, sizes, shift, rng):
    a, b = sample(score, [FRESH_PEOPLE] * len(sizes), shift, rng)
    if len(sizes) == 1:
        changes = (a - b)[a != b]
        ranks = stats.rankdata(np.abs(changes))
        return (a - b).mean() / (a - b).std(), np.sign(changes) @ ranks / ranks.sum()
    pooled = np.average([a.var(), b.var()], weights=np.subtract(sizes, 1))
    return (a.mean() - b.mean()) / np.sqrt(pooled), 2 * stats.mannwhitneyu(a, b).statistic / FRESH_PEOPLE**2 - 1


def effects(score, sizes, shift, seed, repetitions=REPETITIONS):
    design = f"{score}, {' and '.join(map(str, sizes))} people, shift {shift}"
    rng = cells.generator(seed, design)
    tests = {"d_z": differences.paired_t, "paired rank-biserial": wilcoxon.signed_rank}
    if len(sizes) == 2:
        tests = {"Hedges' g": differences.welch_t, "rank-biserial": wilcoxon.rank_sum}
    samples = [sample(score, sizes, shift, rng) for _ in range(repetitions)]
    outcomes = []
    for (name, test), truth in zip(tests.items(), true_effects(score, sizes, shift, rng), strict=True):
        if shift:
            found = [test(a, b, 0.95).effect for a, b in samples]
            ends = [cells.ends(one.size) if one else [np.nan] * 3 for one in found]
            outcomes.append(cells.coverage(design, name, ends, truth))
        elif "rank" in name:
            outcomes.append(cells.false_winners(design, test.__name__, [test(*pair, 0.95).p_value for pair in samples]))
    return outcomes


DESIGNS = [partial(effects, *design) for design in product(SCORES, [(8,), (20,), (8, 8), (20, 8)], (0, 0.5, 1.3))]
