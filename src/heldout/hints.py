"""The types of what users pass, and of plain data."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike


class Frame(Protocol):
    """A pandas, Polars, Arrow or Dask table."""

    @property
    def columns(self) -> Any: ...


class OpenFile(Protocol):
    """A file, or a pattern of files, that heldout has opened."""

    def resolve(self, name: str) -> str: ...


class Matrix(Protocol):
    """An array, a sparse matrix or a tensor."""

    @property
    def shape(self) -> tuple[int, ...]: ...


class Model(Protocol):
    """A scikit-learn-compatible estimator."""

    def fit(self, X: Any, y: Any, /) -> object: ...

    def predict(self, X: Any, /) -> Any: ...


class Predictor(Protocol):
    """A fitted model."""

    def predict(self, X: Any, /) -> Any: ...


class Splitter(Protocol):
    """A plan, or one of scikit-learn's splitters."""

    def split(self, X: Any, y: Any, groups: Any, /) -> Iterable[tuple[ArrayLike, ArrayLike]]: ...


Label: TypeAlias = str | int | float
"""The name of a class, a group or a segment."""
FilePath: TypeAlias = str | os.PathLike[str]
Seed: TypeAlias = int | np.integer | np.random.Generator | np.random.RandomState | None
TaskName: TypeAlias = Literal["auto", "classification", "binary", "multiclass", "regression", "multilabel", "search"]
Rule: TypeAlias = Literal["best", "one-se"]
Racing: TypeAlias = bool | Literal["auto"]
SelectionMethod: TypeAlias = Literal["nested", "holdout", "bbc"]
GapScale: TypeAlias = Literal["difference", "ratio"]
DiagnosisPart: TypeAlias = Literal["gaps", "pooled", "slices", "worst", "importance", "learning_curve"]
FeatureSets: TypeAlias = str | Sequence[str | int] | Mapping[str, str | int | Sequence[str | int]]
IntervalFamily: TypeAlias = Literal["auto", "published"]
MatrixAxis: TypeAlias = Literal["rows", "columns"]
Missing: TypeAlias = Literal["error", "drop"]
TableLike: TypeAlias = Frame | Mapping[str, ArrayLike] | FilePath | OpenFile
FeaturesLike: TypeAlias = TableLike | Matrix | Sequence[object]
PerRow: TypeAlias = ArrayLike | Frame | str | Sequence[object]
"""A value for each row, or the names of the columns that hold them."""
TestRows: TypeAlias = TableLike | tuple[FeaturesLike, ArrayLike]
"""A table like X, or features with their target."""
Models: TypeAlias = Model | str | Sequence[Model | str] | Mapping[str, Model | str]
CrossValidation: TypeAlias = int | str | Splitter | Iterable[tuple[ArrayLike, ArrayLike]]
Json: TypeAlias = dict[str, Any]
"""Plain data, as JSON holds it."""
