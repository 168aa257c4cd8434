"""What a cell of the benchmark measures. A cell is one metric in one design, over many repetitions."""

import zlib
from dataclasses import dataclass

import numpy as np
from scipy import special

Z = float(special.ndtri(0.975))


def generator(seed, design):
    return np.random.default_rng([seed, zlib.crc32(design.encode())])


@dataclass
class Outcome:
    """How often something happened. `width` is over the ideal, and `rival` is the power of corrected t in percent."""

    kind: str
    design: str
    metric: str
    hits: int
    trials: int
    width: float = np.nan
    bias: float = np.nan
    rival: float = np.nan

    @property
    def rate(self):
        return 100 * self.hits / self.trials


def ends(estimate):
    return estimate.value, estimate.low, estimate.high


def coverage(design, metric, estimates, truth):
    """`estimates` has a row of value, low and high for each repetition. An undefined interval is a miss."""
    value, low, high = np.asarray(estimates, dtype=float).T
    width = np.nanmean(high - low) / (2 * Z * np.sqrt(np.nanmean((value - truth) ** 2)))
    covered = (low <= truth) & (truth <= high)
    return Outcome("coverage", design, metric, int(covered.sum()), len(value), width, np.nanmean(value - truth))


def joint_coverage(design, metric, leaderboards, true_ranks):
    """How often every model's range holds its true rank, and all of them if it ties with others.

    `true_ranks` maps each model to the least and the most that its rank is.
    """

    def holds(board):
        ranges = zip(board.model, board.rank_low, board.rank_high, strict=True)
        return all(low <= true_ranks[model][0] and true_ranks[model][1] <= high for model, low, high in ranges)

    return Outcome("coverage", design, metric, sum(map(holds, leaderboards)), len(leaderboards))


def covered_or_flagged(design, metric, estimates, truth, notes):
    """For RMSE and R² on skewed real targets, which no interval can always bound."""
    _, low, high = np.asarray(estimates, dtype=float).T
    is_honest = ((low <= truth) & (truth <= high)) | _are_flags(notes)
    return Outcome("covered or flagged", design, metric, int(is_honest.sum()), len(low))


def false_flags(design, metric, notes):
    """For the same metrics on normal errors."""
    return Outcome("false flags", design, metric, int(_are_flags(notes).sum()), len(notes))


def _are_flags(notes):
    return np.array(["too narrow" in str(note) for note in notes])


def false_winners(design, metric, p_values):
    """Between models that are equally good."""
    return Outcome("false winners", design, metric, _rejections(p_values), len(p_values))


def power(design, metric, p_values, of_corrected_t):
    rival = 100 * _rejections(of_corrected_t) / len(of_corrected_t)
    return Outcome("power", design, metric, _rejections(p_values), len(p_values), rival=rival)


def _rejections(p_values):
    return int(np.sum(np.asarray(p_values, dtype=float) < 0.05))
