"""Times heldout and its peers in turn, after checking that they give the same answer."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_SECONDS_EACH = 1.5
_MOST_RUNS = 2000


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-8, atol=1e-8)


@dataclass
class Race:
    work: str
    target: float
    ours: Callable
    peers: dict[str, Callable]
    agree: Callable = close
    prepare: Callable = tuple  # makes the inputs, untimed


def timed(call):
    """The answer and the median seconds. The first call warms caches and pools, and counts only if it is long."""
    start = time.perf_counter()
    answer = call()
    first = time.perf_counter() - start
    if first > 8:
        return answer, first
    seconds = []
    while len(seconds) < (2 if first > 2 else 3) or (sum(seconds) < _SECONDS_EACH and len(seconds) < _MOST_RUNS):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return answer, float(np.median(seconds))


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def run(race):
    """One row of the table, and whether the target is met."""
    race.prepare()
    peers = {name: timed(call) for name, call in race.peers.items()}
    ours, seconds = timed(race.ours)
    for answer, _ in peers.values():
        race.agree(ours, answer)
    fastest = min(peers, key=lambda name: peers[name][1])
    ratio = peers[fastest][1] / seconds
    verdict = f"{race.target:g}x" + ("" if ratio >= race.target else " (missed)")
    cells = (race.work, duration(seconds), fastest, duration(peers[fastest][1]), f"{ratio:,.1f}x", verdict)
    return f"| {' | '.join(cells)} |", ratio >= race.target
