"""Usability studies of a few people: their mean number of errors, and the number of problems."""

from functools import partial
from itertools import product

import numpy as np

from benchmarks.coverage.cells import coverage, ends, generator
from heldout import ux

REPETITIONS = 1000


def errors_design(people, mean, shape, seed, repetitions=REPETITIONS):
    """People's rates of error follow a gamma distribution of this shape."""
    design, found = f"{people} people, {mean} errors each, shape {shape}", []
    rng = generator(seed, design)
    for _ in range(repetitions):
        errors = rng.poisson(rng.gamma(shape, mean / shape, people))
        table = {"participant": [f"P{at}" for at in range(people)], "task": ["pay"] * people}
        found.append(ends(ux.tasks(table | {"success": [1] * people, "errors": errors}).estimate("errors")))
    return [coverage(design, "errors", found, mean)]


def problems_design(people, problems, rates, seed, repetitions=REPETITIONS):
    """Each problem's chance of being met by one person follows a beta distribution."""
    design, found = f"{people} people, {problems} problems, rates beta{rates}", []
    rng = generator(seed, design)
    for _ in range(repetitions):
        met = rng.random((problems, people)) < rng.beta(*rates, (problems, 1))
        marks = {f"P{at}": 1 * column for at, column in enumerate(met[met.any(axis=1)].T)}
        names = [f"problem {at}" for at in range(np.count_nonzero(met.any(axis=1)))]
        found.append(ends(ux.problems({"problem": names, **marks}).estimate("problems_total")))
    return [coverage(design, "problems_total", found, problems)]


DESIGNS = [
    *(partial(errors_design, *design) for design in product((8, 15), (0.5, 3), (0.7, 3))),
    *(partial(problems_design, 8, *design) for design in product((30, 100), ((2, 5), (1, 4), (0.5, 3)))),
]
