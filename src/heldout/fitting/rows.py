"""The rows that an estimator is fitted to, at any depth of a model, traced back to the model's training set."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import cycle, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from heldout.arrays import Array, pick
from heldout.data.sample import Sample
from heldout.fitting.encoding import TableEncoder
from heldout.fitting.features import FeatureData, Labels
from heldout.fitting.nesting import Estimator
from heldout.plans.inner import Folds, inner_folds, training_sample
from heldout.plans.units import Units

XY = tuple[FeatureData, Labels]
_Matrix: TypeAlias = Array | sparse.csr_array
_NEIGHBOURS_TO_SEARCH = 30


@dataclass(frozen=True, eq=False)
class Rows:
    """Each row has two origins in `sample`. They differ only for a row that a sampler made by blending two.

    `winner` is the candidate that a `Tuned` is to fit, if its choice was made beforehand.
    """

    sample: Sample
    origins: Array
    weight: Array | None
    seed: int
    shortcuts: bool
    winner: str | None = None

    @classmethod
    def of(cls, sample: Sample, weight: Array | None, seed: int, shortcuts: bool) -> "Rows":
        return cls(sample, np.arange(len(sample)).repeat(2).reshape(-1, 2), weight, seed, shortcuts)

    def __len__(self) -> int:
        return len(self.origins)

    def __getitem__(self, positions: Array) -> "Rows":
        return replace(self, origins=self.origins[positions], weight=pick(self.weight, positions))

    def unknown(self, count: int) -> "Rows":
        """Rows of the same kind of target, of which nothing else is known."""
        sample = Sample(self.sample.task, np.zeros(count, dtype=np.intp))
        return Rows.of(sample, None, self.seed, self.shortcuts)

    @property
    def are_related(self) -> bool:
        """Whether inner folds have groups or an order in time to respect."""
        return has_related_rows(self.sample)

    @property
    def has_blends(self) -> bool:
        return bool((self.origins[:, 0] != self.origins[:, 1]).any())

    def folds(self, cv: object, *, test_all: bool = False) -> Folds:
        """Folds in place of `cv`. Copies stay together, and a blend is trained on only where both its origins are.

        With `test_all`, no fold is dropped for lack of a class, and every blend is tested along with its first origin.
        """
        real = np.unique(self.origins)
        if not self.has_blends and (self.sample.groups is not None or len(real) == len(self)):
            return self._folds_of(self.origins[:, 0], cv, test_all)
        deciding = self.origins[:, :1] if test_all else self.origins
        return [
            (_all_among(self.origins, real[train]), _all_among(deciding, real[test]))
            for train, test in self._folds_of(real, cv, test_all)
        ]

    def _folds_of(self, rows: Array, cv: object, test_all: bool) -> Folds:
        units = Units.of(self.sample)
        strata, group, time = (pick(fact, rows) for fact in (units.strata, units.group, units.time))
        group = None if group is None else np.unique(group, return_inverse=True)[1]
        units = Units(len(rows), strata, group, time)
        return inner_folds(cv, units, self.sample.truth[rows], self.seed, test_all=test_all)

    def as_sample(self, y: ArrayLike) -> Sample:
        """With `y` for a target, as the estimators around may have recoded or transformed it."""
        sample = replace(training_sample(self.sample, self.origins[:, 0]), weight=self.weight, source_rows=None)
        task, y = sample.task, np.reshape(y, (-1, *sample.truth.shape[1:]))
        if np.array_equal(task.decoded(sample.truth), y):
            return sample
        if not task.is_categorical:
            return replace(sample, truth=y.astype(np.float64))
        classes, codes = np.unique(y, return_inverse=True)
        positives = codes[sample.truth == task.positive]
        positive = int(positives[0]) if len(positives) else 1
        task = replace(task, classes=tuple(classes.tolist()), positive=positive if len(classes) == 2 else None)
        return replace(sample, task=task, truth=codes)


def has_related_rows(sample: Sample) -> bool:
    """Groups of one row each ask nothing of a fold."""
    has_groups = sample.groups is not None and len(sample.groups.levels) < len(sample)
    return has_groups or sample.time is not None


def _all_among(origins: Array, rows: Array) -> Array:
    return np.flatnonzero(np.isin(origins, rows).all(axis=1))


def after_sampling(sampler: Estimator, rows: Rows, source: XY, sampled: XY) -> Rows:
    """The rows that a fitted sampler returned."""
    if hasattr(sampler, "sample_indices_"):
        return rows[np.asarray(sampler.sample_indices_)]
    known, new = _as_numbers(source[0], sampled[0])
    known_y, new_y = np.asarray(source[1]).ravel(), np.asarray(sampled[1]).ravel()
    known_keys = zip(_keys(known), known_y, strict=True)
    matched = _matches(known_keys, zip(_keys(new), new_y, strict=True))
    pairs = np.column_stack([matched, matched])
    for label in np.unique(new_y[matched < 0]):
        blends = np.flatnonzero((matched < 0) & (new_y == label))
        real = np.flatnonzero(known_y == label) if label in known_y else np.arange(len(known_y))
        pairs[blends] = real[_ends(known[real], new[blends])]
    origins = np.column_stack([rows.origins[pairs[:, 0], 0], rows.origins[pairs[:, 1], 1]])
    return replace(rows[pairs[:, 0]], origins=origins)


def located(rows: Rows, source: XY, passed: XY) -> Rows | None:
    """The rows that an estimator passed to one of its parts, or None if that cannot be told for sure."""
    if passed[0] is source[0]:
        return rows
    try:
        known, new = map(_keys, _as_numbers(source[0], passed[0]))
    except (ValueError, TypeError):
        known, new = [], [None]
    matched = _matches(known, new)
    if (matched < 0).any():  # the features were transformed
        return rows if np.array_equal(np.asarray(source[1]), np.asarray(passed[1])) else None
    return rows[matched] if known == new or not _copies_differ(known, rows) else None


def share_among(some: Any, known: Any) -> float:
    """The share of some rows that equal a known row."""
    if np.shape(some)[1:] != np.shape(known)[1:]:
        return 0.0
    known_keys, keys = map(_keys, _as_numbers(known, some))
    return float(np.mean(_matches(known_keys, keys) >= 0))


def _copies_differ(keys: list[Hashable], rows: Rows) -> bool:
    """Whether some rows with equal features belong to different groups or times."""
    groups = None if rows.sample.groups is None else rows.sample.groups.codes
    facts = [fact[rows.origins[:, 0]].tolist() for fact in (groups, rows.sample.time) if fact is not None]
    return len(set(zip(keys, *facts, strict=True))) > len(set(keys))


def _as_numbers(*tables: Any) -> list[_Matrix]:
    if sparse.issparse(tables[0]):
        return [sparse.csr_array(table, dtype=np.float64) for table in tables]
    if np.ndim(tables[0]) == 1:  # texts, each as two numbers that single precision holds exactly
        return [np.array([[hash(text) % 2**24, hash(text) >> 40] for text in table], float) for table in tables]
    try:
        return [np.nan_to_num(np.asarray(table, dtype=np.float64)) for table in tables]
    except (ValueError, TypeError):
        plain = [np.asarray(table, dtype=object) for table in tables]
        encoder = TableEncoder().set_output(transform="default").fit(plain[0])
        return [encoder.transform(table) for table in plain]


def _keys(matrix: _Matrix) -> list[Hashable]:
    """In single precision, to which some estimators convert."""
    matrix = matrix.astype(np.float32)
    if isinstance(matrix, np.ndarray):
        return [row.tobytes() for row in matrix]
    matrix.sort_indices()
    columns, values = matrix.indices.astype(int), matrix.data
    return [columns[a:b].tobytes() + values[a:b].tobytes() for a, b in pairwise(matrix.indptr)]


def _matches(known: Iterable[Hashable], new: Iterable[Hashable]) -> Array:
    """Each new key's position among the known, or -1. Equal keys are paired off in their order."""
    positions = defaultdict(list)
    for position, key in enumerate(known):
        positions[key].append(position)
    turns = {key: cycle(equal) for key, equal in positions.items()}
    return np.array([next(turns[key]) if key in turns else -1 for key in new], dtype=np.intp)


def _ends(real: _Matrix, blends: _Matrix) -> Array:
    """For each blend, the two real rows that are most nearly in line with it, the nearer first.

    SMOTE and its kin put each new row on the line through two neighbours (Chawla and others, 2002).
    """
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS_TO_SEARCH, real.shape[0])).fit(real)
    ends = []
    for position, near in enumerate(search.kneighbors(blends, return_distance=False)):
        offsets = real[near] - blends[np.full(len(near), position)]
        products = offsets @ offsets.T
        products = products.toarray() if sparse.issparse(products) else products
        lengths = np.sqrt(products.diagonal()).clip(min=1e-150)
        alignment = np.triu(np.abs(products) / np.outer(lengths, lengths), k=1).round(12)
        ends.append(near[list(np.unravel_index(alignment.argmax(), alignment.shape))])
    return np.array(ends)
