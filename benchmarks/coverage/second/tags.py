"""Several tags a row. The truth is scikit-learn's value on a large sample."""

from functools import cache, partial

import numpy as np
from scipy import special
from sklearn import metrics as sk

import heldout
from benchmarks.coverage.second.contests import alike, designs, named

LARGE = 300_000
OF_LABELS = {
    "f1_micro": partial(sk.f1_score, average="micro"),
    "f1_macro": partial(sk.f1_score, average="macro"),
    "f1_samples": partial(sk.f1_score, average="samples"),
    "hamming_loss": sk.hamming_loss,
    "accuracy": sk.accuracy_score,
}
OF_SCORES = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}


def _tagged(y, shares, separations, skills, rng):
    """Each model's probabilities. Some rows are unclear in all their tags, and to all models."""
    clarity, noises = rng.gamma(8, 1 / 8, (len(y), 1)), alike(skills, y.shape, 0.6, rng)
    gaps = [skill * separations for skill in skills]
    logits = [
        special.logit(shares) + gap * (gap * clarity * (y - 0.5) + noise)
        for gap, noise in zip(gaps, noises, strict=True)
    ]
    return {"y_true": y.astype(int), "y_score": named(special.expit(logits))}


def topics(count, n, skills, rng):
    """Articles with a main topic, and often the next one or others. Shares follow Zipf, and rare topics are harder."""
    shares, tag = 1 / np.arange(2, count + 2), np.arange(count)
    shares /= shares.sum()
    main = rng.choice(count, (n, 1), p=shares)
    y = (tag == main) | (rng.random((n, count)) < 0.5 * shares + 0.25 * (tag == main + 1))
    return _tagged(y, 1.7 * shares, np.linspace(3.4, 2.5, count), skills, rng)


def findings(n, skills, rng):
    """Eight findings in chest X-rays. They come together in ill patients, and about half of the images have none."""
    shares = np.array([0.25, 0.18, 0.12, 0.1, 0.07, 0.05, 0.035, 0.02])
    y = special.ndtri(shares) > alike(shares, n, 0.35, rng).T
    return _tagged(y, shares, np.array([1.6, 2.2, 1.4, 2.4, 1.8, 1.3, 2.1, 1.9]), skills, rng)


def toxicity(n, skills, rng):
    """Five kinds of abuse in comments. They are rare, and nearly nested."""
    shares = np.array([0.1, 0.055, 0.05, 0.012, 0.009])
    y = special.ndtri(shares) > alike(shares, n, 0.85, rng).T
    return _tagged(y, shares, np.array([3.4, 3.8, 3.3, 3.1, 3]), skills, rng)


@cache
def truth(population, metrics, skill):
    rows = population(LARGE, [skill], np.random.default_rng(0))
    y, score = rows["y_true"], rows["y_score"]["a"]
    return {m: OF_SCORES[m](y, score) if m in OF_SCORES else OF_LABELS[m](y, score >= 0.5) for m in metrics}


F1 = ("f1_micro", "f1_macro")

DESIGNS = designs(
    heldout.score,
    [
        (f"{name}, n = {n}", partial(population, n), partial(truth, population, metrics), skills)
        for name, population, n, metrics, skills in [
            ("6 topics", partial(topics, 6), 60, (*OF_LABELS, *OF_SCORES), [1]),
            ("25 topics, some rare", partial(topics, 25), 400, tuple(OF_LABELS), [1]),
            ("8 findings", findings, 500, (*F1, "hamming_loss", *OF_SCORES), [1]),
            ("5 kinds of abuse", toxicity, 1200, ("f1_macro", "accuracy", "average_precision"), [1]),
            ("10 topics, equal models", partial(topics, 10), 150, (*F1, "f1_samples", "accuracy"), [1, 1]),
            ("8 findings, equal models", findings, 250, ("hamming_loss", *OF_SCORES), [1, 1]),
            ("12 topics, unequal models", partial(topics, 12), 300, (*F1, "f1_samples"), [1, 0.9]),
        ]
    ],
)
