"""Produces every model's held-out predictions on the same splits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.data.predictions import Predictions, Provenance
from heldout.data.resampling import TEST_TABLE, PlanRecord, Resampling
from heldout.errors import InputError
from heldout.fitting.dataset import Dataset
from heldout.fitting.fitter import Fitter, Run
from heldout.fitting.memorising import require_no_memorising
from heldout.fitting.models import Candidates, Learner, own_name
from heldout.fitting.nesting import final_step
from heldout.fitting.options import FitOptions
from heldout.fitting.repeats import repeats_needed
from heldout.fitting.training import MOST_MODELS_KEPT, FirstFits, Training
from heldout.fitting.weights import unweighted_parts
from heldout.hints import CrossValidation
from heldout.metrics.names import MetricsLike
from heldout.plans.partitions import KFold
from heldout.plans.splits import Splits
from heldout.version import versions_in_use
from heldout.words import counted, listing, quoted


def cross_predict(
    models: Candidates, dataset: Dataset, cv: CrossValidation, options: FitOptions, metrics: MetricsLike | None = None
) -> Training:
    """The automatic plan repeats for as long as that matters to the first of the metrics."""
    fitter = Fitter.of(models, dataset, options)
    splits, plan = fitter.plan(cv)
    run = started(fitter, splits, plan)
    with fitter.log.progress.told():
        if plan.reason and plan.name == KFold.name:
            n_repeats = repeats_needed(run, metrics)
            if n_repeats < splits.n_repeats:
                splits, plan = fitter.plan(KFold(len(splits.folds_of(0)), n_repeats))  # which deals as before
                plan = replace(plan, reason="more repeats would move the result by under a tenth of its margin")
        return trained(run, splits, plan)


def started(fitter: Fitter, splits: Splits, plan: PlanRecord) -> Run:
    hooks = [FirstFits()] if len(fitter.learners) <= MOST_MODELS_KEPT else []
    return fitter.start(splits, hooks, apparent=plan.bootstrap_rule is not None, refitted=plan.corrects_optimism)


def trained(run: Run, splits: Splits, plan: PlanRecord) -> Training:
    """`splits` are the run's, or its first repeats."""
    fitter, job = run.fitter, run.job
    if plan.corrects_optimism:
        require_no_memorising(run, plan)
    folds = job.folds if splits is job.splits else [fold for fold in job.folds if fold < len(splits)]
    job = replace(job, splits=splits, folds=folds, winners=run.fits.winners)
    outputs, provenance = run.outputs(job.folds), fitter.dataset.provenance
    modules = [type(final_step(learner.estimator)).__module__ for learner in fitter.learners]
    versions = versions_in_use(["sklearn", *(module.partition(".")[0] for module in modules)])
    unweighted = () if fitter.sample.weight is None else tuple(_weight_notes(fitter.learners))
    notes = (*provenance.notes, *unweighted, *run.notes())
    provenance = replace(provenance, notes=notes, unweighted=unweighted, versions=versions)
    resampling = splits.resampling(replace(plan, shortcuts=fitter.log.shortcuts))
    return Training(Predictions(fitter.dataset.sample, resampling, outputs, provenance), fitter, job, run.cuts)


def _weight_notes(learners: list[Learner]) -> Iterator[str]:
    opening = "Fitted without weights, which they do not take,"
    if names := [learner.name for learner in learners if not learner.takes_weights and not learner.is_fixed]:
        yield f"{opening} but scored with them: {listing(names)}."
    for learner in learners:
        if learner.takes_weights and (parts := unweighted_parts(learner.estimator)):
            kinds = dict.fromkeys(map(own_name, parts))
            yield f"{opening} inside {quoted(learner.name)}: {listing(kinds)}."


def predict_test_rows(models: Candidates, dataset: Dataset, options: FitOptions) -> Training:
    """One fit of each model, to the rows that are not the user's test rows."""
    fitter = Fitter.of(models, dataset, options)
    splits, plan = fitter.plan([given_split(dataset)])
    training = trained(started(fitter, splits, plan), splits, plan)
    predictions = of_test_rows(dataset, training.predictions.outputs, training.predictions.resampling.plan)
    return replace(training, predictions=replace(predictions, provenance=training.predictions.provenance))


def given_split(dataset: Dataset) -> tuple[Array, Array]:
    """The training and the test rows, if nothing ties them together."""
    sample, dependence = dataset.sample, dataset.dependence
    train, test = np.flatnonzero(~dataset.is_test), np.flatnonzero(dataset.is_test)
    if not len(train) or not len(test):
        raise InputError(f"No {'test' if len(train) else 'training'} row is left after dropping those with gaps.")
    is_later = sample.time is not None and sample.time[train].max() < sample.time[test].min()
    if dependence.series and not is_later:
        raise InputError("The test rows are not all later than the training rows. Split the table by time.")
    if sample.groups is not None and not is_later:
        codes = sample.groups.codes
        if len(shared := np.intersect1d(codes[train], codes[test])):
            raise InputError(
                f"The training and the test rows share {counted(len(shared), 'group')}, such as "
                f"{quoted(sample.groups.levels[shared[0]])}, so the models would be tested on groups that they have "
                "seen. Split by group, or pass time= (--time) if the test rows are the same groups' later ones."
            )
    return train, test


def of_test_rows(dataset: Dataset, outputs: dict[str, Output], plan: PlanRecord) -> Predictions:
    """As if the test table had been scored on its own, whose rows it also numbers."""
    sample = dataset.sample[np.flatnonzero(dataset.is_test)]
    sample = replace(sample, source_rows=np.asarray(sample.source_rows) - (dataset.first_test_row or 0))
    description = f"a separate test table, after one fit to {counted(int((~dataset.is_test).sum()), 'training row')}"
    plan = replace(plan, name=TEST_TABLE, description=description, design=None)
    return Predictions(sample, Resampling(plan=plan), outputs, of_final_test(dataset))


def of_final_test(dataset: Dataset) -> Provenance:
    return Provenance(versions=versions_in_use(["sklearn"]), origin=dataset.provenance.origin)
