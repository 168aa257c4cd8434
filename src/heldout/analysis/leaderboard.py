"""The models in order, with the ranks that each may really have."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from heldout.analysis.comparisons import (
    every_pair,
    has_all_pairs_at_hand,
    ranked_models,
)
from heldout.analysis.study import Study
from heldout.estimate import Estimate
from heldout.hints import Json
from heldout.metrics.base import Metric


class Place(NamedTuple):
    """Rank 1 is the best. A model without a value has no rank, and could have any."""

    model: str
    estimate: Estimate
    rank: int | None
    rank_low: int
    rank_high: int

    @property
    def record(self) -> Json:
        numbers = {name: getattr(self.estimate, name) for name in ("value", "low", "high")}
        return {
            "model": self.model,
            **numbers,
            "rank": self.rank,
            "rank_low": self.rank_low,
            "rank_high": self.rank_high,
        }

    @property
    def rank_range(self) -> str:
        return str(self.rank_low) if self.rank_low == self.rank_high else f"{self.rank_low} to {self.rank_high}"


def leaderboard(study: Study, metric: Metric) -> list[Place]:
    """A model ranks below those that clearly beat it, and above those that it clearly beats (Holm, 2013).

    Holm's correction over all pairs makes every range right at once, with the result's confidence.
    """
    ranked, able = ranked_models(study, metric), study.models_with(metric)
    wins, losses = Counter[str](), Counter[str]()
    for pair in every_pair(study, metric):
        if pair.verdict in ("better", "worse"):
            winner, loser = (pair.a, pair.b) if pair.verdict == "better" else (pair.b, pair.a)
            wins[winner] += 1
            losses[loser] += 1
    estimates = {model: study.estimate(metric, model) for model in dict.fromkeys([*ranked, *able])}
    utilities = metric.utility([estimate.value for estimate in estimates.values()])
    ahead = (utilities > utilities[:, None] + 1e-12 * np.abs(np.nan_to_num(utilities[:, None]))).sum(axis=1).tolist()
    return [
        Place(model, estimate, 1 + n_ahead if model in ranked else None, 1 + losses[model], len(able) - wins[model])
        for (model, estimate), n_ahead in zip(estimates.items(), ahead, strict=True)
    ]


def shown_leaderboard(study: Study, fewest: int = 3) -> list[Place]:
    """That of a report."""
    is_shown = len(study.models_with(study.lead)) >= fewest and has_all_pairs_at_hand(study, study.lead)
    return leaderboard(study, study.lead) if is_shown else []
