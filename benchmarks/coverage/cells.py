"""What a benchmark cell measures, and the limits that a family of cells must keep."""

import zlib
from dataclasses import dataclass, field

import numpy as np
from scipy import special

Z = float(special.ndtri(0.975))


def generator(seed, name):
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


@dataclass
class Outcome:
    """One metric in one cell: how often something happened in its repetitions."""

    cell: str
    metric: str
    hits: int
    trials: int
    extras: dict = field(default_factory=dict)

    @property
    def rate(self):
        return 100 * self.hits / self.trials

    @property
    def most(self):
        """The one-sided 99.9% upper bound of the rate."""
        return (
            100.0
            if self.hits == self.trials
            else 100 * special.betaincinv(self.hits + 1, self.trials - self.hits, 0.999)
        )

    @property
    def least(self):
        return 0.0 if self.hits == 0 else 100 * special.betaincinv(self.hits, self.trials - self.hits + 1, 0.001)


def coverage(cell, metric, estimates, truth, **extras):
    """`estimates` has a row of value, low and high for each repetition. An undefined interval is a miss."""
    value, low, high = np.asarray(estimates, dtype=float).T
    ideal = 2 * Z * np.sqrt(np.nanmean((value - truth) ** 2))
    width = float(np.nanmean(high - low))
    extras = {"width": width, "width / ideal": width / ideal, "bias": float(np.nanmean(value - truth)), **extras}
    return Outcome(cell, metric, int(np.sum((low <= truth) & (truth <= high))), len(value), extras)


def ends(estimate):
    return estimate.value, estimate.low, estimate.high


@dataclass
class Limit:
    name: str
    measured: float
    least: float = -np.inf
    most: float = np.inf

    @property
    def holds(self):
        return bool(self.least <= self.measured <= self.most)

    def __str__(self):
        bounds = [
            f"{word} {bound:g}" for word, bound in (("from", self.least), ("to", self.most)) if np.isfinite(bound)
        ]
        return f"| {self.name} | {self.measured:.3f} | {' '.join(bounds)} | {'ok' if self.holds else 'FAILS'} |"


def coverage_limits(name, outcomes, floor, least_mean, most_mean=100):
    worst = min(outcomes, key=lambda outcome: outcome.most)
    return [
        Limit(
            f"{name}: upper bound of the worst of {len(outcomes)} ({worst.rate:.1f} in {worst.cell}, {worst.metric})",
            worst.most,
            floor,
        ),
        Limit(f"{name}: mean", np.mean([outcome.rate for outcome in outcomes]), least_mean, most_mean),
    ]


def control_limit(name, outcomes, floor):
    """The usual practice must fall under the floor, or the benchmark is too easy to show anything."""
    worst = min(outcomes, key=lambda outcome: outcome.most)
    mean = np.mean([outcome.rate for outcome in outcomes])
    return Limit(
        f"control, {name}: upper bound of the worst ({worst.rate:.1f}; mean {mean:.1f})", worst.most, most=floor
    )


def split_controls(outcomes):
    """Controls have a metric such as "control: t over folds"."""
    controls = {}
    for outcome in outcomes:
        if outcome.metric.startswith("control: "):
            controls.setdefault(outcome.metric.removeprefix("control: "), []).append(outcome)
    return [outcome for outcome in outcomes if not outcome.metric.startswith("control: ")], controls
