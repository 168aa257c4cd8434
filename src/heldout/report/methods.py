"""A methods paragraph for a paper, written from what really ran."""

from collections import defaultdict

from heldout.analysis.selection import SelectionStudy
from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.analysis.tables import per_class
from heldout.analysis.thresholds import applied_threshold
from heldout.data.resampling import TEST_TABLE
from heldout.inference.methods import METHODS, Method, default_method
from heldout.inference.published import is_over_folds
from heldout.inference.references import Reference
from heldout.inference.sampling import ROW, TIME_BLOCK
from heldout.metrics.base import Metric
from heldout.metrics.names import in_prose
from heldout.report.citing import published_methods, reference_list
from heldout.report.diagnosis_words import diagnosis_methods
from heldout.report.document import percent
from heldout.report.verdict import runs_sentence
from heldout.words import capitalised, counted, joined, listing, quoted

_MOST_MODELS_NAMED = 8
_SELECTIONS = {
    "nested": "nested cross-validation: the choice was repeated within each outer training set, "
    "on inner folds that respected the same groups and order, "
    "and the winner predicted that fold's test rows",
    "holdout": "test rows that were set aside before the choice and used once",
    "bbc": "bootstrap bias correction of the cross-validated predictions "
    "(Tsamardinos, Greasidou and Borboudakis, 2018)",
}


def methods_paragraph(study: Study) -> str:
    of_diagnosis, cited = diagnosis_methods(study.diagnosis, is_published=study.settings.is_published)
    if study.settings.is_published:
        sentences, references = published_methods(study)
        ending = [_software(study), *reference_list(references + cited)]
        return " ".join([*_design(study), *sentences, *of_diagnosis, *ending])
    return " ".join([*_design(study), *_intervals(study), *_tests(study), *of_diagnosis, _software(study)])


def selection_methods(selection: SelectionStudy) -> str:
    study, honest = selection.candidates, selection.honest
    estimate, choice = selection.estimate, selection.choice
    rule = "the best" if choice.rule == "best" else "the first within one standard error of the best"
    sentences = [
        f"Of the candidates, {rule} by {in_prose(study.lead.name)} was chosen ({quoted(choice.chosen)}) and refitted.",
        f"Its performance was estimated by {_SELECTIONS[choice.method]}.",
    ]
    if choice.shares_folds:
        inner = "earlier windows" if study.design.follows_time else "other outer folds"
        sentences.append(f"The inner folds were the {inner}.")
    if choice.was_raced:
        final = ", and the final one," if study.design.partitions_rows else ""
        sentences.append(
            f"Each inner choice{final} was a race of heldout's own: after each fold, a candidate was dropped "
            "if it was unlikely to end a quarter of a standard error ahead of the leader."
        )
    interval = (
        f"The {percent(estimate.level)} interval of that estimate, "
        f"from {counted(estimate.n, 'row')}, used this method: {estimate.method}."
    )
    of_diagnosis, cited = diagnosis_methods(study.diagnosis, is_published=study.settings.is_published)
    if not study.settings.is_published:
        caveat = [] if honest is None else _own_constructions(honest, [honest.lead])
        return " ".join([*_design(study), *sentences, interval, *caveat, *of_diagnosis, _software(study)])
    if choice.rule != "best":
        sentences.append("The standard error in the rule of choice is heldout's own.")
    about, references = ([interval], [Reference.TSAMARDINOS]) if honest is None else published_methods(honest)
    return " ".join(
        [*_design(study), *sentences, *about, *of_diagnosis, _software(study), *reference_list(references + cited)]
    )


def _design(study: Study) -> list[str]:
    return [*_data(study), *_models(study), *_plan(study), *_combining(study)]


def _data(study: Study) -> list[str]:
    overview, rows = study.overview, counted(study.n_tested, *study.task.unit)
    models = f"{counted(len(study.models), 'model')} ({listing(study.models, _MOST_MODELS_NAMED)})"
    models = "one model" if study.models == ["model"] else models
    if study.n_tested != overview.n_rows:
        rows += f" held out of {overview.n_rows:,}"
    if overview.groups:
        rows += f" from {counted(len(overview.groups), 'group')}"
    sentences = [f"We evaluated {models} on {rows}, in {study.task.description}."]
    if dropped := study.provenance.n_dropped:
        sentences.append(f"Before that, we left out {counted(dropped, 'row')} with missing values.")
    return [*sentences, "Rows were weighted."] if overview.is_weighted else sentences


def _models(study: Study) -> list[str]:
    described = list(study.descriptions.items())[:_MOST_MODELS_NAMED]
    sentences = [f"{quoted(name)} was {description}." for name, description in described]
    if described and not any("…" in description for _, description in described):
        sentences.append("Settings that are not named were the library's defaults.")
    return sentences


def _plan(study: Study) -> list[str]:
    plan, threshold = study.resampling.plan, study.resampling.plan.threshold
    if plan.is_given:
        sentences = [f"The predictions were made elsewhere, and were scored as {plan.description}."]
    elif plan.name == TEST_TABLE:
        sentences = [f"The models were tested on {plan.description} (seed {study.settings.seed})."]
    else:
        same = ", with the same splits for every model" if len(study.models) > 1 else ""
        kind = "new model" if any(output.is_fixed for output in study.outputs.values()) else "model"
        seed = study.settings.seed if plan.seed is None else plan.seed
        sentences = [
            f"Held-out predictions came from {plan.description}{same} (seed {seed}).",
            f"Each {kind}, with any preprocessing that it includes, was fitted to the training rows only.",
        ]
    if isinstance(threshold, str):
        rule = f"the rule {quoted(threshold)}"
        sentences.append(f"Thresholds were chosen by {rule}, on inner folds of each training set.")
    elif threshold is not None:
        sentences.append(f"Rows with a score of at least {threshold:g} were labelled positive.")
    elif applied_threshold(study) is not None:
        sentences.append("Rows were labelled positive from a probability of 0.5.")
    if study.has_runs:
        sentences.append(
            runs_sentence(study) if not study.settings.is_published else "Values are means over training runs."
        )
    return [*sentences, *plan.findings, *study.provenance.unweighted]


def _combining(study: Study) -> list[str]:
    resampling, sentences = study.resampling, []
    steps = ["pooled over folds"] if resampling.pools_folds else []
    steps += ["averaged over repeats"] if resampling.n_repeats > 1 else []
    if study.settings.is_published and is_over_folds(resampling):
        return _averaging(study)  # the rest goes by metric
    if resampling.design.averages_rows_first:
        sentences.append("Each row's held-out results were averaged before the rows were.")
    elif resampling.n_folds > 1:
        sentences.append(f"Metrics were {joined(steps)}.")
    if (rule := resampling.plan.bootstrap_rule) not in (None, "oob"):
        follow = f"Mean losses and R² follow the {rule} rule of Efron and Tibshirani (1997)"
        sentences.append(f"{follow}; other metrics use the out-of-bag rows.")
        ideals = [in_prose(metric.name) for metric in study.metrics if not isinstance(metric.best, str)]
        if ideals and not study.settings.is_published:
            sentences.append(
                f"Of those, {joined(ideals)} moved 0.368 of the way to the apparent value, up to the ideal."
            )
    counts_pairs = any(metric.within_folds for metric in study.metrics)
    if counts_pairs and resampling.pools_folds and resampling.design.has_pairs:
        sentences.append("The AUC counts only pairs of rows within a fold.")
    return sentences + _averaging(study)


def _averaging(study: Study) -> list[str]:
    is_averaged = study.task.averages_classes and per_class(study.metrics)
    return ["Metrics of single classes are macro-averaged."] if is_averaged else []


def _method(study: Study, metric: Metric) -> Method:
    return default_method(study.linearize(metric, study.models_with(metric)[0]))


def _intervals(study: Study) -> list[str]:
    by_method: dict[str, list[str]] = defaultdict(list)
    for metric in study.metrics:
        by_method[_method(study, metric).name].append(in_prose(metric.name))
    methods = "; ".join(f"{method} for {joined(names)}" for method, names in by_method.items())
    sentences = [f"The {percent(study.settings.level)} confidence intervals are: {methods}."]
    if allowed := joined(study.sampling().allowances):
        means = "using each row's influence on the metric"
        sentences.append(f"Their variances were inflated to allow for {allowed}, {means}.")
    if study.sampling().units != [ROW]:
        sentences.append(f"The variance between clusters is CR2 ({Reference.BELL_MCCAFFREY.citation}).")
    if study.has_runs:
        sentences.append("The margins over rows and over runs were added as squares, after Banerjee (1961).")
    if any(metric.interval == "ppi" for metric in study.metrics):
        sentences.append(f"Gold values corrected the judge's by PPI++ ({Reference.ANGELOPOULOS.citation}).")
    return sentences + _own_constructions(study, study.metrics)


def _own_constructions(study: Study, metrics: list[Metric]) -> list[str]:
    used = {_method(study, metric) for metric in metrics}
    names = dict.fromkeys(method.construction for method in METHODS.values() if method in used)
    new = [f"the {name} interval" for name in names if name]
    if TIME_BLOCK in study.sampling().units:
        new.append("the allowance for neighbouring blocks of time")
    if not study.resampling.is_one_test_set:
        new.append("the allowance for refitting")
    verb = "is a construction" if len(new) == 1 else "are constructions"
    claim = f"{joined(new)} {verb} of heldout's own, not published, and checked by simulation."
    return [capitalised(claim)] if new else []


def _tests(study: Study) -> list[str]:
    if not (comparisons := standing(study).between_models):
        return []
    corrected = ", and p-values were adjusted by Holm's method" if len(comparisons) > 1 else ""
    metric, test = in_prose(study.lead.name), comparisons[0].method
    return [f"Models were compared on {metric} by a two-sided test ({test}){corrected}."]


def _software(study: Study) -> str:
    return f"The analysis used {joined(map(' '.join, study.provenance.versions.items()))}."
