"""A metric: its formula, and all the facts that intervals, tests and reports ask of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array, ratio
from heldout.data.output import Output
from heldout.data.task import Task, task_providing
from heldout.errors import InputError
from heldout.metrics.tallies.entries import Entries, Tallies, Term
from heldout.words import listing, quoted

Needs = Literal["labels", "scores", "probabilities", "numbers"]
Best = Literal["high", "low"] | float
"""A number is an ideal value, as 1 is for a calibration slope."""
SCORE_NEEDS = ("scores", "probabilities")
Average = Literal["macro", "weighted", "micro"]
Formula = Callable[..., Any]
_LONGEST_ACRONYM = 5
IntervalKind = Literal[
    "proportion",
    "f1",
    "confusion",
    "auc",
    "over positives",
    "loss",
    "ratio",
    "pinball",
    "r2",
    "brier",
    "log loss",
    "normal",
    "mean",
    "ppi",
    "ece",
    "rates",
    "operating point",
    "benefit",
    "count",
    "bootstrap",
]
"""Keys of `inference.methods.METHODS`."""
PairedTest = Literal[
    "mcnemar",
    "z",
    "z of counts",
    "delong",
    "t",
    "t by class",
    "t of values",
    "t of gold",
    "debiased z",
    "t by tail",
    "bootstrap",
]
"""Keys of `inference.differences.PAIRED_TESTS`, and the bootstrap."""


class Constant(NamedTuple):
    """A constant prediction: its name, such as "the median", and how the truth and the weights give it."""

    name: str
    of: Callable[[Array, Array | None], Array]


@dataclass(frozen=True, kw_only=True)
class Metric(ABC):
    """A formula and its facts. Declaring a metric fills in `name`, `key` and `formula`.

    Attributes
    ----------
    key
        The name that finds it again, whatever the user calls it. A plain function has none.
    terms
        Functions that give one number for each entry. A `SumsMetric`'s formula gets their weighted means.
    needs
        What it reads of the predictions. The task must list this in `provides`.
    best
        "high", "low", or the ideal value.
    is_neutral
        It says what a model does, and not how well. `best` then only orders its values.
    bounds
        Its range, to which intervals are cut.
    title, meaning, aliases
        What people call it, if not by its name; what it tells them, in about forty letters; and its other names.
    interval, test
        Its default interval and paired test. "proportion" suits the mean of a term that is 0 or 1, "loss" a mean that
        is never negative, "normal" any other smooth formula, and "bootstrap" the rest.
    undefined
        Why it may have no value.
    root
        It is reported as the square root of the formula's value, taken after averaging repeats.
    average
        How the values of single classes are combined, if the user said.
    squares_errors
        Its first term is a squared error. A few huge ones can decide it, so heavy tails get a caution.
    reads_only_matches
        Its value follows from which labels are right, whatever their classes.
    counts_pairs
        It compares the scores of a positive and a negative row, which needs one fit for both.
    within_folds
        It counts only pairs within a fold, as scores of different fits need not compare.
    max_fpr
        Only this share of the negatives bears on it.
    has_known_chance
        Readers know its value for a model that guesses, so the verdict follows the model's own interval.
    no_information
        Its value over all pairings of truths and predictions, given weights that sum to 1. The .632+ rule needs it.
    best_constant
        The constant that does best on it, if the task's baseline is not that.
    needs_rows
        Sums over partitions cannot give it.
    needs_two_classes
        It has no average over classes, so beyond two it scores only one against the rest.
    """

    reads_ranking: ClassVar[bool] = False

    name: str = ""
    key: str = ""
    formula: Formula = np.asarray
    terms: tuple[Term, ...] = ()
    needs: str
    best: Best
    is_neutral: bool = False
    bounds: tuple[float, float] = (-np.inf, np.inf)
    title: str = ""
    meaning: str = ""
    aliases: tuple[str, ...] = ()
    interval: IntervalKind = "normal"
    test: PairedTest = "t"
    undefined: str = "its formula has no value on these rows"
    root: bool = False
    average: Average | None = None
    squares_errors: bool = False
    reads_only_matches: bool = False
    counts_pairs: bool = False
    within_folds: bool = False
    max_fpr: float = 1.0
    has_known_chance: bool = False
    no_information: Callable[[Entries, Array], float] | None = None
    best_constant: Constant | None = None
    needs_rows: bool = False
    needs_two_classes: bool = False
    is_built_in: bool = False

    @abstractmethod
    def values(self, tallies: Tallies) -> Array:
        """The formula's value in each test set."""

    @abstractmethod
    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        """The slope of that value in the weight of each of these entries, which may be only some of those tallied."""

    def over_repeats(self, tallies: Tallies, mean: Callable[[Array], Array]) -> Array:
        """The value of each subset, given what averages its test sets."""
        return mean(self.values(tallies))

    def cached_influence(self, tallies: Tallies, entries: Entries) -> Array:
        """`influence`, remembered until another metric's is asked for, which bounds the memory held."""
        last: dict[Metric, Array] = entries.memo("last influence", dict)
        if self not in last:
            last.clear()
            influence = self.influence(tallies, entries)
            last[self] = influence if np.isfinite(influence).all() else np.nan_to_num(influence, copy=False)
        return last[self]

    def squares_by_class(self, tallies: Tallies) -> Array | None:
        """The sum of squared influences, if the tally alone gives it. A ranking's positives and negatives are apart."""
        return None

    def replicates(self, tallies: Tallies, rows: int, total: int, rng: np.random.Generator) -> Array | None:
        """Bootstrap values for one test set of independent rows, if the tally alone gives them."""
        return None

    def trials(self, tallies: Tallies) -> Array | None:
        """The denominator in each test set, if the value is a single proportion."""
        return None

    def informative_share(self, tallies: Tallies) -> Array:
        """The share of the weight in each test set that can show a mistake, as only rows with gold values can."""
        return np.ones(tallies.n_test_sets)

    def weights_effect(self, tallies: Tallies) -> Array | None:
        """Kish's design effect times the mean weight, if a value has no classes and a few rows may decide it."""
        return None

    def of_one_class(self) -> "Metric | None":
        """What stands for it when one class is scored against the rest, if anything does."""
        return self if self.needs in ("labels", *SCORE_NEEDS) else None

    def bearing(self, entries: Entries) -> Array | None:
        """Which entries bear on the value, if not all."""
        return None

    def is_within_classes(self, task: Task) -> bool:
        """Whether a rare class counts for as much as a common one, so that each of its rows counts for more."""
        return False

    def bias(self, tallies: Tallies) -> Array:
        """In each test set, if small samples bias the value by enough to matter."""
        return np.zeros(tallies.n_test_sets)

    def by_slopes(self) -> "Metric":
        """The same, with an influence that is the formula's slope and nothing else."""
        return self

    def mistake(self, tallies: Tallies) -> Array:
        """How far a unit of weight moves the value in each test set by going from right to wrong."""
        return ratio(1, tallies.total_weight)

    def interval_for(self, tallies: Tallies) -> IntervalKind:
        return self.interval

    def remark(self, tallies: Tallies, test_sets: slice) -> str | None:
        """What a reader must know about the value in these test sets, such as a class that was left out."""
        return None

    def caution(self, tallies: Tallies) -> tuple[str, Array] | None:
        """Why its interval may fall short, and in which test sets."""
        return None

    def why_undefined(self, tallies: Tallies, test_sets: slice) -> str:
        return self.undefined

    @property
    def in_words(self) -> str:
        """What prose and tables call it. An alias, or a name that the user gave it, goes before its title."""
        if self.name in self.aliases:
            return self.name.upper() if len(self.name) <= _LONGEST_ACRONYM else self.name.replace("_", " ")
        return self.title if self.title and self.key.startswith(self.name) else self.name

    @property
    def has_standard_error(self) -> bool:
        """A plain function has none, as it gives no influence."""
        return self.interval != "bootstrap"

    @property
    def averages(self) -> tuple[Average, ...]:
        """The ways to average it over classes. There are none for a metric of all classes together."""
        return ()

    def is_averaged(self, task: Task) -> bool:
        return False

    def averaged(self, average: str) -> "Metric":
        for known in self.averages:
            if known == average:
                name, key = f"{self.name}_{known}", f"{self.key}_{known}"
                return replace(self, name=name, key=key, title=f"{known} {self.in_words}", average=known)
        ways = f"It takes {listing(self.averages)}." if self.averages else "It already covers all classes."
        raise InputError(f"{self.name} has no {quoted(average)} average. {ways}")

    def reported(self, values: ArrayLike) -> Array:
        return np.asarray(np.sqrt(values) if self.root else values)

    @property
    def has_good_end(self) -> bool:
        """Whether a change in one direction always makes a model worse."""
        return isinstance(self.best, str) and not self.is_neutral

    def require_good_end(self) -> None:
        if not self.has_good_end:
            why = "is neither good nor bad" if self.is_neutral else "has an ideal value"
            raise InputError(f"This needs a metric that is best high or low, and {self.name} {why}.")

    def utility(self, values: ArrayLike) -> Array:
        """The values on a scale where higher is better."""
        if isinstance(self.best, str):
            return np.asarray(values if self.best == "high" else np.negative(values))
        return np.asarray(-np.abs(np.subtract(values, self.best)))

    def unmet_need(self, task: Task, output: Output) -> str | None:
        """Why this model's predictions cannot give the metric, if they cannot."""
        if self.needs not in task.provides:
            wanted = task_providing(self.needs).noun
            return f"it is a metric for {wanted}, and the target was taken as {task.noun} (see task=)"
        if self.needs_two_classes and task.positive is None:
            count = f"it is for two classes, and there are {len(task.classes):,}"
            return f"{count}; estimate(label=...) takes one against the rest"
        needs_scores = self.needs.endswith(SCORE_NEEDS)
        if not needs_scores and output.predicted is None:
            return "it needs labels, and scores outside [0, 1] give none without a threshold"
        if needs_scores and output.scores is None:
            return f"it needs {self.needs}, and there are only labels"
        if self.needs == "probabilities" and not output.are_probabilities:
            return "it needs probabilities, and these scores are not (for logits, pass logits=True to score)"
        return None


def typical_effect(effects: Array, rows: Array) -> Array:
    """The mean of the mistakes' effects, each by its share of the variance, were all rows as likely to be wrong."""
    return ratio(np.nansum(rows * effects**3, axis=-1), np.nansum(rows * effects**2, axis=-1))


def class_names(task: Task, mask: ArrayLike) -> str:
    return listing([task.classes[position] for position in np.flatnonzero(mask)], most=3)


def in_name(number: float) -> str:
    """With all its digits and no exponent, so that the name finds the metric again."""
    return np.format_float_positional(float(number), trim="-")


def require_share(what: str, share: object, example: float) -> None:
    if not isinstance(share, Real) or not 0 < float(share) < 1:
        raise InputError(f"{what} must be a share between 0 and 1, such as {example}, but it is {share!r}.")
