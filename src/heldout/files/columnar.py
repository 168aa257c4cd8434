"""Formats whose columns have types of their own: Parquet, Feather, NumPy, Stata and SPSS."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from heldout.arrays import Array
from heldout.data.table import Role
from heldout.errors import InputError
from heldout.files.limits import require_small_zip
from heldout.files.source import Source, collect
from heldout.files.storage import Stored
from heldout.words import joined, quoted


@dataclass
class Columnar(Source):
    """`value_labels` has, for some columns, the word that each code stands for."""

    stored: Stored
    header: list[str]
    frame: pl.LazyFrame
    value_labels: Mapping[int, Mapping[object, str]] = field(default_factory=dict)
    first_row: int = 0

    def __post_init__(self) -> None:
        types = enumerate(self.frame.collect_schema().dtypes())
        self.declared_text = {at for at, kind in types if kind in (pl.String, pl.Categorical, pl.Enum)}
        self.declared_text |= set(self.value_labels)

    def select(self, positions: Iterable[int]) -> pl.LazyFrame:
        return self.frame.select(self._labelled(position).alias(str(position)) for position in positions)

    def _labelled(self, position: int) -> pl.Expr:
        if not (labels := self.value_labels.get(position)):
            return pl.nth(position)
        return pl.nth(position).replace_strict(labels, return_dtype=pl.Enum(dict.fromkeys(labels.values())))

    def suited_to(self, roles: Mapping[int, Role]) -> Source:
        """A number needs its codes, and so does a truth beside predictions that have only codes."""
        has_codes = any(role == "label" and at not in self.declared_text for at, role in roles.items())
        coded = ("number", "time", "label") if has_codes else ("number", "time")
        return replace(
            self, value_labels={at: to for at, to in self.value_labels.items() if roles.get(at) not in coded}
        )

    def place(self, row: int) -> str:
        return f"row {self.first_row + row + 1}"

    def pieces(self, most_rows: int) -> list[Source]:
        starts = range(0, collect(self.frame.select(pl.len()), self.stored).item() or 1, most_rows)
        return [replace(self, frame=self.frame.slice(start, most_rows), first_row=start) for start in starts]


def read_parquet(stored: Stored) -> Source:
    frame = pl.scan_parquet(stored.path, glob=False, hive_partitioning=False)
    return Columnar(stored, frame.collect_schema().names(), frame)


def read_feather(stored: Stored) -> Source:
    with stored.path.open("rb") as stream:
        frame = pl.read_ipc(stream) if stored.mapped()[:1] == b"A" else pl.read_ipc_stream(stream)
    return Columnar(stored, frame.columns, frame.lazy())


def read_numpy(stored: Stored) -> Source:
    require_small_zip(stored)
    with stored.path.open("rb") as stream:
        loaded = np.load(stream, allow_pickle=False)
        arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    if any(array.ndim > 2 for array in arrays.values()) or len({a.shape[:1] for a in arrays.values()} - {()}) != 1:
        shapes = joined(f"{quoted(name or 'its array')} has the shape {array.shape}" for name, array in arrays.items())
        raise InputError(f"{stored.title} is not one table: {shapes}. Save arrays with one row for each case.")
    names, columns = zip(*(pair for name, array in arrays.items() for pair in _columns(name, array)), strict=True)
    return Columnar(stored, list(names), pl.LazyFrame({str(at): column for at, column in enumerate(columns)}))


def _columns(name: str, array: Array) -> Iterator[tuple[str, Array]]:
    if array.ndim == 2:
        for position, column in enumerate(array.T):
            yield from _columns(f"{name}.{position}" if name and array.shape[1] > 1 else name, column)
    elif array.dtype.names:
        for own in array.dtype.names:
            yield from _columns(f"{name}.{own}" if name else own, array[own])
    elif array.ndim:
        plain_types = {"S": str, "f": float, "M": "M8[ns]" if array.dtype == "M8[ns]" else "M8[us]"}
        yield name, array.astype(plain_types.get(array.dtype.kind, array.dtype.newbyteorder("=")))


def read_labelled(stored: Stored) -> Source:
    """A column's value labels replace its codes only if each code that occurs has one."""
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f'{stored.title} is a Stata or SPSS file. Install heldout with its "readstat" extra.'
        ) from None
    read = pyreadstat.read_sav if stored.mapped()[:1] == b"$" else pyreadstat.read_dta
    frame, described = read(stored.path, output_format="polars")
    value_labels = {}
    for position, cells in enumerate(frame):
        labels, codes = described.variable_value_labels.get(cells.name, {}), cells.drop_nulls().unique().sort()
        if len(codes) <= len(labels) and len({labels.get(code) for code in codes} - {None, ""}) == len(codes) > 0:
            value_labels[position] = {code: labels[code] for code in codes}
    return Columnar(stored, frame.columns, frame.lazy(), value_labels)
