"""Checks that need only the predictions."""

from collections.abc import Iterator, Mapping

import numpy as np

from heldout.analysis.standing import baseline_model, standing
from heldout.analysis.study import Study
from heldout.analysis.thresholds import applied_threshold
from heldout.check import Check
from heldout.inference.intervals import has_heavy_tails, point_values
from heldout.metrics import labels, ranking, regression
from heldout.metrics.base import Metric
from heldout.metrics.tallies.confusion import Confusion
from heldout.words import counted, listing, quoted

_HIGH_ACCURACY, _LOW_RECALL, _FEWEST_TO_JUDGE_A_CLASS = 0.75, 0.5, 3
_FEWEST_IN_A_CLASS, _FEWEST_IN_A_SEGMENT, _FEWEST_GROUPS = 10, 20, 10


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


def accuracy_paradox(study: Study) -> Iterator[Check]:
    seen = {}
    for model in contenders(study, labels.accuracy):
        scored = study.scored(model)
        margins = Confusion.of(scored.entries).margins
        found, actual = margins.tp.sum(axis=0), margins.actual.sum(axis=0)
        if not actual.any():
            continue
        share, recall, accuracy = actual / actual.sum(), found / actual.clip(min=1e-300), found.sum() / actual.sum()
        is_rare = (share <= 0.55 / np.count_nonzero(share)) & (
            scored.class_sizes.max(axis=0) >= _FEWEST_TO_JUDGE_A_CLASS
        )
        if accuracy >= _HIGH_ACCURACY and (missed := is_rare & (share > 0) & (recall < _LOW_RECALL)).any():
            worst = int(np.where(missed, recall, 1).argmin())
            seen[model] = (
                f"{subject(study, model)} is right on {accuracy:.0%} of the rows, but finds {recall[worst]:.0%} of the "
                f"rare class {quoted(study.target.classes[worst])}, which makes up {100 * share[worst]:.2g}% of them."
                + _cause_of_misses(study, model, worst, recall[worst])
            )
    advice = "Accuracy mostly rewards naming the common class. Judge by recall or balanced accuracy"
    return one_check(
        "accuracy-paradox",
        seen,
        advice + (", and consider another threshold (--threshold)." if study.target.task == "binary" else "."),
    )


def _cause_of_misses(study: Study, model: str, position: int, recall: float) -> str:
    """Labels can miss a class that the scores find."""
    if model not in study.models_with(ranking.roc_auc):
        return " Its labels are useless for that class." if recall == 0 else ""
    threshold = applied_threshold(study, model)
    cut = "its threshold" if threshold is None else f"the threshold of {threshold:g}"
    cut = cut if study.target.task == "binary" else "naming only the likeliest class"
    auc = study.estimates(ranking.roc_auc, model, label=position)[0]
    if auc.low > 0.5:
        return f" The cause is {cut}, and not the scores, which rank that class with an AUC of {auc.value:.2f}."
    return f" Its labels come from {cut}, and a rare class seldom scores that high."


def no_better_than_baseline(study: Study) -> Iterator[Check]:
    seen, is_ahead = {}, False
    for one in standing(study).against_baseline:
        if one.verdict != "better" and one.p_value == one.p_value:
            relation = "is worse than" if one.verdict == "worse" else "cannot be told from"
            is_marginal = one.verdict != "worse" and (one.difference.low > 0 or one.difference.high < 0)
            corrected = ", which is not significant once the other comparisons are allowed for" * is_marginal
            seen[one.a] = (
                f"{subject(study, one.a)} {relation} a baseline that ignores the features: the difference in "
                f"{one.metric} is {one.difference}{corrected}."
            )
            is_ahead |= bool(study.metric(one.metric).merit(one.difference.value) > 0)
    if is_ahead and (few := _few_units(study)):
        advice = f"With only {few} tested, the interval is too wide to tell. Test on more before judging it."
    elif is_ahead:
        advice = "So these rows do not show that anything useful was learnt. More rows would tell."
    else:
        advice = "So these rows do not show that anything useful was learnt. Look for better features before using it."
    return one_check("no-better-than-baseline", seen, advice)


def _few_units(study: Study) -> str | None:
    """Such as "2 periods", if intervals rest on so few groups or stretches of time."""
    counts = study.slices(None).cluster_counts
    nouns = {"group": "group", "time block": "period"}
    few = [(int(counts[unit][0]), noun) for unit, noun in nouns.items() if unit in counts]
    return counted(*min(few)) if few and min(few)[0] < _FEWEST_GROUPS else None


def reversed_score(study: Study) -> Iterator[Check]:
    seen = {}
    # A fitted model's scores are bound to their classes, so only scores from elsewhere can be the wrong way round.
    for model in contenders(study, ranking.roc_auc) if study.resampling.is_given else []:
        auc = float(point_values(study.scored(model), ranking.roc_auc)[0])
        if auc <= 0.3 or (auc < 0.45 and study.estimates(ranking.roc_auc, model)[0].high < 0.5):
            seen[model] = f"{subject(study, model)} has an AUC of {auc:.3f}, where chance gives 0.5."
    target = study.target
    if target.positive is None:
        advice = "The score columns may be bound to the wrong classes. Check their order, or classes= (--classes)."
    else:
        advice = (
            f"The score may be reversed, with high values standing for {quoted(target.classes[1 - target.positive])}. "
            "heldout never flips a score: check pos_label= (--positive) and which column was passed."
        )
    return one_check("reversed-score", seen, advice)


def too_few_rows(study: Study) -> Iterator[Check]:
    sample, code = study.sample, "too-few-rows"
    parts = []
    if sample.target.classes:
        per_pool = study.scored(study.models[0]).class_sizes
        is_repeated_holdout = study.resampling.design == "holdout" and len(per_pool) > 1
        sizes = (
            np.bincount(sample.target.values[np.unique(study.slices(None).row)])
            if is_repeated_holdout
            else per_pool[0].round()
        )
        parts.append(("class", "classes", sizes, sample.target.classes, _FEWEST_IN_A_CLASS))
    if sample.segments is not None:
        parts.append(
            ("segment", "segments", study.slices("segment").n_rows, sample.segments.levels, _FEWEST_IN_A_SEGMENT)
        )
    for noun, plural, sizes, names, fewest in parts:
        small = [position for position in np.argsort(sizes, kind="stable").tolist() if 0 < sizes[position] < fewest]
        if small:
            more = (
                f", and {counted(len(small) - 1, f'more {noun} has', f'more {plural} have')} under {fewest}"
                if small[1:]
                else ""
            )
            yield Check(
                code,
                f"The {noun} {quoted(names[small[0]])} has only {counted(int(sizes[small[0]]), 'tested row')}{more}. "
                f"One row more or less moves its results a long way. Collect more rows, or merge {plural}.",
            )
    if sample.groups is not None and (count := int(study.slices(None).cluster_counts["group"][0])) < _FEWEST_GROUPS:
        yield Check(
            code,
            f"Only {counted(count, 'group')} {'was' if count == 1 else 'were'} tested. It is groups, not "
            "rows, that say "
            "how a model does on new ones, so the intervals are wide and rough. Collect more groups, not more "
            "rows of each.",
        )


def heavy_tails(study: Study) -> Iterator[Check]:
    seen = {}
    is_shown = any(metric.squares_errors for metric in study.metrics)
    for model in contenders(study, regression.mse) if is_shown else []:
        scored = study.scored(model)
        if has_heavy_tails(scored)[0]:
            entries = scored.entries
            squares = np.bincount(
                scored.slices.row,
                (entries.truth - entries.predicted) ** 2 * (1 if entries.weight is None else entries.weight),
            )
            count = max(1, round(scored.n[0] / 100))
            share = np.partition(squares, -count)[-count:].sum() / squares.sum()
            seen[model] = f"{subject(study, model)} owes {share:.0%} of its squared error to {counted(count, 'row')}."
    advice = (
        "RMSE and R² then hang on a few rows, and their intervals can be too narrow. Look at those rows, and "
        "report MAE too."
    )
    return one_check("heavy-tails", seen, advice)
