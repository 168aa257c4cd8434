"""Small usability studies. The truth is for new people."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.coverage import cells
from heldout import ux

REPETITIONS = 1000
FRESH_PEOPLE = 500_000
TASKS = ["search", "order", "return"]


def attempts(people, error_rate, ease, rng):
    """Arrays of people by tasks. Those who struggle err more, fail more and take longer, and later tasks are harder."""
    struggle = rng.weibull(1.6, (people, 1)) / special.gamma(1 + 1 / 1.6)
    load = struggle * np.linspace(0.7, 1.3, len(TASKS))
    errors = rng.poisson(error_rate * load)
    return {
        "errors": errors,
        "success": rng.binomial(1, special.expit(ease - load)),
        "time": 15 + rng.gamma(4, 8 + 6 * load) + 12 * errors,
    }


def _sheet(measures):
    person, task = np.indices(measures["time"].shape).reshape(2, -1)
    columns = {name: values.ravel() for name, values in measures.items()}
    return pd.DataFrame({"participant": [f"P{i + 1}" for i in person], "task": np.array(TASKS)[task], **columns})


def laboratory(name, people, error_rate, ease, seed, repetitions=REPETITIONS):
    """Everyone tries three tasks. The cells are for the middle task, and for errors over all three."""
    rng = cells.generator(seed, name)
    fresh = attempts(FRESH_PEOPLE, error_rate, ease, rng)
    succeeded = fresh["success"][:, 1] == 1
    true = {
        ("errors", TASKS[1]): error_rate,
        ("errors", None): error_rate,
        ("completion", TASKS[1]): succeeded.mean(),
        # A task's time is the geometric mean over those who succeed.
        ("time", TASKS[1]): np.exp(np.log(fresh["time"][succeeded, 1]).mean()),
    }
    found = {cell: [] for cell in true}
    for _ in range(repetitions):
        study = ux.tasks(_sheet(attempts(people, error_rate, ease, rng)))
        for metric, task in true:
            found[metric, task].append(cells.ends(study.estimate(metric, segment=task)))
    return [
        cells.coverage(name, f"{metric}, {'one task' if task else 'all tasks'}", found[metric, task], truth)
        for (metric, task), truth in true.items()
    ]


def discovery(name, problems, people, rarest, commonest, seed, repetitions=REPETITIONS):
    """Problems' chances of being met are log-uniform, and some people meet more of them than others do."""
    rng, found = cells.generator(seed, name), []
    for _ in range(repetitions):
        chances = np.exp(rng.uniform(np.log(rarest), np.log(commonest), (problems, 1)))
        met = rng.binomial(1, special.expit(special.logit(chances) + rng.uniform(-0.6, 0.6, people)))
        sheet = pd.DataFrame(met[met.any(axis=1)], columns=[f"P{i + 1}" for i in range(people)])
        sheet.insert(0, "problem", [f"Problem {i + 1}" for i in range(len(sheet))])
        found.append(cells.ends(ux.problems(sheet).estimate("problems_total")))
    return [cells.coverage(name, "problems_total", found, problems)]


DESIGNS = [
    partial(laboratory, "5 people, many errors", 5, 2.5, 2.8),
    partial(laboratory, "7 people, few errors", 7, 0.5, 3.3),
    partial(laboratory, "10 people, hard tasks", 10, 4, 1.6),
    partial(laboratory, "15 people", 15, 1.2, 2.4),
    partial(discovery, "20 evident problems, 5 people", 20, 5, 0.2, 0.6),
    partial(discovery, "45 mixed problems, 9 people", 45, 9, 0.07, 0.65),
    partial(discovery, "80 problems, many of them rare, 14 people", 80, 14, 0.03, 0.4),
]
