"""What was evaluated, and what came of it, in plain words."""

import math

from heldout.analysis.checks import leak_checks
from heldout.analysis.standing import Standing, baseline_model, has_one_class, standing
from heldout.analysis.study import Study
from heldout.analysis.thresholds import applied_threshold
from heldout.estimate import Comparison
from heldout.inference.sampling import TIME_BLOCK
from heldout.metrics.base import SCORE_NEEDS
from heldout.metrics.names import named_metric
from heldout.words import counted, joined, listing, quoted

_MOST_NAMES = 5
_MANY_MODELS = 4


def headline(study: Study) -> str:
    """It counts the rows that the numbers rest on, which are not all rows if the plan tests only some."""
    overview = study.overview
    rows = counted(study.n_tested, *("weighted " * overview.is_weighted + noun for noun in study.task.unit))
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
    if isinstance(plan.threshold, str):
        sentence += f" Thresholds follow the rule {quoted(plan.threshold)}."
    if TIME_BLOCK in study.sampling().units and not study.design.follows_time:
        sentence += " Intervals allow for errors that are alike when near in time."
    if study.has_runs:
        sentence += f" {runs_sentence(study)}"
    if study.settings.is_published:
        sentence += " Intervals and tests are published ones only."
    return " ".join([sentence, *plan.dependence])


def runs_sentence(study: Study) -> str:
    counts = sorted({len(output.runs) for output in study.outputs.values()} - {0})
    number = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    sentence = f"Values are means over {number} training runs, and intervals allow for how runs differ."
    single = [model for model, output in study.outputs.items() if not output.runs]
    return f"{sentence} The only run of {listing(single, _MOST_NAMES)} is taken as it is." if single else sentence


def verdict(study: Study) -> str:
    ranks = standing(study)
    if not ranks.ranked:
        reason = study.estimate(ranks.metric, study.models_with(ranks.metric)[0]).note
        undefined = f"{ranks.metric.name} is undefined: {reason}."
        return " ".join([undefined, *_against_the_baseline(study, ranks), *leak_warning(study)])
    best = ranks.ranked[0]
    result = f"{ranks.metric.name} {study.estimate(ranks.metric, best)}"
    if len(ranks.ranked) == 1:
        sentences = [f"{'The model' if best == 'model' else quoted(best)} has {result}."]
    else:
        sentences = [f"{quoted(best)} is best, with {result}.", *_against_the_best(study, ranks)]
    sentences += _against_the_baseline(study, ranks)
    if has_one_class(study):
        sentences.append("The truth holds only one class, so this cannot show that classes are told apart.")
    if (rivals := sum(model != baseline_model(study) for model in ranks.ranked)) >= _MANY_MODELS:
        remedy = "; heldout.select (heldout select) gives the score that the winner will really reach"
        remedy = remedy if study.task.baseline else ""  # nothing is fitted for the other tasks
        sentences.append(f"The top score of {rivals} models is optimistic, as luck helped it to the top{remedy}.")
    return " ".join([*sentences, *leak_warning(study)])


def leak_warning(study: Study) -> list[str]:
    codes = dict.fromkeys(check.code for check in leak_checks(study))
    return [f"But these scores may be too good: see the checks ({joined(codes)})."] if codes else []


def _against_the_best(study: Study, ranks: Standing) -> list[str]:
    rivals = [model for model in ranks.ranked[1:] if model != baseline_model(study)]
    beaten = [model for model in rivals if model in ranks.beaten]
    pairs = ({pair.a, pair.b} for pair in ranks.between_models if math.isnan(pair.p_value))
    without_test = {model for pair in pairs if ranks.ranked[0] in pair for model in pair}
    untested = [model for model in rivals if model in without_test]
    tied = [model for model in rivals if model not in beaten and model not in untested]
    phrases = [f"cannot be told from {listing(tied, _MOST_NAMES)}"] if tied else []
    phrases += [f"is clearly better than {listing(beaten, _MOST_NAMES)}"] if beaten else []
    phrases += [f"could not be tested against {listing(untested, _MOST_NAMES)}"] if untested else []
    return [f"It {', but '.join(phrases)}."] if phrases else []


def _against_the_baseline(study: Study, ranks: Standing) -> list[str]:
    tested = [test for test in ranks.against_baseline if not math.isnan(test.p_value)]
    if not tested:
        return []
    metrics = list(dict.fromkeys(test.metric for test in tested))
    baseline = "the baseline" if baseline_model(study) else f"a baseline that {_guess(study, metrics)}"
    judged = "" if metrics == [ranks.metric.name] else f", judged by {joined(metrics)}"
    better = [test.a for test in tested if test.verdict == "better"]
    others = [test.a for test in tested if test.verdict != "better"]
    if len(study.models) == 1:
        return [f"It {_relation(study, tested[0])} {baseline}{judged}."]
    if len(tested) > 1 and (not better or not others):
        return [f"{'Every model' if better else 'No model clearly'} beats {baseline}{judged}."]
    clauses = []
    if better:
        verb = "beats" if len(better) == 1 else "beat"
        clauses.append(f"{listing(better, _MOST_NAMES)} {verb} {baseline}")
    if others:
        verb, rival = "does" if len(others) == 1 else "do", "it" if better else baseline
        clauses.append(f"{listing(others, _MOST_NAMES)} {verb} not clearly beat {rival}")
    return [f"{joined(clauses)}{judged}."]


def _relation(study: Study, comparison: Comparison) -> str:
    scores = study.outputs[comparison.a].scores
    has_varying_scores = scores is not None and not (scores == scores[:1]).all()
    if abs(comparison.difference.value) < 1e-12 and not has_varying_scores:
        return "is useless: it does no better than"
    relations = {"better": "beats", "worse": "is worse than"}
    return relations.get(comparison.verdict, "cannot be told from")


def _guess(study: Study, names: list[str]) -> str:
    """What the baseline does under these metrics."""
    if len(names) > 1:
        return "ignores the features"
    metric = study.lead if names == [study.lead.name] else named_metric(names[0])
    if metric.needs in SCORE_NEEDS:
        return "gives every row the same score"
    constant = metric.best_constant
    return f"always predicts {study.task.baseline if constant is None else constant.name}"
