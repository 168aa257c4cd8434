"""Made-up predictions. Each peer gets them in the form that it likes best, and converting to that is not timed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import special


@dataclass
class Sample:
    rows: int
    shape: object
    is_weighted: bool = False

    def random(self, stream):
        return np.random.default_rng([self.shape.seed, stream])

    def rounded(self, chances):
        decimals = self.shape.decimals
        return chances if decimals is None else chances.round(decimals).clip(10.0**-decimals, 1 - 10.0**-decimals)

    @cached_property
    def weight(self):
        return self.random(0).lognormal(size=self.rows) if self.is_weighted else None


class TwoClasses(Sample):
    noun = "rows"

    @cached_property
    def truth(self):
        return (self.random(1).random(self.rows) < self.shape.prevalence).astype(np.int64)

    @cached_property
    def scores(self):
        margin = self.shape.separation * (self.truth - 0.5)
        return self.rounded(special.expit(margin + self.random(2).normal(size=self.rows)))

    @cached_property
    def predicted(self):
        return (self.scores >= 0.5).astype(np.int64)

    @cached_property
    def flags(self):
        return self.truth.astype(bool)

    @cached_property
    def frame(self):
        return pl.DataFrame({"truth": self.truth, "output": self.scores})


class Numbers(Sample):
    noun = "rows"

    @cached_property
    def truth(self):
        return self.random(1).lognormal(3, 0.5, self.rows)

    @cached_property
    def predicted(self):
        return self.truth + self.random(2).normal(0, 10 / self.shape.separation, self.rows)

    @cached_property
    def frame(self):
        return pl.DataFrame({"truth": self.truth, "output": self.predicted})


@dataclass
class ManyClasses(Sample):
    n_classes: int = 10
    precision: type = np.float64

    @property
    def noun(self):
        return f"rows of {self.n_classes:,} classes"

    @cached_property
    def truth(self):
        return self.random(1).permutation(self.rows) % self.n_classes

    @cached_property
    def scores(self):
        logits = self.random(2).standard_normal((self.rows, self.n_classes), self.precision)
        logits[np.arange(self.rows), self.truth] += self.shape.separation
        return special.softmax(logits, axis=1)

    @cached_property
    def predicted(self):
        return self.scores.argmax(axis=1)
