"""A file as a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from heldout.data.table import Categories, Coded, Column, Role, Table
from heldout.errors import InputError, NoRowsError, unknown
from heldout.files.cells import Wanted, read_cells
from heldout.files.columnar import arrow_order
from heldout.files.layout import is_totals_row
from heldout.files.options import ReadOptions
from heldout.files.roles import Interpreter, missing_texts
from heldout.files.source import Source, as_texts
from heldout.files.texts import loosely, tidy
from heldout.files.values import shows_decimal_comma
from heldout.words import joined, listing, quoted


class FileTable(Table):
    """The `Table` in a file. Cells are read when their column is asked for."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options, self.title, self.case = source, options, source.stored.title, options.case
        self.paths = [] if source.stored.given == "-" else [Path(source.stored.given)]
        self.unique_names: set[str] = set()  # the columns that were found to name each row once
        self.names = tuple(tidy(name) or f"column {number}" for number, name in enumerate(source.header, 1))
        self.weights = None if source.weights is None else self.names[source.weights]
        self.comma_decimals = source.separator != "," and any(map(shows_decimal_comma, source.top))
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            self._positions.setdefault(name, []).append(position)

    def has(self, name: str) -> bool:
        return loosely(tidy(name)) in map(loosely, self.names)

    def resolve(self, name: str) -> str:
        """The file's own spelling of a name, which may have been typed in another case or with stray spaces."""
        if name in self._positions:
            return name
        matches = [own for own in self._positions if own == tidy(str(name))]
        matches = matches or [own for own in self._positions if loosely(own) == loosely(tidy(str(name)))]
        if not matches:
            raise InputError(f"Cannot use {self.title}. {unknown('column', name, self.names)}")
        if len(matches) > 1:
            raise InputError(f"{quoted(name)} matches columns {listing(matches)} of {self.title}. Type one exactly.")
        return matches[0]

    def read(self, roles: Mapping[str, Role]) -> dict[str, Column]:
        positions = {name: self._position(name) for name in roles}
        # One list of names may serve several files, so a name that this one lacks is no error.
        as_text, wanted = {loosely(tidy(name)) for name in self.options.as_text or ()}, {}
        for name, role in roles.items():
            is_declared = role == "feature" and positions[name] in self.source.declared_text
            stays_text = role not in ("number", "time") and (is_declared or bool(as_text and loosely(name) in as_text))
            wanted[name] = Wanted(role, missing_texts(role, self.options), stays_text)
        decimal = self.options.decimal or ("," if self.comma_decimals else ".")
        cells = read_cells(self.source, {positions[name]: wanted[name] for name in roles}, decimal)
        if not all(map(len, cells.values())):
            raise NoRowsError(f"There are column names but no rows in {self.title}.")
        self._refuse_totals([*self.source.top[:-1], *self.source.bottom[:-1]])
        interpreter = Interpreter(self.options, self.comma_decimals, self.locate)
        columns = interpreter.columns({name: cells[positions[name]] for name in roles}, wanted)
        kinds = self.source.frame.collect_schema().dtypes() if self.source.declared_text else []
        declared = (name for name in roles if kinds and wanted[name].as_text)
        return columns | {name: _as_declared(columns[name], kinds[positions[name]]) for name in declared}

    def order_of(self, name: str) -> tuple[str, ...]:
        if (position := self._position(name)) not in self.source.declared_text:
            return ()
        kind = self.source.frame.collect_schema().dtypes()[position]
        if isinstance(kind, pl.Enum):
            return tuple(map(tidy, kind.categories))
        is_dictionary = kind == pl.Categorical
        return tuple(map(tidy, arrow_order(self.source.stored, self.source.header[position]))) if is_dictionary else ()

    def keeping_text(self, names: Sequence[str]) -> "FileTable":
        return FileTable(self.source, replace(self.options, as_text=[*(self.options.as_text or ()), *names]))

    def texts(self, names: Sequence[str] | None = None, n_rows: int | None = None) -> list[pl.Series]:
        """Some columns, or all, with every cell as it is written. The rows are those that `read` gives."""
        positions = range(len(self.names)) if names is None else list(map(self._position, names))
        if len(frame := self.source.read(positions, n_rows)):
            self._refuse_totals(None)  # those who take text know a full row of totals themselves
        return [as_texts(cells, self.options.decimal) for cells in frame]

    def may_recur(self, name: str, first_rows: int | None) -> bool:
        if name in self.unique_names:
            return False
        hashes = np.sort(self.texts([name], first_rows)[0].str.strip_chars().str.to_lowercase().hash().to_numpy())
        return bool((hashes[1:] == hashes[:-1]).any())

    def locate(self, row: int) -> str:
        return f"{self.source.place(int(row))} of {self.title}"

    def _refuse_totals(self, earlier: list[Sequence[str]] | None) -> None:
        if is_totals_row(self.source.bottom[-1], earlier):
            raise InputError(f"The last row ({self.locate(-1)}) holds totals, not data. Remove it.")

    def _position(self, name: str) -> int:
        first, *others = positions = self._positions[self.resolve(name)]
        if others:
            numbers = joined(str(position + 1) for position in positions)
            raise InputError(f"Columns {numbers} of {self.title} are each named {quoted(name)}. Rename them.")
        return first


def _as_declared(column: Column, kind: pl.DataType) -> Column:
    if not isinstance(column, Coded) or kind not in (pl.Categorical, pl.Enum):
        return column
    order = map(tidy, kind.categories) if isinstance(kind, pl.Enum) else ()
    return Categories(column.codes, column.levels, tuple(dict.fromkeys([*filter(None, order), *column.levels])))
