"""Checks of values that are already scored."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from heldout.analysis.checks.results import check, one_check
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.estimate import formatted
from heldout.metrics.corrected_mean import CorrectedMean, GoldTotals
from heldout.words import listing, quoted

_BEYOND_CHANCE = 3.5  # standard errors


@check
def wrong_direction(study: Study) -> Iterator[Check]:
    if columns := study.task.doubtful_directions:
        yield Check(
            "wrong-direction",
            f"A higher {listing(columns)} counts as better, though the name suggests otherwise. "
            f'If lower is better, pass best={{{quoted(columns[0])}: "low"}} (--lower-is-better {quoted(columns[0])}), '
            "or its rankings and verdicts are upside down.",
        )


@check
def gold_not_random(study: Study) -> Iterator[Check]:
    """A judge that rates the rows with gold values unlike the others shows that they were picked."""
    seen = {}
    for metric in (metric for metric in study.metrics if isinstance(metric, CorrectedMean)):
        for model in study.models:
            entries, totals = study.linearize(metric, model).from_rows.entries, cast(GoldTotals, metric.terms[0])
            judged, has_gold = entries.term_values(totals.judged), ~np.isnan(entries.term_values(totals.gold))
            if has_gold.all() or not judged.std():
                continue
            own, others = judged[has_gold], judged[~has_gold]
            by_chance = _BEYOND_CHANCE * judged.std() * np.sqrt(1 / len(own) + 1 / len(others))
            if abs(own.mean() - others.mean()) > by_chance:
                means = f"{formatted(own.mean())} where there is a gold value, and {formatted(others.mean())} elsewhere"
                seen[model] = f"has a judged mean of {means}."
    advice = "The correction holds only if the items to label are drawn at random. Draw them again."
    return one_check(study, "gold-not-random", seen, advice)
