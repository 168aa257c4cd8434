"""Checks that need only the predictions."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from heldout import special
from heldout.analysis.standing import baseline_model, standing
from heldout.analysis.study import Study
from heldout.analysis.tables import class_rows, shows_classes
from heldout.analysis.thresholds import applied_threshold
from heldout.arrays import Array, pick
from heldout.check import Check
from heldout.hints import Label
from heldout.inference.estimates import has_heavy_tails
from heldout.inference.intervals import point_values
from heldout.inference.sampling import GROUP, TIME_BLOCK
from heldout.metrics.base import Metric
from heldout.metrics.names import REGISTRY
from heldout.words import counted, listing, quoted

_HIGH_ACCURACY, _LOW_RECALL, _FEWEST_TO_JUDGE_A_CLASS = 0.75, 0.5, 3
_FEWEST_IN_A_CLASS, _FEWEST_IN_A_SEGMENT, _FEWEST_GROUPS = 10, 20, 10
_MOST_ENTRIES, _GAP_SIGNIFICANCE = 200_000, 0.001
_LEAST_MEAN_GAP, _LEAST_RATIO = 0.05, 1.5
_RISK_EDGES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_AUC, _BRIER, _MSE = REGISTRY["roc_auc"], REGISTRY["brier"], REGISTRY["mse"]
Checker = Callable[[Study], Iterator[Check]]
CHECKS: dict[str, Checker] = {}


def check(checker: Checker) -> Checker:
    """Registers a check under its function's name, for tasks to list."""
    CHECKS[checker.__name__] = checker
    return checker


def contenders(study: Study, metric: Metric) -> list[str]:
    """The models that can give the metric. The baseline is there to be poor, so it is not checked."""
    baseline = baseline_model(study) if len(study.models) > 1 else None
    return [model for model in study.models_with(metric) if model != baseline]


def one_check(study: Study, code: str, seen: dict[str, str], advice: str) -> Iterator[Check]:
    """The first model with what was `seen` of it, the names of any others like it, and then the advice."""
    if seen:
        first, *others = seen
        subject = "The model" if study.models in (["model"], ["selected"]) else quoted(first)
        likewise = f" The same goes for {listing(others, 4)}." if others else ""
        yield Check(code, f"{subject} {seen[first]}{likewise} {advice}")


@check
def accuracy_paradox(study: Study) -> Iterator[Check]:
    seen = {}
    for model in contenders(study, REGISTRY["accuracy"]):
        tallies = study.tallies(model)
        margins = tallies.confusion.margins
        hits, actual = margins.tp.sum(axis=0), margins.actual.sum(axis=0)
        if not actual.any():
            continue
        share, accuracy = actual / actual.sum(), hits.sum() / actual.sum()
        recall = hits / actual.clip(min=1e-300)
        is_rare = (share > 0) & (share <= 0.55 / np.count_nonzero(share))
        can_be_judged = tallies.class_totals("rows").max(axis=0) >= _FEWEST_TO_JUDGE_A_CLASS
        missed = is_rare & can_be_judged & (recall < _LOW_RECALL)
        if accuracy >= _HIGH_ACCURACY and missed.any():
            worst = int(np.where(missed, recall, 1).argmin())
            seen[model] = (
                f"is right on {accuracy:.0%} of the rows, but finds {recall[worst]:.0%} of the "
                f"rare class {quoted(study.task.classes[worst])}, which makes up "
                f"{100 * share[worst]:.2g}% of them.{_cause(study, model, worst, recall[worst])}"
            )
    advice = "Accuracy mostly rewards naming the common class. Judge by recall or balanced accuracy"
    if study.task.positive is not None:
        advice += ", and consider another threshold (--threshold)"
    return one_check(study, "accuracy-paradox", seen, f"{advice}.")


def _cause(study: Study, model: str, position: int, recall: float) -> str:
    """Labels can miss a class that the scores find."""
    if not study.gives(model, _AUC):
        return " Its labels are useless for that class." if recall == 0 else ""
    cut = "naming only the likeliest class"
    if study.task.positive is not None:
        threshold = applied_threshold(study, model)
        cut = "its threshold" if threshold is None else f"the threshold of {threshold:g}"
    auc = study.estimate(_AUC, model, position)
    if auc.low > 0.5:
        return f" The cause is {cut}, and not the scores, which rank that class with an AUC of {auc.value:.2f}."
    return f" Its labels come from {cut}, and a rare class seldom scores that high."


@check
def no_better_than_baseline(study: Study) -> Iterator[Check]:
    seen, is_ahead = {}, False
    for pair in standing(study).against_baseline:
        if pair.verdict != "better" and not math.isnan(pair.p_value):
            gap, is_worse, caveat = pair.difference, pair.verdict == "worse", ""
            if not is_worse and (gap.low > 0 or gap.high < 0):
                caveat = ", which is not significant once the other comparisons are allowed for"
            seen[pair.a] = (
                f"{'is worse than' if is_worse else 'does not clearly beat'} a baseline that "
                f"ignores the predictors: the difference in {study.metric(pair.metric).in_words} is {gap}{caveat}."
            )
            is_ahead |= bool(study.metric(pair.metric).utility(gap.value) > 0)
    remedy = "More rows would tell." if is_ahead else "Look for better features before using it."
    advice = f"So these rows do not show that anything useful was learnt. {remedy}"
    if is_ahead:
        counts, nouns = study.sampling().unit_counts, {GROUP: "group", TIME_BLOCK: "period"}
        units = [(int(counts[unit][0]), noun) for unit, noun in nouns.items() if unit in counts]
        if units and min(units)[0] < _FEWEST_GROUPS:
            few = counted(*min(units))
            advice = f"With only {few} tested, the interval is too wide to tell. Test on more before judging it."
    return one_check(study, "no-better-than-baseline", seen, advice)


@check
def reversed_score(study: Study) -> Iterator[Check]:
    # Only scores from elsewhere can be reversed: a fitted model's are bound to their classes.
    if not (study.resampling.plan.is_given and shows_classes(study)):
        return iter(())
    seen, task = {}, study.task
    for model in contenders(study, _AUC):
        auc = point_values(study.linearize(_AUC, model))[0]
        if auc <= 0.3 or (auc < 0.45 and study.estimate(_AUC, model).high < 0.5):
            seen[model] = f"has an AUC of {auc:.3f}, where chance gives 0.5."
    if task.positive is None:
        advice = "The score columns may be bound to the wrong classes. Check their order, or classes= (--classes)."
    else:
        negative = quoted(task.classes[1 - task.positive])
        advice = (
            f"The score may be reversed, with high values standing for {negative}. heldout never "
            "flips a score: check pos_label= (--positive) and which column was passed."
        )
    return one_check(study, "reversed-score", seen, advice)


@check
def too_few_rows(study: Study) -> Iterator[Check]:
    if study.task.is_categorical and shows_classes(study):
        sizes = np.min([study.tallies(one).class_totals("rows")[0] for one in study.one_for_each_sample], 0).round()
        if study.design.draws_test_rows and study.resampling.n_repeats > 1:
            tested = np.unique(np.asarray(study.resampling.row))
            sizes = np.bincount(study.predictions.sample.truth[tested])
        yield from _too_small("class", "classes", sizes, study.task.classes, _FEWEST_IN_A_CLASS)
    elif shows_classes(study):
        yield from _too_small("tag", "tags", class_rows(study), study.task.classes, _FEWEST_IN_A_CLASS)
    if segments := study.overview.segments:
        sizes = study.sampling("segment").n_rows
        yield from _too_small("segment", "segments", sizes, segments, _FEWEST_IN_A_SEGMENT)
    if study.overview.groups and (count := int(study.sampling().unit_counts[GROUP][0])) < _FEWEST_GROUPS:
        yield Check(
            "too-few-rows",
            f"Only {counted(count, 'group was', 'groups were')} tested. It is groups, not rows, that say how a model "
            "does on new ones, so the intervals are wide and rough. Collect more groups, not more rows of each.",
        )


def _too_small(noun: str, plural: str, sizes: Array, names: Sequence[Label], fewest: int) -> Iterator[Check]:
    if small := [at for at in sizes.argsort(stable=True).tolist() if 0 < sizes[at] < fewest]:
        others = counted(len(small) - 1, f"more {noun} has", f"more {plural} have")
        more = f", and {others} under {fewest}" if small[1:] else ""
        size = counted(int(sizes[small[0]]), "tested row")
        seen = f"The {noun} {quoted(names[small[0]])} has only {size}{more}."
        advice = f"One row more or less moves its results a long way. Collect more rows, or merge {plural}."
        yield Check("too-few-rows", f"{seen} {advice}")


@check
def heavy_tails(study: Study) -> Iterator[Check]:
    if not any(metric.squares_errors for metric in study.metrics):
        return iter(())
    seen = {}
    for model in contenders(study, _MSE):
        if has_heavy_tails(stat := study.linearize(_MSE, model))[0]:
            entries, row = stat.from_rows.entries, stat.from_rows.subsets.row
            squares = np.bincount(row, entries.weighted(entries.term_values(_MSE.terms[0])))
            count = max(1, round(stat.n[0] / 100))
            share = _largest_total(squares, study.predictions.sample.count, count) / squares.sum()
            seen[model] = f"owes {share:.0%} of its squared error to {counted(count, 'row')}."
    advice = (
        "RMSE and R² then hang on a few rows, and their intervals can be too narrow. "
        "Look at those rows, and report MAE too."
    )
    return one_check(study, "heavy-tails", seen, advice)


def _largest_total(totals: Array, copies: Array | None, count: int) -> float:
    """Of so many rows. A total may be that of several copies of a row."""
    if copies is None:
        return float(np.partition(totals, -count)[-count:].sum())
    order = np.argsort(-totals / copies)
    return float(np.interp(count, np.r_[0, copies[order].cumsum()], np.r_[0, totals[order].cumsum()]))


@check
def miscalibrated(study: Study) -> Iterator[Check]:
    seen = {}
    of_what = "its chosen class" if study.task.positive is None else "the positive class"
    for model in contenders(study, _BRIER):
        if (gap := _worst_gap(study, model)) and not _is_noise_of_resamples(study, model):
            seen[model] = (
                f"is miscalibrated: where it gives {of_what} about {100 * gap[0]:.3g}%, "
                f"the true share is {100 * gap[1]:.3g}%."
            )
    advice = (
        "However well it ranks, its scores should not be read as risks. "
        "If they will be, recalibrate them, as scikit-learn's CalibratedClassifierCV does."
    )
    return one_check(study, "miscalibrated", seen, advice)


def _is_noise_of_resamples(study: Study, model: str) -> bool:
    """A bootstrap's fits are more extreme than the fit to all rows, which its calibration's intervals allow for."""
    if study.resampling.plan.bootstrap_rule is None or study.task.positive is None:
        return False
    slope, intercept = (study.estimate(REGISTRY[f"calibration_{part}"], model) for part in ("slope", "intercept"))
    return slope.low <= 1 <= slope.high and intercept.low <= 0 <= intercept.high


def _worst_gap(study: Study, model: str) -> tuple[float, float] | None:
    """The predicted and the observed share in the worst bin, if the gaps are both beyond chance and large."""
    entries, row = study.linearize(_BRIER, model).from_rows.entries, study.resampling_of(model).row
    count = min(len(entries), _MOST_ENTRIES)
    edges = np.arange(count + 1) * len(entries) // count
    chosen = np.random.default_rng(0).integers(edges[:-1], edges[1:])  # one from each stretch
    if row is not None:
        chosen = chosen[np.unique(row[chosen], return_index=True)[1]]  # each row once
    risk, truth = np.asarray(entries.scores), entries.truth
    if row is not None or count < len(entries):
        risk, truth = risk[chosen], truth[chosen]
    happened = truth == study.task.positive
    if risk.ndim == 2:
        risk, happened = risk.max(axis=1), risk.argmax(axis=1) == truth
    risk = risk.astype(np.float64)
    weight = np.ones(len(risk)) if entries.row_weight is None else entries.row_weight[chosen]
    if not weight.any():
        return None
    copies = 1 if entries.count is None else entries.count[chosen]
    weight = weight * copies / np.average(weight, weights=pick(entries.count, chosen))
    bins = np.searchsorted(_RISK_EDGES, risk)
    residual, used = weight * (happened - risk), np.bincount(bins, weight) > 0
    size, expected, gap = (np.bincount(bins, terms)[used] for terms in (weight, weight * risk, residual))
    # The 1 keeps one surprise from deciding it.
    variance = np.bincount(bins, weight**2 / copies * risk * (1 - risk))[used] + 1
    chi_square = (gap**2 / variance).sum()
    if (groups := study.predictions.sample.groups) is not None:
        centred, group = residual - copies * residual.sum() / weight.sum(), pick(groups.codes, row)[chosen]
        clustering = (np.bincount(group, centred) ** 2).sum() / max((centred**2 / copies).sum(), 1e-300)
        chi_square /= max(1.0, clustering)
    if special.chdtrc(used.sum(), chi_square) >= _GAP_SIGNIFICANCE:
        return None
    fewer, more = sorted([expected.sum(), expected.sum() + gap.sum()])
    if abs(gap).sum() / size.sum() < _LEAST_MEAN_GAP and more < _LEAST_RATIO * fewer:
        return None
    worst = (abs(gap) / np.sqrt(size)).argmax()
    return expected[worst] / size[worst], abs(expected[worst] + gap[worst]) / size[worst]
