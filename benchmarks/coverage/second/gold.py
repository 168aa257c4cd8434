"""A judge's values, with gold ones for a few random items. The truth is exact, and is the mean of the gold values."""

from functools import partial

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage.second.contests import alike, betas, designs, named


def _labelled(judged, gold, labels, rng):
    """The same items are labelled for every model."""
    is_labelled = rng.permutation(gold.shape[1]) < labels
    return {"values": named(judged), "gold": named(np.where(is_labelled, gold, np.nan))}


def verdicts(n, labels, models, rng):
    """A judge passes or fails answers, and tends to err on the same questions for both models.

    A model has an accuracy, and the chances that the judge passes a right answer of it and a wrong one.
    """
    accuracy, if_right, if_wrong = np.transpose(models)[:, :, None]
    is_right = alike(models, n, 0.55, rng) < special.ndtri(accuracy)
    passes = alike(models, n, 0.4, rng) < special.ndtri(np.where(is_right, if_right, if_wrong))
    return _labelled(passes.astype(int), is_right, labels, rng)


def stars(n, labels, models, rng):
    """Ratings from 1 to 5. A model has a mean gold rating, and a number of stars that the judge adds to it."""
    mean, leniency = np.transpose(models)
    gold = 1 + rng.binomial(4, betas((mean - 1) / 4, 4, alike(models, n, 0.6, rng)))
    judged = np.rint(1 + 0.75 * gold + leniency[:, None] + 0.6 * alike(models, n, 0.3, rng)).clip(1, 5)
    return _labelled(judged, gold, labels, rng) | {"bounds": (1, 5)}


def translations(n, labels, models, rng):
    """Quality from 0 to 1, and a learned metric that squeezes it. A model has a mean, and the metric's bias for it."""
    mean, bias = np.transpose(models)
    gold = betas(mean, 5, alike(models, n, 0.5, rng))
    judged = special.expit(2.5 * gold - 0.6 + bias[:, None] + 0.45 * alike(models, n, 0.5, rng))
    return _labelled(judged, gold, labels, rng)


def gold_mean(model):
    return {"mean": model[0]}


DESIGNS = designs(
    heldout.measure,
    [
        (f"{name}, {labels} gold of {n}", partial(draw, n, labels), gold_mean, models)
        for name, draw, n, labels, models in [
            ("A good judge", verdicts, 1000, 50, [(0.72, 0.96, 0.1), (0.64, 0.96, 0.1)]),
            ("A poor judge, equal models", verdicts, 600, 50, [(0.55, 0.75, 0.48), (0.55, 0.75, 0.48)]),
            ("A judge that favours one of equal models", verdicts, 800, 55, [(0.66, 0.98, 0.45), (0.66, 0.88, 0.15)]),
            ("A fair judge", verdicts, 300, 20, [(0.78, 0.92, 0.22), (0.65, 0.92, 0.22)]),
            ("A lenient judge of strong models", verdicts, 3000, 200, [(0.92, 0.99, 0.5), (0.88, 0.99, 0.4)]),
            ("Stars that favour one of equal models", stars, 500, 50, [(3.8, 0.5), (3.8, 0.1)]),
            ("A learned metric of translations", translations, 1500, 48, [(0.8, 0), (0.74, 0.2)]),
        ]
    ],
)
