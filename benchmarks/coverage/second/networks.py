"""Logits of neural networks. The truth is from a large sample, with each label's chance in place of a drawn one."""

from collections import namedtuple
from functools import cache, partial

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage.second.contests import alike, designs, named

# A network's logits are the true ones plus noise, times `sharpness`. With 1 and no noise, it is calibrated.
Network = namedtuple("Network", "sharpness noise")
BINS, BATCHES, ROWS_A_BATCH = 15, 10, 40_000
LONGEST, VOCABULARY = 40, 24
ALL = ["top_5_accuracy", "log_loss", "ece"]


def images(classes, ease, n, rng):
    """True logits of images. One class stands out, by much in clear images and by little in others."""
    logits = 1.3 * rng.standard_normal((n, classes))
    logits[np.arange(n), rng.integers(classes, size=n)] += rng.gamma(4, ease / 4, n)
    return logits


def sentences(count, rng):
    """True logits of next tokens, and which are not padding. Some texts are more predictable, and long ones most."""
    length = (4 + rng.negative_binomial(3, 0.2, (count, 1))).clip(max=LONGEST)
    ease = rng.gamma(6, 0.5 + 0.008 * length)[:, :, None] / 2
    logits = ease * rng.gumbel(size=(count, LONGEST, VOCABULARY)) - np.log1p(np.arange(VOCABULARY))
    return logits, np.arange(LONGEST) < length


def tokens(n, rng):
    """The true logits of about `n` tokens, from whole sentences."""
    logits, is_token = sentences(n // 16, rng)
    return logits[is_token]


def _outputs(logits, networks, rng):
    errors = alike(networks, logits.shape, 0.5, rng)
    return [sharpness * (logits + noise * error) for (sharpness, noise), error in zip(networks, errors, strict=True)]


def classified(population, n, networks, rng):
    """A test set whose labels are drawn from the true logits."""
    logits = population(n, rng)
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    return {"y_true": y, "y_score": named(_outputs(logits, networks, rng)), "logits": True}


def padded(count, networks, rng):
    """A batch of sentences as a language model's trainer has it, with -100 for padding."""
    logits, is_token = sentences(count, rng)
    y = np.where(is_token, (logits + rng.gumbel(size=logits.shape)).argmax(axis=2), -100)
    return {"y_true": y, "y_score": named(_outputs(logits, networks, rng)), "logits": True, "ignore": -100}


@cache
def _expected(population, network):
    rng, sums, gaps, rows = np.random.default_rng(0), np.zeros(2), np.zeros(BINS), 0
    for _ in range(BATCHES):
        logits = population(ROWS_A_BATCH, rng)
        logs = special.log_softmax(_outputs(logits, [network], rng)[0], axis=1)
        chances, confidence = special.softmax(logits, axis=1), np.exp(logs.max(axis=1))
        best = np.take_along_axis(chances, np.argsort(-logs, axis=1)[:, :5], axis=1)
        sums += best.sum(), -(chances * logs).sum()
        gaps += np.bincount(np.ceil(BINS * confidence).astype(int) - 1, best[:, 0] - confidence, BINS)
        rows += len(logits)
    return dict(zip(ALL, np.r_[sums, np.abs(gaps).sum()] / rows, strict=True))


def truth(population, metrics, network):
    return {metric: _expected(population, network)[metric] for metric in metrics}


TEN, THIRTY, FIFTY = partial(images, 10, 6), partial(images, 30, 7.5), partial(images, 50, 8)
CALIBRATED, SCALED, OVERCONFIDENT = Network(1, 0), Network(0.93, 0.6), Network(1.6, 0.6)
# Label smoothing leaves this one as far off as OVERCONFIDENT on ten classes, in the other direction.
SMOOTHED = Network(0.7182465, 0.6)

DESIGNS = designs(
    heldout.score,
    [
        (f"{name}, n = {n}", partial(classified, population, n), partial(truth, population, metrics), networks)
        for name, population, n, metrics, networks in [
            ("Calibrated, 10 classes", TEN, 1000, ALL, [CALIBRATED]),
            ("Overconfident, 50 classes", FIFTY, 600, ALL, [OVERCONFIDENT]),
            (
                "After temperature scaling and before, 10 classes",
                TEN,
                800,
                ["log_loss", "ece"],
                [SCALED, OVERCONFIDENT],
            ),
            ("Equally overconfident, 30 classes", THIRTY, 250, ALL, [OVERCONFIDENT, OVERCONFIDENT]),
            ("Equal after temperature scaling, 10 classes", TEN, 1500, ["ece"], [SCALED, SCALED]),
            ("Overconfident or as underconfident, 10 classes", TEN, 500, ["ece"], [OVERCONFIDENT, SMOOTHED]),
        ]
    ]
    + [("35 padded sentences", partial(padded, 35), partial(truth, tokens, ALL), [Network(1.2, 0.7)])],
)
