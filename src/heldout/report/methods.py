"""A methods paragraph for a paper, written from what really ran."""

from collections import defaultdict

from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.analysis.thresholds import applied_threshold
from heldout.metrics.declare import REGISTRY
from heldout.metrics.ranked_kind import RankedMetric
from heldout.selection.result import Selection
from heldout.words import capitalised, counted, joined, listing, quoted

_OWN_CONSTRUCTIONS = ("Dirichlet", "logit DeLong with Newcombe", "Wilson over the positives", "log-scale t")
_MOST_MODELS_NAMED = 8
_IN_WORDS = {
    **{name: name.upper() for name in ("f1", "mcc", "npv", "mae", "mse", "rmse", "mape")},
    "roc_auc": "the AUC",
    "r2": "R²",
    "brier": "the Brier score",
    "kappa": "Cohen's kappa",
}
_SELECTIONS = {
    "nested": "nested cross-validation: the choice was repeated within each outer training set, on inner folds that "
    "respected the same groups and order, and the winner predicted that fold's test rows",
    "holdout": "test rows that were set aside before the choice and used once",
    "bbc": (
        "bootstrap bias correction of the cross-validated predictions (Tsamardinos, Greasidou and Borboudakis, 2018)"
    ),
}


def methods_paragraph(study: Study) -> str:
    return " ".join([*_design(study), *_intervals(study), *_tests(study), _software(study)])


def selection_methods(selection: Selection) -> str:
    study, found = selection.candidates._study, selection._estimate
    rule = "the best" if selection.rule == "best" else "the first within one standard error of the best"
    choice = (
        f"Of the candidates, {rule} by {_spelled(selection.metric)} was chosen ({quoted(selection.chosen)}) "
        f"and refitted. Its performance was estimated by {_SELECTIONS[selection.method]}. "
        f"The {found.level * 100:g}% interval of that estimate, from {counted(found.n, 'row')}, used this method: "
        f"{found.method}."
    )
    own = _own_constructions([found.method])
    return " ".join([*_design(study), choice, *own, _software(study)])


def _design(study: Study) -> list[str]:
    return [*_data(study), *_models(study), *_plan(study), *_combining(study)]


def _data(study: Study) -> list[str]:
    sample, target = study.sample, study.target
    models = (
        "one model"
        if study.models == ["model"]
        else f"{counted(len(study.models), 'model')} ({listing(study.models, _MOST_MODELS_NAMED)})"
    )
    rows = counted(study.n_tested, "row")
    rows += "" if study.n_tested == len(sample) else f" held out of {len(sample):,}"
    rows += "" if sample.groups is None else f" from {counted(len(sample.groups.levels), 'group')}"
    task = "a regression task" if not target.classes else f"a classification task with {len(target.classes):,} classes"
    positive = (
        "" if target.positive is None else f", with {quoted(target.classes[target.positive])} as the positive class"
    )
    dropped = [note for note in study.predictions.notes if note.startswith("Dropped ")]
    sentences = [f"We evaluated {models} on {rows}, in {task}{positive}."]
    sentences += [
        f"Before that, we left out {note.removeprefix('Dropped ').partition(' (')[0]} with missing values."
        for note in dropped
    ]
    return sentences + (["Rows were weighted."] if sample.weight is not None else [])


def _models(study: Study) -> list[str]:
    described = list(study.predictions.descriptions.items())[:_MOST_MODELS_NAMED]
    sentences = [f"{quoted(name)} was {description}." for name, description in described]
    are_whole = bool(described) and not any("…" in description for _, description in described)
    return sentences + ["Settings that are not named were the library's defaults."] * are_whole


def _spelled(name: str) -> str:
    return _IN_WORDS.get(name, name.replace("_", " ") if name in REGISTRY else name)


def _plan(study: Study) -> list[str]:
    plan, threshold = study.resampling.plan, study.resampling.plan.get("threshold")
    if study.resampling.is_given:
        sentences = [f"The predictions were made elsewhere, and were scored as {plan['description']}."]
    else:
        same = ", with the same splits for every model" if len(study.models) > 1 else ""
        sentences = [
            f"Held-out predictions came from {plan['description']}{same} (seed "
            f"{plan.get('random_state', study.settings.seed)}).",
            "Each model, with any preprocessing that it includes, was fitted to the training rows only.",
        ]
    if isinstance(threshold, str):
        sentences.append(
            f"Thresholds were chosen by the rule {quoted(threshold)}, on inner folds of each training set."
        )
    elif threshold is not None:
        sentences.append(f"Rows with a score of at least {threshold:g} were labelled positive.")
    elif applied_threshold(study) is not None:
        sentences.append("Rows were labelled positive from a probability of 0.5.")
    sentences += plan.get("dependence", ())[:-1]  # the last one tells the user of an option
    return sentences + [note for note in study.predictions.notes if note.startswith("Fitted without weights")]


def _combining(study: Study) -> list[str]:
    resampling, sentences = study.resampling, []
    if resampling.averages_rows_first:
        sentences.append("Each row's held-out results were averaged before the rows were.")
    elif resampling.n_folds > 1:
        pooled = ["pooled over folds"] if resampling.n_folds > resampling.n_repeats else []
        sentences.append(
            f"Metrics were {joined(pooled + (['averaged over repeats'] if resampling.n_repeats > 1 else []))}."
        )
    if resampling.plan.get("rule", "oob") != "oob":
        sentences.append(
            f"Mean losses follow the {resampling.plan['rule']} rule of Efron and Tibshirani (1997); other metrics use "
            "the out-of-bag rows."
        )
    counts_pairs = any(isinstance(metric, RankedMetric) and metric.within_folds for metric in study.metrics)
    if counts_pairs and resampling.n_folds > resampling.n_repeats and resampling.design != "loo":
        sentences.append("The AUC counts only pairs of rows within a fold.")
    if study.target.task == "multiclass" and any(metric.averages and not metric.average for metric in study.metrics):
        sentences.append("Metrics of single classes are macro-averaged.")
    return sentences


def _intervals(study: Study) -> list[str]:
    by_method: dict[str, list[str]] = defaultdict(list)
    full_names = []
    for metric in study.metrics:
        full_names.append(study.estimates(metric, study.models_with(metric)[0])[0].method)
        by_method[full_names[-1].partition(", allowing for ")[0]].append(_spelled(metric.name))
    methods = "; ".join(f"{method} for {joined(names)}" for method, names in by_method.items())
    sentences = [f"The {study.settings.level * 100:g}% confidence intervals are: {methods}."]
    if allowed := full_names[0].partition(", allowing for ")[2]:
        sentences.append(
            f"Their variances were inflated to allow for {allowed}, using each row's influence on the metric."
        )
    return sentences + _own_constructions(full_names)


def _own_constructions(methods: list[str]) -> list[str]:
    own = [f"the {name} interval" for name in _OWN_CONSTRUCTIONS if any(method.startswith(name) for method in methods)]
    own += ["the allowance for refitting"] if any("refitting" in method for method in methods) else []
    if not own:
        return []
    phrase = joined(own)
    verb = "is a construction" if len(own) == 1 else "are constructions"
    return [f"{capitalised(phrase)} {verb} of heldout's own, not published, and checked by simulation."]


def _tests(study: Study) -> list[str]:
    found = standing(study).between_models
    if not found:
        return []
    corrected = ", and p-values were adjusted by Holm's method" if len(found) > 1 else ""
    return [f"Models were compared on {_spelled(study.lead.name)} by a two-sided test ({found[0].method}){corrected}."]


def _software(study: Study) -> str:
    return f"The analysis used {joined(f'{name} {version}' for name, version in study.predictions.versions.items())}."
