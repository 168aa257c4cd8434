"""What was evaluated, and what came of it, in plain words."""

import math

from heldout.analysis.checks import leak_checks
from heldout.analysis.standing import Standing, baseline_model, has_one_class, standing
from heldout.analysis.study import Study
from heldout.analysis.thresholds import applied_threshold
from heldout.estimate import Comparison
from heldout.metrics.names import named_metric
from heldout.words import counted, joined, listing, quoted

_MOST_NAMES = 5
_MANY_MODELS = 4


def headline(study: Study) -> str:
    """It counts the rows that the numbers rest on, which are not all rows if the plan tests only some."""
    overview = study.overview
    rows = counted(study.n_tested, "weighted row" if overview.is_weighted else "row")
    groups = f" in {counted(len(overview.groups), 'group')}" if overview.groups else ""
    if study.n_tested == overview.n_rows:
        return study.task.headline(rows + groups)
    return study.task.headline(f"{rows} (tested, of {overview.n_rows:,}{groups})")


def plan_sentence(study: Study) -> str:
    plan = study.resampling.plan
    reason = f", chosen because {plan.reason}" if plan.reason else ""
    sentence = f"Plan: {plan.description}{reason}."
    if (threshold := applied_threshold(study)) is not None:
        sentence += f" A row is called positive from a threshold of {threshold:g}."
    return " ".join([sentence, *plan.dependence])


def verdict(study: Study) -> str:
    found = standing(study)
    if not found.ranked:
        reason = study.estimate(found.metric, study.models_with(found.metric)[0]).note
        sentences = [f"{found.metric.name} is undefined: {reason}.", *_against_the_baseline(study, found)]
        return " ".join([*sentences, *leak_warning(study)])
    best = found.ranked[0]
    result = f"{found.metric.name} {study.estimate(found.metric, best)}"
    if len(found.ranked) == 1:
        sentences = [f"{'The model' if best == 'model' else quoted(best)} has {result}."]
    else:
        sentences = [f"{quoted(best)} is best, with {result}.", *_against_the_best(study, found)]
    sentences += _against_the_baseline(study, found)
    if has_one_class(study):
        sentences.append("The truth holds only one class, so this cannot show that classes are told apart.")
    if (rivals := sum(model != baseline_model(study) for model in found.ranked)) >= _MANY_MODELS:
        sentences.append(
            f"The top score of {rivals} models is optimistic, as luck helped it to the top; "
            "heldout.select (heldout select) gives the score that the winner will really reach."
        )
    return " ".join([*sentences, *leak_warning(study)])


def leak_warning(study: Study) -> list[str]:
    codes = dict.fromkeys(check.code for check in leak_checks(study))
    return [f"But these scores may be too good: see the checks ({joined(codes)})."] if codes else []


def _against_the_best(study: Study, found: Standing) -> list[str]:
    rivals = [model for model in found.ranked[1:] if model != baseline_model(study)]
    beaten = [model for model in rivals if model in found.beaten]
    level = [model for model in rivals if model not in beaten]
    phrases = [f"cannot be told from {listing(level, _MOST_NAMES)}"] if level else []
    phrases += [f"is clearly better than {listing(beaten, _MOST_NAMES)}"] if beaten else []
    return [f"It {', but '.join(phrases)}."] if phrases else []


def _against_the_baseline(study: Study, found: Standing) -> list[str]:
    tested = [one for one in found.against_baseline if not math.isnan(one.p_value)]
    if not tested:
        return []
    baseline = "the baseline" if baseline_model(study) else f"a baseline that {_constant_guess(study, tested)}"
    yardsticks = list(dict.fromkeys(one.metric for one in tested))
    judged = "" if yardsticks == [found.metric.name] else f", judged by {joined(yardsticks)}"
    better = [one.a for one in tested if one.verdict == "better"]
    others = [one.a for one in tested if one.verdict != "better"]
    if len(study.models) == 1:
        return [f"It {_relation(study, tested[0])} {baseline}{judged}."]
    if len(tested) > 1 and (not better or not others):
        return [f"{'Every model' if better else 'No model clearly'} beats {baseline}{judged}."]
    phrases = [f"{listing(better, _MOST_NAMES)} {'beats' if len(better) == 1 else 'beat'}"] if better else []
    phrases += (
        [f"{listing(others, _MOST_NAMES)} {'does' if len(others) == 1 else 'do'} not clearly beat"] if others else []
    )
    clauses = (f"{phrase} {baseline if not position else 'it'}" for position, phrase in enumerate(phrases))
    return [f"{joined(clauses)}{judged}."]


def _relation(study: Study, comparison: Comparison) -> str:
    scores = study.outputs[comparison.a].scores
    has_varying_scores = scores is not None and not (scores == scores[:1]).all()
    if abs(comparison.difference.value) < 1e-12 and not has_varying_scores:
        return "is useless: it does no better than"
    return {"better": "beats", "worse": "is worse than"}.get(comparison.verdict, "cannot be told from")


def _constant_guess(study: Study, tested: list[Comparison]) -> str:
    names = {one.metric for one in tested}
    if len(names) > 1:
        return "ignores the features"
    metric = study.lead if names == {study.lead.name} else named_metric(*names)
    if metric.needs in {"scores", "probabilities"}:
        return "gives every row the same score"
    return f"always predicts {study.task.baseline if metric.best_constant is None else metric.best_constant.name}"
