"""How far evaluators agree. Matrices have a row for each problem and a column for each evaluator."""

from dataclasses import replace

import numpy as np

from heldout import special
from heldout.arrays import Array
from heldout.estimate import Estimate
from heldout.inference.permutation import mid_ranks
from heldout.ux.stats.intervals import jackknife, within, without_interval


def agreement(found: Array, level: float) -> Estimate:
    return within(jackknife(any_two, found, level, "mean Jaccard, jackknife over problems"), (0, 1))


def any_two(found: Array) -> float:
    """Hertzum and Jacobsen's any-two agreement: of the problems that either of a pair found, the share both did."""
    marks = found.astype(np.float64)
    both = marks.T @ marks
    either = np.add.outer(both.diagonal(), both.diagonal()) - both
    pairs = np.triu(either > 0, 1)
    return float(np.mean(both[pairs] / either[pairs])) if pairs.any() else np.nan


def severity_agreement(ratings: Array, level: float) -> dict[str, Estimate]:
    """Alpha takes every problem that two people rated. The others need ratings from everyone who rated at all."""
    ratings = ratings[:, ~np.isnan(ratings).all(axis=0)]
    n_ratings = (~np.isnan(ratings)).sum(axis=1)
    shared = ratings[n_ratings > 1]
    complete = shared[~np.isnan(shared).any(axis=1)]
    method = "jackknife over problems"
    ordinal = jackknife(lambda rows: krippendorff(rows, ordinal=True), shared, level, method)
    interval = jackknife(lambda rows: krippendorff(rows, ordinal=False), shared, level, method)
    single, average = intraclass(complete, level)
    return {
        "krippendorff_ordinal": within(ordinal, (-1, 1)),
        "krippendorff_interval": within(interval, (-1, 1)),
        "kendall_w": within(jackknife(kendall_w, complete, level, method), (0, 1)),
        "icc_2_1": single,
        "icc_2_k": average,
    }


def krippendorff(ratings: Array, *, ordinal: bool) -> float:
    """Alpha of rows with two or more ratings. The ordinal distance is the interval distance of mid-ranks."""
    given = ~np.isnan(ratings)
    values = ratings.copy()
    if ordinal:
        values[given] = mid_ranks(ratings[given])
    disagreement = np.average(np.nanvar(values, axis=1, ddof=1), weights=given.sum(axis=1))
    return float(1 - disagreement / np.nanvar(values, ddof=1))


def kendall_w(ratings: Array) -> float:
    """Kendall's concordance, corrected for ties."""
    ranks = np.column_stack([mid_ranks(column) for column in ratings.T])
    return float(ranks.mean(axis=1).var() / ranks.var(axis=0).mean())


def intraclass(ratings: Array, level: float) -> tuple[Estimate, Estimate]:
    """ICC(2,1) and ICC(2,k), with McGraw and Wong's intervals."""
    n, k = ratings.shape
    method = "two-way random, F"
    if min(n, k) < 2 or not np.ptp(ratings.mean(axis=1)):
        undefined = without_interval(np.nan, level, method, n, "too few values, or no spread")
        return undefined, undefined
    rows, raters = k * ratings.mean(axis=1).var(ddof=1), n * ratings.mean(axis=0).var(ddof=1)
    error = max(0, ratings.var() * n * k - rows * (n - 1) - raters * (k - 1)) / ((n - 1) * (k - 1))

    def single(between: Array) -> Array:
        return np.asarray((between - error) / (between + (k - 1) * error + k * (raters - error) / n))

    value = float(single(rows))
    parts = np.array([k * value * raters, (n * (1 - value) + k * value * (n - 1)) * error])
    with np.errstate(invalid="ignore", divide="ignore"):
        df = parts.sum() ** 2 / (parts**2 / [k - 1, (n - 1) * (k - 1)]).sum()
        ones = np.append(value, single(rows / special.fdtri(n - 1, df, [(1 + level) / 2, (1 - level) / 2])))
        # Spearman and Brown's formula has a pole, past which the mean of k ratings has no lower limit.
        means = np.where(ones <= -1 / (k - 1), -np.inf, k * ones / (1 + (k - 1) * ones))
    note = "no spread, so no interval" if np.isnan(ones[1]) else None
    one, all_k = (Estimate(v, low, high, level, method, n, note) for v, low, high in (ones.tolist(), means.tolist()))
    return one, all_k


def reliability(items: Array, level: float) -> Estimate:
    """Cronbach's alpha of a matrix of people by items. It is skewed, so the interval is made on log(1 − alpha)."""
    found = jackknife(_log_unreliability, items, level, "jackknife over participants, on log(1 − α)")
    value, low, high = (1 - np.exp([found.value, found.high, found.low])).tolist()
    return replace(found, value=value, low=low, high=high)


def _log_unreliability(items: Array) -> float:
    k, total = items.shape[1], items.sum(axis=1).var()
    alpha = k / (k - 1) * (1 - items.var(axis=0).sum() / total) if total > 1e-9 else np.nan
    return float(np.log(np.maximum(1 - alpha, 1e-12)))
