"""The relevant documents of each query, with their grades and the ranks that scores give them."""

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import are_whole
from heldout.data.items import LongTable
from heldout.data.ranks import places_within, ranks_of, without_ties
from heldout.data.table import Coded
from heldout.errors import InputError
from heldout.words import quoted


class RelevantDocuments:
    """The documents with a grade above 0. In a long table, one that any model has counts for all."""

    def __init__(self, table: LongTable, grades: Array) -> None:
        self._table, self._rows = table, np.flatnonzero(grades > 0)
        if not len(self._rows):
            raise InputError("No document has a grade above 0, so no query has anything relevant to find.")
        if table.keys.item is not None:
            _require_sound_documents(table, table.keys.item, grades, self._rows)
        query, grades = table.unit.codes[self._rows].astype(np.intp), grades[self._rows].astype(np.float64)
        first, document = self._documents(query)
        order = np.lexsort((-grades[first], query[first]))
        self._place = places_within(query[first], order)[document]
        self.grades = np.zeros((table.n_units, self._place.max() + 1), np.float32 if are_whole(grades) else np.float64)
        self.grades[query, self._place] = grades

    def _documents(self, query: Array) -> tuple[Array, Array]:
        """The first relevant row of each document, and the document of each relevant row."""
        table, item = self._table, self._table.keys.item
        if item is None:
            if len(table.series) > 1:
                raise InputError("With model= or run=, name each row's document with item= (--item).")
            return np.arange(len(query)), np.arange(len(query))
        keys = query * len(item.levels) + item.codes[self._rows]
        _, first, document = np.unique(keys, return_index=True, return_inverse=True)
        return first, document

    def ranks(self, scores: Array) -> Array:
        """By series and query. A score that is empty or minus infinity marks a document that was not found."""
        table, rows, width = self._table, self._rows, self.grades.shape[1]
        found = scores[rows] > -np.inf
        ranks = ranks_of(rows[found], table.cell, scores)
        if table.keys.item is not None:
            ranks = without_ties(ranks, rows[found], table.cell, scores, table.keys.item)
        matrix = np.zeros((len(table.series) * table.n_units, 2, width), np.int32)
        matrix[table.cell[rows[found]], :, self._place[found]] = np.column_stack(ranks)
        return matrix.reshape(-1, 2 * width)


def _require_sound_documents(table: LongTable, item: Coded, grades: Array, relevant: Array) -> None:
    """An empty id, as most in TREC's files get, stands for any document."""

    def refuse(row: Array, fault: str) -> InputError:
        document, query = (quoted(key.levels[key.codes[row]]) for key in (item, table.unit))
        return InputError(f"The document {document} of the query {query} {fault}.")

    named = np.flatnonzero(item.codes) if item.levels[0] == "" else slice(None)
    listed = table.cell[named] * len(item.levels) + item.codes[named]
    rising = np.sort(listed)
    if len(twice := rising[1:][rising[1:] == rising[:-1]]):
        raise refuse(np.arange(len(item))[named][listed == twice[0]][0], "is listed twice")
    if len(table.series) > 1:
        rows = np.flatnonzero(np.isin(item.codes, item.codes[relevant], kind="table"))
        keys = table.unit.codes[rows].astype(np.int64) * len(item.levels) + item.codes[rows]
        _, first, document = np.unique(keys, return_index=True, return_inverse=True)
        if (differs := grades[rows].clip(min=0) != grades[rows].clip(min=0)[first][document]).any():
            raise refuse(rows[differs][0], "has two grades")
