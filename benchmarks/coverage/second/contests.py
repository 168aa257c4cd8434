"""One model or two on a fixed test set, where each model's truth follows from its settings."""

from functools import partial

import numpy as np
from scipy import special

from benchmarks.coverage import cells

REPETITIONS = 1000


def named(predictions):
    return dict(zip("abcdefghijklmnopqrst", predictions, strict=False))


def alike(models, shape, shared, rng):
    """A standard normal array for each model. Any two are correlated by `shared`."""
    common = rng.standard_normal(shape)
    return np.sqrt(shared) * common + np.sqrt(1 - shared) * rng.standard_normal((len(models), *common.shape))


def betas(means, concentration, normals):
    """Turns each model's standard normals into beta variates with its mean."""
    means = np.array(means)[:, None]
    return special.betaincinv(concentration * means, concentration * (1 - means), special.ndtr(normals))


def its_mean(mean):
    """The truth of a model whose only setting is its mean."""
    return {"mean": mean}


def contest(name, call, draw, truth, models, seed, repetitions=REPETITIONS):
    """Coverage for model a. With a model b, also false winners if it is as good, or else coverage of the difference.

    `draw(models, rng)` gives the arguments of `call`, and `truth(model)` maps each metric to its true value.
    """
    rng, true = cells.generator(seed, name), [truth(model) for model in models]
    metrics = list(true[0])
    estimates, comparisons = {metric: [] for metric in metrics}, {metric: [] for metric in metrics}
    for _ in range(repetitions):
        result = call(**draw(models, rng), metrics=metrics)
        for metric in metrics:
            estimates[metric].append(cells.ends(result.estimate(metric, model="a")))
            if len(models) > 1:
                comparison = result.compare("a", "b", metric)
                comparisons[metric].append((comparison.p_value, cells.ends(comparison.difference)))
    outcomes = [cells.coverage(name, metric, estimates[metric], true[0][metric]) for metric in metrics]
    if len(models) > 1:
        outcomes += [_compared(name, m, comparisons[m], true[0][m] - true[1][m]) for m in metrics]
    return outcomes


def _compared(name, metric, comparisons, gap):
    p_values, differences = zip(*comparisons, strict=True)
    if abs(gap) < 1e-6:
        return cells.false_winners(name, metric, p_values)
    return cells.coverage(f"{name}, difference", metric, differences, gap)


def designs(call, rows):
    """A design for each row of name, draw, truth and models."""
    return [partial(contest, name, call, *rest) for name, *rest in rows]
