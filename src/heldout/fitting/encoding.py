"""The first step of every built-in model: turns a table with text and gaps into numbers."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfVectorizer

from heldout.arrays import Array
from heldout.data.columns import to_coded
from heldout.data.table import Coded, Column
from heldout.errors import InputError
from heldout.fitting.features import FeatureData, is_categorical, model_columns, numeric, to_columns
from heldout.words import listing

_FEWEST_WORDS, _MOST_WORDS = 5, 500
_Learnt: TypeAlias = float | list[object] | TfidfVectorizer
"""A column's median, its common levels or its words."""


class TableEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fills gaps in numbers with the training median, and turns text into indicators of its common levels or words."""

    def __init__(self, most_levels: int = 50) -> None:
        self.most_levels = most_levels

    def fit(self, X: FeatureData, y: object = None) -> Self:
        columns = model_columns(X)
        is_alone = len(columns) == 1
        self.learnt_ = {name: self._learn(column, is_alone) for name, column in columns.items()}
        return self

    def _learn(self, column: Column, is_alone: bool) -> _Learnt:
        if not is_categorical(column):
            values = numeric(column)
            return 0.0 if np.isnan(values).all() else float(np.nanmedian(values))
        coded = to_coded(column)
        if _is_prose(coded, 2 if is_alone else _FEWEST_WORDS):
            words = TfidfVectorizer(sublinear_tf=True, min_df=2, max_features=_MOST_WORDS)
            with suppress(ValueError):  # no word recurs
                return words.fit(_texts(coded))
        return _common_levels(coded, self.most_levels)

    def transform(self, X: FeatureData) -> Array:
        columns = to_columns(X)
        if absent := [name for name in self.learnt_ if name not in columns]:
            raise InputError(f"The model was fitted with columns that X lacks: {listing(absent)}.")
        encoded = [_encoded(columns[name], learnt) for name, learnt in self.learnt_.items()]
        return np.column_stack(encoded).astype(np.float64, copy=False)

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Array:
        """A number keeps its column's name. An indicator or a word is named as in "island=Dream".

        `input_features` replaces the names of the columns. Those of an array are x0, x1 and so on.
        """
        columns = list(self.learnt_)
        if input_features is not None:
            columns = list(input_features)
        elif columns == list(map(str, range(len(columns)))):
            columns = [f"x{position}" for position in columns]
        named = zip(columns, self.learnt_.values(), strict=True)
        return np.array([name for column, learnt in named for name in _names(column, learnt)], dtype=object)


def _common_levels(column: Coded, most: int) -> list[object]:
    """None stands for an empty cell. Levels seen once, as in an id column, teach nothing."""
    levels = [None, *column.levels]
    counts = np.bincount(column.codes + 1, minlength=len(levels))
    common = np.argsort(-counts, kind="stable")[:most]
    return [levels[code] for code in sorted(common) if counts[code] > 1] or [None]


def _is_prose(column: Coded, fewest_words: int) -> bool:
    """Sentences that seldom recur, and not names or categories."""
    if len(column.levels) < min(len(column) / 2, _MOST_WORDS) or not column.levels:
        return False
    some = column.levels[:: 1 + len(column.levels) // 200]
    return sum(len(str(level).split()) for level in some) >= fewest_words * len(some)


def _texts(column: Coded) -> Array:
    return np.asarray(np.array([*map(str, column.levels), ""], dtype=object)[column.codes])


def _encoded(column: Column, learnt: _Learnt) -> Array:
    if isinstance(learnt, float):
        values = numeric(column)
        return np.where(np.isnan(values), learnt, values)
    if isinstance(learnt, list):
        coded = column if isinstance(column, Coded) else to_coded(column)
        code_of = {level: code for code, level in enumerate([None, *coded.levels], -1)}
        code_of = {str(level): code for code, level in enumerate(coded.levels)} | code_of  # text may be read as numbers
        return np.asarray(coded.codes[:, None] == [code_of.get(level, -2) for level in learnt])
    return np.asarray(learnt.transform(_texts(to_coded(column))).toarray())


def _names(column: str, learnt: _Learnt) -> list[str]:
    if isinstance(learnt, float):
        return [column]
    levels = learnt if isinstance(learnt, list) else learnt.get_feature_names_out()
    return [f"{column}={'(empty)' if level is None else level}" for level in levels]
