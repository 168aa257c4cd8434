"""What the shortcuts for whole plans share: recognising a model, and sums over each fold's training rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse, special
from sklearn.pipeline import Pipeline

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.data.sample import Sample
from heldout.data.task import Task
from heldout.fitting.models import is_plain
from heldout.fitting.nesting import Estimator, estimator_type
from heldout.plans.splits import Splits

WORST_CONDITION = 1e6
"""Of a matrix of cross-products. Rounding then stays under about 1e-10."""
LEAST_KEPT = 1e-4
"""A sum that falls under this share of what it was subtracted from has lost too many digits."""
_VALUES_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Served:
    """One model's output for every entry. The folds marked unsure hold no answer, and are refitted."""

    output: Output
    unsure: Array


def has_defaults(model: Estimator, *free: str, **allowed: Sequence[str]) -> bool:
    """Whether every parameter is free, has an allowed value or is at its default. So an unknown setting declines."""
    return all(
        np.ndim(value := getattr(model, name)) == 0 and value in (default, *allowed.get(name, ()))
        for name, default in _defaults(model.__class__).items()
        if name not in free
    )


@cache
def _defaults(kind: Callable[[], Estimator]) -> dict[str, object]:
    return dict(kind().get_params())


def suits(model: Estimator, sample: Sample) -> bool:
    """A shortcut computes one value or one class a row, and only with a model of the task's own type."""
    return sample.truth.ndim == 1 and estimator_type(model) == sample.task.estimator_type


def behind_scaler(estimator: Estimator) -> tuple[Estimator, bool]:
    """The model, if it is alone or behind a StandardScaler, and whether its features are scaled."""
    if type(estimator) is not Pipeline:
        return estimator, False
    *before, model = (step for _, step in estimator.steps)
    if len(before) == 1 and is_plain(before[0], {"StandardScaler"}) and has_defaults(before[0], "with_mean"):
        return model, True
    return (estimator if before else model), False


@dataclass(frozen=True, eq=False)
class FoldedMatrix:
    """A finite float64 matrix, a target and splits, for models that all get the same weights and scaling."""

    X: Array
    task: Task
    truth: Array
    weight: Array | None
    splits: Splits
    scaled: bool

    @cached_property
    def centre(self) -> Array:
        return np.asarray(np.ones(len(self.X)) @ self.X / len(self.X))

    @cached_property
    def centred(self) -> Array:
        """Shifting changes no prediction, and keeps sums of squares from losing digits."""
        return np.asarray(self.X - self.centre)

    @cached_property
    def row_weight(self) -> Array:
        return np.ones(len(self.X)) if self.weight is None else self.weight / self.weight.mean()

    @cached_property
    def fold(self) -> Array:
        """Of each entry."""
        return self.splits.fold_of_entry

    @cached_property
    def leaves_one_out(self) -> bool:
        return self.splits.training_rows is None and bool((self.splits.test_sizes == 1).all())

    @cached_property
    def changes(self) -> sparse.csr_array:
        """By fold and row: a row's copies in the training set, less 1."""
        splits, shape = self.splits, (len(self.splits), len(self.X))
        if splits.training_rows is None:
            removals = -np.ones(len(splits.test_rows))
            return sparse.csr_array((removals, splits.test_rows, splits.bounds), shape)
        rows, changes = [], []
        for fold in range(len(splits)):
            change = np.bincount(splits.train(fold), minlength=len(self.X)) - 1.0
            rows.append(np.flatnonzero(change))
            changes.append(change[change != 0])
        bounds = np.cumsum([0, *map(len, rows)])
        return sparse.csr_array((np.concatenate(changes), np.concatenate(rows), bounds), shape)

    def training_sums(self, values: Array) -> Array:
        """Of one value or one vector a row, over each fold's training rows."""
        return np.asarray(values.sum(axis=0) + self.changes @ values)

    @cached_property
    def train_sizes(self) -> Array:
        return self.training_sums(np.ones(len(self.X)))

    def moments(self, values: Array, weight: Array) -> tuple[Array, Array, Array, Array]:
        """In each training set: the weight, each column's mean and variance, and whether that is too near 0."""
        total = self.training_sums(weight)[:, None].clip(min=1e-300)
        weighted = values * weight[:, None]
        mean = self.training_sums(weighted) / total
        variance = self.training_sums(weighted * values) / total - mean**2
        flat = variance * total <= LEAST_KEPT * np.einsum("ij,ij->j", weighted, values)
        return total[:, 0], mean, np.where(flat, 1.0, variance), flat | self.drowned(variance)

    def variances(self, weight: Array) -> tuple[Array, Array]:
        """Each feature's variance in each training set, and the folds where one cannot be trusted."""
        *_, variance, flat = self.moments(self.centred, weight)
        return variance, np.asarray(flat.any(axis=1))

    def drowned(self, variance: Array) -> Array:
        """Where a feature's offset leaves a refit itself too few digits of its spread."""
        return np.asarray(variance <= (1e-6 * self.centre) ** 2)

    def products(self, Z: Array) -> Iterator[tuple[slice, Array, Array]]:
        """For a batch of folds at a time: ZᵀWZ over their training rows, and the diagonal over all rows."""
        weighted = Z if self.weight is None else Z * self.row_weight[:, None]
        whole, changes = Z.T @ weighted, self.changes
        for folds in batches(len(self.splits), whole.size):
            bounds = changes.indptr[folds.start : folds.stop + 1]
            if self.leaves_one_out:
                rows = changes.indices[bounds[0] : bounds[-1]]
                yield folds, whole - Z[rows, :, None] * weighted[rows, None, :], whole.diagonal()
                continue
            changed = []
            for start, stop in pairwise(bounds):
                rows, change = changes.indices[start:stop], changes.data[start:stop]
                taken = Z[rows]
                if self.weight is None and change.max(initial=-1) < 0:  # only removals
                    changed.append(-(taken.T @ taken))
                else:
                    changed.append(taken.T @ (weighted[rows] * change[:, None]))
            yield folds, whole + np.array(changed), whole.diagonal()

    def applied(self, folds: slice, Z: Array, coefficients: Array) -> Array:
        """Each of these folds' test rows of Z, times that fold's matrix of coefficients."""
        if self.leaves_one_out:
            return np.asarray(np.einsum("fp,fpa->fa", Z[self.splits.test_rows[folds]], coefficients))
        by_fold = enumerate(coefficients, folds.start)
        return np.concatenate([Z[self.splits.test(fold)] @ matrix for fold, matrix in by_fold])

    def folds_with(self, entries: Array) -> Array:
        """The folds in which any entry is marked."""
        return np.bincount(self.fold[entries], minlength=len(self.splits)) > 0

    def classified(self, log_odds: Array, unsure: Array) -> Served:
        """From each entry's log-probabilities, up to a constant."""
        log_odds = np.asfortranarray(np.nan_to_num(log_odds))
        output = voted(special.softmax(log_odds, axis=1), self.task)
        return Served(output, unsure | self.folds_with(are_tied(log_odds)))


def are_tied(scores: Array, margin: float = 1e-7) -> Array:
    """Whether each row's highest score has a rival so near that rounding could decide between them."""
    return np.asarray((scores >= scores.max(axis=1, keepdims=True) - margin).sum(axis=1) > 1)


def voted(probabilities: Array, task: Task) -> Output:
    scores = probabilities if task.positive is None else probabilities[:, task.positive].copy()
    return Output(probabilities.argmax(axis=1), scores, are_probabilities=True)


def batches(count: int, breadth: int) -> Iterator[slice]:
    size = max(1, _VALUES_AT_ONCE // breadth)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def unit_diagonal(matrices: Array) -> tuple[Array, Array, Array]:
    """Matrices of cross-products scaled to a unit diagonal, the scales, and the condition numbers of the result."""
    scale = np.sqrt(np.diagonal(matrices, axis1=-2, axis2=-1).clip(min=1e-300))
    scaled = np.nan_to_num(matrices / scale[..., :, None] / scale[..., None, :]).clip(-2, 2)
    eigenvalues = np.linalg.eigvalsh(scaled)
    return scaled, scale, eigenvalues[..., -1] / eigenvalues[..., 0].clip(min=1e-300)


@dataclass(frozen=True)
class Shortcut:
    name: str
    accepts: Callable[[Estimator], bool]
    serve: Callable[[FoldedMatrix, list[Estimator]], list[Served]]  # empty to decline
