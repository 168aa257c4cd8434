"""Leaderboards. Models differ only in their level, so the true ranks are those of the levels."""

from functools import partial

import numpy as np
from scipy import special, stats

import heldout
from benchmarks.coverage import cells
from benchmarks.coverage.second import groups
from benchmarks.coverage.second.contests import REPETITIONS, alike, named


def _related(levels, n, rng):
    """Standard normals for each model. Every third model is tuned from the same base, and is more like its kin."""
    of_base = alike(range(3), n, 0.7, rng)[np.arange(len(levels)) % 3]
    return np.sqrt(0.75) * of_base + np.sqrt(0.25) * rng.standard_normal(of_base.shape)


def exam(n, accuracies, rng):
    """Right or wrong answers to the same questions."""
    return {"values": named((_related(accuracies, n, rng) < special.ndtri(accuracies)[:, None]).astype(int))}


def repositories(count, accuracies, rng):
    """Coding tasks that are solved or not, about 15 from each repository. Each suits some models more than others."""
    group = groups.overdispersed(count, 15, rng)
    of_group, own = _related(accuracies, count, rng)[:, group], _related(accuracies, len(group), rng)
    is_solved = np.sqrt(0.2) * of_group + np.sqrt(0.8) * own < special.ndtri(accuracies)[:, None]
    return {"values": named(is_solved.astype(int)), "groups": group}


def chats(n, logits, rng):
    """A judge's marks from 1 to 10, which pile up near the top."""
    quality = special.expit(logits[:, None] + 1.3 * _related(logits, n, rng))
    return {"values": named(np.rint(1 + 9 * quality)), "bounds": (1, 10)}


def detectors(n, areas, rng):
    """Scores of binary classifiers, each with its area under the ROC curve."""
    y = rng.binomial(1, 0.3, n)
    scores = np.sqrt(2) * special.ndtri(areas)[:, None] * (y - 0.5) + _related(areas, n, rng)
    return {"y_true": y, "y_score": named(special.expit(scores))}


def design(name, call, metric, draw, levels, seed, repetitions=REPETITIONS):
    """All ranges of ranks must hold at once."""
    rng = cells.generator(seed, name)
    true = named(zip(stats.rankdata(-levels, "min"), stats.rankdata(-levels, "max"), strict=True))
    boards = [call(**draw(levels, rng), metrics=metric).leaderboard() for _ in range(repetitions)]
    return [cells.joint_coverage(name, metric, boards, true)]


MEAN, AREA = (heldout.measure, "mean"), (heldout.score, "roc_auc")

DESIGNS = [
    partial(design, name, *how, partial(draw, n), levels)
    for name, how, draw, n, levels in [
        ("20 tied models, 198 questions", MEAN, exam, 198, np.full(20, 0.45)),
        ("12 models half a point apart, 1000 questions", MEAN, exam, 1000, np.linspace(0.86, 0.805, 12)),
        ("5 tied models, 30 marked chats", MEAN, chats, 30, np.full(5, 1.4)),
        ("14 models in 3 tiers, 80 marked chats", MEAN, chats, 80, np.repeat([1.9, 1.4, 0.5], [4, 7, 3])),
        ("6 models in 2 tiers, 18 repositories", MEAN, repositories, 18, np.repeat([0.5, 0.38], [4, 2])),
        ("6 detectors, 4 of them tied, n = 300", AREA, detectors, 300, np.array([0.88, 0.88, 0.88, 0.88, 0.87, 0.82])),
    ]
]
