"""Bootstrap bias-corrected cross-validation (Tsamardinos, Greasidou and Borboudakis, 2018)."""

from collections import Counter

import numpy as np

from heldout.errors import InputError
from heldout.estimate import Estimate
from heldout.fitting.choosing import Contest, first_within
from heldout.inference.bootstrap import percentile_ends, resampled_weights, reweighted_values
from heldout.inference.intervals import estimates
from heldout.inference.settings import Settings

_RESAMPLES = 500
_CAUTION = "slightly optimistic when no candidate has any signal, and pessimistic when one stands out on few rows"


def bias_corrected(contest: Contest, chosen: str, settings: Settings) -> tuple[Estimate, Counter[str]]:
    """Each resample of the held-out predictions picks a winner, which is scored on the rows that were not drawn."""
    metric, names, candidates = contest.metric, list(contest.candidates), list(contest.candidates.values())
    naive = estimates(contest.candidates[chosen], settings)[0]
    slack = contest.slack(contest.utilities())
    scores, wins = [], Counter[str]()
    for drawn in resampled_weights(candidates[0].subsets, _RESAMPLES, settings.seed):
        utilities = metric.utility([reweighted_values(candidate, drawn)[:, 0] for candidate in candidates])
        winners = np.where(np.isnan(utilities).all(axis=0), -1, first_within(utilities, slack))
        for position in np.unique(winners[winners >= 0]):
            scores.append(reweighted_values(candidates[position], 1.0 * (drawn[winners == position] == 0)))
            wins[names[position]] += len(scores[-1])
    left_out = np.concatenate(scores) if scores else np.empty((0, 1))
    if np.isfinite(left_out).sum() < _RESAMPLES / 10:
        raise InputError(f'Most resamples leave {metric.name} undefined on these few rows. Use method="nested".')
    value = float(np.nanmean(left_out))
    low, high = percentile_ends(left_out, settings.level)
    # The percentiles shrink to nothing near a perfect score, so the winner's own interval, moved, is a minimum.
    moved = np.array([naive.low, naive.high]) + value - naive.value
    least, most = np.clip([np.fmin(low[0], moved[0]), np.fmax(high[0], moved[1])], *metric.bounds).tolist()
    return Estimate(value, least, most, settings.level, "bootstrap bias correction", naive.n, _CAUTION), wins
