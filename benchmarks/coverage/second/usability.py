"""Small usability studies. The truth is for new people."""

from functools import partial

import numpy as np
from scipy import special

from benchmarks.coverage import cells
from heldout import ux

REPETITIONS = 1000
# Of regular users and of novices.
SHARES, RELATIVE_ERRORS, MEDIAN_SECONDS = np.array([0.7, 0.3]), np.array([0.6, 2.0]), np.array([55, 100])


def attempts(people, error_rate, completion, rng):
    """One task. Novices err more, fail more and take longer, and times are log-logistic."""
    kind = rng.choice(2, people, p=SHARES)
    return {
        "participant": [f"P{i + 1}" for i in range(people)],
        "task": ["book"] * people,
        "errors": rng.poisson(error_rate * RELATIVE_ERRORS[kind] * rng.uniform(0.4, 1.6, people)),
        "success": rng.binomial(1, np.take(completion, kind)),
        "time": MEDIAN_SECONDS[kind] * np.exp(rng.logistic(0, 0.2, people)),
    }


def one_task(name, people, error_rate, completion, seed, repetitions=REPETITIONS):
    """Regular users and novices try one task. Its time is the geometric mean over those who succeed."""
    rng = cells.generator(seed, name)
    true = {
        "errors": error_rate * SHARES @ RELATIVE_ERRORS,
        "completion": SHARES @ completion,
        "time": np.exp(np.average(np.log(MEDIAN_SECONDS), weights=SHARES * completion)),
    }
    studies = (ux.tasks(attempts(people, error_rate, completion, rng)) for _ in range(repetitions))
    found = np.array([[cells.ends(study.estimate(metric)) for metric in true] for study in studies])
    return [cells.coverage(name, metric, found[:, i], true[metric]) for i, metric in enumerate(true)]


def discovery(name, problems, people, typical, spread, seed, repetitions=REPETITIONS):
    """Problems' chances of being met are probit-normal about `typical`, and novices meet more of them."""
    rng, found = cells.generator(seed, name), []
    for _ in range(repetitions):
        visibility = rng.normal(special.ndtri(typical), spread, (problems, 1))
        met = rng.binomial(1, special.ndtr(visibility + rng.choice([-0.12, 0.28], people, p=SHARES)))
        met = met[met.any(axis=1)]
        sheet = {"problem": [f"Problem {i + 1}" for i in range(len(met))]}
        sheet |= {f"P{i + 1}": marks for i, marks in enumerate(met.T)}
        found.append(cells.ends(ux.problems(sheet).estimate("problems_total")))
    return [cells.coverage(name, "problems_total", found, problems)]


DESIGNS = [
    partial(one_task, "5 people, an easy task", 5, 1.0, [0.96, 0.8]),
    partial(one_task, "8 people, many errors", 8, 3.5, [0.85, 0.55]),
    partial(one_task, "12 people, few errors", 12, 0.35, [0.98, 0.88]),
    partial(one_task, "14 people, a hard task", 14, 1.8, [0.7, 0.3]),
    partial(discovery, "28 problems of like visibility, 6 people", 28, 6, 0.3, 0.3),
    partial(discovery, "36 problems of unlike visibility, 12 people", 36, 12, 0.25, 0.65),
    partial(discovery, "65 problems, most of them rare, 10 people", 65, 10, 0.13, 0.45),
]
