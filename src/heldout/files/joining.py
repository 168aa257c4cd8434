"""Lines up the rows of several files by an id column."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from heldout.arrays import Array
from heldout.data.arguments import Joined
from heldout.data.table import Column, Role, Table
from heldout.errors import InputError
from heldout.files.roles import NA_LIKE, Interpreter, missing_texts
from heldout.files.table import FileTable
from heldout.files.texts import Texts, loosely, tidy
from heldout.words import counted, quoted

_TRUTH_ADVICE = "Complete it, or pass --missing drop to score the rows that both have."
_PLAIN_ASCII = r"^[!-~]+(?: [!-~]+)*$"


def unique_ids(table: FileTable, id_name: str) -> pl.Series:
    """The ids as they are compared. Only ids that look alike get a key's full reading."""
    name, cell = table.resolve(id_name), pl.col("id")
    ids, key = table.texts([name])[0].fill_null("").to_frame("id"), cell.str.to_lowercase().str.strip_suffix(".")
    if not ids.lazy().select(cell.str.contains(_PLAIN_ASCII).all()).collect(engine="streaming").item():
        tidied = list(map(tidy, ids["id"].to_list()))
        ids, key = pl.DataFrame({"id": tidied, "key": map(loosely, tidied)}), pl.col("key")
    keys = ids.lazy().select(key.hash()).collect(engine="streaming").to_series()
    rising = np.sort(keys.to_numpy())
    gaps = pl.Series(map(loosely, NA_LIKE | missing_texts("key", table.options))).hash()
    rows = keys.is_in(gaps.append(pl.Series(rising[1:][rising[1:] == rising[:-1]])).implode()).arg_true()
    _require_distinct(table, Texts.of(name, ids["id"][rows], lambda at: table.locate(rows[int(at)])))
    table.unique_names.add(name)
    return ids.select(key).to_series() if table.options.case == "fold" else ids["id"]


def _require_distinct(table: FileTable, written: Texts) -> None:
    ids = Interpreter(table.options, False, written.locate).key(written.without(missing_texts("key", table.options)))
    if (empty := ids.codes < 0).any():
        place = ids.locate(int(empty.argmax()))
        raise InputError(f"Column {quoted(ids.name)} is empty at {place}. Every row needs an id.")
    if len(ids.levels) < len(ids.codes):
        first, second = np.flatnonzero(ids.codes == np.argmax(ids.counts > 1))[:2]
        raise InputError(
            f"The id {quoted(ids.levels[ids.codes[first]])} is repeated, at {ids.locate(first)} and at "
            f"{ids.locate(second)}. Each id must name one row. If rows belong together, that is --group."
        )


def matching_rows(ids: pl.Series, others: pl.Series) -> Array:
    """For each id, its row among the others, or -1. Two hashes stand for a text, as they join far quicker."""
    if ids[:9].equals(others[:9]) and ids.equals(others):
        return np.arange(len(ids))
    left, right = (pl.LazyFrame({"one": it.hash(1), "two": it.hash(2)}).with_row_index() for it in (ids, others))
    pairs = left.join(right, on="one").filter(pl.col("two") == pl.col("two_right")).select("index", "index_right")
    own, other = pairs.collect(engine="streaming")
    rows = np.full(len(ids), -1)
    rows[own.to_numpy()] = other.to_numpy()
    return rows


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

    def columns_of(self, table: FileTable, roles: Mapping[str, Role]) -> dict[str, Joined]:
        rows = self._rows[table]
        order = rows if self.notes or (rows[1:] < rows[:-1]).any() else slice(None)
        return {name: Joined(column[order], name, table, rows) for name, column in table.read(roles).items()}

    def resolve(self, name: str) -> str:
        return self._owner(name).resolve(name)

    def read(self, roles: Mapping[str, Role]) -> dict[str, Column]:
        return {name: self.columns_of(self._owner(name), {name: role})[name].column for name, role in roles.items()}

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
