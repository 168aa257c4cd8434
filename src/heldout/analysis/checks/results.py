"""Checks that need only the predictions."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from heldout.analysis.standing import baseline_model, standing
from heldout.analysis.study import Study
from heldout.analysis.thresholds import applied_threshold
from heldout.arrays import Array
from heldout.check import Check
from heldout.hints import Label
from heldout.inference.intervals import has_heavy_tails, point_values
from heldout.inference.sampling import GROUP, TIME_BLOCK
from heldout.metrics.base import Metric
from heldout.metrics.names import REGISTRY
from heldout.words import counted, listing, quoted

_HIGH_ACCURACY, _LOW_RECALL, _FEWEST_TO_JUDGE_A_CLASS = 0.75, 0.5, 3
_FEWEST_IN_A_CLASS, _FEWEST_IN_A_SEGMENT, _FEWEST_GROUPS = 10, 20, 10


Checker = Callable[[Study], Iterator[Check]]
CHECKS: dict[str, Checker] = {}


def check(checker: Checker) -> Checker:
    """Registers a check under its function's name, for tasks to list."""
    CHECKS[checker.__name__] = checker
    return checker


def contenders(study: Study, metric: Metric) -> list[str]:
    """The models that can give the metric. The baseline is there to be poor, so it is not checked."""
    return [model for model in study.models_with(metric) if model != baseline_model(study) or len(study.models) == 1]


def subject(study: Study, model: str) -> str:
    return "The model" if study.models == ["model"] else quoted(model)


def one_check(code: str, seen: Mapping[str, str], rest: str) -> Iterator[Check]:
    """What was seen of the first model, the names of any others like it, and then why it matters and what to do."""
    if seen:
        first, *others = seen
        likewise = f" The same goes for {listing(others, 4)}." if others else ""
        yield Check(code, f"{seen[first]}{likewise} {rest}")


@check
def accuracy_paradox(study: Study) -> Iterator[Check]:
    seen = {}
    for model in contenders(study, REGISTRY["accuracy"]):
        tallies = study.tallies(model)
        hits, actual = tallies.confusion.margins.tp.sum(axis=0), tallies.confusion.margins.actual.sum(axis=0)
        if not actual.any():
            continue
        share, recall, accuracy = actual / actual.sum(), hits / actual.clip(min=1e-300), hits.sum() / actual.sum()
        is_rare = (share > 0) & (share <= 0.55 / np.count_nonzero(share))
        can_be_judged = tallies.class_totals("rows").max(axis=0) >= _FEWEST_TO_JUDGE_A_CLASS
        if accuracy >= _HIGH_ACCURACY and (missed := is_rare & can_be_judged & (recall < _LOW_RECALL)).any():
            worst = int(np.where(missed, recall, 1).argmin())
            seen[model] = (
                f"{subject(study, model)} is right on {accuracy:.0%} of the rows, but finds {recall[worst]:.0%} of the "
                f"rare class {quoted(study.task.classes[worst])}, which makes up {100 * share[worst]:.2g}% of them."
                + _cause_of_misses(study, model, worst, recall[worst])
            )
    advice = "Accuracy mostly rewards naming the common class. Judge by recall or balanced accuracy"
    ending = "." if study.task.positive is None else ", and consider another threshold (--threshold)."
    return one_check("accuracy-paradox", seen, advice + ending)


def _cause_of_misses(study: Study, model: str, position: int, recall: float) -> str:
    """Labels can miss a class that the scores find."""
    if model not in study.models_with(REGISTRY["roc_auc"]):
        return " Its labels are useless for that class." if recall == 0 else ""
    threshold = applied_threshold(study, model)
    cut = "its threshold" if threshold is None else f"the threshold of {threshold:g}"
    cut = cut if study.task.positive is not None else "naming only the likeliest class"
    auc = study.estimate(REGISTRY["roc_auc"], model, label=position)
    if auc.low > 0.5:
        return f" The cause is {cut}, and not the scores, which rank that class with an AUC of {auc.value:.2f}."
    return f" Its labels come from {cut}, and a rare class seldom scores that high."


@check
def no_better_than_baseline(study: Study) -> Iterator[Check]:
    seen, is_ahead = {}, False
    for one in standing(study).against_baseline:
        if one.verdict != "better" and not math.isnan(one.p_value):
            relation = "is worse than" if one.verdict == "worse" else "cannot be told from"
            is_marginal = one.verdict != "worse" and (one.difference.low > 0 or one.difference.high < 0)
            corrected = ", which is not significant once the other comparisons are allowed for" if is_marginal else ""
            seen[one.a] = (
                f"{subject(study, one.a)} {relation} a baseline that ignores the features: the difference in "
                f"{one.metric} is {one.difference}{corrected}."
            )
            is_ahead |= bool(study.metric(one.metric).utility(one.difference.value) > 0)
    if is_ahead and (few := _few_units(study)):
        advice = f"With only {few} tested, the interval is too wide to tell. Test on more before judging it."
    elif is_ahead:
        advice = "So these rows do not show that anything useful was learnt. More rows would tell."
    else:
        advice = "So these rows do not show that anything useful was learnt. Look for better features before using it."
    return one_check("no-better-than-baseline", seen, advice)


def _few_units(study: Study) -> str | None:
    """Such as "2 periods", if intervals rest on so few groups or stretches of time."""
    counts, nouns = study.sampling().unit_counts, {GROUP: "group", TIME_BLOCK: "period"}
    few = [(int(counts[unit][0]), noun) for unit, noun in nouns.items() if unit in counts]
    return counted(*min(few)) if few and min(few)[0] < _FEWEST_GROUPS else None


@check
def reversed_score(study: Study) -> Iterator[Check]:
    seen = {}
    # A fitted model's scores are bound to their classes, so only scores from elsewhere can be the wrong way round.
    for model in contenders(study, REGISTRY["roc_auc"]) if study.resampling.plan.is_given else []:
        auc = float(point_values(study.linearize(REGISTRY["roc_auc"], model))[0])
        if auc <= 0.3 or (auc < 0.45 and study.estimate(REGISTRY["roc_auc"], model).high < 0.5):
            seen[model] = f"{subject(study, model)} has an AUC of {auc:.3f}, where chance gives 0.5."
    task = study.task
    if task.positive is None:
        advice = "The score columns may be bound to the wrong classes. Check their order, or classes= (--classes)."
    else:
        advice = (
            f"The score may be reversed, with high values standing for {quoted(task.classes[1 - task.positive])}. "
            "heldout never flips a score: check pos_label= (--positive) and which column was passed."
        )
    return one_check("reversed-score", seen, advice)


@check
def too_few_rows(study: Study) -> Iterator[Check]:
    if study.task.is_categorical:
        sizes = study.tallies(study.models[0]).class_totals("rows")[0].round()
        if study.resampling.design.draws_test_rows and study.resampling.n_repeats > 1:
            sizes = np.bincount(study.predictions.sample.truth[np.unique(np.asarray(study.resampling.row))])
        yield from _too_small("class", "classes", sizes, study.task.classes, _FEWEST_IN_A_CLASS)
    if segments := study.overview.segments:
        yield from _too_small("segment", "segments", study.sampling("segment").n_rows, segments, _FEWEST_IN_A_SEGMENT)
    if study.overview.groups and (count := int(study.sampling().unit_counts[GROUP][0])) < _FEWEST_GROUPS:
        yield Check(
            "too-few-rows",
            f"Only {counted(count, 'group was', 'groups were')} tested. It is groups, not rows, that say how a model "
            "does on new ones, so the intervals are wide and rough. Collect more groups, not more rows of each.",
        )


def _too_small(noun: str, plural: str, sizes: Array, names: Sequence[Label], fewest: int) -> Iterator[Check]:
    if small := [position for position in np.argsort(sizes, kind="stable").tolist() if 0 < sizes[position] < fewest]:
        others = counted(len(small) - 1, f"more {noun} has", f"more {plural} have")
        more = f", and {others} under {fewest}" if small[1:] else ""
        yield Check(
            "too-few-rows",
            f"The {noun} {quoted(names[small[0]])} has only {counted(int(sizes[small[0]]), 'tested row')}{more}. "
            f"One row more or less moves its results a long way. Collect more rows, or merge {plural}.",
        )


@check
def heavy_tails(study: Study) -> Iterator[Check]:
    seen, mse = {}, REGISTRY["mse"]
    for model in contenders(study, mse) if any(metric.squares_errors for metric in study.metrics) else []:
        if has_heavy_tails(stat := study.linearize(mse, model))[0]:
            entries = stat.from_rows.entries
            squares = np.bincount(stat.from_rows.subsets.row, entries.weighted(entries.term_values(mse.terms[0])))
            count = max(1, round(stat.n[0] / 100))
            share = np.partition(squares, -count)[-count:].sum() / squares.sum()
            seen[model] = f"{subject(study, model)} owes {share:.0%} of its squared error to {counted(count, 'row')}."
    advice = (
        "RMSE and R² then hang on a few rows, and their intervals can be too narrow. Look at those rows, and "
        "report MAE too."
    )
    return one_check("heavy-tails", seen, advice)
