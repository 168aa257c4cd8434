"""Produces every model's held-out predictions on the same splits."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from heldout.data.given import labels_from_scores
from heldout.data.predictions import Output, Predictions
from heldout.errors import InputError
from heldout.fitting.dataset import Dataset
from heldout.fitting.fit import takes_weights
from heldout.fitting.job import ALL_ROWS, Job
from heldout.fitting.models import make_learner
from heldout.fitting.predict import concatenated
from heldout.fitting.progress import with_progress
from heldout.fitting.schedule import run_jobs
from heldout.plans.choice import make_splits
from heldout.plans.units import Units
from heldout.words import counted, listing, printable, quoted

MOST_FITS = 200_000


@dataclass(frozen=True)
class FitOptions:
    seed: int = 0
    n_jobs: int | None = None
    threshold: Any = None
    shortcuts: bool = True
    progress: bool = False


def cross_predict(models: Mapping[str, Any], dataset: Dataset, cv: Any, options: FitOptions) -> Predictions:
    sample = dataset.sample
    if options.threshold is not None and sample.target.task != "binary":
        raise InputError("A threshold needs a target with two classes.")
    splits, plan = make_splits(cv, Units.of(sample), options.seed, dataset.features.given, dataset.labels)
    learners = [make_learner(name, model, dataset) for name, model in models.items()]
    folds = [fold for fold in range(len(splits)) if len(splits.test(fold))]
    extra = [ALL_ROWS] if "rule" in plan else []
    work = [
        (Job([learner], sample, splits, options.seed, dataset.features.size), folds + extra) for learner in learners
    ]
    _require_feasible(len(folds) * len(work), plan)

    by_fold: dict[str, dict[int, Output]] = defaultdict(dict)
    warned: dict[str, dict[int, str]] = defaultdict(dict)
    results = run_jobs(work, options.n_jobs)
    for result in with_progress(results, sum(len(todo) for _, todo in work)) if options.progress else results:
        for name, output in result.outputs.items():
            by_fold[name][result.fold] = _thresholded(name, output, dataset, options.threshold)
            if result.warning:
                warned[name][result.fold] = result.warning

    outputs = {
        name: replace(concatenated([by_fold[name][fold] for fold in folds]), apparent=by_fold[name].get(ALL_ROWS))
        for name in models
    }
    notes = list(dataset.notes)
    if sample.time is not None and splits.design != "rolling":
        notes.append("This plan ignores the time, so models were trained on rows later than those they predict.")
    if sample.weight is not None and (names := [one.name for one in learners if not takes_weights(one.estimator)]):
        notes.append(f"Fitted without weights, which they do not take, but scored with them: {listing(names)}.")
    for name in filter(warned.__contains__, models):
        texts = warned[name]
        notes.append(f"{quoted(name)} warned in {counted(len(texts), 'fit')}: {printable(texts[min(texts)])}")
    return Predictions(sample, splits.layout(plan), outputs, tuple(notes))


def _require_feasible(n_fits: int, plan: dict[str, Any]) -> None:
    if n_fits > MOST_FITS:
        raise InputError(
            f"The plan, {plan['description']}, would need {n_fits:,} fits, and the limit is {MOST_FITS:,}. "
            "With this many rows, k-fold gives practically the same answer."
        )


def _thresholded(name: str, output: Output, dataset: Dataset, threshold: Any) -> Output:
    if threshold is None:
        return output
    if output.scores is None:
        raise InputError(f"The model {quoted(name)} gives no scores, so a threshold cannot apply to it.")
    return replace(output, predicted=labels_from_scores(output.scores, dataset.sample.target, threshold))
