"""The sentences of the methods on the data, the models, the plan and the metrics."""

import re
from collections.abc import Iterator

from heldout.analysis.study import Study
from heldout.analysis.tables import per_class
from heldout.analysis.thresholds import applied_threshold
from heldout.data.resampling import TEST_TABLE
from heldout.inference.published import is_over_folds
from heldout.inference.references import Reference
from heldout.report.opening import file_names, rows_in_words, runs_sentence
from heldout.words import counted, joined, listing, quoted

_MOST_MODELS_NAMED, _MOST_PREDICTORS_NAMED = 8, 25
_SPELLED_OUT = {"roc_auc": f"the area under the ROC curve (AUC; {Reference.HANLEY_MCNEIL.citation})"}
_SPELLED_OUT |= {"mcc": "Matthews' correlation coefficient (MCC)", "mae": "the mean absolute error (MAE)"}
_SPELLED_OUT |= {"rmse": "the root mean squared error (RMSE)", "mse": "the mean squared error (MSE)"}


def design_sentences(study: Study) -> list[str]:
    return [*_data(study), *_models(study), *_plan(study), *_threshold(study)]


def _data(study: Study) -> Iterator[str]:
    origin, task = study.provenance.origin, study.task
    models = "one model" if len(study.models) == 1 else counted(len(study.models), "model")
    models += "" if study.models == ["model"] else f" ({listing(study.models, _MOST_MODELS_NAMED)})"
    inputs = f" from {counted(origin.n_features, 'predictor')}" if origin.n_features else ""
    if origin.features:
        named = _MOST_PREDICTORS_NAMED if len(origin.features) <= _MOST_PREDICTORS_NAMED else 5
        inputs += f" ({listing(origin.features, named)})"
    aim = f": to predict {listing(origin.targets) or 'the outcome'}{inputs}" if origin.targets or inputs else ""
    yield f"We evaluated {models} in {task.description}{aim}."
    source = f", from {file_names(origin.files)}," if origin.files else ""
    yield f"The data{source} were {rows_in_words(study, is_past=True)}."
    if task.is_categorical and task.positive is not None:
        yield f"We took {quoted(task.positive_class)} as the positive class."
    if dropped := study.provenance.n_dropped:
        yield f"Before that, we left out {counted(dropped, 'row')} with missing values."


def _models(study: Study) -> Iterator[str]:
    described = list(study.descriptions.items())[:_MOST_MODELS_NAMED]
    yield from (f"{quoted(name)} was {description}." for name, description in described)
    if described and not any("…" in description for _, description in described):
        yield "All other settings were the library's defaults."


def _plan(study: Study) -> Iterator[str]:
    plan = study.resampling.plan
    if plan.is_given:
        yield f"The predictions were made elsewhere, and we scored them as {plan.description}."
    elif plan.name == TEST_TABLE:
        yield f"We tested on {plan.description} (seed {study.settings.seed})."
    else:
        same = ", with the same splits for every model" if len(study.models) > 1 else ""
        kind = "new model" if any(output.is_fixed for output in study.outputs.values()) else "model"
        seed = study.settings.seed if plan.seed is None else plan.seed
        way = re.sub(r"^(\d+) × (.*cross-validation)", r"\1 repeats of \2", plan.description)
        way = way.replace("cross-validation", f"cross-validation ({Reference.STONE.citation})", 1)
        way = f"the {way}" if plan.bootstrap_rule else way
        yield f"We estimated performance by {way}{same} (seed {seed})."
        rows = "each resample afresh" if plan.corrects_optimism else "the training rows only"
        yield f"Each {kind}, with any preprocessing that it includes, was fitted to {rows}."
    if study.has_runs:
        yield "Values are means over training runs." if study.settings.is_published else runs_sentence(study)
    yield from (*plan.findings, *study.provenance.unweighted)


def _threshold(study: Study) -> Iterator[str]:
    if isinstance(stated := study.resampling.plan.threshold, str):
        yield f"We chose thresholds by the rule {quoted(stated)}, on inner folds of each training set."
    elif stated is not None:
        yield f"Rows with a score of at least {stated:g} were labelled positive."
    elif applied_threshold(study) is not None:
        yield "Rows were labelled positive from a probability of 0.5."


def measure_sentences(study: Study) -> list[str]:
    lead = _SPELLED_OUT.get(study.lead.key, study.lead.in_words)
    return [f"The main measure was {lead}.", *_prices(study), *_combining(study), *_averaging(study)]


def _prices(study: Study) -> Iterator[str]:
    for metric in study.metrics:
        if prices := re.fullmatch(r"cost\(fn=(.+), fp=(.+)\)", metric.key):
            yield f"In the {metric.name}, a false negative counted {prices[1]} and a false positive {prices[2]}."


def _combining(study: Study) -> Iterator[str]:
    resampling = study.resampling
    if study.settings.is_published and is_over_folds(resampling):
        return  # that goes by metric
    if resampling.plan.corrects_optimism:
        yield (
            "Each value is the apparent one, of a fit to all rows, less its optimism: the mean of what a resample's "
            f"fit scored on that resample, less what it scored on all rows ({Reference.HARRELL.citation})."
        )
        return
    steps = ["pooled over folds"] if resampling.pools_folds else []
    steps += ["averaged over repeats"] if resampling.n_repeats > 1 else []
    if resampling.design.averages_rows_first:
        yield "Each row's held-out results were averaged before the rows were."
    elif resampling.n_folds > 1:
        yield f"Metrics were {joined(steps)}."
    yield from _bootstrap_rule(study)
    counts_pairs = any(metric.within_folds for metric in study.metrics)
    if counts_pairs and resampling.pools_folds and resampling.design.has_pairs:
        yield "The AUC counted only pairs of rows within a fold."


def _bootstrap_rule(study: Study) -> Iterator[str]:
    if (rule := study.resampling.plan.bootstrap_rule) in (None, "oob"):
        return
    follow = f"Mean losses and R² follow the {rule} rule ({Reference.EFRON_TIBSHIRANI.citation})"
    yield f"{follow}; other metrics use the out-of-bag rows."
    ideals = [metric.in_words for metric in study.metrics if not isinstance(metric.best, str)]
    if ideals and not study.settings.is_published:
        yield f"Of those, {joined(ideals)} moved 0.368 of the way to the apparent value, up to the ideal."


def _averaging(study: Study) -> list[str]:
    is_averaged = study.task.averages_classes and per_class(study.metrics)
    return ["Metrics of single classes were macro-averaged."] if is_averaged else []
