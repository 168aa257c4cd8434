"""Parquet files, read by DuckDB."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import duckdb
import numpy as np

from heldout.arrays import Array
from heldout.data.table import Column
from heldout.errors import InputError
from heldout.files.duck import Connection, are_distinct, connect, fetch, path_literal, vocabulary_of
from heldout.files.numbers import EXACT_BELOW
from heldout.files.options import ReadOptions
from heldout.files.source import Source, Wanted
from heldout.files.storage import Stored
from heldout.words import printable

_FEW_COLUMNS = 8
_FLOATS = frozenset({"float", "double"})
_NARROW_INTEGERS = frozenset({"tinyint", "smallint", "integer", "utinyint", "usmallint", "uinteger"})
_NO_INTEGER = int(np.iinfo(np.int64).min)
_NULL = f"({_NO_INTEGER})::BIGINT"


class Parquet(Source):
    """Numbers, booleans and dates come as they are stored. Everything else is read as text."""

    def __init__(self, stored: Stored, options: ReadOptions) -> None:
        self._stored = stored
        self._decimal = options.decimal or "."
        path = path_literal(stored.path)
        scan = f"read_parquet({path}, hive_partitioning = false)"
        with self._connection() as connection:
            self._kinds = [kind.id for kind in connection.sql(f"FROM {scan}").types]
            # DuckDB renames columns that differ only by case, so the names come from the file's own schema.
            self.header = _top_names(
                connection.sql(f"SELECT name, num_children FROM parquet_schema({path})").fetchall()
            )
        self._aliases = ", ".join(f"c{position}" for position in range(len(self.header)))
        self.relation, self.first_row = f"{scan} AS t({self._aliases})", 0
        self.declared_text = frozenset(p for p, kind in enumerate(self._kinds) if kind in ("varchar", "enum"))

    def rows(self) -> Iterator[list[str]]:
        cells = ", ".join(f"coalesce({self._text(position)}, '')" for position in range(len(self.header)))
        with self._connection() as connection:
            return map(list, connection.sql(f"SELECT {cells} FROM {self.relation}").fetchall())

    def is_known_distinct(self, position: int) -> bool:
        with self._connection() as connection:
            return are_distinct(connection, self.relation, f"c{position}")

    def place(self, row: int) -> str:
        return f"row {self.first_row + row + 1}"

    def pieces(self, most_rows: int) -> list[Source]:
        with self._connection() as connection:
            ((total,),) = connection.sql(f"SELECT count(*) FROM {self.relation}").fetchall()
        if total <= most_rows:
            return [self]
        scan = f"read_parquet({path_literal(self._stored.path)}, hive_partitioning = false, file_row_number = true)"
        pieces: list[Source] = []
        for start in range(0, total, most_rows):
            piece = copy.copy(self)
            wanted = f"number >= {start} AND number < {start + most_rows}"
            piece.relation, piece.first_row = f"(FROM {scan} AS t({self._aliases}, number) WHERE {wanted})", start
            pieces.append(piece)
        return pieces

    def columns(self, wanted: Mapping[int, Wanted]) -> dict[int, Column]:
        native = {p: sql for p in wanted if not wanted[p].as_text and (sql := _native(f"c{p}", self._kinds[p]))}
        columns: dict[int, Column] = {}
        with self._connection() as connection:
            # DuckDB holds a second copy of what it returns, so a few long columns are fetched one by one.
            batches = [{p: sql} for p, sql in native.items()] if len(native) <= _FEW_COLUMNS else [native]
            for batch in batches:
                for position, values in fetch(connection, self.relation, batch).items():
                    if (restored := _restored(values, self._kinds[position])) is not None:
                        columns[position] = restored
            if texts := {position: self._text(position) for position in wanted if position not in columns}:
                vocabulary = vocabulary_of(connection, self.relation, texts.values())
                coded = fetch(connection, self.relation, {p: vocabulary.code(text) for p, text in texts.items()})
                columns.update({position: vocabulary.column(codes) for position, codes in coded.items()})
        return columns

    def _text(self, position: int) -> str:
        text = f"c{position}::VARCHAR"
        if self._kinds[position] in (*_FLOATS, "decimal"):
            return f"replace(nullif({text}, 'nan'), '.', '{self._decimal}')"
        return text

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with connect() as connection:
                yield connection
        except duckdb.Error as error:
            reason = printable(str(error).splitlines()[0])
            raise InputError(f"Cannot read {self._stored.title} as Parquet. {reason}") from error


def _native(cell: str, kind: str) -> str | None:
    """SQL for the cell as a NumPy value, with a stand-in for null."""
    if kind in _FLOATS:
        return f"coalesce({cell}::DOUBLE, 'nan'::DOUBLE)"
    if kind == "boolean":
        return f"coalesce({cell}::TINYINT, -1::TINYINT)"
    if kind in _NARROW_INTEGERS or kind == "bigint":
        return f"coalesce({cell}::BIGINT, {_NULL})"
    if kind == "timestamp_ns":
        return f"coalesce(epoch_ns({cell}), {_NULL})"
    if kind == "date" or kind.startswith("timestamp"):
        return f"coalesce(epoch_us({cell}), {_NULL})"
    return None


def _restored(values: Array, kind: str) -> Array | None:
    """The column without stand-ins, or None if only text can hold both its values and its gaps."""
    if kind in _FLOATS:
        return values
    if kind == "boolean":
        return values.view(bool) if values.min(initial=0) == 0 else None
    if kind == "date" or kind.startswith("timestamp"):
        return values.view("datetime64[ns]" if kind == "timestamp_ns" else "datetime64[us]")
    if values.min(initial=0) > _NO_INTEGER:
        return values
    floats = np.where(values == _NO_INTEGER, np.nan, values)
    return None if (np.abs(floats) >= EXACT_BELOW).any() else floats


def _top_names(schema: list[tuple[str, int | None]]) -> list[str]:
    """The columns' names, from a schema that lists the root and then each field followed by its parts."""
    names = []
    parts_left = 0
    for name, children in schema[1:]:
        if parts_left:
            parts_left -= 1
        else:
            names.append(name)
        parts_left += children or 0
    return names
