"""A value for each item, as in evaluations of language models. Every truth is exact."""

from functools import partial

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage.second import groups
from benchmarks.coverage.second.contests import alike, betas, designs, its_mean, named

RETRIED, PROBLEM_CONCENTRATION = 0.03, 0.7


def questions(n, accuracies, rng):
    """Answers that are right or wrong. Models tend to miss the same questions."""
    return {"values": named((alike(accuracies, n, 0.6, rng) < special.ndtri(accuracies)[:, None]).astype(int))}


def summaries(n, means, rng):
    """An overlap with a reference text, from 0 to 1."""
    return {"values": named(betas(means, 7, alike(means, n, 0.65, rng)))}


def samples(n, each, concentration, means, rng):
    """Several tries at each prompt. Most prompts are passed nearly always or nearly never."""
    item = np.repeat(np.arange(n), each)
    rates = betas(means, concentration, alike(means, n, 0.75, rng))
    return {"values": named(rng.binomial(1, rates[:, item])), "item": item}


def pass_at(mean):
    passes, fails = PROBLEM_CONCENTRATION * mean, PROBLEM_CONCENTRATION * (1 - mean)
    return {f"pass@{k}": 1 - special.beta(passes, fails + k) / special.beta(passes, fails) for k in (1, 5, 10)}


def faithfulness(n, means, rng):
    """The share of an answer's claims that its sources support, which is mostly all of them."""
    claims = 2 + rng.poisson(5, (len(means), n))
    return {"values": named(rng.binomial(claims, betas(means, 8, alike(means, n, 0.4, rng))) / claims)}


def ratings(n, shares, rng):
    """Ratings from 1 to 5. Each model has its own shares of them."""
    quantiles = special.ndtr(alike(shares, n, 0.5, rng))
    stars = [1 + np.searchsorted(np.cumsum(share)[:-1], row) for share, row in zip(shares, quantiles, strict=True)]
    return {"values": named(stars), "bounds": (1, 5)}


def mean_rating(shares):
    return {"mean": np.dot(shares, [1, 2, 3, 4, 5])}


def latencies(n, means, rng):
    """Seconds to answer, which follow the answer's lognormal length. A few calls are retried, at thrice the time."""
    length = np.exp(0.75 * alike(means, n, 0.7, rng) - 0.75**2 / 2)
    retries = np.where(rng.random(length.shape) < RETRIED, 3, 1) / (1 + 2 * RETRIED)
    return {"values": named(np.array(means)[:, None] * (0.15 + 0.85 * length) * retries), "best": "low"}


def passages(count, accuracies, rng):
    """About seven questions on each passage. Passages differ in how hard they are, and in which model they suit."""
    passage = groups.overdispersed(count, 7, rng)
    of_passage, own = alike(accuracies, count, 0.65, rng)[:, passage], alike(accuracies, len(passage), 0.5, rng)
    is_right = np.sqrt(0.3) * of_passage + np.sqrt(0.7) * own < special.ndtri(accuracies)[:, None]
    return {"values": named(is_right.astype(int)), "groups": passage}


# Both have a mean of 4.77, but only the first ever fails badly.
ERRATIC, STEADY = (0.01, 0.01, 0.03, 0.10, 0.85), (0, 0, 0.02, 0.19, 0.79)

DESIGNS = designs(
    heldout.measure,
    [
        ("15 questions, equal models", partial(questions, 15), its_mean, [0.7, 0.7]),
        ("15 graded summaries", partial(summaries, 15), its_mean, [0.44, 0.37]),
        ("220 questions, nearly all right", partial(questions, 220), its_mean, [0.988, 0.97]),
        ("70 prompts × 8 samples, nearly all safe, equal models", partial(samples, 70, 8, 2), its_mean, [0.98, 0.98]),
        ("55 answers, nearly all faithful", partial(faithfulness, 55), its_mean, [0.975, 0.95]),
        ("45 ratings, nearly all 5, equal means", partial(ratings, 45), mean_rating, [ERRATIC, STEADY]),
        ("90 latencies with retries", partial(latencies, 90), its_mean, [2.4, 3.1]),
        ("164 problems × 10 samples", partial(samples, 164, 10, PROBLEM_CONCENTRATION), pass_at, [0.46, 0.38]),
        ("Questions on 26 passages, equal models", partial(passages, 26), its_mean, [0.78, 0.78]),
    ],
)
