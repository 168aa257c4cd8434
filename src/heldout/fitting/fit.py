"""Fits one clone to one training set."""

import hashlib
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data.sample import Sample
from heldout.errors import InputError
from heldout.fitting.binding import fit_bound
from heldout.fitting.features import take_rows
from heldout.fitting.models import Learner
from heldout.fitting.pairwise import OnTrainingColumns, take_square
from heldout.fitting.recoding import Recoded
from heldout.fitting.rows import Rows
from heldout.plans.inner import training_sample


def fold_seed(seed: int, fold: int) -> int:
    """The same for every model, so that a model's result does not depend on which others are run."""
    return int.from_bytes(hashlib.blake2s(f"{seed} {fold}".encode(), digest_size=4).digest()) >> 1


def training_weights(sample: Sample, rows: Array) -> Array | None:
    """Rescaled to mean 1, so that a constant factor does not change how strongly a model is penalised."""
    if sample.weight is None:
        return None
    weight = sample.weight[rows]
    if not weight.any():
        raise InputError("every training row has weight 0")
    return np.asarray(weight / weight.mean())


def training_rows(learner: Learner, sample: Sample, rows: Array, seed: int, shortcuts: bool) -> Rows | None:
    """What the learner must be told of these rows, if anything."""
    weight = training_weights(sample, rows) if sample.weight is not None and learner.takes_weights else None
    if learner.has_inner_folds:
        return Rows.of(training_sample(sample, rows), weight, seed, shortcuts)
    return None if weight is None else Rows.of(Sample(sample.task, sample.truth)[rows], weight, seed, shortcuts)


def fit_step(estimator: Any, X: Any, y: Array, known: Rows | None, method: str = "fit", **keywords: Any) -> Any:
    if known is None:
        return getattr(estimator, method)(X, y, **keywords)
    return fit_bound(estimator, X, y, known, method, **keywords)


def fit_rows(learner: Learner, sample: Sample, rows: Array, seed: int, shortcuts: bool = True) -> Any:
    """A fitted clone, which has seen nothing but these rows."""
    estimator, known = learner.fresh(seed), training_rows(learner, sample, rows, seed, shortcuts)
    if sample.task.classes and learner.needs_codes:
        estimator = Recoded(estimator)
    X = take_square(learner.X, rows) if learner.is_pairwise else take_rows(learner.X, rows)
    fit_step(estimator, X, learner.y[rows], known, **learner.checking)
    return OnTrainingColumns(estimator, rows) if learner.is_pairwise else estimator
