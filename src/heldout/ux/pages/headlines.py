"""The answer of a study that measures people, in sentences and in key numbers."""

import math
from collections.abc import Sequence
from dataclasses import replace

from heldout.estimate import Estimate, Precision, p_text
from heldout.report.document import KeyNumber, percent
from heldout.ux.contrast import Contrast
from heldout.ux.measures import Measure, Measured
from heldout.ux.pages.common import Percent, Rounded, cell, one_line, scaled, value_text
from heldout.ux.stats.effects import RANK_BISERIAL
from heldout.words import capitalised, joined, listing, quoted

# For each metric: what a leader does, the unit of its lead, and the topic.
_WORDS = {
    "completion": ("completes more tasks than {rival}, by {amount}", "percentage points", "completion"),
    "time": ("takes {amount} less time than {rival}", "", "time"),
    "errors": ("has {amount} fewer errors an attempt than {rival}", "", "errors"),
    "seq": ("is rated {amount} easier than {rival} on the SEQ", "points", "ease"),
    "sus": ("scores {amount} higher than {rival} on SUS", "points", "SUS"),
    "umux_lite": ("scores {amount} higher than {rival} on UMUX-Lite", "points", "UMUX-Lite"),
    "tlx": ("has {amount} less workload than {rival} on Raw TLX", "points", "workload"),
    "conversion": ("converts more people than {rival}, by {amount}", "percentage points", "conversion"),
    "retention": (
        "keeps more people than {rival} on {segment}, by {amount}",
        "percentage points",
        "{segment} retention",
    ),
    "active_days": ("has {amount} more active days a person than {rival}", "", "active days"),
    "events": ("has {amount} more events a person than {rival}", "", "events a person"),
    "value": ("has a mean value that is {amount} higher than {rival}", "", "mean value"),
}
_MOST_TIMES_THE_PEOPLE = 50
Topic = tuple[str, str | None]
"""A metric and a segment."""


def condition_name(measured: Measured, model: str | None) -> str:
    """Names that are written as names need no quotes."""
    are_proper = all(str(one)[:1].isupper() and len(str(one)) <= 30 for one in measured.models())
    return one_line(str(model)) if are_proper else quoted(model)


def _gain(measure: Measure, one: Contrast) -> Estimate:
    """By how much a is the better: in percent of b's time, or else in the measure's own points."""
    if one.is_ratio:
        return Percent(**vars(scaled(one.difference, -100, 100)))
    factor = (100 if measure.kind == "rate" else 1) * (1 if measure.best == "high" else -1)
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
    return _WORDS[one.metric][2].format(segment=one.segment)


def sentence(measured: Measured, one: Contrast, *, with_evidence: bool = True) -> str:
    """a must be the one that leads."""
    claim, unit, _ = _WORDS[one.metric]
    gain, (leader, rival) = (
        _gain(measured.measures[one.metric], one),
        (condition_name(measured, name) for name in (one.a, one.b)),
    )
    value, low, high = gain.texts()
    amount, evidence = f"{value} {unit}".strip(), []
    if with_evidence and not math.isnan(gain.low):
        evidence.append(f"{percent(gain.level)} CI {low} to {high}")
    if with_evidence and not math.isnan(one.decisive_p):
        evidence.append(p_text(one.decisive_p))
    brackets = f" ({'; '.join(evidence)})" if evidence else ""
    if one.verdict == "better" and gain.value > 0:
        return f"{leader} {claim.format(amount=amount, rival=rival, segment=one.segment)}{brackets}."
    opening, units = f"On {_topic_name(one)},", f"these {measured.unit}s"
    if one.verdict == "better":  # ties can make the shift 0
        return f"{opening} {leader} ranks above {rival}, although the typical difference is {amount}{brackets}."
    if not gain.value:
        return f"{opening} {leader} and {rival} are level, and {units} cannot separate them{brackets}."
    return f"{opening} {leader} leads by {amount}, but {units} cannot separate it from {rival}{brackets}."


def answer(measured: Measured, topics: Sequence[Topic]) -> list[str]:
    """The first topic with its evidence, and then the others in brief. Their order never follows the results."""
    told = [pairs for topic in topics if (pairs := telling(measured, topic))]
    if not told:
        return ["No measure has values in two conditions, so none could be compared."]
    first = " ".join(sentence(measured, one) for one in sorted(told[0], key=lambda one: one.verdict != "better"))
    clearest = (next((one for one in pairs if one.verdict == "better"), pairs[0]) for pairs in told[1:])
    return [first, " ".join(sentence(measured, one, with_evidence=False) for one in clearest)]


def key_differences(measured: Measured, topics: Sequence[Topic]) -> list[KeyNumber]:
    keys = []
    for metric, segment in topics:
        for one in telling(measured, (metric, segment))[:1]:
            leader, rival = (condition_name(measured, name) for name in (one.a, one.b))
            unit = "less time" if one.is_ratio else _WORDS[metric][1]
            meaning = f"{unit} in favour of {leader}".strip() if not one.is_ratio else f"{unit} with {leader}"
            meaning += "" if one.verdict == "better" else ", which may be chance"
            a, b = (value_text(cell(measured, metric, name, segment)) + " s" * one.is_ratio for name in (one.a, one.b))
            gain = _gain(measured.measures[metric], one)
            keys.append(KeyNumber(capitalised(_topic_name(one)), gain, meaning, f"{a} against {b} for {rival}"))
    return keys


def comparison_steps(measured: Measured, topics: Sequence[Topic]) -> list[str]:
    """What to do about the conditions."""
    nearest = [pairs[0] for topic in topics if (pairs := telling(measured, topic))]
    clear = [one for one in nearest if one.verdict == "better"]
    winners = list(dict.fromkeys(one.a for one in clear))
    if len(winners) > 1:
        leads = (f"{condition_name(measured, one.a)} leads on {_topic_name(one)}" for one in clear)
        return [f"Decide which measure matters most, as {joined(leads)}."]
    if winners:
        return [f"Prefer {condition_name(measured, winners[0])} on {joined(map(_topic_name, clear))}."]
    return [_people_needed(measured, one) for one in nearest[:1]]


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
    tests = dict.fromkeys(one.test for one in measured.comparisons if one.difference.n)
    return {"Design": f"{listing(models)}, {measured.design} {measured.unit}s", "Tests": joined(tests)}
