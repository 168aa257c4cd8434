"""Each person's events under one condition, in order, and what can be counted along them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heldout.arrays import Array, ratio
from heldout.ux.logs.events import DAY, SECOND


@dataclass(frozen=True)
class Journeys:
    """Sorted by journey and time. Every method gives one value for each journey."""

    journey: Array
    times: Array
    kinds: Array

    def __len__(self) -> int:
        return int(self.journey[-1]) + 1

    @cached_property
    def days(self) -> Array:
        return self.times // DAY

    @cached_property
    def starts(self) -> Array:
        """Whether each event is the first of its journey."""
        return np.asarray(np.diff(self.journey, prepend=-1) > 0)

    @cached_property
    def ages(self) -> Array:
        """Each event's calendar day, counted from its journey's first."""
        return np.asarray(self.days - self.days[self.starts][self.journey])

    def count(self, events: Array | slice = slice(None), weights: Array | None = None) -> Array:
        return np.bincount(self.journey[events], None if weights is None else weights[events], len(self)).astype(float)

    def activity(self, gap_minutes: float) -> dict[str, Array]:
        pauses = np.diff(self.times, prepend=self.times[0])
        opens = self.starts | (pauses > gap_minutes * 60 * SECOND)
        sessions = self.count(opens)
        return {
            "events": self.count(),
            "active_days": self.count(self.starts | (np.diff(self.days, prepend=self.days[0]) > 0)),
            "sessions": sessions,
            "session_minutes": self.count(~opens, pauses) / (60 * SECOND) / sessions,
        }

    def mean(self, values: Array) -> Array:
        given = ~np.isnan(values)
        return ratio(self.count(given, values), self.count(given))

    def depths(self, steps: Sequence[int]) -> Array:
        """How many of a funnel's steps were taken in order, with any other events in between."""
        depth, reached_at = np.zeros(len(self), np.intp), np.full(len(self), -1)
        for done, kind in enumerate(steps):
            rows = np.flatnonzero(self.kinds == kind)
            who = self.journey[rows]
            rows = rows[(depth[who] == done) & (rows > reached_at[who])]
            who, first = np.unique(self.journey[rows], return_index=True)
            depth[who], reached_at[who] = done + 1, rows[first]
        return depth

    def retained(self, day: int, last_day: int) -> tuple[Array, Array]:
        """Whether active on the day, and whether on it or later. NaN if the log ends before that day."""
        observed = self.days[self.starts] + day <= last_day
        on, later = (np.where(observed, self.count(rows) > 0, np.nan) for rows in (self.ages == day, self.ages >= day))
        return on, later

    def n_repeats(self) -> int:
        """The number of events with the same journey, time and kind as the one before."""
        return int(np.sum(~self.starts[1:] & (np.diff(self.times) == 0) & (np.diff(self.kinds) == 0)))


def journey_order(journey: Array, times: Array, ranks: Array) -> Array:
    """Sorts by journey and time. A coarse clock stamps several events alike, and `ranks` then orders them."""
    order = np.argsort(times, kind="stable")
    moment = np.cumsum(np.diff(times[order], prepend=times[order[0]]) > 0)
    n_ranks, n_moments = int(ranks.max()) + 1, int(moment[-1]) + 1
    if (int(journey.max()) + 1) * n_moments * n_ranks >= 2**63:
        return np.lexsort((ranks, times, journey))
    # One key sorts several times faster than three.
    return order[np.argsort((journey[order] * n_moments + moment) * n_ranks + ranks[order])]
