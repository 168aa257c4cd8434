"""Produces every model's held-out predictions on the same splits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from heldout.data.output import Output
from heldout.data.predictions import Predictions, Provenance
from heldout.data.resampling import PlanRecord
from heldout.data.sample import Sample
from heldout.data.scores import require_threshold
from heldout.errors import InputError
from heldout.estimate import formatted
from heldout.fitting.checkpoint import Checkpoint
from heldout.fitting.choosing import ThresholdRule
from heldout.fitting.dataset import Dataset
from heldout.fitting.inner_settings import require_respectful_folds
from heldout.fitting.job import FoldResult, Job
from heldout.fitting.models import Learner, make_learner, own_name
from heldout.fitting.nesting import final_step
from heldout.fitting.predict import assembled
from heldout.fitting.progress import with_progress
from heldout.fitting.rows import has_related_rows
from heldout.fitting.schedule import count_workers, run_jobs
from heldout.fitting.shortcuts.finding import plan_work
from heldout.fitting.training import MOST_MODELS_KEPT, Training
from heldout.fitting.weights import unweighted_parts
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
    threshold: Any = None
    shortcuts: bool = True
    progress: bool = False
    checkpoint: Any = None


@dataclass
class Fitter:
    """Fits some models to one dataset, on whatever splits it is given."""

    learners: list[Learner]
    dataset: Dataset
    options: FitOptions
    sample: Sample  # as the models see it: under a rolling plan it always has a time
    _warned: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _shortcuts: dict[str, list[str]] = field(default_factory=dict)
    _thresholds: dict[str, list[float]] = field(default_factory=dict)

    @classmethod
    def of(cls, models: Mapping[str, Any], dataset: Dataset, options: FitOptions) -> "Fitter":
        if options.threshold is not None and dataset.sample.task.positive is None:
            raise InputError("A threshold needs a target with two classes.")
        if not isinstance(options.threshold, str):
            require_threshold(options.threshold)
        return cls(
            [make_learner(name, model, dataset) for name, model in models.items()], dataset, options, dataset.sample
        )

    def plan(self, cv: Any) -> tuple[Splits, PlanRecord]:
        dataset, options = self.dataset, self.options
        splits, plan = make_splits(cv, Units.of(self.sample), options.seed, dataset.features.given, dataset.labels)
        if dataset.dependence.series is not None and self.sample.time is not None:
            _require_past_only(splits, self.sample.time, plan)
        plan = dataset.dependence.in_plan(plan)
        if splits.design.follows_time and self.sample.time is None:
            self.sample = replace(self.sample, time=np.arange(len(self.sample)))
        return splits, replace(plan, threshold=options.threshold)

    def train(self, splits: Splits, plan: PlanRecord) -> Training:
        if not splits.design.follows_time and self.sample.groups is not None:
            self.sample = replace(self.sample, time=None)  # inner folds keep what the outer ones keep
        job = replace(self._job(splits), keeps_first_fits=len(self.learners) <= MOST_MODELS_KEPT)
        outputs = self._outputs(job, apparent=plan.bootstrap_rule is not None)
        packages = ["sklearn", *(type(final_step(one.estimator)).__module__.partition(".")[0] for one in self.learners)]
        unweighted = () if self.sample.weight is None else tuple(self._weight_notes())
        notes = (*self.dataset.provenance.notes, *unweighted, *self._notes())
        provenance = Provenance(notes, self.dataset.provenance.n_dropped, unweighted, versions_in_use(packages))
        resampling = splits.resampling(replace(plan, shortcuts=self._shortcuts))
        return Training(Predictions(self.dataset.sample, resampling, outputs, provenance), self.dataset, job)

    def _job(self, splits: Splits) -> Job:
        for learner in self.learners:
            if has_related_rows(self.sample) and learner.has_inner_folds:
                require_respectful_folds(learner.name, learner.estimator)
        return Job(
            self.learners, self.sample, splits, self.options.seed, self.dataset.features.size, self.options.shortcuts
        )

    def _outputs(self, job: Job, *, apparent: bool = False) -> dict[str, Output]:
        splits = job.splits
        folds = splits.tested_folds + [ALL_ROWS] * apparent
        self._thresholds = self.thresholds(splits, folds)
        outputs = self._fitted(job, folds)
        for name, chosen in self._thresholds.items():
            output, sizes = outputs[name], np.diff(splits.bounds)[splits.tested_folds]
            on_all_rows = output.apparent and self._cut(name, output.apparent, chosen[-1])
            outputs[name] = replace(
                self._cut(name, output, np.repeat(chosen[: len(sizes)], sizes)), apparent=on_all_rows
            )
        return {one.name: replace(outputs[one.name], selected=one.selects) for one in self.learners}

    def inner(self, splits: Splits, folds: Sequence[int], cv: Any = "auto") -> tuple[Subsets, dict[str, Output]]:
        """Predictions held out within each of these folds' training rows. Each outer fold is one part."""
        inside = inner_splits(self.sample, splits, folds, self.options.seed + 1, cv)
        fitter = replace(self, options=replace(self.options, seed=self.options.seed + 1))
        return Subsets(self.sample, inside.resampling, inside.outer, inside.n_outer), fitter._outputs(
            fitter._job(inside.splits)
        )

    def thresholds(self, splits: Splits, folds: Sequence[int]) -> dict[str, list[float]]:
        """Each model's threshold in each of these folds. A rule never sees the fold's test rows."""
        threshold = self.options.threshold
        if not isinstance(threshold, str):
            return {} if threshold is None else {one.name: [threshold] * len(folds) for one in self.learners}
        rule = ThresholdRule.parse(threshold)
        slices, outputs = replace(self, options=replace(self.options, threshold=None)).inner(splits, folds)
        return {name: rule.thresholds(slices.entries(self._scored(name, output))) for name, output in outputs.items()}

    def _scored(self, name: str, output: Output) -> Output:
        if output.scores is None:
            raise InputError(f"The model {quoted(name)} gives no scores, so a threshold cannot apply to it.")
        return output

    def _cut(self, name: str, output: Output, threshold: Any) -> Output:
        is_positive = np.asarray(self._scored(name, output).scores) >= threshold
        return replace(output, predicted=(is_positive == bool(self.sample.task.positive)).view(np.int8))

    def _fitted(self, job: Job, folds: list[int]) -> dict[str, Output]:
        options, splits = self.options, job.splits
        work = plan_work(job, folds)
        for name, used in work.shortcuts.items():
            self._shortcuts[name] = list(dict.fromkeys([*self._shortcuts.get(name, []), *used]))
        total = sum(len(to_fit) for _, to_fit in work.jobs)
        if total > MOST_FITS:
            raise InputError(
                f"This plan would need {total:,} fits, and the limit is {MOST_FITS:,}. "
                "With this many rows, k-fold gives practically the same answer."
            )
        by_fold: dict[str, dict[int, Output]] = defaultdict(dict)
        run = partial(run_jobs, n_jobs=options.n_jobs)
        batches = (
            run(work.jobs) if options.checkpoint is None else Checkpoint(options.checkpoint).resumed(work.jobs, run)
        )
        results: Iterator[FoldResult] = (result for batch in batches for result in batch)
        if options.progress and total:
            results = with_progress(results, total, count_workers(options.n_jobs))
        for result in results:
            for name, output in result.outputs.items():
                by_fold[name][result.fold] = output
                if result.warning:
                    self._warned[name].append(result.warning)
        return {one.name: assembled(splits, by_fold[one.name], work.served.get(one.name)) for one in self.learners}

    def _weight_notes(self) -> Iterator[str]:
        names = [one.name for one in self.learners if not one.takes_weights]
        if names:
            yield f"Fitted without weights, which they do not take, but scored with them: {listing(names)}."
        for one in self.learners:
            if one.takes_weights and (kinds := dict.fromkeys(map(own_name, unweighted_parts(one.estimator)))):
                yield f"Fitted without weights, which they do not take, inside {quoted(one.name)}: {listing(kinds)}."

    def _notes(self) -> list[str]:
        notes = []
        for name in (one.name for one in self.learners):
            if texts := self._warned.get(name):
                notes.append(f"{quoted(name)} warned in {counted(len(texts), 'fit')}: {printable(min(texts))}")
            if isinstance(self.options.threshold, str):
                low, middle, high = map(formatted, np.quantile(self._thresholds[name], [0, 0.5, 1]))
                notes.append(f"The thresholds of {quoted(name)} ran from {low} to {high}, with median {middle}.")
        return notes


def _require_past_only(splits: Splits, time: Any, plan: PlanRecord) -> None:
    if not splits.trains_on_the_past(time):
        raise InputError(f'The plan, {plan.description}, trains on later rows than it tests. Use cv="rolling".')


def cross_predict(models: Mapping[str, Any], dataset: Dataset, cv: Any, options: FitOptions) -> Training:
    fitter = Fitter.of(models, dataset, options)
    return fitter.train(*fitter.plan(cv))
