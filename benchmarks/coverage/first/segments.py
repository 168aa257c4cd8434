"""Scores all repetitions on a fixed test set in one call, as the segments of a table."""

import numpy as np

import heldout
from benchmarks.coverage.cells import coverage

REPETITIONS = 2000
FRESH_ROWS = 2_000_000
ENDS = ["value", "low", "high"]


def draw_classes(rng, shares, n, repetitions):
    """Samples hold at least two rows of each class."""
    counts = rng.multinomial(n, shares, repetitions)
    while (short := counts.min(axis=1) < 2).any():
        counts[short] = rng.multinomial(n, shares, short.sum())
    return np.concatenate([np.repeat(np.arange(len(shares)), row) for row in counts])


def by_repetition(repetitions, truth, names, **said):
    """A table of estimates for each metric."""
    segments = np.repeat(np.arange(repetitions), len(truth) // repetitions)
    table = heldout.score(truth, by=segments, metrics=list(names), **said).table("segment")
    return {name: table[table.metric == name] for name in names}


def outcomes(design, truths, repetitions, truth, **said):
    found = by_repetition(repetitions, truth, truths, **said)
    return [coverage(design, metric, found[metric][ENDS], truths[metric]) for metric in truths]
