"""Has each fold's model predict its test rows with some columns taken from other rows, many copies in one call."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from heldout.arrays import Array
from heldout.data.columns import is_pandas
from heldout.data.output import Output
from heldout.fitting.features import FeatureColumns
from heldout.fitting.job import Fit, Hook
from heldout.fitting.predict import OutputPart, agree, predict

_VALUES_AT_ONCE = 500_000
_ROWS_CHECKED = 100


class _Copy(NamedTuple):
    """Of some rows, with the columns at these positions from the rows of `donors`."""

    rows: Array
    columns: Sequence[int]
    donors: Array


@dataclass(eq=False)
class Permuting(Hook):
    """It sees an array by copy and test row: first as they are, and then for each set of columns and permutation.

    Attributes
    ----------
    donors
        For each permutation, the row that each entry takes its values from.
    changes
        By set, permutation and entry: False where that leaves the row as it is, so that it needs no prediction.
    bounds
        Of each fold's entries.
    """

    column_sets: Sequence[Sequence[int]]
    donors: Array
    changes: Array
    bounds: Array
    part: OutputPart

    def observe(self, fit: Fit) -> Array:
        entries = slice(self.bounds[fit.fold], self.bounds[fit.fold + 1])
        copies = [_Copy(fit.test, *pair) for pair in product(self.column_sets, self.donors[:, entries])]
        own = self._predicted(fit, [_Copy(fit.test, (), fit.test)])
        found = np.repeat(own[None], 1 + len(copies), axis=0)
        changes = self.changes[..., entries].reshape(len(copies), -1)
        changed = [
            _Copy(rows[mask], columns, donors[mask])
            for (rows, columns, donors), mask in zip(copies, changes, strict=True)
        ]
        if (values := self._in_batches(fit, changed, own)) is None:
            found[1:] = [self._predicted(fit, [copy]) for copy in copies]
        else:
            found[1:][changes] = values
        return found

    def _in_batches(self, fit: Fit, copies: Sequence[_Copy], own: Array) -> Array | None:
        """None for a model that looks across the rows of a call, as for lags. Some unchanged rows show that."""
        some = np.random.default_rng(0).permutation(len(fit.test))[:_ROWS_CHECKED]
        copies = [_Copy(fit.test[some], (), fit.test[some]), *copies]
        size = max(1, int(_VALUES_AT_ONCE / (len(fit.test) * (_values_a_row(fit.learner.X) + 1))))
        first = self._predicted(fit, copies[: size + 1])
        if not agree(Output(own[some]), Output(first[: len(some)])):
            return None
        batches = (copies[start : start + size] for start in range(size + 1, len(copies), size))
        rest = (self._predicted(fit, batch) for batch in batches if any(len(copy.rows) for copy in batch))
        return np.concatenate([first[len(some) :], *rest])

    def _predicted(self, fit: Fit, copies: Sequence[_Copy]) -> Array:
        n_rows = sum(len(copy.rows) for copy in copies)
        values: Array = getattr(
            predict(fit.model, fit.learner, _stacked(fit.learner.X, copies), n_rows, self.part), self.part
        )
        return values


def _values_a_row(X: Any) -> float:
    return float(X.nnz / X.shape[0] if sparse.issparse(X) else X.shape[1])


def _stacked(X: Any, copies: Sequence[_Copy]) -> Any:
    """The copies, one under another, in the same kind of container as X."""
    if sparse.issparse(X):
        return sparse.vstack([_sparse_copy(X, copy) for copy in copies], format="csr", dtype=X.dtype)
    rows, ends = np.concatenate([copy.rows for copy in copies]), np.cumsum([len(copy.rows) for copy in copies])
    places = [
        (slice(end - len(copy.rows), end), column, copy.donors)
        for copy, end in zip(copies, ends, strict=True)
        for column in copy.columns
    ]
    if isinstance(X, np.ndarray):
        stack = X.take(rows, axis=0)
        for block, column, donors in places:
            stack[block, column] = X[donors, column]
        return stack
    sources: dict[int, Array] = defaultdict(rows.copy)
    for block, column, donors in places:
        sources[column][block] = donors
    return _with_columns_from(X, rows, sources)


def _sparse_copy(X: Any, copy: _Copy) -> Any:
    own, given = X[copy.rows], X[copy.donors]
    own.data[np.isin(own.indices, copy.columns)] = 0
    given.data[~np.isin(given.indices, copy.columns)] = 0
    return own + given


def _with_columns_from(X: Any, rows: Array, sources: dict[int, Array]) -> Any:
    """These rows of a table, but for the columns that have other rows in `sources`."""
    if isinstance(X, FeatureColumns):
        return FeatureColumns({name: X[name][sources.get(at, rows)] for at, name in enumerate(X)})
    if is_pandas(X):
        taken = X.take(rows)
        for at, source in sources.items():
            taken.isetitem(at, X.iloc[:, at].take(source).set_axis(taken.index))
        return taken
    import narwhals as nw

    frame = nw.from_native(X, eager_only=True)
    return frame[rows].with_columns(frame[frame.columns[at]][source] for at, source in sources.items()).to_native()
