"""Patterns of answers that suggest a slip by a respondent, or by whoever set up the form."""

import numpy as np

from heldout.arrays import Array
from heldout.ux.instruments import SUS, TLX, TLX_SCALES, Instrument
from heldout.ux.reading.sheet import Sheet

_PERFORMANCE = [scale.name for scale in TLX_SCALES].index("tlx_performance")


def check(sheet: Sheet, instrument: Instrument, points: Array, *, all_positive: bool) -> None:
    if instrument is SUS and not all_positive:
        _check_sus(sheet, points)
    if instrument is SUS:
        _check_outliers(sheet, points.mean(axis=1))
    if instrument is TLX:
        _check_performance(sheet, points)


def _check_sus(sheet: Sheet, points: Array) -> None:
    positive, negative = points[:, 0::2].mean(axis=1), points[:, 1::2].mean(axis=1)
    contradictory = np.abs(positive - negative) >= 50
    if not contradictory.any():
        return
    message = f"Positive and negative SUS items got much the same answer in {sheet.where(contradictory)}."
    if 2 * contradictory.sum() > np.count_nonzero(~np.isnan(positive + negative)):
        advice = "If the even items are already reversed, or were worded positively, pass --all-positive."
        sheet.account.warn("already-reversed", f"{message} {advice}")
    else:
        sheet.account.warn("inconsistent-answers", f"{message} They were kept, but may have been ticked unread.")


def _check_outliers(sheet: Sheet, scores: Array) -> None:
    if (lowest := scores <= 20).any() and np.nanmedian(scores) >= 70:
        sheet.account.warn(
            "reversed-answers",
            f"SUS is 20 or less in {sheet.where(lowest)}, while most are 70 or more. That may be dislike, or a scale "
            "read the other way. The answers were kept as given.",
        )


def _check_performance(sheet: Sheet, points: Array) -> None:
    others = np.delete(points, _PERFORMANCE, axis=1).max(axis=1)
    if (doubtful := (points[:, _PERFORMANCE] >= 75) & (others <= 25)).any():
        sheet.account.warn(
            "reversed-performance",
            f"TLX performance is near failure while all else is low in {sheet.where(doubtful)}. That scale runs from "
            "perfect (0) to failure (100), and may have been read the other way. The answers were kept as given.",
        )
