"""What to do next, after an evaluation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from heldout.analysis.checks import leak_checks, run_checks
from heldout.analysis.standing import has_one_class, standing
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.errors import InputError
from heldout.estimate import Comparison
from heldout.report.metric_words import metric_title
from heldout.report.verdict import against_the_leader, close_rivals, contenders, leader, missed_events
from heldout.words import quoted

_MOST_TIMES_THE_ROWS = 50


def next_step(study: Study) -> str:
    steps = obstacle(study, leak_checks(study)) or [*_choice(study), *threshold_advice(study)]
    return advice(steps, [] if leak_checks(study) else run_checks(study))


def advice(steps: Sequence[str], checks: Sequence[Check] = ()) -> str:
    return " ".join(["Next:", *steps, *["Read the checks below."] * bool(checks)])


def obstacle(study: Study, leaks: Sequence[Check]) -> list[str]:
    """What must be put right before any model is used."""
    ranks, rows = standing(study), study.task.unit[1]
    if leaks:
        return ["Rule out the leak that the checks below describe, and run this again, before you report any score."]
    if has_one_class(study):
        return [f"Test on {rows} of every class."]
    if not ranks.ranked:
        return ["Lead with another metric (--metric), or test on other data."]
    own = [test for test in ranks.against_baseline if test.a == leader(study) and not math.isnan(test.p_value)]
    if not own or own[0].verdict == "better":
        return []
    is_ahead = study.metric(own[0].metric).utility(own[0].difference.value) > 0
    remedy = f"Test on more {rows}, or look for better predictors" if is_ahead else "Look for better predictors"
    return [f"Do not rely on {'any of these models' if len(contenders(study)) > 1 else 'it'} yet. {remedy}."]


def _choice(study: Study) -> Iterator[str]:
    best, (_, *others), pairs = leader(study), contenders(study), against_the_leader(study)
    if others and study.lead.is_neutral:
        yield "To choose a model, lead with a metric of how well it does (--metric)."
    elif close := close_rivals(study):
        yield take_the_simplest(len(close))
        yield from _rows_to_separate(study, close[0])
    elif others and all(model in pairs and pairs[model].verdict == "worse" for model in others):
        yield f"Of these, use {quoted(best)}."
    elif not missed_events(study):
        yield from _worst_case(study, best)


def take_the_simplest(n_rivals: int) -> str:
    if n_rivals == 1:
        return "Take the simpler or cheaper of the two that lead."
    return f"Take the simplest or cheapest of the {n_rivals + 1:,} that lead."


def _worst_case(study: Study, model: str) -> Iterator[str]:
    estimate, title = study.estimate(study.lead, model), metric_title(study, study.lead)
    if math.isnan(estimate.low):
        yield f"Do not lean on this {title}, as it has no interval."
    elif study.lead.is_neutral or not isinstance(study.lead.best, str):
        yield "Decide whether every value in the interval would do for your use."
    else:
        side, end = ("low", estimate.texts()[1]) if study.lead.best == "high" else ("high", estimate.texts()[2])
        yield f"The true {title} may be as {side} as {end}. Decide whether that would do for your use."


def _rows_to_separate(study: Study, pair: Comparison) -> Iterator[str]:
    """For a test that allows for the other pairs, as the one that fell short did."""
    groups = study.overview.groups
    unit, now = ("groups", len(groups)) if groups else (study.task.unit[1], study.n_tested)
    if not study.source.is_paired:
        unit, now = "rows for each model", min(study.estimate(study.lead, model).n for model in (pair.a, pair.b))
    level = 1 - (1 - study.level) / max(1, len(close_rivals(study)))
    try:
        needed = replace(pair, difference=replace(pair.difference, level=level)).rows_needed()
    except InputError:
        return
    if now < needed <= _MOST_TIMES_THE_ROWS * now:
        about = round(needed, 1 - math.floor(math.log10(needed)))
        yield f"If the lead over {quoted(pair.a)} is real, about {about:,} {unit} would show it."


def threshold_advice(study: Study) -> list[str]:
    step = "If a miss costs more than a false alarm, lower the threshold (--threshold)."
    return [step] if missed_events(study) else []
