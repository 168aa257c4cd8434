"""What was evaluated, and what came of it, in plain words."""

from heldout.evaluation.checks import leak_checks
from heldout.evaluation.comparisons import BASELINE, Standing, has_one_class, standing
from heldout.evaluation.study import Study
from heldout.words import counted, joined, listing, quoted

_MOST_NAMES = 5
_MANY_MODELS = 4


def headline(study: Study) -> str:
    target, sample = study.target, study.sample
    rows = counted(len(sample), "weighted row" if sample.weight is not None else "row")
    rows += "" if sample.groups is None else f" in {counted(len(sample.groups.levels), 'group')}"
    if target.task == "regression":
        return f"Regression on {rows}"
    if target.positive is None:
        return f"Classification of {rows} into {counted(len(target.classes), 'class', 'classes')}"
    positive, negative = target.classes[target.positive], target.classes[1 - target.positive]
    return f"Binary classification of {rows}; positive class {quoted(positive)}, against {quoted(negative)}"


def plan_sentence(study: Study) -> str:
    plan = study.layout.plan
    reason = f", chosen because {plan['reason']}" if plan.get("reason") else ""
    return f"Plan: {plan['description']}{reason}."


def verdict(study: Study) -> str:
    found = standing(study)
    if not found.ranked:
        reason = study.estimates(found.metric, study.models_with(found.metric)[0])[0].note
        return f"{found.metric.name} is undefined: {reason}."
    best = found.ranked[0]
    result = f"{found.metric.name} {study.estimates(found.metric, best)[0]}"
    if len(found.ranked) == 1:
        sentences = [f"{'The model' if best == 'model' else quoted(best)} has {result}."]
    else:
        sentences = [f"{quoted(best)} is best, with {result}.", *_against_the_best(found)]
    sentences += _against_the_baseline(study, found)
    if has_one_class(study):
        sentences.append("The truth holds only one class, so this cannot show that classes are told apart.")
    if (rivals := sum(model != BASELINE for model in found.ranked)) >= _MANY_MODELS:
        sentences.append(
            f"The top score of {rivals} models is optimistic, as luck helped it to the top; "
            "heldout.select (heldout select) gives the score that the winner will really reach."
        )
    return " ".join([*sentences, *leak_warning(study)])


def leak_warning(study: Study) -> list[str]:
    codes = dict.fromkeys(check.code for check in leak_checks(study))
    return [f"But these scores may be too high: see the checks ({joined(codes)})."] if codes else []


def _against_the_best(found: Standing) -> list[str]:
    rivals = [model for model in found.ranked[1:] if model != BASELINE]
    beaten = [model for model in rivals if model in found.beaten]
    level = [model for model in rivals if model not in beaten]
    phrases = [f"cannot be told from {listing(level, _MOST_NAMES)}"] if level else []
    phrases += [f"is clearly better than {listing(beaten, _MOST_NAMES)}"] if beaten else []
    return [f"It {', but '.join(phrases)}."] if phrases else []


def _against_the_baseline(study: Study, found: Standing) -> list[str]:
    tested = [one for one in found.against_baseline if one.p_value == one.p_value]
    if not tested:
        return []
    baseline = "the baseline" if tested[0].b == BASELINE else f"a baseline that {_constant_guess(study, found)}"
    better = [one.a for one in tested if one.verdict == "better"]
    others = [one.a for one in tested if one.verdict != "better"]
    if len(found.ranked) == 1:
        useless = found.metric.merit(tested[0].difference.value) <= 0
        relation = "beats" if better else "is useless: it does no better than" if useless else "cannot be told from"
        return [f"It {relation} {baseline}."]
    if len(tested) > 1 and (not better or not others):
        return [f"{'Every' if better else 'No'} model {'' if better else 'clearly '}beats {baseline}."]
    phrases = [f"{listing(better, _MOST_NAMES)} {'beats' if len(better) == 1 else 'beat'}"] if better else []
    phrases += (
        [f"{listing(others, _MOST_NAMES)} {'does' if len(others) == 1 else 'do'} not clearly beat"] if others else []
    )
    return [joined(f"{phrase} {baseline if not position else 'it'}" for position, phrase in enumerate(phrases)) + "."]


def _constant_guess(study: Study, found: Standing) -> str:
    if not study.target.classes:
        return "always predicts the mean"
    return "always predicts the commonest class" if found.metric.needs == "labels" else "gives every row the same score"
