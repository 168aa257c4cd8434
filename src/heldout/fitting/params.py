"""The keywords that a user wants passed to `fit`, with those that have a value a row cut to each training set."""

import copy
from collections.abc import Mapping, Sized
from dataclasses import dataclass, field, replace

from heldout.arrays import Array
from heldout.data.owning import copied_features
from heldout.errors import InputError
from heldout.fitting.features import FeatureData, take_rows
from heldout.fitting.rows import share_among
from heldout.words import quoted

_VALIDATION_SETS = ("eval_set", "eval_X", "X_val")
_MOST_SHARED_ROWS = 0.5


@dataclass(frozen=True)
class FitParams:
    """One model's.

    Attributes
    ----------
    source_rows
        Each row's position in the values of `per_row`, if some rows were dropped or set aside.
    """

    whole: Mapping[str, object] = field(default_factory=dict)
    per_row: Mapping[str, FeatureData] = field(default_factory=dict)
    source_rows: Array | None = None

    @classmethod
    def of(cls, keywords: Mapping[str, object], n_rows: int) -> "FitParams":
        """As in scikit-learn, whatever is as long as X has a value a row."""
        per_row = {name: _with_rows(value) for name, value in keywords.items() if _length(value) == n_rows}
        return cls({name: value for name, value in keywords.items() if name not in per_row}, per_row)

    def __bool__(self) -> bool:
        return bool(self.whole or self.per_row)

    def at(self, source_rows: Array | None) -> "FitParams":
        return replace(self, source_rows=source_rows) if self.per_row else self

    def for_rows(self, rows: Array) -> dict[str, object]:
        """Copies, as a callback would carry its state from one fit into the next."""
        if not self:
            return {}
        rows = rows if self.source_rows is None else self.source_rows[rows]
        return {**copy.deepcopy(self.whole), **{name: take_rows(values, rows) for name, values in self.per_row.items()}}

    def require_safe(self, X: FeatureData, is_weighted: bool) -> None:
        for name, value in {**self.whole, **self.per_row}.items():
            keyword = name.rpartition("__")[2]
            if keyword == "sample_weight" and is_weighted:
                raise InputError(f"sample_weight= already reaches every fit, so leave {quoted(name)} out of params.")
            if keyword in _VALIDATION_SETS and any(share_among(rows, X) > _MOST_SHARED_ROWS for rows in _tables(value)):
                raise InputError(
                    f"{quoted(name)} in params holds rows that the models are fitted to or tested on, so each fit "
                    "would watch its own test rows. To stop early, wrap the model in heldout.EarlyStopped."
                )


def _length(value: object) -> int | None:
    if isinstance(value, list | tuple):
        return len(value)
    if shape := getattr(value, "shape", ()):
        return int(shape[0])
    return len(value) if isinstance(value, Sized) and hasattr(value, "to_numpy") else None  # an Arrow array


def _with_rows(values: object) -> FeatureData:
    held: FeatureData = list(values) if isinstance(values, tuple) else copied_features(values)
    return held.tocsr() if hasattr(held, "tocsr") else held


def _tables(value: object) -> list[FeatureData]:
    """The features in a validation set, or in a list of them."""
    if isinstance(value, list | tuple):
        return [table for item in value for table in _tables(item)]
    return [value] if len(getattr(value, "shape", ())) == 2 else []  # type: ignore[list-item]
