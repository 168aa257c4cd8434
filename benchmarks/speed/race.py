"""Times heldout and its peers in turn, after checking that they give the same answer."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_TURNS = 5
_SECONDS_A_TURN = 0.04
_LONG = 1.5  # seconds, from which a call has two turns
_OUT_OF_THE_RACE = 3  # times the fastest peer's time


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-8, atol=1e-8)


@dataclass
class Race:
    work: str
    ours: Callable
    peers: dict[str, Callable]
    agree: Callable = close
    prepare: Callable = tuple  # makes the inputs, untimed


class Result(NamedTuple):
    work: str
    seconds: float
    peer: str | None = None
    peer_seconds: float = np.nan

    @property
    def ratio(self):
        return self.peer_seconds / self.seconds

    def __str__(self):
        against = [self.peer, duration(self.peer_seconds), times(self.ratio)] if self.peer else ["none", "", ""]
        return f"| {' | '.join([self.work, duration(self.seconds), *against])} |"


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def times(ratio):
    return f"{ratio:,.{2 if ratio < 1 else 1 if ratio < 20 else 0}f}x"


def once(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def turn(call):
    """The median seconds of as many calls as fill a turn."""
    seconds = [once(call)[1]]
    while sum(seconds) < _SECONDS_A_TURN:
        seconds.append(once(call)[1])
    return float(np.median(seconds))


def run(race):
    """The first call warms caches and pools. The sides then take turns, so that a busy moment falls on all."""
    race.prepare()
    ours, _ = once(race.ours)
    first = {}
    for name, call in race.peers.items():
        theirs, seconds = once(call)
        race.agree(ours, theirs)
        first[name] = seconds if seconds > 5 * _LONG else turn(call)
    best = min(first.values(), default=0)
    peers = {name: [seconds] for name, seconds in first.items() if seconds < _OUT_OF_THE_RACE * best}
    own = [turn(race.ours)]
    for _ in range(0 if best > 5 * _LONG else 1 if best > _LONG else _TURNS - 1):
        for name, seconds in peers.items():
            seconds.append(turn(race.peers[name]))
        own.append(turn(race.ours))
    fastest = min(((np.median(seconds), name) for name, seconds in peers.items()), default=(np.nan, None))
    return Result(race.work, np.median(own), fastest[1], fastest[0])
