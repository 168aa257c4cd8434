"""The work of an evaluation, fold by fold, in a form that can be sent to other processes."""

import hashlib
import threading
import time
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import sklearn

from heldout.arrays import Array
from heldout.data.output import Output, concatenated
from heldout.data.sample import Sample
from heldout.errors import FitError, InputError
from heldout.fitting.binding import fit_bound
from heldout.fitting.models import Learner
from heldout.fitting.native_pools import native_threads
from heldout.fitting.nesting import Estimator
from heldout.fitting.predict import predict
from heldout.fitting.recoding import Recoded
from heldout.fitting.rows import Rows
from heldout.fitting.workers import off_the_cluster, own_workers_ending_with_us
from heldout.plans.inner import training_sample
from heldout.plans.splits import ALL_ROWS, Splits
from heldout.words import printable, quoted

_TURN = threading.RLock()  # for models that draw from one generator for the whole process


@dataclass(eq=False)
class Fit:
    """One learner's clone in one fold, with the rows that it trains on and is tested on."""

    learner: Learner
    fold: int
    train: Array
    test: Array
    model: Estimator
    observations: Sequence[object] = ()  # one from each hook

    def predict(self, rows: Array) -> Output:
        X = self.learner.features(rows, self.train)
        return predict(self.model, self.learner, X, len(rows))


class Hook:
    """Sees each fit of a run, in whichever thread or process makes it. The rows are the sample's.

    With `needs_every_fit`, every fold of every model is really fitted: no shortcut skips or shares a fit, and the
    checkpoint is neither read nor written. A hook that can miss fits goes without.
    """

    needs_every_fit = True

    def observe(self, fit: Fit) -> object:
        """Sees the fitted model. What it returns comes back with the fold's result, so it must pickle."""
        return None


@dataclass
class FoldResult:
    """Each mapping is by model. Threads share the state of `warnings`, so they catch none."""

    fold: int
    outputs: dict[str, Output] = field(default_factory=dict)
    warnings: dict[str, str] = field(default_factory=dict)
    seconds: float = 0.0  # 0 for a stored result
    observations: dict[str, Sequence[object]] = field(default_factory=dict)
    catches_warnings: bool = False

    @contextmanager
    def noting(self, *names: str) -> Iterator[None]:
        """Keeps the first warning of each of these models."""
        if not self.catches_warnings:
            yield
            return
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            yield
        for name in names if caught else ():
            self.warnings.setdefault(name, f"{caught[0].category.__name__}: {caught[0].message}".splitlines()[0])


Batches = Iterator[list[FoldResult]]


def _config() -> dict[str, object]:
    """scikit-learn keeps its settings by thread, so the caller's must travel with the job."""
    return {**sklearn.get_config(), "enable_metadata_routing": False}


@dataclass(frozen=True, eq=False)
class Job:
    """Some learners, to be fitted on some of the folds. `winners` is as in `Fits`."""

    learners: Sequence[Learner]
    sample: Sample
    splits: Splits
    folds: list[int]
    seed: int
    n_values: int
    shortcuts: bool = True
    hooks: Sequence[Hook] = ()
    config: dict[str, object] = field(default_factory=_config)
    winners: Mapping[tuple[str, int], str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [learner.name for learner in self.learners]

    @property
    def needs_every_fit(self) -> bool:
        return any(hook.needs_every_fit for hook in self.hooks)

    @property
    def starts_processes(self) -> bool:
        """As a search with its own `n_jobs` does."""
        return any(learner.starts_processes for learner in self.learners)

    @property
    def n_fits(self) -> int:
        return len(self.learners) * len(self.folds)

    def pieces(self, count: int) -> list[Self]:
        """As at most this many jobs on the same folds, where that loses little."""
        return [self]

    def only(self, names: Collection[str]) -> Self:
        return replace(self, learners=[learner for learner in self.learners if learner.name in names])

    def single_threaded(self) -> Self:
        return replace(self, learners=[learner.single_threaded() for learner in self.learners])

    def seed_of(self, fold: int) -> int:
        """The same for every model, so that a result does not depend on which other models or folds are run."""
        digest = hashlib.blake2s(f"{self.seed} {fold + 1}".encode(), digest_size=4).digest()
        return int.from_bytes(digest) >> 1

    def context(self, learner: Learner, fold: int, train: Array) -> Rows | None:
        """What the learner must be told of its training rows, if anything."""
        sample, weight = self.sample, None
        if sample.weight is not None and learner.takes_weights:
            weight = sample.weight[train]
            if not weight.any():
                raise InputError("every training row has weight 0")
            weight = weight / weight.mean()  # or their scale would change a model's penalty
        if learner.has_inner_folds:
            sample = training_sample(sample, train)
        elif weight is None:
            return None
        else:
            sample = Sample(sample.task, sample.truth)[train]
        rows = Rows.of(sample, weight, self.seed_of(fold), self.shortcuts)
        return replace(rows, winner=self.winners.get((learner.name, fold)))

    def fill(self, result: FoldResult) -> None:
        """Adds what each learner gives in the result's fold."""
        for learner in self.learners:
            with self.blaming(learner, result.fold), result.noting(learner.name):
                fit = fit_fold(self, learner, result.fold)
                result.outputs[learner.name] = concatenated(list(map(fit.predict, self.splits.test_parts(fit.fold))))
            result.observations[learner.name] = fit.observations

    @contextmanager
    def blaming(self, learner: Learner, fold: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            if learner.task.is_categorical and np.ptp(self.sample.truth[self.splits.train(fold)]) == 0:
                cause = f"its training rows hold only one class ({cause})"
            failure = f"The model {quoted(learner.name)} failed in {self.splits.name(fold)}"
            raise FitError(f"{failure}: {printable(' '.join(cause.split()))}") from error


def fit_fold(job: Job, learner: Learner, fold: int) -> Fit:
    """Every fit of a whole learner is made here, on a clone that sees nothing but the fold's training rows."""
    model = learner.fresh(job.seed_of(fold))
    if learner.needs_codes:
        model = Recoded(model)
    fit = Fit(learner, fold, job.splits.train(fold), job.splits.test(fold), model)
    X, y = learner.features(fit.train, fit.train), learner.y[fit.train]
    keywords = learner.checking | learner.params.for_rows(fit.train)
    fit_bound(model, X, y, job.context(learner, fold, fit.train), "fit", **keywords)
    fit.observations = [hook.observe(fit) for hook in job.hooks]
    return fit


@contextmanager
def isolated(job: Job) -> Iterator[None]:
    """For the main thread of a process, as it sets process-wide state and puts it back."""
    state = np.random.get_state()  # noqa: NPY002 - some models draw from NumPy's global generator
    np.random.seed(job.seed_of(ALL_ROWS))  # noqa: NPY002
    try:
        with (
            native_threads(job.n_values, len(job.splits)),
            sklearn.config_context(**job.config),
            own_workers_ending_with_us() if job.starts_processes else off_the_cluster(),
        ):
            yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def run_folds(job: Job, folds: Sequence[int]) -> list[FoldResult]:
    results = []
    with isolated(job):
        for fold in folds:
            np.random.seed(job.seed_of(fold))  # noqa: NPY002
            results.append(_timed(job, FoldResult(fold, catches_warnings=True)))
    return results


def run_folds_in_thread(job: Job, folds: Sequence[int]) -> list[FoldResult]:
    """For threads, which share process-wide state and so must leave it alone."""
    with sklearn.config_context(**job.config | {"skip_parameter_validation": True}):
        return [_timed(job, FoldResult(fold)) for fold in folds]


def _timed(job: Job, result: FoldResult) -> FoldResult:
    with _TURN if any(learner.takes_turns for learner in job.learners) else nullcontext():
        start = time.perf_counter()
        job.fill(result)
        result.seconds = time.perf_counter() - start
    return result
