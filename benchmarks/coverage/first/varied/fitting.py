"""What the designs with fitted models share."""

from sklearn.base import clone

from benchmarks.coverage.first.varied import tables

REPETITIONS = 500
FRESH_ROWS_A_ROW = 100


class Simulated:
    """A population from a function of `n` and `rng`."""

    def __init__(self, draw):
        self.sample = draw

    def fresh(self, n, rng):
        """The truth's own error adds only 1% to the variance, and is new in each repetition."""
        return self.sample(FRESH_ROWS_A_ROW * n, rng)


class Real:
    """A population from a function that loads a table."""

    def __init__(self, load):
        self.load = load

    def sample(self, n, rng):
        return tables.sample(self.load(), n, rng)

    def fresh(self, n, rng):
        return self.load()


def arguments(rows, rng):
    """The data, with the options that every call takes."""
    is_independent = "groups" not in rows and "time" not in rows
    return rows | {"independent": is_independent, "n_jobs": 1, "random_state": int(rng.integers(2**31))}


def fitted(learner, rows):
    return clone(learner).fit(rows["X"], rows["y"])
