"""Learns what a user's plain function reads, and which way is better, from its parameters and by trying it."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heldout.data.labels import PREDICTION_WORDS, TRUTH_WORDS
from heldout.data.sample import Target
from heldout.errors import InputError
from heldout.metrics.base import Best, Needs
from heldout.metrics.custom import CallableMetric
from heldout.metrics.tallies.entries import Entries
from heldout.words import name_words, quoted

_PROBABILITY_WORDS = frozenset({"prob", "probs", "proba", "probas", "probability", "probabilities", "risk", "risks"})
_MARGIN_WORDS = frozenset({"decision", "decisions", "margin", "margins", "logit", "logits"})
_SCORE_WORDS = _MARGIN_WORDS | {"score", "scores"}
_PREDICTION_WORDS = _PROBABILITY_WORDS | _SCORE_WORDS | PREDICTION_WORDS
_PROBE_ROWS = 1000
_ROWS_A_CLASS = 10


@dataclass(frozen=True)
class Described:
    """A plain function, with what the user said of it."""

    function: Callable[..., Any]
    needs: Needs | None = None
    best: Best | None = None

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.function(*arguments, **options)

    @property
    def name(self) -> str:
        own: str = getattr(getattr(self.function, "func", self.function), "__name__", "custom")
        return own.replace("<lambda>", "custom")

    @property
    def parameter_words(self) -> list[set[str]]:
        """Of its first two parameters."""
        return [set(name_words(name)) for name in [*inspect.signature(self.function).parameters, "", ""][:2]]

    @property
    def takes_truth_second(self) -> bool:
        first, second = self.parameter_words
        is_prediction = [bool(words & _PREDICTION_WORDS) for words in (first, second)]
        is_truth = [bool(words & TRUTH_WORDS) for words in (first, second)]
        return (is_prediction[0] or is_truth[1]) and not (is_prediction[1] or is_truth[0])


def callable_metric(given: Callable[..., Any], target: Target) -> CallableMetric:
    described = given if isinstance(given, Described) else Described(given)
    if hasattr(described.function, "_score_func"):
        raise InputError("A scikit-learn scorer needs a fitted model. Pass a function of (y_true, y_pred), or a name.")
    if described.needs is not None:
        metric = _reading(described, described.needs)
    else:
        metric = _by_its_needs(described, target) if target.classes else _reading(described, "numbers")
    if (metric.needs == "numbers") == bool(target.classes):
        return metric  # its `unmet_need` says what is wrong
    if metric.needs in {"scores", "probabilities"}:
        _require_same_positive(metric, target)
        metric = replace(metric, counts_pairs=_counts_pairs(metric, target))
    return replace(metric, best=_best(metric, target) if described.best is None else described.best)


def _reading(described: Described, needs: Needs) -> CallableMetric:
    parameters = inspect.signature(described.function).parameters
    weights = parameters.get("sample_weight")
    bound_positive = getattr(described.function, "keywords", {}).get("pos_label")
    averages_classes = needs == "labels" and "average" in parameters and parameters["average"].default != "binary"
    return CallableMetric(
        name=described.name,
        formula=described.function,
        needs=needs,
        best="high",
        interval="bootstrap",
        takes_weights=weights is not None,
        takes_positive="pos_label" in parameters and bound_positive is None and not averages_classes,
        requires_weights=weights is not None and weights.default is weights.empty,
        takes_truth_second=described.takes_truth_second,
        bound_positive=bound_positive,
    )


def _require_same_positive(metric: CallableMetric, target: Target) -> None:
    if target.positive is not None and metric.bound_positive not in (None, target.classes[target.positive]):
        raise InputError(
            f"The metric {quoted(metric.name)} has pos_label={metric.bound_positive!r}, but the scores are those of "
            f"{quoted(target.classes[target.positive])}. Pass the same pos_label= to heldout."
        )


def _by_its_needs(described: Described, target: Target) -> CallableMetric:
    """The name of the predictions' parameter decides. `y_pred` says nothing, as people call scores that too."""
    words = described.parameter_words[not described.takes_truth_second]
    if words & _PROBABILITY_WORDS:
        return _reading(described, "probabilities")
    of_labels, of_scores = _reading(described, "labels"), _reading(described, "scores")
    if words & _SCORE_WORDS:
        return replace(of_scores, needs_margins=bool(words & _MARGIN_WORDS))
    good = _probe(target, 0.8)
    on_labels, on_scores = _tried(of_labels, good), _tried(of_scores, good)
    ignores_scores = _are_equal(on_scores, _tried(of_scores, _probe(target, 0.3)))
    rounds_scores = _are_equal(on_scores, on_labels)
    if np.isnan(on_scores) or ignores_scores or rounds_scores:
        return of_labels
    if _reads_only_order(of_scores, target):
        return of_scores
    assert good.scores is not None
    refuses_others = np.isnan(_tried(of_scores, good.altered(scores=4 * good.scores - 2)))
    if refuses_others or np.isnan(on_labels):
        return _reading(described, "probabilities")
    return replace(of_labels, may_need_scores=True)


def _probe(target: Target, accuracy: float) -> Entries:
    """A model that is right this often on each class. Its scores all differ, and agree with its labels."""
    size = len(target.classes)
    truth = np.tile(np.arange(size), _ROWS_A_CLASS)
    is_right = np.arange(len(truth)) < accuracy * len(truth)
    predicted = np.where(is_right, truth, (truth + 1) % size)
    sureness = np.random.default_rng(0).uniform(0.3, 0.9, (len(truth), 1))
    scores = sureness * (predicted[:, None] == np.arange(size)) + (1 - sureness) / size
    kept = scores if target.positive is None else scores[:, target.positive]
    return Entries(truth, predicted, kept, target.classes, target.positive)


def _tried(metric: CallableMetric, entries: Entries) -> float:
    """NaN if the function refuses these entries."""
    try:
        return _value(metric, entries)
    except InputError:
        return np.nan


def _value(metric: CallableMetric, entries: Entries) -> float:
    with warnings.catch_warnings(action="ignore"):  # they would be about made-up rows
        return float(metric.values(entries)[0])


def _are_equal(first: float, second: float) -> bool:
    return bool(np.isclose(first, second, rtol=1e-9, atol=1e-12))


def _reads_only_order(metric: CallableMetric, target: Target) -> bool:
    probe = _probe(target, 0.8)
    assert probe.scores is not None
    squeezed = (probe.scores + 9 / len(target.classes)) / 10  # still probabilities, in the same order
    if target.positive is not None:
        squeezed = squeezed**4  # and all on one side of 0.5
    return _are_equal(_tried(metric, probe), _tried(metric, probe.altered(scores=squeezed)))


def _counts_pairs(metric: CallableMetric, target: Target) -> bool:
    """As the AUC does, it reads only the scores' order and, of two classes, not their shares."""
    if not _reads_only_order(metric, target):
        return False
    probe = _probe(target, 0.8)
    more_of_one_class = probe.reweighted(1.0 + (probe.truth == 0))
    return target.positive is None or _are_equal(_tried(metric, probe), _tried(metric, more_of_one_class))


def _best(metric: CallableMetric, target: Target) -> Best:
    """Of a signed error or a ratio, the best value is that of a perfect model."""
    if target.classes:
        right, wrong = (_value(metric, _probe(target, accuracy)) for accuracy in (0.8, 0.3))
        ideal = _ideal_of_classes(metric, target)
        return ideal if np.isfinite(ideal) else "low" if right < wrong else "high"
    truth = target.values[:_PROBE_ROWS]
    right = _value(metric, Entries(truth, truth))
    too_high = _value(metric, Entries(truth, np.roll(truth, 1) + truth.std()))
    too_low = _tried(metric, Entries(truth, np.roll(truth, 1) - truth.std()))
    if (too_low - right) * (too_high - right) < 0:
        return right
    return "low" if right < too_high else "high"


def _ideal_of_classes(metric: CallableMetric, target: Target) -> float:
    """A perfect model's value, if calling too many rows positive and too few move it opposite ways. Otherwise NaN."""
    if target.positive is None:
        return np.nan
    truth = np.tile([0, 1], _ROWS_A_CLASS)
    values = []
    for said in (truth, np.maximum(truth, np.arange(len(truth)) < 8), np.minimum(truth, np.arange(len(truth)) >= 8)):
        scores = np.where(said == target.positive, 1 - 1e-12, 1e-12)
        values.append(_tried(metric, Entries(truth, said, scores, target.classes, target.positive)))
    perfect, first, second = values
    if _are_equal(first, perfect) or _are_equal(second, perfect):
        return np.nan
    return round(perfect, 9) if (first - perfect) * (second - perfect) < 0 else np.nan
