"""A user's plain function as a metric. It has no tally, so its interval is a bootstrap."""

import inspect
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from heldout.arrays import Array, stable_order
from heldout.data.sample import Target
from heldout.errors import InputError
from heldout.metrics.base import Metric, Needs
from heldout.tallies.entries import Entries
from heldout.words import quoted

_SCORE_PARAMETERS: dict[str, Needs] = {"y_score": "scores", "y_prob": "probabilities", "y_proba": "probabilities"}
_PROBE_ROWS = 1000


@dataclass(frozen=True, kw_only=True)
class CallableMetric(Metric):
    """Calls `formula(y_true, y_pred)` or, if its second parameter is named so, `formula(y_true, y_score)`."""

    takes_weights: bool
    takes_positive: bool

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
        elif self.takes_weights:
            options["sample_weight"] = weight
        else:
            raise InputError(f"These rows are weighted, so {quoted(self.name)} needs a sample_weight parameter.")
        if not len(rows):
            return np.nan
        target = Target(entries.truth, entries.classes)
        if self.takes_positive and entries.positive is not None:
            options["pos_label"] = target.labels(np.array(entries.positive)).item()
        said = entries.predicted if self.needs in {"labels", "numbers"} else entries.scores
        assert said is not None
        truth = entries.truth[rows]
        # One score column stands for the positive class, which the function could not tell from the labels.
        truth = (truth == entries.positive) * 1 if said is entries.scores and said.ndim == 1 else target.labels(truth)
        try:
            return float(
                self.formula(truth, target.labels(said[rows]) if self.needs == "labels" else said[rows], **options)
            )
        except Exception as error:
            if strict:
                raise InputError(f"The metric {quoted(self.name)} failed: {type(error).__name__}: {error}") from error
            return np.nan


def callable_metric(function: Callable[..., Any], target: Target, name: str | None = None) -> Metric:
    """Whether high or low is best is found by trying the function on right and on wrong answers."""
    parameters = inspect.signature(function).parameters
    name = name or getattr(getattr(function, "func", function), "__name__", "custom").replace("<lambda>", "custom")
    if hasattr(function, "_score_func"):
        raise InputError("A scikit-learn scorer needs a fitted model. Pass a function of (y_true, y_pred), or a name.")
    default: Needs = "labels" if target.classes else "numbers"
    needs = _SCORE_PARAMETERS.get([*parameters, "", ""][1], default)
    facts: dict[str, Any] = {"name": name, "formula": function, "needs": needs, "interval": "bootstrap"}
    facts["takes_weights"] = "sample_weight" in parameters
    is_bound = "pos_label" in getattr(function, "keywords", {})
    is_averaged = "average" in parameters and parameters["average"].default != "binary"
    facts["takes_positive"] = needs == "labels" and "pos_label" in parameters and not (is_bound or is_averaged)
    return CallableMetric(best=_best(CallableMetric(best="high", **facts), target), **facts)


def _best(metric: CallableMetric, target: Target) -> Literal["high", "low"] | float:
    right, wrong = (float(metric.values(entries)[0]) for entries in _probes(target, metric.needs))
    if not target.classes:
        truth = target.values[:_PROBE_ROWS]
        with suppress(InputError):  # the function may refuse such low predictions
            too_low = metric.values(Entries(truth, np.roll(truth, 1) - truth.std()))[0]
            if (too_low - right) * (wrong - right) < 0:  # signed, as a mean error is
                return right
    return "low" if right < wrong else "high"


def _probes(target: Target, needs: Needs) -> list[Entries]:
    if not target.classes:
        truth = target.values[:_PROBE_ROWS]
        return [Entries(truth, truth), Entries(truth, np.roll(truth, 1) + truth.std())]
    size = len(target.classes)
    truth = np.tile(np.arange(size), 2)
    probes = []
    for said in (truth, (truth + 1) % size):
        scores = None if needs == "labels" else 0.8 * np.eye(size)[said] + 0.2 / size
        scores = scores if scores is None or target.positive is None else scores[:, target.positive]
        probes.append(Entries(truth, said, scores, target.classes, target.positive))
    return probes
