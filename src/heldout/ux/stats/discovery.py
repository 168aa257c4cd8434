"""How many problems are probably still unfound, from a matrix of problems by people."""

import math
from dataclasses import replace

import numpy as np

from heldout.arrays import Array
from heldout.estimate import Estimate
from heldout.inference.quantiles import z_quantile
from heldout.ux.stats.intervals import jackknife, within

TYPICAL_RATE = 0.31  # the mean of the studies in Nielsen and Landauer (1993)
_METHOD = "Lewis; jackknife, widened to Chao2"
_UNSEEN_FOR_ONE, _MOST_UNSEEN_FOR_ONE = 2.5, 3


def share_found(rate: float, people: int) -> float:
    return 1 - (1 - rate) ** people


def people_needed(rate: float, share: float) -> int | None:
    return math.ceil(math.log(1 - share) / math.log(1 - rate) - 1e-9) if 0 < rate < 1 else None


def adjusted_rate(found: Array) -> float:
    """Lewis's mean of a Good-Turing discount and a normalisation. Few people overstate the raw rate."""
    people, rate = found.shape[1], found.mean()
    seen_once = np.mean(found.sum(axis=1) == 1)
    return float(rate / (1 + seen_once) + (rate - 1 / people) * (1 - 1 / people)) / 2


def chao2_totals(found: Array, level: float) -> tuple[float, float]:
    """The ends of Chao's log-normal interval for the number of problems, which allows some to be rarer than others."""
    known, people = found.shape
    once, twice = (float(np.sum(found.sum(axis=1) == times)) for times in (1, 2))
    shrink = (people - 1) / people
    # Without two problems seen once the formula gives none unseen, which a small study cannot show.
    seen_once, once = once, max(once, 2)
    unseen = shrink * once * (once - 1) / (2 * (twice + 1))
    spread = once * (2 * once - 1) ** 2 + once**2 * twice * (once - 1) ** 2 / (twice + 1) ** 2
    variance = unseen + shrink**2 * spread / (4 * (twice + 1) ** 2)
    z = z_quantile(level)
    factor = math.exp(z * math.sqrt(math.log1p(variance / unseen**2)))
    # Chao2 is a lower bound. Where rates vary widely, the unseen are up to three times those seen once.
    a_problem_seen_once = min(_MOST_UNSEEN_FOR_ONE, _UNSEEN_FOR_ONE * (seen_once + 1) / (twice + 1))
    if_varied = (seen_once + z * math.sqrt(seen_once + 1)) * a_problem_seen_once
    return known + unseen / factor, known + max(unseen * factor, if_varied)


def discovery(found: Array, level: float) -> dict[str, Estimate]:
    """The adjusted rate, and what follows from it. Needs two people, and someone who found each problem."""
    known, people = found.shape
    sampled = within(jackknife(adjusted_rate, found, level, _METHOD), (0, 1))
    value = adjusted_rate(found)
    # Lewis's model takes all problems to be equally easy to find. Chao's interval covers where they are not.
    implied = [1 - (1 - known / total) ** (1 / people) for total in chao2_totals(found, level)]
    ends = np.array([value, sampled.low or np.nan, sampled.high, *implied])
    rate = Estimate(value, float(np.nanmin(ends)), float(np.nanmax(ends)), level, _METHOD, people)
    share, least, most = (share_found(end, people) for end in (rate.value, rate.low, rate.high))
    fewest = math.floor(known / most + 1e-9)  # problems come whole, so that none may be left
    total = replace(rate, value=known / share, low=float(fewest), high=known / least)
    return {
        "discovery_rate": rate,
        "share_found": replace(rate, value=share, low=least, high=known / fewest),
        "problems_total": total,
        "problems_unfound": replace(total, value=total.value - known, low=total.low - known, high=total.high - known),
    }
