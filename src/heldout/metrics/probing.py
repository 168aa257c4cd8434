"""Learns what a user's plain function reads, and which way is better, from its parameters and by trying it."""

import inspect
import warnings
from dataclasses import dataclass, replace

import numpy as np

from heldout.data.labels import PREDICTION_WORDS, TRUTH_WORDS
from heldout.data.sample import Sample
from heldout.data.task import Task
from heldout.errors import InputError
from heldout.metrics.base import SCORE_NEEDS, Best, Formula
from heldout.metrics.custom import CallableMetric
from heldout.metrics.tallies.entries import Entries
from heldout.words import name_words, quoted

_PROBABILITY_WORDS = {"prob", "probs", "proba", "probas", "probability", "probabilities", "risk", "risks"}
_MARGIN_WORDS = {"decision", "decisions", "margin", "margins", "logit", "logits"}
_SCORE_WORDS = _MARGIN_WORDS | {"score", "scores"}
_PREDICTION_WORDS = _PROBABILITY_WORDS | _SCORE_WORDS | PREDICTION_WORDS
_PROBE_ROWS = 1000
_ROWS_A_CLASS = 10


@dataclass(frozen=True)
class Described:
    """A plain function, with what the user said of it."""

    function: Formula
    needs: str | None = None
    best: Best | None = None

    def __call__(self, *arguments: object, **options: object) -> float:
        value: float = self.function(*arguments, **options)
        return value

    @property
    def name(self) -> str:
        function = getattr(self.function, "func", self.function)
        return str(getattr(function, "__name__", "custom")).replace("<lambda>", "custom")

    @property
    def parameter_words(self) -> list[set[str]]:
        """Of its first two parameters."""
        names = [*inspect.signature(self.function).parameters, "", ""]
        return [set(name_words(name)) for name in names[:2]]

    @property
    def takes_truth_second(self) -> bool:
        first, second = self.parameter_words
        suggests_second = first & _PREDICTION_WORDS | second & TRUTH_WORDS
        suggests_first = first & TRUTH_WORDS | second & _PREDICTION_WORDS
        return bool(suggests_second) and not suggests_first


def callable_metric(given: Formula, sample: Sample) -> CallableMetric:
    described, task = given if isinstance(given, Described) else Described(given), sample.task
    if hasattr(described.function, "_score_func"):
        raise InputError("A scikit-learn scorer needs a fitted model. Pass a function of (y_true, y_pred), or a name.")
    if described.needs is None and "scores" in task.provides:
        metric = _by_its_needs(described, task)
    else:
        metric = _reading(described, described.needs or task.provides[0])
    if metric.needs not in task.provides:
        return metric  # its `unmet_need` says what is wrong
    if metric.needs in SCORE_NEEDS:
        bound, positive = metric.bound_positive, task.positive
        if positive is not None and bound not in (None, task.classes[positive]):
            raise InputError(
                f"The metric {quoted(metric.name)} has pos_label={bound!r}, but the scores are "
                f"those of {quoted(task.classes[positive])}. Pass the same pos_label= to heldout."
            )
        metric = replace(metric, counts_pairs=_counts_pairs(metric, task))
    if (best := described.best) is None:
        best = _best_of_classes(metric, task) if task.is_categorical else _best(metric, sample)
    return replace(metric, best=best)


def _reading(described: Described, needs: str) -> CallableMetric:
    parameters = inspect.signature(described.function).parameters
    weights, average = parameters.get("sample_weight"), parameters.get("average")
    bound_positive = getattr(described.function, "keywords", {}).get("pos_label")
    averages_classes = needs == "labels" and average is not None and average.default != "binary"
    return CallableMetric(
        name=described.name,
        formula=described.function,
        needs=needs,
        best="high",
        takes_weights=weights is not None,
        takes_positive="pos_label" in parameters and bound_positive is None and not averages_classes,
        requires_weights=weights is not None and weights.default is weights.empty,
        takes_truth_second=described.takes_truth_second,
        bound_positive=bound_positive,
    )


def _by_its_needs(described: Described, task: Task) -> CallableMetric:
    """The name of the predictions' parameter decides. `y_pred` says nothing, as people call scores that too."""
    words = described.parameter_words[0 if described.takes_truth_second else 1]
    if words & _PROBABILITY_WORDS:
        return _reading(described, "probabilities")
    of_labels, of_scores = _reading(described, "labels"), _reading(described, "scores")
    if words & _SCORE_WORDS:
        return replace(of_scores, needs_margins=bool(words & _MARGIN_WORDS))
    good = _probe(task)
    on_labels, on_scores = _tried(of_labels, good), _tried(of_scores, good)
    ignores_scores = _are_equal(on_scores, _tried(of_scores, _probe(task, 0.3)))
    if np.isnan(on_scores) or ignores_scores or _are_equal(on_scores, on_labels):  # it rounds them
        return of_labels
    if _reads_only_order(of_scores, task):
        return of_scores
    beyond_0_and_1 = good.altered(scores=4 * np.asarray(good.scores) - 2)
    if np.isnan(_tried(of_scores, beyond_0_and_1)) or np.isnan(on_labels):
        return _reading(described, "probabilities")
    return replace(of_labels, may_need_scores=True)


def _probe(task: Task, accuracy: float = 0.8) -> Entries:
    """A model that is right this often on each class. Its scores all differ, and agree with its labels."""
    size = len(task.classes)
    truth = np.tile(np.arange(size), _ROWS_A_CLASS)
    is_right = np.arange(len(truth)) < accuracy * len(truth)
    predicted = np.where(is_right, truth, (truth + 1) % size)
    sureness = np.random.default_rng(0).uniform(0.3, 0.9, (len(truth), 1))
    scores = sureness * (predicted[:, None] == np.arange(size)) + (1 - sureness) / size
    kept = scores if task.positive is None else scores[:, task.positive]
    return Entries(task, truth, predicted, kept)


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


def _reads_only_order(metric: CallableMetric, task: Task) -> bool:
    """It is tried on squeezed probabilities in the same order, which of two classes are all on one side of 0.5."""
    probe = _probe(task)
    squeezed = (np.asarray(probe.scores) + 9 / len(task.classes)) / 10
    if task.positive is not None:
        squeezed = squeezed**4
    return _are_equal(_tried(metric, probe), _tried(metric, probe.altered(scores=squeezed)))


def _counts_pairs(metric: CallableMetric, task: Task) -> bool:
    """As the AUC does, it reads only the scores' order and, of two classes, not their shares."""
    if not _reads_only_order(metric, task):
        return False
    probe = _probe(task)
    skewed = probe.reweighted(1.0 + (probe.truth == 0))
    return task.positive is None or _are_equal(_tried(metric, probe), _tried(metric, skewed))


def _best(metric: CallableMetric, sample: Sample) -> Best:
    """Of a signed error or a ratio, the best value is that of a perfect model."""
    task, truth = sample.task, sample.truth[:_PROBE_ROWS]
    if "numbers" not in task.provides:  # there is no telling what a wrong answer looks like
        raise InputError(f'Say what is best for {quoted(metric.name)}: heldout.metric(function, best="high") or "low".')
    right = _value(metric, Entries(task, truth, truth))
    too_high = _value(metric, Entries(task, truth, np.roll(truth, 1) + truth.std()))
    too_low = _tried(metric, Entries(task, truth, np.roll(truth, 1) - truth.std()))
    if (too_low - right) * (too_high - right) < 0:
        return right
    return "low" if right < too_high else "high"


def _best_of_classes(metric: CallableMetric, task: Task) -> Best:
    """A perfect model's value, if calling too many rows positive and too few move it opposite ways."""
    right, wrong = (_value(metric, _probe(task, accuracy)) for accuracy in (0.8, 0.3))
    if task.positive is not None:
        truth, values = np.tile([0, 1], _ROWS_A_CLASS), []
        is_early = np.arange(len(truth)) < 8
        for predicted in (truth, np.where(is_early, 1, truth), np.where(is_early, 0, truth)):
            scores = np.where(predicted == task.positive, 1 - 1e-12, 1e-12)
            values.append(_tried(metric, Entries(task, truth, predicted, scores)))
        perfect, first, second = values
        do_both_move = not _are_equal(first, perfect) and not _are_equal(second, perfect)
        if do_both_move and (first - perfect) * (second - perfect) < 0:
            return round(perfect, 9)
    return "low" if right < wrong else "high"
