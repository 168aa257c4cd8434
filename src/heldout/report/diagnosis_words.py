"""One plain sentence for each part of a diagnosis, and its share of the methods paragraph."""

import math
from collections.abc import Iterator
from dataclasses import replace

from heldout.analysis.diagnosis.learning import FALLING, FLAT, RISING, UNCLEAR
from heldout.analysis.findings import Diagnosis, Importance, LearningCurve, Slices
from heldout.estimate import Estimate, p_text
from heldout.inference.quantiles import z_quantile
from heldout.inference.references import Reference
from heldout.metrics.names import in_prose
from heldout.segment_estimates import Gap, Pooled
from heldout.words import counted, joined, listing, quoted

_MOST_NAMED = 3
_OUTLOOKS = {
    RISING: "More training rows should still help",
    FLAT: "More training rows would add little",
    FALLING: "More training rows of the same kind did harm",
    UNCLEAR: "It is unclear whether more training rows would help",
}


def gaps_sentence(gaps: list[Gap], n_gaps: int) -> str:
    """`gaps` has the clearest first."""
    gap, size = gaps[0], f"a {gaps[0].scale} of {gaps[0].difference}"
    size += f", {p_text(gap.p_value)}" if n_gaps == 1 else ""
    metric = in_prose(gap.metric)
    if math.isnan(gap.p_value):
        return f"No gap in {metric} could be tested: {gap.difference.note}."
    if (gap.p_adjusted or 0) < 1 - gap.difference.level:
        clearest = "" if n_gaps == 1 else f", the clearest gap of {n_gaps:,}"
        return f"The {metric} is higher in {quoted(gap.a)} than in {quoted(gap.b)}{clearest}: {size}."
    between = f"{quoted(gap.a)} and {quoted(gap.b)}"
    if n_gaps == 1:
        return f"These rows show no clear gap in {metric} between {between}: {size}."
    return f"None of the {n_gaps:,} gaps in {metric} is clear; the nearest is between {between}: {size}."


def pooled_sentence(pooled: Pooled) -> str:
    own = Estimate(pooled.value, pooled.low, pooled.high, pooled.level, pooled.method, pooled.n, pooled.note)
    sentence = f"In a typical one of the {pooled.n_segments:,} segments, the {in_prose(pooled.metric)} is {own}"
    if math.isnan(pooled.prediction_low):
        return f"{sentence}."
    return f"{sentence}; in a new one, expect {' to '.join(pooled.prediction.texts()[1:])}."


def slices_sentence(slices: Slices) -> str:
    if not slices.found:
        searched, tested = counted(slices.n_columns, "column"), counted(slices.n_confirming, "row")
        return f"No weak slice was found: the best from {searched} did not hold up on {tested} that were kept apart."
    first, n_others = slices.found[0], len(slices.found) - 1
    others = f", and in {counted(n_others, 'other slice')}" if n_others else ""
    contrast = f"{in_prose(slices.metric)} {first.estimate.texts()[0]}, against {first.rest.texts()[0]} elsewhere"
    return f"The model does worse where {first.words} ({contrast}){others}."


def importance_sentence(importances: list[Importance], metric: str) -> str:
    top, metric = importances[0], in_prose(metric)
    if math.isnan(top.loss.low):
        return f"The loss in {metric} from shuffling {quoted(top.feature)} is {top.loss}."
    if not (clear := [each for each in importances if _is_clear(each.loss, len(importances))]):
        which = quoted(top.feature) if len(importances) == 1 else "any one of these"
        return f"The model does not clearly rely on {which}: shuffling it may leave {metric} as it is."
    first, others = clear[0], [each.feature for each in clear[1:]]
    relies = "relies most" if first is top and len(importances) > 1 else "relies"
    sentence = f"The model {relies} on {quoted(first.feature)}, as shuffling it makes {metric} worse by {first.loss}"
    return f"{sentence}; it also relies on {listing(others, _MOST_NAMED)}." if others else f"{sentence}."


def _is_clear(loss: Estimate, n_features: int) -> bool:
    """With Bonferroni's correction, or one useless feature in forty would be named."""
    stretch = z_quantile(1 - (1 - loss.level) / n_features) / z_quantile(loss.level)
    return loss.value > stretch * (loss.value - loss.low)


def stand_ins_sentence(importances: list[Importance]) -> Iterator[str]:
    pairs: dict[frozenset[str], str] = {}
    for each in importances:
        for other, closeness in each.stand_ins.items():
            pairs.setdefault(
                frozenset((each.feature, other)), f"{quoted(each.feature)} with {quoted(other)} ({closeness:.2f})"
            )
    if pairs:
        shown = list(pairs.values())[:_MOST_NAMED]
        more = [counted(len(pairs) - len(shown), "more pair")] if len(pairs) > len(shown) else []
        yield (
            f"Correlated columns can hide each other's importance: {joined([*shown, *more])}. "
            "To shuffle them together, name them as a set in features= (--feature-set), with any others that you want."
        )


def importance_note(importance: Importance) -> str | None:
    """For its row in a table."""
    notes = [importance.loss.note] if importance.loss.note else []
    if importance.stand_ins:
        closest = max(importance.stand_ins.values())
        others = listing(importance.stand_ins, _MOST_NAMED)
        notes.append(f"correlated with {others} ({closest:.2f}), which can hide it; permute them together")
    return "; ".join(notes) or None


def learning_sentence(curve: LearningCurve, metric: str) -> str:
    fewer, most = curve.points[curve.compared].n_train, curve.points[-1].n_train
    gain = curve.gain
    loss = replace(gain, value=-gain.value, low=-gain.high, high=-gain.low)
    change = f"got worse by {loss}" if gain.value < 0 else f"got better by {gain}"
    return f"{_OUTLOOKS[curve.outlook]}: from {fewer:,} to {most:,} rows, {in_prose(metric)} {change}."


def diagnosis_methods(diagnosis: Diagnosis | None, *, is_published: bool) -> list[str]:
    if diagnosis is None:
        return []
    sentences, metric = [], in_prose(diagnosis.metric)
    method = f"MOVER ({Reference.DONNER_ZOU.citation}), with Holm's adjustment ({Reference.HOLM.citation})"
    if diagnosis.gaps:
        sentences.append(f"Gaps in {metric} between segments were tested by {method}.")
    if diagnosis.pooled:
        own = ", in a variant of heldout's own for small segments"
        own = f", with a prediction interval ({Reference.HIGGINS.citation})" if is_published else own
        sentences.append(
            f"Segments were pooled as random effects on the {diagnosis.pooled.scale} scale "
            f"({Reference.PAULE_MANDEL.citation}; {Reference.KNAPP_HARTUNG.citation}){own}."
        )
    if diagnosis.slices:
        sentences.append(
            f"Weak slices were searched for on half of the units, and tested on the other half by {method}."
        )
    if diagnosis.importance:
        own = "" if is_published else ", with an interval of heldout's own"
        sentences.append(
            f"A feature's importance is the held-out loss in {metric} from permuting it "
            f"({Reference.BREIMAN.citation}){own}."
        )
    if diagnosis.learning_curve:
        sentences.append("The learning curve refitted the model to nested parts of each training set.")
    return [f"We diagnosed {quoted(diagnosis.model)}.", *sentences] if sentences else []
