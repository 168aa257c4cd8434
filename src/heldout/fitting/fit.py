"""Fits one clone to one training set."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heldout.arrays import Array
from heldout.data.sample import Sample
from heldout.errors import InputError
from heldout.fitting.binding import bind_inner_folds, fit_keywords, has_inner_folds, takes_weights
from heldout.fitting.features import take_rows
from heldout.fitting.models import Learner
from heldout.fitting.recoding import Recoded, needs_codes
from heldout.plans.inner import training_sample


@dataclass(frozen=True)
class Context:
    """What `Tuned` is told about the training rows that it is given."""

    sample: Sample
    shortcuts: bool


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


def fit_rows(learner: Learner, sample: Sample, rows: Array, seed: int, shortcuts: bool = True) -> Any:
    """A fitted clone, which has seen nothing but these rows."""
    estimator, y, keywords = learner.fresh(seed), learner.y[rows], learner.checking
    if sample.weight is not None and takes_weights(estimator):
        keywords |= dict.fromkeys(fit_keywords(estimator, "sample_weight"), training_weights(sample, rows))
    if has_inner_folds(estimator):
        inside = replace(training_sample(sample, rows), source_rows=None)
        keywords |= dict.fromkeys(fit_keywords(estimator, "context"), Context(inside, shortcuts))
        bind_inner_folds(estimator, inside, y, seed)
    if sample.target.classes and needs_codes(estimator):
        estimator = Recoded(estimator)
    estimator.fit(take_rows(learner.X, rows), y, **keywords)
    return estimator
