"""Fits some models to one dataset: on a plan's folds, and within them for thresholds and choices."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from heldout.data.output import Output
from heldout.data.resampling import PlanRecord
from heldout.data.sample import Sample
from heldout.errors import InputError
from heldout.estimate import formatted
from heldout.fitting.binding import require_respectful_folds
from heldout.fitting.costs import is_costly
from heldout.fitting.dataset import Dataset
from heldout.fitting.fits import FitLog, Fits, Wanted
from heldout.fitting.job import Hook, Job
from heldout.fitting.models import Candidates, Learner, make_learner, named_models
from heldout.fitting.nesting import Estimator, is_a
from heldout.fitting.options import FitOptions, require_racing
from heldout.fitting.progress import Progress
from heldout.fitting.racing import FitCount, Race
from heldout.fitting.rows import has_related_rows
from heldout.fitting.schedule import count_workers
from heldout.fitting.thresholds import Cut, Threshold, ThresholdRule, checked_threshold, cut, scores_of
from heldout.fitting.whole_sample import WholeSampleFits
from heldout.hints import CrossValidation, Racing
from heldout.metrics.base import Metric
from heldout.metrics.names import MetricLike, default_lead, find_metric
from heldout.plans.choice import is_automatic, make_splits
from heldout.plans.nest import Nest, make_nest, shares_fits
from heldout.plans.splits import ALL_ROWS, Splits
from heldout.plans.units import Units
from heldout.words import counted, printable, quoted


class Choosing(NamedTuple):
    """How to choose among candidates. No metric stands for the usual lead."""

    metric: MetricLike | None
    rule: str
    race: Racing


class Winners(NamedTuple):
    by_fold: dict[int, str]
    fits: FitCount
    was_raced: bool


@dataclass
class Fitter:
    """Fits some models to one dataset, on whatever splits it is given.

    `sample` is as the models see it: under a rolling plan it always has a time.
    """

    models: Candidates
    learners: list[Learner]
    dataset: Dataset
    options: FitOptions
    sample: Sample
    threshold: Threshold
    log: FitLog

    @classmethod
    def of(cls, models: Candidates, dataset: Dataset, options: FitOptions) -> "Fitter":
        threshold = checked_threshold(options.threshold, dataset.sample)
        learners = [make_learner(name, model, dataset) for name, model in models.items()]
        log = FitLog(Progress(count_workers(options.n_jobs), is_told=options.progress))
        return cls(models, learners, dataset, options, dataset.sample, threshold, log)

    @property
    def costly_models(self) -> list[str]:
        return [learner.name for learner in self.learners if is_costly(learner, self.dataset.n_values)]

    def of_model(self, name: str) -> "Fitter":
        """For further fits of one model, which get a log of their own."""
        learners = [learner for learner in self.learners if learner.name == name]
        return replace(self, learners=learners, log=FitLog(self.log.progress))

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
        threshold = self.threshold.text if isinstance(self.threshold, ThresholdRule) else self.threshold
        return splits, replace(dataset.dependence.in_plan(plan), threshold=threshold)

    def job(self, splits: Splits, hooks: Sequence[Hook] = (), *, apparent: bool = False) -> Job:
        """With `apparent`, its last fold is ALL_ROWS."""
        for learner in self.learners:
            if has_related_rows(self.sample) and learner.has_inner_folds:
                require_respectful_folds(learner.name, learner.estimator)
        folds = [*splits.tested_folds, ALL_ROWS] if apparent else splits.tested_folds
        seed, shortcuts, size = self.options.seed, self.options.shortcuts, self.dataset.n_values
        return Job(self.learners, self.sample, splits, folds, seed, size, shortcuts, hooks)

    def start(
        self, splits: Splits, hooks: Sequence[Hook] = (), *, apparent: bool = False, refitted: bool = False
    ) -> "Run":
        """Nothing is fitted until the run is asked. The flags ask for those parts of each `Output`."""
        job = self.job(splits, hooks, apparent=apparent)
        run = Run(self, job, job.folds)
        if refitted:
            run.fits = WholeSampleFits(job, self.options, self.log)
        return run


class Run:
    """The models on one set of splits, with their thresholds and their choices. Inner fits have no hooks.

    Attributes
    ----------
    cuts
        What a threshold rule chose so far, by model and fold.
    """

    def __init__(
        self,
        fitter: Fitter,
        job: Job,
        nested: list[int],
        inner_cv: CrossValidation = "auto",
        known: Mapping[str, Output] | None = None,
    ) -> None:
        """`nested` has the folds whose training rows may be split further, by `inner_cv`. `known` is as in `Fits`."""
        self.fitter, self.job, self._nested, self._inner_cv = fitter, job, nested, inner_cv
        self.fits = Fits(job, fitter.options, fitter.log, known)
        self.cuts: dict[str, dict[int, Cut]] = defaultdict(dict)
        self._of_candidates: dict[str, Run] = {}
        self._tuning: dict[str, FitCount] = defaultdict(FitCount)

    def outputs(self, folds: Collection[int] | None = None, models: Collection[str] | None = None) -> dict[str, Output]:
        """Each model's output for these folds' entries, in the order of the splits. None stands for all.

        ALL_ROWS may be asked for beside other folds, and gives the output's `apparent`.
        """
        job = self.job if models is None else self.job.only(models)
        folds = job.folds if folds is None else np.compress(np.isin(job.folds, list(folds)), job.folds).tolist()
        with self.fitter.log.progress.told():
            thresholds = self.thresholds(job.names, folds)
            outputs = self._uncut(dict.fromkeys(job.names, folds))
        sizes, positive = job.splits.test_sizes, job.sample.task.positive
        for name, chosen in thresholds.items():
            cuts = [each.threshold for each in chosen]
            if apparent := outputs[name].apparent:
                apparent = cut(name, apparent, cuts.pop(), positive)
            output = cut(name, outputs[name], np.repeat(cuts, sizes[folds[: len(cuts)]]), positive)
            if refitted := output.refitted:
                refitted = cut(name, refitted, np.repeat(cuts, job.splits.n_rows), positive)
            outputs[name] = replace(output, apparent=apparent, refitted=refitted)
        return {
            learner.name: replace(outputs[learner.name], selected=learner.selects, is_fixed=learner.is_fixed)
            for learner in job.learners
        }

    def thresholds(self, names: Sequence[str], folds: list[int]) -> dict[str, list[Cut]]:
        """Of these models in each of these folds. A rule never sees the fold's test rows."""
        rule, known = self.fitter.threshold, self.cuts
        if not isinstance(rule, ThresholdRule):
            return {} if rule is None else {name: [Cut(rule)] * len(folds) for name in names}
        if missing := [fold for fold in folds if any(fold not in known[name] for name in names)]:
            nest = self.nest.of_folds(missing)
            for name, output in self._within(dict.fromkeys(names, nest)).items():
                chosen = rule.within_folds(nest, scores_of(name, output))
                known[name] |= zip(nest.folds.tolist(), chosen, strict=True)
        return {name: [known[name][fold] for fold in folds] for name in names}

    def winners(self, folds: Sequence[int], choosing: Choosing) -> Winners:
        """The model that wins within the training rows of each of these folds."""
        nest, sample = self.nest.of_folds(folds), self.job.sample
        metric = None if choosing.metric is None else find_metric(choosing.metric, sample)
        race = Race(nest, sample, self.job.names, partial(self._for_choosing, metric))
        with self.fitter.log.progress.told():
            metric = metric or default_lead(sample.task, race.first_outputs(), nest.design)
            if is_raced := self._races(choosing.race, metric) and nest.legs.round.any():
                race.thin(metric, choosing.rule)
            return Winners(race.winners(metric, choosing.rule), race.count(), bool(is_raced))

    def _races(self, asked: Racing, metric: Metric) -> bool:
        """A threshold rule needs every inner fit of every model, which leaves a race nothing to save."""
        require_racing(asked)
        is_wanted = bool(self.fitter.costly_models if asked == "auto" else asked)
        return is_wanted and metric.has_standard_error and not isinstance(self.fitter.threshold, ThresholdRule)

    def expect_inner_fits(self) -> None:
        """Lets progress, and the choice between one process and several, count on them."""
        self.fitter.log.progress.later = self._count(dict.fromkeys(self.job.names, self.nest))

    def settle_choices(self, wanted: Wanted) -> None:
        """Where the folds can share their fits, makes the choices of each `Tuned` for all of them together."""
        for learner in self.job.only(wanted).learners:
            name, tuned = learner.name, learner.estimator
            if is_a(tuned, "Tuned") and is_automatic(tuned.cv) and self._shares_fits:
                folds = [fold for fold in wanted[name] if (name, fold) not in self.fits.winners]
                if folds and len(named_models(tuned.models)) > 1:
                    found = self._candidates(name, tuned).winners(folds, Choosing(tuned.metric, tuned.rule, tuned.race))
                    self.fits.winners |= {(name, fold): winner for fold, winner in found.by_fold.items()}
                    self._tuning[name] = self._tuning[name].plus(found.fits)

    def notes(self) -> Iterator[str]:
        for name in self.job.names:
            if texts := self.fitter.log.warnings.get(name):
                yield f"{quoted(name)} warned in {counted(len(texts), 'fit')}: {printable(min(texts))}"
            yield from _threshold_notes(name, list(self.cuts[name].values()))
            if name in self._tuning:
                yield f"Tuning {quoted(name)} took {self._tuning[name].in_words()}."

    @cached_property
    def nest(self) -> Nest:
        return make_nest(self.job.sample, self.job.splits, self._nested, self.job.seed + 1, self._inner_cv)

    @cached_property
    def _shares_fits(self) -> bool:
        return shares_fits(self.job.sample, self.job.splits)

    @cached_property
    def _inner(self) -> "Run":
        assert self.nest.inner is not None
        fitter = replace(self.fitter, options=replace(self.fitter.options, seed=self.job.seed + 1), threshold=None)
        return fitter.start(self.nest.inner)

    def _candidates(self, name: str, tuned: Estimator) -> "Run":
        if name not in self._of_candidates:
            outer, models = self.fitter, named_models(tuned.models)
            seed = outer.options.seed if tuned.random_state is None else tuned.random_state
            dataset = outer.dataset.with_params_of(name, models)
            fitter = Fitter.of(models, dataset, replace(outer.options, seed=seed, threshold=None))
            fitter = replace(fitter, sample=outer.sample, log=FitLog(outer.log.progress))
            self._of_candidates[name] = Run(fitter, fitter.job(self.job.splits), self._nested)
        return self._of_candidates[name]

    def _uncut(self, wanted: Wanted) -> dict[str, Output]:
        self.settle_choices(wanted)
        return self.fits.outputs(wanted)

    def _needed(self, nests: Mapping[str, Nest]) -> Iterator[tuple["Run", Wanted]]:
        """The inner and then the outer run, with the folds that these nests take from it."""
        for is_outer in (False, True):
            if wanted := {name: folds for name, nest in nests.items() if (folds := nest.fits(outer=is_outer))}:
                yield self if is_outer else self._inner, wanted

    def _count(self, nests: Mapping[str, Nest]) -> int:
        return sum(run.fits.count(wanted) for run, wanted in self._needed(nests))

    def _within(self, nests: Mapping[str, Nest]) -> dict[str, Output]:
        """Each model's output for the entries of its nest, before any threshold."""
        found = [Run._uncut(run, wanted) for run, wanted in self._needed(nests)]
        return {name: nest.gathered([each[name] for each in found if name in each]) for name, nest in nests.items()}

    def _for_choosing(
        self, metric: Metric | None, nests: Mapping[str, Nest], at_most: Mapping[str, Nest]
    ) -> dict[str, Output]:
        self.fitter.log.progress.later = self._count(at_most) - self._count(nests)
        outputs, rule = self._within(nests), self.fitter.threshold
        if rule is None or (metric is not None and metric.needs != "labels"):
            return outputs
        for name, output in outputs.items():
            scores = scores_of(name, output)
            threshold = rule.from_other_legs(nests[name], scores) if isinstance(rule, ThresholdRule) else rule
            outputs[name] = cut(name, output, threshold, self.job.sample.task.positive)
        return outputs


def _threshold_notes(name: str, cuts: list[Cut]) -> Iterator[str]:
    if len(cuts) == 1:
        yield f"The threshold of {quoted(name)} was {formatted(cuts[0].threshold)}."
    elif cuts:
        low, middle, high = map(formatted, np.quantile([each.threshold for each in cuts], [0, 0.5, 1]))
        yield f"The thresholds of {quoted(name)} ran from {low} to {high}, with median {middle}."
    if n_short := sum(each.falls_short for each in cuts):
        where = f"{n_short:,} of {counted(len(cuts), 'training set')}"
        yield f"No threshold of {quoted(name)} reached the rule's bound in {where}, which took the closest."
