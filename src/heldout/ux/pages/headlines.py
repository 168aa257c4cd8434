"""The answer of a study that measures people, in sentences and in key numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from heldout.estimate import Estimate, Precision, p_text
from heldout.report.document import KeyNumber, percent
from heldout.ux.contrast import Contrast
from heldout.ux.measures import Measure, Measured
from heldout.ux.pages.common import Percent, Rounded, cell, one_line, scaled, value_text
from heldout.ux.stats.effects import RANK_BISERIAL
from heldout.words import joined, listing, quoted


class _Words(NamedTuple):
    """What a measure is called, the unit of a lead on it, and what the condition that leads does."""

    topic: str
    unit: str
    claim: str


_POINTS = "percentage points"
_WORDS = {
    "completion": _Words("completion", _POINTS, "completes more tasks than {rival}, by {value} percentage points"),
    "time": _Words("time", "", "takes {value} less time than {rival}"),
    "errors": _Words("errors", "an attempt", "has {value} fewer errors an attempt than {rival}"),
    "seq": _Words("ease", "points", "is rated {value} points easier than {rival} on the SEQ"),
    "sus": _Words("SUS", "points", "scores {value} points higher than {rival} on SUS"),
    "umux_lite": _Words("UMUX-Lite", "points", "scores {value} points higher than {rival} on UMUX-Lite"),
    "tlx": _Words("workload", "points", "has {value} points less workload than {rival} on Raw TLX"),
    "conversion": _Words("conversion", _POINTS, "converts more people than {rival}, by {value} percentage points"),
    "retention": _Words(
        "{day} retention", _POINTS, "keeps more people than {rival} on {day}, by {value} percentage points"
    ),
    "active_days": _Words("active days", "a person", "has {value} more active days a person than {rival}"),
    "events": _Words("events", "a person", "has {value} more events a person than {rival}"),
    "value": _Words("mean value", "", "has a mean value {value} higher than {rival}"),
}
_PAIRING = {
    "within": "the same {} in each",
    "between": "different {} in each",
    "within and between": "some {} in several",
}
_MOST_TIMES_THE_PEOPLE = 50
Topic = tuple[str, str | None]
"""A metric and a segment."""


def condition_name(measured: Measured, model: str | None) -> str:
    """Names that are written as names need no quotes."""
    are_proper = all(str(one)[:1].isupper() and len(str(one)) <= 30 for one in measured.models())
    return one_line(str(model)) if are_proper else quoted(model)


def with_condition(measured: Measured, model: str | None) -> str:
    """Names the condition, unless it is the only one."""
    return f" with {condition_name(measured, model)}" if len(measured.models()) > 1 else ""


def _gain(measure: Measure, one: Contrast) -> Estimate:
    """By how much a is the better: in percent of b's time, or else in the measure's own points."""
    if one.is_ratio:
        return Percent(**vars(scaled(one.difference, -100, 100)))
    factor = measure.shown_factor * (1 if measure.best == "high" else -1)
    return Rounded(**vars(scaled(one.difference, factor)))


def _leader_first(measure: Measure, one: Contrast) -> Contrast:
    trails = one.verdict == "worse" or (one.verdict != "better" and _gain(measure, one).value < 0)
    return one.reversed() if trails else one


def telling(measured: Measured, topic: Topic) -> list[Contrast]:
    """The condition that leads most others, against the nearest of them and the farthest."""
    measure = measured.measures[topic[0]]
    pairs = [one for one in measured.comparisons if (one.metric, one.segment) == topic]
    pairs = [_leader_first(measure, one) for one in pairs if not math.isnan(one.difference.value)]
    leaders = [one.a for one in pairs]
    best = max(leaders, key=leaders.count, default=None)
    own = sorted((one for one in pairs if one.a == best), key=lambda one: _gain(measure, one).value)
    return own if len(own) <= 2 else [own[0], own[-1]]


def _topic_name(one: Contrast) -> str:
    return _WORDS[one.metric].topic.format(day=one.segment)


def sentence(measured: Measured, one: Contrast, *, with_evidence: bool = True) -> str:
    """a must be the one that leads."""
    _, unit, claim = _WORDS[one.metric]
    gain = _gain(measured.measures[one.metric], one)
    leader, rival = condition_name(measured, one.a), condition_name(measured, one.b)
    value, low, high = gain.texts()
    amount, evidence = f"{value} {unit}".strip(), ["a median shift"] * (one.effect_name == RANK_BISERIAL)
    if with_evidence and not math.isnan(gain.low):
        evidence.append(f"{percent(gain.level)} CI {low} to {high}")
    if with_evidence and not math.isnan(one.decisive_p):
        evidence.append(p_text(one.decisive_p))
    brackets = f" ({'; '.join(evidence)})" if evidence else ""
    if one.verdict == "better" and gain.value > 0:
        return f"{leader} {claim.format(value=value, rival=rival, day=one.segment)}{brackets}."
    opening, units = f"On {_topic_name(one)},", f"these {measured.unit}s"
    if one.verdict == "better":  # ties can make the shift 0
        return f"{opening} {leader} ranks above {rival}, although the typical difference is {amount}{brackets}."
    if not gain.value:
        return f"{opening} {leader} and {rival} are level, and {units} cannot separate them{brackets}."
    if one.metric == "errors":  # to lead on errors sounds like making more
        return f"{leader} {claim.format(value=value, rival=rival)}, but {units} cannot separate the two{brackets}."
    return f"{opening} {leader} leads by {amount}, but {units} cannot separate it from {rival}{brackets}."


def answer(measured: Measured, topics: Sequence[Topic]) -> list[str]:
    """Every topic is told: first those with a clear result, and only the very first with its evidence."""
    told = [sorted(pairs, key=_is_unclear) for topic in topics if (pairs := telling(measured, topic))]
    if not told:
        return ["No measure has values in two conditions, so none could be compared."]
    first, *others = sorted(told, key=lambda pairs: _is_unclear(pairs[0]))
    clear = [pairs[0] for pairs in others if not _is_unclear(pairs[0])]
    unclear = [pairs[0] for pairs in others if _is_unclear(pairs[0])]
    n_spelled_out = 0 if _is_unclear(first[0]) else 1
    rest = [sentence(measured, one, with_evidence=False) for one in clear + unclear[:n_spelled_out]]
    if names := joined(map(_topic_name, unclear[n_spelled_out:]), "or"):
        rest.append(f"Nor is there a clear leader on {names}.")
    return [" ".join(sentence(measured, one) for one in first), " ".join(rest)]


def _is_unclear(one: Contrast) -> bool:
    return one.verdict != "better"


def key_differences(measured: Measured, topics: Sequence[Topic]) -> list[KeyNumber]:
    """Each is the leader's value less that of its nearest rival."""
    return [_key_difference(measured, one) for topic in topics for one in telling(measured, topic)[:1]]


def _key_difference(measured: Measured, one: Contrast) -> KeyNumber:
    measure = measured.measures[one.metric]
    gain = _gain(measure, one)
    change = gain if measure.best == "high" else scaled(gain, -1)
    segment = None if one.segment is None else str(one.segment)
    cells = {name: cell(measured, one.metric, name, segment) for name in (one.a, one.b)}
    unit = _POINTS * (measure.kind == "rate")
    remark = ", which ".join(filter(None, [unit, "may be chance" * _is_unclear(one)]))
    if measured.design == "within" and any(getattr(own, "n", None) != one.difference.n for own in cells.values()):
        # The two values are of other people, and would not give the difference.
        basis = f"Among the {one.difference.n:,} {measured.unit}s with both values"
    else:
        basis = ", ".join(
            f"{value_text(own)}{' s' * one.is_ratio} for {condition_name(measured, name)}"
            for name, own in cells.items()
        )
    return KeyNumber(f"Difference in {_topic_name(one)}", change, remark, basis)


def comparison_steps(measured: Measured, topics: Sequence[Topic]) -> list[str]:
    """What to do about the conditions."""
    told = [pairs for topic in topics if (pairs := telling(measured, topic))]
    clear = [pairs[0] for pairs in told if not any(map(_is_unclear, pairs))]
    winners = list(dict.fromkeys(one.a for one in clear))
    if len(winners) > 1:
        leads = (f"{condition_name(measured, one.a)} leads on {_topic_name(one)}" for one in clear)
        return [f"Decide which measure matters most, as {joined(leads)}."]
    if winners:
        return [f"Prefer {condition_name(measured, winners[0])} on {joined(map(_topic_name, clear))}."]
    return [_people_needed(measured, next(filter(_is_unclear, pairs))) for pairs in told[:1]]


def _people_needed(measured: Measured, one: Contrast) -> str:
    pair = joined(condition_name(measured, name) for name in (one.a, one.b))
    caution, n = f"Do not take {pair} to be equal.", one.difference.n
    if one.statistic and one.statistic.value and one.effect_name != RANK_BISERIAL:
        # In units of its standard error, the difference is t.
        needed = replace(one, precision=Precision(1, n)).rows_needed(one.statistic.value)
        if n < needed <= _MOST_TIMES_THE_PEOPLE * n:
            return f"{caution} About {needed:,} {measured.unit}s in all would show a lead of that size 4 times in 5."
    return f"{caution} To choose between them, test more {measured.unit}s."


def design_facts(measured: Measured) -> dict[str, str]:
    """Who is compared with whom, and how."""
    if len(models := measured.models()) < 2:
        return {}
    overall = (one for one in measured.comparisons if one.difference.n and one.segment is None)
    who = _PAIRING[measured.design].format(f"{measured.unit}s")
    return {"Design": f"{listing(models)}, with {who}", "Tests": joined(dict.fromkeys(one.test for one in overall))}
