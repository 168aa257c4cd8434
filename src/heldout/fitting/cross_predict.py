"""Produces every model's held-out predictions on the same splits, all at once or a few folds at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier

from heldout.arrays import Array
from heldout.data.output import Output, concatenated
from heldout.data.predictions import Predictions, Provenance
from heldout.data.resampling import PlanRecord
from heldout.data.sample import Sample
from heldout.data.scores import require_threshold
from heldout.errors import InputError
from heldout.estimate import formatted
from heldout.fitting.binding import require_respectful_folds
from heldout.fitting.checkpoint import Checkpoint
from heldout.fitting.choosing import ThresholdRule
from heldout.fitting.dataset import Dataset
from heldout.fitting.job import FoldResult, Hook, Job, fit_fold, isolated
from heldout.fitting.models import Candidate, Candidates, Learner, make_learner, own_name
from heldout.fitting.nesting import Estimator, final_step
from heldout.fitting.progress import with_progress
from heldout.fitting.rows import has_related_rows
from heldout.fitting.schedule import count_workers, run_jobs
from heldout.fitting.shortcuts.finding import Work, plan_work
from heldout.fitting.training import MOST_MODELS_KEPT, FirstFits, Training
from heldout.fitting.weights import unweighted_parts
from heldout.hints import CrossValidation, FilePath
from heldout.inference.subsets import Subsets
from heldout.plans.choice import make_splits
from heldout.plans.inner import inner_splits
from heldout.plans.splits import ALL_ROWS, Splits
from heldout.plans.units import Units
from heldout.version import versions_in_use
from heldout.words import counted, listing, printable, quoted

MOST_FITS = 200_000


@dataclass(frozen=True)
class FitOptions:
    seed: int = 0
    n_jobs: int | None = None
    threshold: float | str | None = None
    shortcuts: bool = True
    progress: bool = False
    checkpoint: FilePath | None = None


@dataclass
class Fitter:
    """Fits some models to one dataset, on whatever splits it is given. All its runs add to its records, by model.

    `sample` is as the models see it: under a rolling plan it always has a time.
    """

    learners: list[Learner]
    dataset: Dataset
    options: FitOptions
    sample: Sample
    warnings: dict[str, list[str]] = field(default_factory=dict)
    shortcuts: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, models: Candidates, dataset: Dataset, options: FitOptions) -> "Fitter":
        if options.threshold is not None and dataset.sample.task.positive is None:
            raise InputError("A threshold needs a target with two classes.")
        if not isinstance(options.threshold, str):
            require_threshold(options.threshold)
        learners = [make_learner(name, model, dataset) for name, model in models.items()]
        return cls(learners, dataset, options, dataset.sample)

    def plan(self, cv: CrossValidation) -> tuple[Splits, PlanRecord]:
        dataset, time, units = self.dataset, self.sample.time, Units.of(self.sample)
        splits, plan = make_splits(cv, units, self.options.seed, dataset.X, dataset.labels)
        if dataset.dependence.series and time is not None and not splits.trains_on_the_past(time):
            raise InputError(f'The plan, {plan.description}, trains on later rows than it tests. Use cv="rolling".')
        # Inner folds keep what the outer ones keep.
        if splits.design.follows_time and time is None:
            self.sample = replace(self.sample, time=np.arange(len(self.sample)))
        elif not splits.design.follows_time and self.sample.groups is not None:
            self.sample = replace(self.sample, time=None)
        return splits, replace(dataset.dependence.in_plan(plan), threshold=self.options.threshold)

    def start(self, splits: Splits, hooks: Sequence[Hook] = (), *, apparent: bool = False) -> "Run":
        """Nothing is fitted until the run is asked. With `apparent`, its last fold is ALL_ROWS."""
        for learner in self.learners:
            if has_related_rows(self.sample) and learner.has_inner_folds:
                require_respectful_folds(learner.name, learner.estimator)
        folds = [*splits.tested_folds, ALL_ROWS] if apparent else splits.tested_folds
        seed, shortcuts, size = self.options.seed, self.options.shortcuts, self.dataset.n_values
        job = Job(self.learners, self.sample, splits, folds, seed, size, shortcuts, hooks)
        return Run(self, job)

    def inner(self, splits: Splits, folds: list[int], cv: CrossValidation = "auto") -> tuple[Subsets, "Run"]:
        """A run within each of these folds' training rows, and its entries with a subset for each of these folds."""
        options = replace(self.options, seed=self.options.seed + 1)
        inner = inner_splits(self.sample, splits, folds, options.seed, cv)
        subsets = Subsets(self.sample, inner.resampling, inner.outer, len(folds))
        return subsets, replace(self, options=options).start(inner.splits)

    def train(self, splits: Splits, plan: PlanRecord) -> Training:
        first_fits = FirstFits()
        hooks = [first_fits] if len(self.learners) <= MOST_MODELS_KEPT else []
        run = self.start(splits, hooks, apparent=plan.bootstrap_rule is not None)
        outputs, provenance = run.outputs(), self.dataset.provenance
        modules = [type(final_step(learner.estimator)).__module__ for learner in self.learners]
        versions = versions_in_use(["sklearn", *(module.partition(".")[0] for module in modules)])
        unweighted = () if self.sample.weight is None else tuple(_weight_notes(self.learners))
        notes = (*provenance.notes, *unweighted, *run.notes())
        provenance = Provenance(notes, provenance.n_dropped, unweighted, versions)
        resampling = splits.resampling(replace(plan, shortcuts=self.shortcuts))
        predictions = Predictions(self.dataset.sample, resampling, outputs, provenance)
        return Training(predictions, self.dataset, run.job, first_fits)


class Run:
    """The models on one set of splits. Asking for folds or models in batches gives what asking at once gives.

    So whatever depends on the others is settled once for all of them: the shortcuts, and the inner folds from which
    a rule chooses thresholds. Those inner fits have no hooks. Nothing is cached: a fold asked for twice is refitted.
    """

    def __init__(self, fitter: Fitter, job: Job) -> None:
        self.fitter, self.job, self.options = fitter, job, fitter.options
        self.observations: dict[tuple[str, int], Sequence[object]] = {}  # by model and fold
        self._thresholds: dict[str, list[float]] = defaultdict(list)

    def outputs(self, folds: Collection[int] | None = None, models: Collection[str] | None = None) -> dict[str, Output]:
        """Each model's output for these folds' entries, in the order of the splits. None stands for all.

        ALL_ROWS may be asked for beside other folds, and gives the output's `apparent`.
        """
        asked = self.job if models is None else self.job.only(models)
        splits, sizes, entries = asked.splits, np.diff(asked.splits.bounds), None
        if folds is not None:
            asked = replace(asked, folds=_among(asked.folds, folds))
            entries = np.repeat(np.isin(np.arange(len(splits)), asked.folds), sizes)
        thresholds = self.thresholds(asked)
        fitted: dict[str, dict[int, Output]] = defaultdict(dict)
        for result in self._results(asked):
            for name, output in result.outputs.items():
                fitted[name][result.fold] = output
                self.observations[name, result.fold] = result.observations.get(name, ())
                if result.warning:
                    self.fitter.warnings.setdefault(name, []).append(result.warning)
        outputs = {}
        for learner in asked.learners:
            name = learner.name
            apparent = fitted[name].pop(ALL_ROWS, None)
            output = _assembled(splits, fitted[name], self._work.served.get(name), entries)
            if cuts := thresholds.get(name):
                self._thresholds[name] += cuts
                if apparent:
                    apparent = _cut(learner, apparent, cuts.pop())
                output = _cut(learner, output, np.repeat(cuts, sizes[asked.folds[: len(cuts)]]))
            outputs[name] = replace(output, apparent=apparent, selected=learner.selects)
        return outputs

    def thresholds(self, asked: Job) -> dict[str, list[float]]:
        """Of its models in each of its folds. A rule never sees the fold's test rows."""
        threshold = self.options.threshold
        if threshold is None:
            return {}
        if not isinstance(threshold, str):
            return {name: [threshold] * len(asked.folds) for name in asked.names}
        rule, (subsets, inner) = ThresholdRule.parse(threshold), self._inner
        wanted = np.flatnonzero(np.isin(self.job.folds, asked.folds))
        outer, resampling = np.asarray(subsets.subset), subsets.resampling
        kept = np.isin(outer, wanted)
        folds = np.asarray(resampling.fold)[kept]
        resampling = replace(resampling, row=subsets.row[kept], fold=folds)
        subsets = Subsets(subsets.sample, resampling, wanted.searchsorted(outer[kept]), len(wanted))
        outputs = inner.outputs(np.unique(folds), asked.names)
        return {name: rule.thresholds(subsets.entries(_with_scores(name, outputs[name]))) for name in outputs}

    @cached_property
    def _inner(self) -> tuple[Subsets, "Run"]:
        uncut = replace(self.fitter, options=replace(self.options, threshold=None))
        return uncut.inner(self.job.splits, self.job.folds)

    @cached_property
    def _work(self) -> Work:
        work, known = plan_work(self.job), self.fitter.shortcuts
        for name, used in work.shortcuts.items():
            known[name] = list(dict.fromkeys(known.get(name, []) + used))
        if (total := sum(len(job.folds) for job in work.jobs)) > MOST_FITS:
            raise InputError(
                f"This plan would need {total:,} fits, and the limit is {MOST_FITS:,}. "
                "With this many rows, k-fold gives practically the same answer."
            )
        return work

    def _results(self, asked: Job) -> Iterator[FoldResult]:
        jobs, options = self._work.jobs, self.options
        if asked is not self.job:
            names = set(asked.names)
            jobs = [replace(job.only(names), folds=_among(job.folds, asked.folds)) for job in jobs]
        jobs = [job for job in jobs if job.learners and job.folds]
        run = partial(run_jobs, n_jobs=options.n_jobs)
        if options.checkpoint is not None and not asked.needs_every_fit:
            run = partial(Checkpoint(options.checkpoint).resumed, run=run)
        results, total = chain.from_iterable(run(jobs)), sum(len(job.folds) for job in jobs)
        if options.progress and total:
            return with_progress(results, total, count_workers(options.n_jobs))
        return results

    def notes(self) -> Iterator[str]:
        for name in self.job.names:
            if texts := self.fitter.warnings.get(name):
                fits = counted(len(texts), "fit")
                yield f"{quoted(name)} warned in {fits}: {printable(min(texts))}"
            if isinstance(self.options.threshold, str):
                low, middle, high = map(formatted, np.quantile(self._thresholds[name], [0, 0.5, 1]))
                yield f"The thresholds of {quoted(name)} ran from {low} to {high}, with median {middle}."


def _among(folds: list[int], wanted: Collection[int]) -> list[int]:
    wanted = set(wanted)
    return [fold for fold in folds if fold in wanted]


def _assembled(splits: Splits, fitted: dict[int, Output], served: Output | None, entries: Array | None) -> Output:
    """From the folds that were fitted and, for the other entries that are asked for, from a shortcut."""
    if served is None:
        return concatenated([fitted[fold] for fold in sorted(fitted)])
    pieces, done = [], 0
    for fold in sorted(fitted):
        pieces += [served[done : splits.bounds[fold]], fitted[fold]]
        done = splits.bounds[fold + 1]
    return concatenated([*pieces, served[done:]])[entries]


def _with_scores(name: str, output: Output) -> Output:
    if output.scores is None:
        raise InputError(f"The model {quoted(name)} gives no scores, so a threshold cannot apply to it.")
    return output


def _cut(learner: Learner, output: Output, threshold: float | Array) -> Output:
    is_positive = np.asarray(_with_scores(learner.name, output).scores) >= threshold
    return replace(output, predicted=(is_positive == bool(learner.task.positive)).view(np.int8))


def _weight_notes(learners: list[Learner]) -> Iterator[str]:
    opening = "Fitted without weights, which they do not take,"
    if names := [learner.name for learner in learners if not learner.takes_weights]:
        yield f"{opening} but scored with them: {listing(names)}."
    for learner in learners:
        if learner.takes_weights and (parts := unweighted_parts(learner.estimator)):
            kinds = dict.fromkeys(map(own_name, parts))
            yield f"{opening} inside {quoted(learner.name)}: {listing(kinds)}."


def cross_predict(models: Candidates, dataset: Dataset, cv: CrossValidation, options: FitOptions) -> Training:
    fitter = Fitter.of(models, dataset, options)
    return fitter.train(*fitter.plan(cv))


def final_model(name: str, model: Candidate, dataset: Dataset, options: FitOptions) -> Estimator:
    """The model that a user takes away: fitted to all rows, for the user's own kind of table and labels.

    With a threshold or a rule for one, its `predict` applies it.
    """
    learner = make_learner(name, model, dataset, for_new_data=True)
    whole = Splits.whole(len(dataset.sample))
    job = Fitter([learner], dataset, options, dataset.sample).start(whole).job
    with isolated(job), job.blaming(learner, ALL_ROWS):
        fitted = fit_fold(job, learner, ALL_ROWS).model
    if options.threshold is None:
        return fitted
    run = Fitter.of({name: model}, dataset, options).start(whole, apparent=True)
    threshold, positive = float(run.thresholds(run.job)[name][0]), learner.task.positive_class
    frozen = FrozenEstimator(fitted)
    cut: Estimator = FixedThresholdClassifier(frozen, threshold=threshold, pos_label=positive)
    cut.fit(learner.X, learner.y)
    cut.estimator = cut.estimator_ = fitted  # thawed, so that a clone forgets its fit
    return cut
