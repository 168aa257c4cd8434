"""The files of one command as one table, with their labels held to the rules that those of one file follow."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from heldout.arrays import Array
from heldout.data.arguments import Joined
from heldout.data.columns import to_coded
from heldout.data.labels import canonical
from heldout.data.table import Coded, Column, Role, Table, by_code, declared_weights
from heldout.errors import InputError
from heldout.files.joining import matching_rows, unique_ids
from heldout.files.table import FileTable
from heldout.files.texts import Texts, settle_case
from heldout.words import counted, quoted

_TRUTH_ADVICE = "Complete it, or pass --missing drop to score the rows that both have."


class JoinedTable(Table):
    """Files side by side, in the first one's order. A name stands for its column in the last file that has it."""

    def __init__(self, predictions: Sequence[FileTable], truth: FileTable | None, id_name: str, may_drop: bool) -> None:
        """`may_drop` lets the file of the truth have other ids than the predictions."""
        first, *others = tables = [*predictions, *filter(None, [truth])]
        ids = unique_ids(first, id_name)
        rows = [np.arange(len(ids))]
        for table in others:
            [written] = table.texts([id_name])
            rows.append(matching_rows(ids, written))
            if len(written) == len(ids) and rows[-1].min(initial=0) >= 0:  # so these are sound too
                table.unique_names.add(table.resolve(id_name))
                continue
            rows[-1] = matching_rows(ids, own := unique_ids(table, id_name))
            lacks = [*_lack(table, first, ids, rows[-1]), *_lack(first, table, own, matching_rows(own, ids))]
            if lacks and not (may_drop and table is truth):
                advice = _TRUTH_ADVICE if table is truth else "Models must be compared on the same rows."
                raise InputError(f"{lacks[0]} {advice}")
            self.notes = [f"{lack} Those rows were dropped." for lack in lacks]
        self._rows = dict(zip(tables, [own[rows[-1] >= 0] for own in rows] if self.notes else rows, strict=True))
        self._shown = [first, *filter(None, [truth])]
        self.names = list(dict.fromkeys(name for table in self._shown for name in table.names))
        self.paths = [path for table in tables for path in table.paths]
        self.weights = declared_weights(tables)

    def columns_of(self, table: FileTable, roles: Mapping[str, Role]) -> dict[str, Joined]:
        rows = self._rows[table]
        order = rows if self.notes or (rows[1:] < rows[:-1]).any() else slice(None)
        return {name: Joined(column[order], name, table, rows) for name, column in table.read(roles).items()}

    def resolve(self, name: str) -> str:
        return self._owner(name).resolve(name)

    def read(self, roles: Mapping[str, Role]) -> dict[str, Column]:
        columns: dict[str, Joined] = {}
        for table in self._shown:
            if own := {name: role for name, role in roles.items() if self._owner(name) is table}:
                columns |= self.columns_of(table, own)
        return {name: columns[name].column for name in roles}

    def order_of(self, name: str) -> tuple[str, ...]:
        return self._owner(name).order_of(name)

    def locate(self, row: int) -> str:
        return " and ".join(table.locate(self._rows[table][row]) for table in self._shown)

    def may_recur(self, name: str, first_rows: int | None) -> bool:
        return self._owner(name).may_recur(name, first_rows)

    def _owner(self, name: str) -> FileTable:
        return next((table for table in reversed(self._shown) if table.has(name)), self._shown[-1])


def _lack(table: FileTable, other: FileTable, other_ids: pl.Series, rows: Array) -> list[str]:
    lacking = np.flatnonzero(rows < 0)
    problem = f"{table.title} lacks {counted(len(lacking), 'id')} of {other.title}"
    return [f"{problem}, such as {quoted(other_ids[int(row)])} at {other.locate(row)}." for row in lacking[:1]]


def spelled_alike(labels: list[Joined], case: str | None) -> list[Joined]:
    """Cat in one file and cat in another are settled as they are within one."""
    if any(not isinstance(one.column, Coded) and one.column.dtype != bool for one in labels):
        labels = list(map(_by_codes, labels))
    if any(isinstance(one.column, Coded) for one in labels):
        labels = list(map(_in_words, labels))
    words = {
        at: Texts(one.name, one.column.codes, one.column.levels, one.locate)
        for at, one in enumerate(labels)
        if isinstance(one.column, Coded)
    }
    settled = dict(zip(words, settle_case(list(words.values()), case), strict=True))
    return [replace(one, column=settled[at].coded()) if at in settled else one for at, one in enumerate(labels)]


def _by_codes(label: Joined) -> Joined:
    """Beside numbers, value labels give way to the codes behind them."""
    table = label.table
    if isinstance(table, FileTable) and table.names.index(label.name) in table.source.codes:
        return replace(label, column=table.read({label.name: "number"})[label.name][label.rows])
    return label


def _in_words(label: Joined) -> Joined:
    """A format's booleans, as a CSV file has them."""
    if isinstance(label.column, Coded) or label.column.dtype != bool:
        return label
    return replace(label, column=to_coded(Coded(label.column.astype(np.int32), ("False", "True"))))


def require_same(what: str, given: Joined, other: Joined) -> None:
    first, second = _comparable(given.column), _comparable(other.column)
    differs = first != second
    if differs.any() and first.dtype.kind == second.dtype.kind == "f":  # one format may hold fewer digits
        differs &= first.astype(np.float32) != second.astype(np.float32)
    if differs.any():
        row = int(differs.argmax())
        raise InputError(
            f"The files disagree on {what}, {quoted(other.name)}, in {counted(int(differs.sum()), 'row')}: "
            f"see {given.locate(row)} and {other.locate(row)}."
        )


def _comparable(column: Column) -> Array:
    if not isinstance(column, Coded):
        return np.where(np.isnan(column), -np.inf, column) if column.dtype.kind == "f" else column
    return by_code(map(canonical, column.levels), column.codes, None, object)
