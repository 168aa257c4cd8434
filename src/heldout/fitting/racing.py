"""Finds each outer fold's winner, and stops fitting the candidates that can no longer win it.

The paired standard error comes from the rows' influence and not from the folds' scores, so it is known after one fold.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array, ratio
from heldout.data.output import Output
from heldout.data.sample import Sample
from heldout.fitting.choosing import Contest, entered, first_within
from heldout.inference.linearized import RowsLinearized
from heldout.inference.quantiles import t_quantile
from heldout.inference.sampling import GROUP, ROW
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.plans.nest import Nest
from heldout.words import counted, joined

# Two-sided. With 0.9, a race made a tenth fewer fits, and its winners lost about twice as much on real tables.
_LEVEL = 0.95
_NEGLIGIBLE_LEAD = 0.25  # in standard errors of the leader's score
_FEWEST_ROWS = 25

Predict = Callable[[Mapping[str, Nest], Mapping[str, Nest]], Mapping[str, Output]]
"""Gives each candidate's output for its nest. The second mapping has the most that may be asked for later."""


class FitCount(NamedTuple):
    """Of candidates on folds, before any exact shortcut."""

    made: int = 0
    saved_by_sharing: int = 0
    saved_by_racing: int = 0

    @property
    def saved(self) -> int:
        return self.saved_by_sharing + self.saved_by_racing

    def in_words(self) -> str:
        fits = counted(self.made, "fit")
        savings = {"sharing fits between folds": self.saved_by_sharing, "racing": self.saved_by_racing}
        ways = [f"{way} saved {count:,}" for way, count in savings.items() if count]
        return f"{fits} in place of {self.made + self.saved:,}: {joined(ways)}" if ways else fits

    def plus(self, other: "FitCount") -> "FitCount":
        return FitCount(*map(sum, zip(self, other, strict=True)))


class Race:
    """One race in each of the nest's outer folds, all run side by side. Each reads only its own legs.

    Attributes
    ----------
    alive
        By candidate and race.
    """

    def __init__(self, nest: Nest, sample: Sample, names: Sequence[str], predict: Predict) -> None:
        self.nest, self.sample, self.names, self.predict = nest, sample, np.array(names, dtype=object), predict
        self.alive = np.ones((len(names), len(nest.folds)), dtype=bool)
        self._race_of_leg = nest.folds.searchsorted(nest.legs.within)
        self._has_run = np.zeros((len(names), nest.n_legs), dtype=bool)

    def first_outputs(self) -> Mapping[str, Output]:
        """Every candidate's in the first round, which all must run."""
        return self._outputs(0)[1]

    def thin(self, metric: Metric, rule: str) -> None:
        """Runs all rounds but the last, and drops candidates after each."""
        for round_ in range(self.nest.legs.round.max()):
            if self._open.any():
                self.alive[:, self._open] &= ~self._are_beaten(metric, rule, round_)

    def winners(self, metric: Metric, rule: str) -> dict[int, str]:
        """By outer fold. The candidates that are left run all their legs."""
        winners = self.names[self.alive.argmax(axis=0)]
        if self._open.any():
            winners[self._open] = self._contest(metric, rule, self.nest.legs.round.max()).winners()
        return dict(zip(self.nest.folds.tolist(), winners, strict=True))

    def count(self) -> FitCount:
        """Without the outer fits."""
        made = sum(len(self.nest[legs].fits(outer=False)) for legs in self._has_run)
        shared = len(self.names) * len(self.nest.fits(outer=False))
        return FitCount(made, self._has_run.size - shared, shared - made)

    @property
    def _open(self) -> Array:
        """The races that still have rivals."""
        return np.asarray(self.alive.sum(axis=0) > 1)

    def _legs(self, round_: float) -> Array:
        """By candidate and leg: those of its open races up to this round."""
        return np.asarray((self.alive & self._open)[:, self._race_of_leg] & (self.nest.legs.round <= round_))

    def _nests(self, legs: Array) -> dict[str, Nest]:
        """Candidates with the same legs get one object, which works out its entries once."""
        distinct = {row.tobytes(): self.nest[row] for row in legs}
        return {name: distinct[row.tobytes()] for name, row in zip(self.names, legs, strict=True) if row.any()}

    def _outputs(self, round_: int) -> tuple[dict[str, Nest], Mapping[str, Output]]:
        nests = self._nests(legs := self._legs(round_))
        self._has_run |= legs
        return nests, self.predict(nests, self._nests(self._legs(np.inf)))

    def _contest(self, metric: Metric, rule: str, round_: int) -> Contest:
        nests, outputs = self._outputs(round_)
        subsets = {nest: self._subsets(nest) for nest in set(nests.values())}
        candidates = {name: entered(name, metric, subsets[nest], outputs[name]) for name, nest in nests.items()}
        return Contest(candidates, metric, rule, dict(zip(self.names, self.alive[:, self._open], strict=True)))

    def _subsets(self, nest: Nest) -> Subsets:
        return Subsets(self.sample, nest.resampling, nest.position_of_entry, len(nest.folds))

    def _are_beaten(self, metric: Metric, rule: str, round_: int) -> Array:
        """By candidate and open race."""
        beaten, legs = np.zeros_like(self.alive[:, self._open]), self._legs(round_)
        is_seen, entrants = np.asarray(legs.any(axis=0)), np.flatnonzero(legs.any(axis=1))
        seen = self.nest[is_seen]
        if len(seen.folds) < self._open.sum():  # a race sat out the first round
            return beaten
        contest, subsets = self._contest(metric, rule, round_), self._subsets(seen)
        influence = np.zeros((len(entrants), len(subsets)))
        for row, own, stat in zip(influence, legs[entrants], contest.candidates.values(), strict=True):
            row[own[is_seen][seen.leg_of_entry]] = _influence_on_utility(stat)
        all_rows = np.bincount(self._race_of_leg, self.nest.legs.size)[self._open]
        beaten[entrants] = _cannot_win(contest, subsets, influence, np.bincount(seen.position_of_entry) / all_rows)
        return beaten


def _cannot_win(contest: Contest, subsets: Subsets, influence: Array, share_seen: Array) -> Array:
    """By candidate and race. `influence` is by candidate and entry."""
    utilities, units = contest.utilities(), subsets.clusters.get(GROUP, subsets.rows)
    leader, position = first_within(utilities, np.zeros(subsets.n_subsets)), np.arange(len(utilities))[:, None]
    of_leader = influence[leader[subsets.subset], np.arange(len(subsets))]
    paired_error = np.sqrt([units.sums(own - of_leader).squares for own in influence])
    if contest.metric.needs == "labels":  # labels that have agreed so far may still differ on the next row
        paired_error = np.fmax(paired_error, contest.by_candidate(lambda stat: stat.mistake))
    catching_up = _quantile(subsets) * paired_error * np.sqrt(1 - share_seen)
    largest_lead = utilities + catching_up - np.fmax.reduce(utilities, axis=0)
    if contest.rule == "best":
        needed_lead = _NEGLIGIBLE_LEAD * np.sqrt(units.sums(of_leader).squares * share_seen)
    else:  # one that is listed earlier wins even if it trails
        needed_lead = np.where(position < leader, -contest.slack(utilities) * np.sqrt(share_seen), 0)
    return np.asarray((largest_lead < needed_lead) & (position != leader))


def _influence_on_utility(stat: RowsLinearized) -> Array:
    """Weighted, and up to a sign that all candidates share."""
    influence = stat.entries.weighted(stat.influence_as_reported())
    if isinstance(stat.metric.best, str):
        return influence
    return np.asarray(influence * np.sign(stat.reported - stat.metric.best)[stat.subsets.subset])


def _quantile(subsets: Subsets) -> Array:
    """Student's, for the units seen in each race. NaN where too few rows were seen to drop anyone."""
    sampling = subsets.sampling
    n_units = sampling.unit_counts[GROUP if GROUP in sampling.units else ROW]
    if subsets.sample.task.is_categorical:  # the rarer of the two commonest classes limits what was learnt
        blank = subsets.entries(Output())
        n_units = np.minimum(n_units, np.sort(blank.class_totals("rows"), axis=-1)[:, -2])
    quantile = t_quantile(_LEVEL, n_units - 1) * np.sqrt(ratio(n_units, n_units - 1).clip(min=0))
    return np.where(sampling.n >= _FEWEST_ROWS, quantile, np.nan)
