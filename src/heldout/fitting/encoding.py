"""The first step of every built-in model: turns a table with text and gaps into numbers."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from heldout.arrays import Array
from heldout.data.columns import is_text, to_coded
from heldout.data.table import Coded, Column
from heldout.errors import InputError
from heldout.fitting.features import numeric, to_columns
from heldout.words import listing


class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fills gaps in numbers with the training median, and gives each common level of a text column an indicator."""

    def __init__(self, most_levels: int = 50) -> None:
        self.most_levels = most_levels

    def fit(self, X: Any, y: Any = None) -> Self:
        self.learnt_: dict[str, float | list[Any]] = {
            name: self._common_levels(to_coded(column)) if is_text(column) else _median(numeric(column))
            for name, column in to_columns(X).items()
        }
        return self

    def transform(self, X: Any) -> Array:
        columns = to_columns(X)
        if absent := [name for name in self.learnt_ if name not in columns]:
            raise InputError(f"The model was fitted with columns that X lacks: {listing(absent)}.")
        encoded = [
            _indicators(columns[name], learnt) if isinstance(learnt, list) else _filled(numeric(columns[name]), learnt)
            for name, learnt in self.learnt_.items()
        ]
        return np.column_stack(encoded).astype(np.float64, copy=False)

    def _common_levels(self, column: Coded) -> list[Any]:
        """None stands for an empty cell. Levels seen once, as in an id column, teach nothing."""
        levels = [None, *column.levels]
        counts = np.bincount(column.codes + 1, minlength=len(levels))
        common = np.argsort(-counts, kind="stable")[: self.most_levels]
        return [levels[code] for code in sorted(common) if counts[code] > 1] or [None]


def _median(values: Array) -> float:
    present = values[~np.isnan(values)]
    return float(np.median(present)) if len(present) else 0.0


def _filled(values: Array, filling: float) -> Array:
    return np.where(np.isnan(values), filling, values)


def _indicators(column: Column, levels: list[Any]) -> Array:
    coded = column if isinstance(column, Coded) else to_coded(column)
    code_of = {None: -1, **{level: code for code, level in enumerate(coded.levels)}}
    return np.asarray(coded.codes[:, None] == np.array([code_of.get(level, -2) for level in levels]))
