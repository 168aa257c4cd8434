"""The work of an evaluation, fold by fold, in a form that can be sent to other processes."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import sklearn

from heldout.arrays import Array
from heldout.data.predictions import Output
from heldout.data.sample import Sample
from heldout.errors import FitError, InputError
from heldout.fitting.fit import fit_rows, fold_seed
from heldout.fitting.models import Learner
from heldout.fitting.predict import predict_rows
from heldout.fitting.threads import native_threads
from heldout.plans.splits import Splits
from heldout.words import printable, quoted

ALL_ROWS = -1
"""The fold that trains and predicts on every row, which gives the apparent error."""


@dataclass(frozen=True)
class FoldResult:
    fold: int
    outputs: dict[str, Output]
    warning: str | None = None


@dataclass(frozen=True, eq=False)
class Job:
    """Fits some learners on any of the folds."""

    learners: Sequence[Learner]
    sample: Sample
    splits: Splits
    seed: int
    n_values: int

    def rows(self, fold: int) -> tuple[Array, Array]:
        if fold == ALL_ROWS:
            return np.arange(len(self.sample)), np.arange(len(self.sample))
        return self.splits.train(fold), self.splits.test(fold)

    def seed_of(self, fold: int) -> int:
        return fold_seed(self.seed, fold + 1)

    def outputs(self, fold: int) -> dict[str, Output]:
        train, test = self.rows(fold)
        outputs = {}
        for learner in self.learners:
            with self.blaming(learner, fold):
                fitted = fit_rows(learner, self.sample, train, self.seed_of(fold))
                outputs[learner.name] = predict_rows(fitted, learner, test, self.sample.target)
        return outputs

    @contextmanager
    def blaming(self, learner: Learner, fold: int) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            place = "on all rows" if fold == ALL_ROWS else f"in {self.splits.name(fold)}"
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            if self.sample.target.classes and np.ptp(self.sample.target.values[self.rows(fold)[0]]) == 0:
                cause = f"its training rows hold only one class ({cause})"
            raise FitError(
                f"The model {quoted(learner.name)} failed {place}: {printable(' '.join(cause.split()))}"
            ) from error


def run_folds(job: Job, folds: Sequence[int]) -> list[FoldResult]:
    """For the main thread of a process, as it sets process-wide state and puts it back."""
    results = []
    state = np.random.get_state()  # noqa: NPY002 - some models draw from NumPy's global generator
    try:
        with native_threads(job.n_values, len(job.splits)), sklearn.config_context(enable_metadata_routing=False):
            for fold in folds:
                np.random.seed(job.seed_of(fold))  # noqa: NPY002
                with warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always", UserWarning)
                    outputs = job.outputs(fold)
                texts = (f"{found.category.__name__}: {found.message}".splitlines()[0] for found in caught)
                results.append(FoldResult(fold, outputs, next(texts, None)))
    finally:
        np.random.set_state(state)  # noqa: NPY002
    return results


def run_folds_in_thread(job: Job, folds: Sequence[int]) -> list[FoldResult]:
    """For threads, which share process-wide state and so must leave it alone."""
    with sklearn.config_context(enable_metadata_routing=False, skip_parameter_validation=True):
        return [FoldResult(fold, job.outputs(fold)) for fold in folds]
