"""The work of an evaluation, fold by fold, in a form that can be sent to other processes."""

import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sklearn

from heldout.data.output import Output
from heldout.data.sample import Sample
from heldout.errors import FitError, InputError
from heldout.fitting.fit import fit_rows, fold_seed
from heldout.fitting.models import Learner
from heldout.fitting.native_pools import native_threads
from heldout.fitting.predict import predict_rows
from heldout.fitting.workers import own_workers_ending_with_us
from heldout.plans.splits import ALL_ROWS, Splits
from heldout.words import printable, quoted


@dataclass(frozen=True)
class FoldResult:
    fold: int
    outputs: dict[str, Output]
    warning: str | None = None
    seconds: float = 0.0  # 0 for a stored result


class _NotSent(dict[str, Any]):
    """Stays behind when its owner is sent to another process."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _NotSent, ()


@dataclass(frozen=True, eq=False)
class Job:
    """Fits some learners on any of the folds."""

    learners: Sequence[Learner]
    sample: Sample
    splits: Splits
    seed: int
    n_values: int
    shortcuts: bool = True
    keeps_first_fits: bool = False  # so that the check for overfitting need not fit again
    first_fits: dict[str, Any] = field(default_factory=_NotSent)
    # scikit-learn keeps its settings by thread, so the caller's must travel with the job.
    config: dict[str, Any] = field(default_factory=lambda: sklearn.get_config() | {"enable_metadata_routing": False})

    def seed_of(self, fold: int) -> int:
        return fold_seed(self.seed, fold + 1)

    def fit(self, learner: Learner, fold: int) -> Any:
        fitted = fit_rows(learner, self.sample, self.splits.train(fold), self.seed_of(fold), self.shortcuts)
        if fold == 0 and self.keeps_first_fits:
            self.first_fits[learner.name] = fitted
        return fitted

    def outputs(self, fold: int) -> dict[str, Output]:
        outputs = {}
        for learner in self.learners:
            with self.blaming(learner, fold):
                outputs[learner.name] = predict_rows(
                    self.fit(learner, fold), learner, self.splits.test(fold), self.sample.task
                )
        return outputs

    @contextmanager
    def blaming(self, learner: Learner, fold: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            if self.sample.task.classes and np.ptp(self.sample.truth[self.splits.train(fold)]) == 0:
                cause = f"its training rows hold only one class ({cause})"
            cause = printable(" ".join(cause.split()))
            raise FitError(f"The model {quoted(learner.name)} failed in {self.splits.name(fold)}: {cause}") from error


@contextmanager
def isolated(job: Job) -> Iterator[None]:
    """For the main thread of a process, as it sets process-wide state and puts it back."""
    state = np.random.get_state()  # noqa: NPY002 - some models draw from NumPy's global generator
    np.random.seed(job.seed_of(ALL_ROWS))  # noqa: NPY002
    starts_processes = any(learner.starts_processes for learner in job.learners)
    try:
        with (
            native_threads(job.n_values, len(job.splits)),
            sklearn.config_context(**job.config),
            own_workers_ending_with_us() if starts_processes else nullcontext(),
        ):
            yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def run_folds(job: Job, folds: Sequence[int]) -> list[FoldResult]:
    results = []
    with isolated(job):
        for fold in folds:
            np.random.seed(job.seed_of(fold))  # noqa: NPY002
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                result = _timed(job, fold)
            texts = (f"{found.category.__name__}: {found.message}".splitlines()[0] for found in caught)
            results.append(replace(result, warning=next(texts, None)))
    return results


def run_folds_in_thread(job: Job, folds: Sequence[int]) -> list[FoldResult]:
    """For threads, which share process-wide state and so must leave it alone."""
    with sklearn.config_context(**job.config | {"skip_parameter_validation": True}):
        return [_timed(job, fold) for fold in folds]


def _timed(job: Job, fold: int) -> FoldResult:
    start = time.perf_counter()
    outputs = job.outputs(fold)
    return FoldResult(fold, outputs, seconds=time.perf_counter() - start)
