"""Lines up the rows of several files by an id column."""

import numpy as np
import polars as pl

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.files.roles import NA_LIKE, Interpreter, missing_texts
from heldout.files.table import FileTable
from heldout.files.texts import Texts, loosely, tidy
from heldout.words import quoted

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
