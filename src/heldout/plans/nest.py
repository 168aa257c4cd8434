"""The inner folds of all outer folds, laid out so that one fit serves as many of them as it can."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array
from heldout.data.output import Output, concatenated
from heldout.data.resampling import KFOLD, LEAVE_ONE_OUT, ROLLING, Design, Resampling
from heldout.data.sample import Sample
from heldout.plans.choice import is_automatic, make_splits
from heldout.plans.inner import folds_that_teach, inner_plan, training_sample
from heldout.plans.rolling import Rolling
from heldout.plans.splits import ALL_ROWS, Splits
from heldout.plans.units import Units

# With fewer, a pair leaves under half of the rows to train on. With more, the pairs outnumber five inner folds each.
_FEWEST_FOLDS_TO_PAIR, _MOST_FOLDS_TO_PAIR = 4, 11
_FEWEST_EARLIER_WINDOWS = 3


class Legs(NamedTuple):
    """A leg is one inner fold of one outer fold: some of the test rows of one fit. Each array has a value a leg."""

    within: Array  # the outer fold
    round: Array
    is_outer: Array  # whether the fit is one of the outer plan's
    fit: Array
    skipped: Array  # of that fit's test rows, before its own
    size: Array


_Leg = tuple[int, int, bool, int, int, int]


@dataclass(frozen=True, eq=False)
class Nest:
    """Held-out predictions that were made within outer training sets.

    Attributes
    ----------
    inner
        The fits that the legs need besides the outer ones, if any.
    is_shared
        Whether the legs are the outer plan's own folds or windows.
    """

    outer: Splits
    inner: Splits | None
    legs: Legs
    design: Design = KFOLD
    is_shared: bool = True

    def __getitem__(self, legs: Array) -> "Nest":
        return replace(self, legs=Legs(*(values[legs] for values in self.legs)))

    @property
    def n_legs(self) -> int:
        return len(self.legs.fit)

    def of_folds(self, folds: Sequence[int]) -> "Nest":
        return self[np.isin(self.legs.within, folds)]

    @cached_property
    def folds(self) -> Array:
        """The outer folds, in rising order."""
        return np.unique(self.legs.within)

    @cached_property
    def leg_of_entry(self) -> Array:
        return np.repeat(np.arange(self.n_legs), self.legs.size)

    @cached_property
    def position_of_entry(self) -> Array:
        """That of each entry's outer fold among `folds`."""
        return np.asarray(self.folds.searchsorted(self.legs.within)[self.leg_of_entry])

    def fits(self, *, outer: bool) -> list[int]:
        return list(np.unique(self.legs.fit[self.legs.is_outer == outer]).tolist())

    @cached_property
    def _sources(self) -> tuple[Array, Array]:
        """The test rows of the inner and then the outer `fits`, and each entry's position among them."""
        legs = self.legs
        tests = [self.inner.test(fit) for fit in self.fits(outer=False)] if self.inner else []
        n_inner = len(tests)
        tests += map(self.outer.test, self.fits(outer=True))
        among_outer = n_inner + np.searchsorted(self.fits(outer=True), legs.fit)
        source = np.where(legs.is_outer, among_outer, np.searchsorted(self.fits(outer=False), legs.fit))
        starts = np.cumsum([0, *map(len, tests)])[source] + legs.skipped
        shifts = starts - (np.cumsum(legs.size) - legs.size)
        return np.concatenate(tests), np.arange(len(self.leg_of_entry)) + shifts[self.leg_of_entry]

    @cached_property
    def resampling(self) -> Resampling:
        """Each outer fold is one test set, whatever the inner plan: good enough to choose by."""
        rows, entries = self._sources
        return Resampling(self.design, rows[entries], self.leg_of_entry, np.zeros(self.n_legs, np.intp))

    def gathered(self, outputs: Sequence[Output]) -> Output:
        """A model's output for the entries, from those for the inner and then the outer `fits`."""
        return concatenated(outputs)[self._sources[1]]


def _nest(outer: Splits, inner: Splits | None, legs: Sequence[_Leg]) -> Nest:
    return Nest(outer, inner, Legs(*map(np.array, zip(*legs, strict=True))))


def make_nest(sample: Sample, outer: Splits, folds: Sequence[int], seed: int, cv: object = "auto") -> Nest:
    """For these outer folds. The legs of ALL_ROWS stand to all rows as those of a fold do to its training rows."""
    if not is_automatic(cv):
        return _own_folds(sample, outer, folds, seed, cv)
    if not shares_fits(sample, outer):
        return _own_folds(sample, outer, folds, seed, None)
    shared = _earlier_windows(sample, outer) if outer.design.follows_time else _round_robin(outer)
    return shared.of_folds(folds)


def shares_fits(sample: Sample, outer: Splits) -> bool:
    """Whether the outer folds or windows can be each other's inner ones."""
    if outer.design.follows_time:
        return len(outer) > 1 and sample.time is not None and _windows_follow(sample, outer)
    if not outer.design.partitions_rows or outer.training_rows is not None:
        return False
    repeats = map(outer.folds_of, range(outer.n_repeats))
    return all(_can_pair(sample, [outer.test(fold) for fold in folds]) for folds in repeats)


def _can_pair(sample: Sample, tests: list[Array]) -> bool:
    if not _FEWEST_FOLDS_TO_PAIR <= len(tests) <= _MOST_FOLDS_TO_PAIR or sum(map(len, tests)) != len(sample):
        return False
    if not sample.task.is_categorical:
        return True
    n_folds_of_class = np.bincount(np.concatenate([np.unique(sample.truth[test]) for test in tests]))
    return 2 not in n_folds_of_class  # or one pair would leave none of that class to learn from


def _round_robin(outer: Splits) -> Nest:
    """The fit without folds i and j predicts j within i, and i within j. Each round gives every fold one more leg."""
    legs, tests, names, first_sizes = list[_Leg](), list[Array](), [], []
    for repeat in range(outer.n_repeats):
        folds = outer.folds_of(repeat)
        for (i, first), (j, second) in combinations(enumerate(folds), 2):
            round_, a, b = _round_of(i, j, len(folds)), outer.test(first), outer.test(second)
            legs.append((first, round_, False, len(tests), len(a), len(b)))
            legs.append((second, round_, False, len(tests), 0, len(a)))
            tests.append(np.concatenate([a, b]))
            first_sizes.append(len(a))
            names.append(f"inner fold {j + 1} within {outer.name(first)}")
    inner = replace(Splits.of_tests(KFOLD, outer.n_rows, tests), names=names, first_sizes=first_sizes)
    return _nest(outer, inner, sorted(legs) + _outer_legs(outer, ALL_ROWS, outer.folds_of(0)))


def _round_of(i: int, j: int, count: int) -> int:
    """When i < j meet in a tournament by the circle method. Of an odd count, one sits out each round."""
    n_rounds = count - 1 + count % 2
    return (2 * i if j == n_rounds else i + j) % n_rounds


def _outer_legs(outer: Splits, within: int, folds: Sequence[int]) -> list[_Leg]:
    """Windows of time all run in one round, as their fits are made anyway."""
    rounds = [0] * len(folds) if outer.design.follows_time else _rounds(len(folds))
    return [(within, at, True, fold, 0, len(outer.test(fold))) for at, fold in zip(rounds, folds, strict=True)]


def _rounds(n_folds: int) -> list[int]:
    return [fold * min(n_folds, _MOST_FOLDS_TO_PAIR) // n_folds for fold in range(n_folds)]


def replayed(outer: Splits) -> Nest:
    """The first repeat's folds, as the legs of ALL_ROWS."""
    return _nest(outer, None, _outer_legs(outer, ALL_ROWS, outer.folds_of(0)))


def _windows_follow(sample: Sample, outer: Splits) -> bool:
    time = np.asarray(sample.time)
    ends = [time[train].max() for train, _ in outer]
    has_a_past = len(np.unique(time[outer.train(0)])) > 1
    return has_a_past and ends == sorted(ends) and outer.trains_on_the_past(time)


def _earlier_windows(sample: Sample, outer: Splits) -> Nest:
    """Each choice rests on the latest windows that end before its training rows do, and on as many as the last."""
    time = np.asarray(sample.time)
    inner = _first_windows(sample, outer)
    ends = [time[test].max() for _, test in outer]
    legs = []
    for fold, (train, _) in enumerate(outer):
        earlier = [(fold, 0, False, at, 0, len(inner.test(at))) for at in range(len(inner))]
        earlier += _outer_legs(outer, fold, np.flatnonzero(ends <= time[train].max()).tolist())
        legs += earlier[-max(len(outer), _FEWEST_EARLIER_WINDOWS) :]
    return _nest(outer, inner, legs + _outer_legs(outer, ALL_ROWS, outer.tested_folds))


def _first_windows(sample: Sample, outer: Splits) -> Splits:
    """The plan continued back into its first training set, with shorter windows if that is short."""
    time, (rows, test) = np.asarray(sample.time), next(iter(outer))
    units = Units.of(training_sample(sample, rows))
    gap = len(np.unique(time[(time > time[rows].max()) & (time < time[test].min())]))
    gap = min(gap, units.n_times // 2 - 1)
    room = units.n_times - gap
    window = min(len(np.unique(time[test])), max(1, room // (_FEWEST_EARLIER_WINDOWS + 1)))
    count = min(max(len(outer), _FEWEST_EARLIER_WINDOWS), room // window - 1)
    windows, _ = Rolling(count, gap, test_size=window).make(units, 0)
    return _flattened(outer, [(0, rows, windows, at) for at in folds_that_teach(windows, units)], ROLLING)


_Source = tuple[int, Array, Splits, int]
"""An outer fold, its training rows, splits of those, and a fold of these."""


def _own_folds(sample: Sample, outer: Splits, folds: Sequence[int], seed: int, cv: object) -> Nest:
    """Each training set is split anew, by `cv` or else by the automatic inner plan."""
    sources, legs = list[_Source](), []
    for index, fold in enumerate(folds):
        rows = outer.train(fold)
        units = Units.of(training_sample(sample, rows))
        plan = inner_plan(units) if cv is None else cv
        inner, _ = make_splits(plan, units, seed + index, np.empty((len(rows), 0)), sample.truth[rows])
        may_skip = cv is None and inner.design.follows_time
        is_one_partition = inner.design.partitions_rows and inner.n_repeats == 1
        rounds = _rounds(len(inner)) if is_one_partition else [0] * len(inner)
        for at in folds_that_teach(inner, units) if may_skip else range(len(inner)):
            legs.append((fold, rounds[at], False, len(sources), 0, len(inner.test(at))))
            sources.append((fold, rows, inner, at))
    design = KFOLD if any(inner.design.has_pairs for _, _, inner, _ in sources) else LEAVE_ONE_OUT
    return replace(_nest(outer, _flattened(outer, sources, design), legs), design=design, is_shared=False)


def _flattened(outer: Splits, sources: list[_Source], design: Design) -> Splits:
    """As one list of folds of all rows, so that they are fitted together."""
    tests = [rows[inner.test(at)] for _, rows, inner, at in sources]
    names = [f"inner {inner.name(at)} within {outer.name(fold)}" for fold, _, inner, at in sources]
    return replace(Splits.of_tests(design, outer.n_rows, tests, train=partial(_training_rows, sources)), names=names)


def _training_rows(sources: list[_Source], fold: int) -> Array:
    _, rows, inner, at = sources[fold]
    return np.asarray(rows[inner.train(at)])
