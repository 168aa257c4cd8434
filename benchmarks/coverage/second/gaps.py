"""One fixed model in two segments, a and b. A `draw(rng)` gives a dict of arguments of `heldout.score`, with `by`."""

from functools import partial

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage import cells
from benchmarks.coverage.first.varied import scoring, truths
from benchmarks.coverage.first.varied.tables import sample
from benchmarks.coverage.second import groups, tables

REPETITIONS = 1000
SCALES = {"difference": np.subtract, "ratio": np.divide}


def _segments(is_a):
    return np.where(is_a, "a", "b")


def applicants(n, share, prevalences, separations, rng):
    """Segment a has `share` of the rows. Each segment has its own prevalence, and its own gap between the classes."""
    is_a = rng.random(n) < share
    y = rng.binomial(1, np.where(is_a, *prevalences))
    risk = special.expit(rng.logistic(np.where(is_a, *separations) * y - 1.1, 0.6))
    return {"y_true": y, "y_pred": (risk >= 0.5).astype(int), "y_score": risk, "by": _segments(is_a)}


def surveyed(n, rng):
    """Segment a was oversampled, and the weights also make up for non-response, which depends on the class."""
    rows = applicants(n, 0.4, (0.4, 0.3), (1.6, 2.2), rng)
    weight = np.where(rows["by"] == "a", 1, 4) * np.where(rows["y_true"], 1.8, 1)
    return rows | {"sample_weight": weight * rng.gamma(4, 1 / 4, n)}


def real(table, n, column, cut, rng):
    """Segment a is where a standardised feature is over `cut`."""
    X = tables.load(table)["X"]
    # The population is the rows that the fixed model was not fitted to.
    rows = sample(tables.predicted(table) | {"by": X[np.arange(len(X)) % 4 != 0, column]}, n, rng)
    return rows | {"by": _segments(rows["by"] > cut)}


def regions(counts, factor, rng):
    """Each farm lies in one segment. Errors in a are `factor` times those in b."""
    rows = groups.farms(groups.overdispersed(sum(counts), 12, rng), rng)
    is_a = rows["groups"] < counts[0]
    errors = np.where(is_a, factor, 1) * (rows["y_true"] - rows["y_pred"])
    return rows | {"y_true": rows["y_pred"] + errors, "by": _segments(is_a)}


def scanners(counts, rng):
    """Each slide went through one of two scanners, which are equally good."""
    rows = groups.slides(groups.overdispersed(sum(counts), 15, rng), rng)
    return rows | {"by": _segments(rows["groups"] < counts[0])}


def recordings(speakers, error_rates, rng):
    """Speakers have rows in both segments, in shares of their own. Those who are hard in one tend to be in both."""
    speaker = groups.overdispersed(speakers, 24, rng)
    is_a = rng.random(len(speaker)) < rng.beta(3, 5, speakers)[speaker]
    hardness = rng.gamma(3, 1 / 3, (speakers, 1)) * rng.uniform(0.6, 1.4, (speakers, 2))
    y = rng.binomial(1, 0.4, len(speaker))
    is_wrong = rng.random(len(y)) < np.where(is_a, *(hardness * error_rates)[speaker].T)
    return {"y_true": y, "y_pred": y ^ is_wrong, "groups": speaker, "by": _segments(is_a)}


def true_values(draw, metric_names, rng):
    """Each metric in a and in b, on a very large fresh sample."""
    fresh = scoring.population(draw, rng)
    parts = [{key: column[fresh["by"] == segment] for key, column in fresh.items()} for segment in "ab"]
    return {metric: [truths.of_rows(metric, part) for part in parts] for metric in metric_names}


def _gaps(draw, asked, rng, repetitions):
    """For each metric and scale, the gap in each repetition."""
    results = (heldout.score(**draw(rng), metrics=list(dict(asked))) for _ in range(repetitions))
    found = [[result.gap(metric, "a", "b", scale=scale) for metric, scale in asked] for result in results]
    return zip(asked, zip(*found, strict=True), strict=True)


def unequal(name, draw, differences, ratios, seed, repetitions=REPETITIONS):
    rng = cells.generator(seed, name)
    asked = [(metric, "difference") for metric in differences] + [(metric, "ratio") for metric in ratios]
    true = true_values(draw, dict(asked), rng)
    return [
        cells.coverage(
            f"{name}, {scale}", metric, [cells.ends(g.difference) for g in gaps], SCALES[scale](*true[metric])
        )
        for (metric, scale), gaps in _gaps(draw, asked, rng, repetitions)
    ]


def equal(name, draw, metrics, seed, repetitions=REPETITIONS):
    found = _gaps(draw, [(metric, "difference") for metric in metrics], cells.generator(seed, name), repetitions)
    return [cells.false_winners(name, metric, [gap.p_value for gap in gaps]) for (metric, _), gaps in found]


DESIGNS = [
    *(
        partial(unequal, name, draw, differences, ratios)
        for name, draw, differences, ratios in [
            (
                "A minority of 12%, n = 700",
                partial(applicants, 700, 0.12, (0.3, 0.4), (1.5, 2.2)),
                ["recall", "roc_auc"],
                ["precision"],
            ),
            ("Two halves, n = 140", partial(applicants, 140, 0.5, (0.5, 0.35), (1.7, 2.4)), ["f1"], ["accuracy"]),
            ("Survey weights, n = 450", partial(surveyed, 450), ["accuracy"], ["recall"]),
            ("Deaths of the oldest and the rest, n = 500", partial(real, "deaths", 500, 0, 1), ["roc_auc"], ["brier"]),
            ("Race times by sex, n = 160", partial(real, "race times", 160, 1, 0), ["rmse"], ["mae"]),
            ("10 farms against 26", partial(regions, (10, 26), 1.4), ["mae"], ["rmse"]),
            ("28 speakers in noise and in quiet", partial(recordings, 28, (0.2, 0.1)), ["accuracy", "f1"], ["recall"]),
        ]
    ),
    *(
        partial(equal, name, draw, metrics)
        for name, draw, metrics in [
            (
                "Equal but for prevalence, a minority of 15%, n = 500",
                partial(applicants, 500, 0.15, (0.25, 0.45), (2, 2)),
                ["recall", "roc_auc"],
            ),
            ("Equal regions, 8 farms against 30", partial(regions, (8, 30), 1), ["rmse"]),
            ("Equal scanners, 15 slides against 45", partial(scanners, (15, 45)), ["accuracy"]),
            ("Equal microphones, 16 speakers on both", partial(recordings, 16, (0.15, 0.15)), ["accuracy"]),
        ]
    ),
]
