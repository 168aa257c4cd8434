"""A user's plain function as a metric. It has no tally, so its interval is a bootstrap."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from heldout.arrays import Array, stable_order
from heldout.data.predictions import Output
from heldout.data.sample import Target
from heldout.errors import InputError
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Entries
from heldout.words import quoted


@dataclass(frozen=True, kw_only=True)
class CallableMetric(Metric):
    """Calls `formula(y_true, y_pred)` with whatever it needs of the predictions."""

    takes_weights: bool
    takes_positive: bool  # its pos_label is to be passed
    requires_weights: bool = False
    takes_truth_second: bool = False  # as PyTorch's losses do
    bound_positive: Any = None  # the pos_label that functools.partial gave it
    may_need_scores: bool = False  # it runs on labels and on scores, and nothing says which it is meant for
    needs_margins: bool = False  # a decision function's scores, and not probabilities

    def unmet_need(self, target: Target, output: Output) -> str | None:
        if self.may_need_scores and output.scores is not None:
            raise InputError(
                f"The metric {quoted(self.name)} runs on labels and on scores, with different results. Say which it "
                'reads: heldout.metric(function, needs="labels"), or "scores" or "probabilities".'
            )
        if self.needs_margins and output.are_probabilities:
            return (
                "it reads a decision function, and these scores are probabilities; "
                'heldout.metric(function, needs="scores") passes them all the same'
            )
        return super().unmet_need(target, output)

    def values(self, entries: Entries) -> Array:
        weights = np.ones(len(entries)) if entries.weight is None else entries.weight
        pool = np.zeros(len(entries), dtype=np.intp) if entries.pool is None else entries.pool
        sizes = np.bincount(pool, minlength=entries.n_pools)
        pools = np.split(stable_order(pool, entries.n_pools), np.cumsum(sizes)[:-1])
        strict = weights.ndim == 1  # a resample may lack a class, which is no fault of the function
        with warnings.catch_warnings(action=None if strict else "ignore"):
            values = [
                [self._call(entries, rows, weight[rows], strict) for rows in pools] for weight in np.atleast_2d(weights)
            ]
        return np.array(values).reshape(*weights.shape[:-1], entries.n_pools)

    def influence(self, entries: Entries) -> Array:
        raise InputError(
            f"{quoted(self.name)} is a plain function, so only the bootstrap and permutations apply to it."
        )

    def remark(self, entries: Entries, pools: slice) -> str | None:
        is_pooled = self.needs == "scores" and entries.fold is not None
        return (
            "scores of different fits are pooled, which can bias a ranking metric; roc_auc avoids that"
            if is_pooled
            else None
        )

    def _call(self, entries: Entries, rows: Array, weight: Array, strict: bool) -> float:
        options: dict[str, Any] = {}
        if np.array_equal(weight, np.floor(weight)) and (not self.takes_weights or weight.sum() <= 2 * len(rows)):
            rows = np.repeat(rows, weight.astype(np.intp))
            options |= {"sample_weight": np.ones(len(rows))} if self.requires_weights else {}
        elif self.takes_weights:
            options["sample_weight"] = weight
        else:
            raise InputError(f"These rows are weighted, so {quoted(self.name)} needs a sample_weight parameter.")
        if not len(rows):
            return np.nan
        arguments = self._arguments(entries, rows)[:: -1 if self.takes_truth_second else 1]
        if self.takes_positive and entries.positive is not None:
            options["pos_label"] = np.array(entries.classes)[entries.positive].item()
        try:
            return float(self.formula(*arguments, **options))
        except Exception as error:
            if strict:
                raise InputError(f"The metric {quoted(self.name)} failed: {type(error).__name__}: {error}") from error
            return np.nan

    def _arguments(self, entries: Entries, rows: Array) -> tuple[Array, Array]:
        target, truth = Target(entries.truth, entries.classes), entries.truth[rows]
        if self.needs in {"labels", "numbers"}:
            assert entries.predicted is not None
            return target.labels(truth), target.labels(entries.predicted[rows])
        assert entries.scores is not None
        scores = entries.scores[rows]
        if entries.positive is None:  # scikit-learn's functions expect the classes' columns in sorted order
            return target.labels(truth), scores[:, np.argsort(entries.classes)]
        if self.takes_positive or self.bound_positive is not None:
            return target.labels(truth), scores
        # One score column stands for the positive class, which the function could not tell from the labels.
        return (truth == entries.positive) * 1, scores
