"""What came of an evaluation, in plain words."""

import math
from collections.abc import Sequence

from heldout.analysis.checks import leak_checks
from heldout.analysis.standing import Standing, baseline_model, has_one_class, standing
from heldout.analysis.study import Study
from heldout.analysis.thresholds import applied_threshold
from heldout.estimate import Comparison
from heldout.metrics.base import SCORE_NEEDS
from heldout.metrics.names import named_metric
from heldout.report.metric_words import metric_title
from heldout.words import capitalised, joined, listing, quoted

_MOST_NAMES = 4
_MANY_MODELS = 4


def verdict(study: Study) -> str:
    ranks = standing(study)
    title = metric_title(study, ranks.metric)
    if not ranks.ranked:
        reason = study.estimate(ranks.metric, study.models_with(ranks.metric)[0]).note
        return " ".join([*leak_warning(study), f"The {title} is undefined: {reason}.", *against_the_baseline(study)])
    best = leader(study)
    result = f"{title} is {study.estimate(ranks.metric, best)}."
    of_baseline, n_rivals = against_the_baseline(study), len(contenders(study))
    is_useless = bool(of_baseline) and len(ranks.against_baseline) > 1 and not beat_the_baseline(study)
    if n_rivals < 2:
        sentences = [f"The model's {result}" if best == "model" else f"For {quoted(best)}, the {result}", *of_baseline]
    elif ranks.metric.is_neutral:
        caveat = "That says what a model does, and not how well."
        sentences = [f"For {quoted(best)}, the {result}", caveat, *of_baseline]
    elif is_useless:
        sentences = [*of_baseline, f"For the best of them, {quoted(best)}, the {result}"]
    else:
        sentences = [f"{_against_the_others(study, ranks)}.", f"Its {result}", *of_baseline]
    sentences += missed_events(study)
    if has_one_class(study):
        sentences.append("The truth holds only one class, so this cannot show that classes are told apart.")
    if n_rivals >= _MANY_MODELS and not is_useless:
        remedy = "; heldout.select (heldout select) gives the score that the winner will really reach"
        remedy = remedy if study.task.baseline else ""  # nothing is fitted for the other tasks
        sentences.append(f"The top score of {n_rivals} models is optimistic, as luck helped it to the top{remedy}.")
    return " ".join([*leak_warning(study), *sentences])


def contenders(study: Study) -> list[str]:
    """Best first."""
    return without_baseline(study, standing(study).ranked)


def without_baseline(study: Study, models: list[str]) -> list[str]:
    """It stays if it is alone."""
    return [model for model in models if model != baseline_model(study)] or models


def of_model(study: Study, model: str, link: str = " of") -> str:
    """Names the model, unless it is the only one."""
    return f"{link} {quoted(model)}" if len(study.models) > 1 else ""


def leader(study: Study) -> str:
    """The model that a first screen is about."""
    return (contenders(study) or study.models_with(study.lead))[0]


def against_the_leader(study: Study) -> dict[str, Comparison]:
    """Each other model's comparison with it, where one was made."""
    best, pairs = leader(study), standing(study).between_models
    facing = (pair if pair.b == best else pair.reversed() for pair in pairs if best in (pair.a, pair.b))
    return {pair.a: pair for pair in facing}


def close_rivals(study: Study) -> list[Comparison]:
    """Of the models that a test could not separate from the leader, best first."""
    pairs = against_the_leader(study)
    tested = (pairs[model] for model in contenders(study)[1:] if model in pairs)
    return [pair for pair in tested if pair.verdict != "worse" and not math.isnan(pair.p_value)]


def beat_the_baseline(study: Study) -> list[str]:
    return [test.a for test in standing(study).against_baseline if test.verdict == "better"]


def missed_events(study: Study) -> list[str]:
    """A good AUC hides that the usual threshold can miss most of a rare class."""
    model, task = leader(study), study.task
    if task.positive is None or study.resampling.plan.threshold is not None or model not in beat_the_baseline(study):
        return []
    if (threshold := applied_threshold(study, model)) is None:
        return []
    if not (found := study.estimate(named_metric("recall", task), model).value) < 0.5:
        return []
    if found >= 0.01:
        share = f"only {found:.0%}"
    elif found:
        share = "almost none"
    else:
        share = "none"
    who, events = "it" if len(study.models) == 1 else quoted(model), quoted(task.positive_class)
    return [f"But at the threshold of {threshold:g}, {who} finds {share} of the {events} rows."]


def leak_warning(study: Study) -> list[str]:
    codes = dict.fromkeys(check.code for check in leak_checks(study))
    return (
        [f"Do not trust these scores yet, as they may be too good: see the checks ({joined(codes)})."] if codes else []
    )


def lead_in_words(best: str, beaten: Sequence[str], tied: Sequence[str], evidence: str, *, is_level: bool) -> str:
    """`evidence` is what cannot separate the `tied` from it, such as "these rows". `is_level` with the second."""
    verb, link = ("shares the lead", "and") if is_level else ("leads", "but")
    clear = f"is clearly better than {listing(beaten, _MOST_NAMES)}"
    if not tied:
        return f"{quoted(best)} {clear if beaten else verb}"
    ahead = f"{verb} and {clear}, but" if beaten else f"{verb}, {link}"
    return f"{quoted(best)} {ahead} {evidence} cannot separate it from {listing(tied, _MOST_NAMES)}"


def _against_the_others(study: Study, ranks: Standing) -> str:
    (best, *others), pairs, close = contenders(study), against_the_leader(study), close_rivals(study)
    beaten = [model for model in others if model in pairs and pairs[model].verdict == "worse"]
    tied = [pair.a for pair in close]
    is_level = study.estimate(ranks.metric, others[0]).value == study.estimate(ranks.metric, best).value
    sentence = lead_in_words(best, beaten, tied, f"these {study.task.unit[1]}", is_level=is_level)
    untested = [model for model in others if model not in beaten and model not in tied]
    return f"{sentence}, but could not be tested against {listing(untested, _MOST_NAMES)}" if untested else sentence


def against_the_baseline(study: Study) -> list[str]:
    ranks = standing(study)
    if not (tested := [test for test in ranks.against_baseline if not math.isnan(test.p_value)]):
        return []
    metrics = list(dict.fromkeys(test.metric for test in tested))
    guess = "ignores the predictors" if baseline_model(study) else _guess(study, metrics)
    baseline = f"the baseline, which {guess}" if baseline_model(study) else f"a baseline that {guess}"
    judged = "" if metrics == [ranks.metric.name] else f", judged by {joined(metric_title(study, m) for m in metrics)}"
    better = [test.a for test in tested if test.verdict == "better"]
    others = [test.a for test in tested if test.verdict != "better"]
    if len(tested) == 1 and tested[0].a == leader(study):
        return [f"{_relation(study, tested[0])} {baseline}{judged}."]
    if len(tested) > 1 and (not better or not others):
        every, none = ("Both models beat", "Neither model") if len(tested) == 2 else ("Every model beats", "No model")
        return [f"{every} {baseline}{judged}." if better else f"{none} clearly beats {baseline}{judged}."]
    beat = "beats" if len(better) == 1 else "beat"
    if len(tested) > _MOST_NAMES:
        return [f"Of the {len(tested):,} models, {len(better):,} clearly {beat} {baseline}{judged}."]
    clauses = []
    if better:
        clauses.append(f"{listing(better, _MOST_NAMES)} {beat} {baseline}")
    if others:
        verb, rival = "does" if len(others) == 1 else "do", "it" if better else baseline
        clauses.append(f"{listing(others, _MOST_NAMES)} {verb} not clearly beat {rival}")
    return [f"{'; '.join(clauses)}{judged}."]


def _relation(study: Study, comparison: Comparison) -> str:
    scores = study.outputs[comparison.a].scores
    has_varying_scores = scores is not None and not (scores == scores[:1]).all()
    if abs(comparison.difference.value) < 1e-12 and not has_varying_scores:
        return "It is useless: it does no better than"
    relations = {"better": "It beats", "worse": "It is worse than"}
    return relations.get(comparison.verdict, capitalised(f"these {study.task.unit[1]} cannot separate it from"))


def _guess(study: Study, names: list[str]) -> str:
    """What the baseline does under these metrics."""
    if len(names) > 1:
        return "ignores the predictors"
    metric = study.lead if names == [study.lead.name] else named_metric(names[0])
    if metric.needs in SCORE_NEEDS:
        return "gives every row the same score"
    constant = metric.best_constant
    return f"always predicts {study.task.baseline if constant is None else constant.name}"
