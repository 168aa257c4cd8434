"""Numbers the distinct values of a column. Labels are few, so most rows are looked up among those of a sample."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from heldout.arrays import Array, code_type, first_rows, occurring, pick
from heldout.blocks import in_blocks

if TYPE_CHECKING:
    import narwhals as nw
    import pandas as pd

Numbered = tuple[Array, list[Any]]
"""Each row's position among the levels, or -1 if it is missing, and the levels."""
_SAMPLE, _FEWEST_TO_SAMPLE = 2000, 20_000


def sampled_rows(n_rows: int) -> Array:
    """The same in every run, and enough to show a column's common labels."""
    return np.random.default_rng(0).integers(n_rows, size=_SAMPLE)


def of_objects(items: list[object]) -> Numbered:
    """A TypeError says that they are containers."""
    position = {level: code for code, level in enumerate(set(items))}
    return np.fromiter(map(position.__getitem__, items), np.int32, len(items)), list(position)


def of_fixed_width_text(array: Array) -> Numbered:
    def in_full(rows: Array | None) -> Numbered:
        levels, codes = np.unique(pick(array, rows), return_inverse=True)
        return codes, levels.tolist()

    def look_up(rows: slice, levels: list[str]) -> Array:
        known = np.array(levels, array.dtype)
        codes = known.searchsorted(array[rows])
        return np.where(known.take(codes, mode="clip") == array[rows], codes, -1)

    return _by_a_sample(len(array), in_full, look_up)


def of_series(series: "nw.Series[Any]") -> Numbered:
    import narwhals as nw

    if series.implementation.is_pandas():
        return _of_pandas(series.to_native())
    if series.dtype in (nw.String, nw.Categorical, nw.Enum):
        series = series.cast(nw.String)
    if series.dtype == nw.String:
        look_up = _in_polars if series.implementation.is_polars() else _in_arrow
        native = series.to_native()
        return _by_a_sample(
            len(series), lambda rows: _in_full(pick(series, rows)), lambda rows, levels: look_up(native[rows], levels)
        )
    return _in_full(series)


def _in_full(series: "nw.Series[Any]") -> Numbered:
    import narwhals as nw

    is_common = series.dtype.is_integer() or series.dtype in (nw.String, nw.Boolean)
    if not is_common or series.null_count() == len(series):
        return of_objects(series.to_list())
    levels = series.drop_nulls().unique()
    codes = series.replace_strict(levels.to_list(), list(range(len(levels))), return_dtype=nw.Int32)
    return codes.fill_null(-1).to_numpy(), levels.to_list()


def _of_pandas(series: "pd.Series") -> Numbered:
    """narwhals would merge tables to do this."""
    import pandas as pd

    def in_full(rows: Array | None) -> Numbered:
        codes, levels = pick(values, rows).factorize()
        return codes, levels.tolist()

    values = series.array
    if isinstance(values, pd.Categorical):
        used = occurring(values.codes, len(values.categories))
        codes = values.codes.copy() if used.all() else np.append(np.cumsum(used) - 1, -1)[values.codes]
        return codes, values.categories[used].tolist()
    if len(values) < _FEWEST_TO_SAMPLE:
        return in_full(None)
    if isinstance(values, pd.arrays.ArrowStringArray):
        import pyarrow as pa

        texts = pa.array(values)
        return _by_a_sample(len(values), in_full, lambda rows, levels: _in_arrow(texts[rows], levels))
    if series.dtype == object or isinstance(values, pd.arrays.StringArray):
        addresses = np.frombuffer(np.asarray(values).tobytes(), np.intp)
        if len(np.unique(addresses[:_SAMPLE])) < _SAMPLE // 2:  # rows that share an object need one look at it
            of_row, objects = pd.factorize(addresses)
            codes, levels = in_full(first_rows(of_row, len(objects)))
            return codes.astype(code_type(len(levels)))[of_row], levels
    return in_full(None)


def _in_arrow(texts: Any, levels: list[str]) -> Array:
    import pyarrow as pa
    import pyarrow.compute as pc

    codes = pc.index_in(texts, pa.array(levels, texts.type))
    return np.asarray(codes.fill_null(-1) if codes.null_count else codes)


def _in_polars(texts: Any, levels: list[str]) -> Array:
    import polars as pl

    return np.asarray(texts.cast(pl.Enum(levels), strict=False).to_physical().cast(pl.Int32).fill_null(-1))


def _by_a_sample(
    n_rows: int, in_full: Callable[[Array | None], Numbered], look_up: Callable[[slice, list[str]], Array]
) -> Numbered:
    """For text. `look_up` gives -1 for a row that is missing or not among the levels, and must release the GIL."""
    if n_rows < _FEWEST_TO_SAMPLE:
        return in_full(None)
    _, sampled = in_full(sampled_rows(n_rows))
    if not 0 < len(levels := sorted(filter(lambda level: level is not None, sampled))) < _SAMPLE // 2:
        return in_full(None)
    codes = np.empty(n_rows, code_type(len(levels)))
    in_blocks(lambda rows: np.copyto(codes[rows], look_up(rows, levels), casting="unsafe"), n_rows, width=2)
    if codes.min() >= 0:
        return codes, levels
    unseen = np.flatnonzero(codes < 0)
    other_codes, others = in_full(unseen)
    codes = codes.astype(np.int32)
    codes[unseen] = np.where(other_codes < 0, -1, len(levels) + other_codes)
    return codes, levels + others
