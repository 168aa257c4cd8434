"""Ranking documents for each query."""

from collections.abc import Iterator, Mapping

import numpy as np

from heldout.arrays import Array
from heldout.data.arguments import COUNT, Arguments
from heldout.data.columns import are_whole, missing_rows
from heldout.data.items import LongTable
from heldout.data.output import Output
from heldout.data.ranks import ranks_of, without_ties
from heldout.data.table import Coded
from heldout.data.task import Coding, Form, Inputs, Task
from heldout.errors import InputError
from heldout.metrics.base import Metric
from heldout.metrics.search import search_metric
from heldout.words import capitalised, counted, name_words, quoted


class Search(Task, name="search"):
    """A row is a query. Its truth has the grades of its relevant documents from the highest down, and then zeros.

    `predicted` has the `Ranks` of those documents: first their ranks, with 0 if not found, and then their ties.
    """

    noun, unit = "search", ("query", "queries")
    provides = ("ranks", "document scores")
    needs_rows = True
    baseline = None  # a constant score would only shuffle the documents that the model found
    default_metrics = ("ndcg@10", "map", "mrr", "precision@10", "recall@100")
    checks = ("too_few_rows",)

    @classmethod
    def claims(cls, given: Form) -> bool:
        return given.query is not None

    @classmethod
    def declare(cls, arguments: Arguments, argument: str, values: object) -> None:
        if argument != "y_true":
            raise InputError("Documents are ranked by their scores, the highest first. Pass them as y_score (--score).")
        arguments.add(argument, values, "number", may_be_empty=True)

    @classmethod
    def declare_scores(cls, arguments: Arguments, argument: str, values: object) -> dict[str, str | None]:
        return arguments.add_matrix(argument, values, may_be_empty=True)

    @classmethod
    def code_predictions(cls, inputs: Inputs) -> Coding:
        """A row is still a document."""
        arguments, labelling = inputs.arguments, inputs.labelling
        if "query" not in arguments and "query[0]" not in arguments:
            raise InputError("Say which query each document is ranked for, with query= (--query).")
        if labelling.threshold is not None or labelling.pos_label is not None or COUNT in arguments:
            raise InputError("Search takes no threshold, pos_label or count. A grade above 0 is relevant.")
        if any(len(model.scores) > 1 for model in inputs.models.values()):
            raise InputError("A document has one score. For several models, map each one's name to its scores.")
        models = inputs.models.items()
        outputs = {name: Output(scores=arguments.numbers(model.scores[0], finite=False)) for name, model in models}
        for name, output in outputs.items():
            if name_words(inputs.models[name].score_names[0] or "") in (["rank"], ["position"]):
                title = arguments.title(inputs.models[name].scores[0])
                raise InputError(
                    f"{title} seems to hold ranks, but the highest score comes first. Negate it, under another name."
                )
            if np.isnan((scores := np.asarray(output.scores))[0]) and np.isnan(scores).all():
                raise InputError(f"{arguments.title(inputs.models[name].scores[0])} is empty in every row.")
        grades = arguments[inputs.truth]
        are_whole_numbers = isinstance(grades, np.ndarray) and grades.dtype.kind in "biu"
        grades = np.asarray(grades) if are_whole_numbers else arguments.numbers(inputs.truth)
        if (unjudged := missing_rows(grades)) is not None:
            rows = arguments.where(unjudged)
            arguments.notes.append(f"There is no grade in {rows}. As in trec_eval, such a document is not relevant.")
            grades = np.nan_to_num(grades)
        return Coding(cls(), grades, outputs)

    def folded(self, table: LongTable, truth: Array, outputs: dict[str, Output]) -> tuple[Coding, Array]:
        relevant = _Relevant(table, truth)
        ranked = {name: Output(relevant.ranks(np.asarray(output.scores))) for name, output in outputs.items()}
        models = table.by_model(ranked)
        table.arguments.notes += _notes(table, relevant.grades, models)
        return Coding(self, relevant.grades, models), table.first_rows

    def own_metric(self, name: str) -> Metric | None:
        return search_metric(name)

    def named_columns(self, truth: Array, output: Output) -> dict[str, object]:
        sizes, ranks = np.count_nonzero(truth, axis=1).tolist(), np.asarray(output.predicted)
        columns = {"grades": truth.tolist(), "ranks": ranks.tolist()}
        return {name: [row[:size] for row, size in zip(rows, sizes, strict=True)] for name, rows in columns.items()}

    def headline(self, rows: str) -> str:
        return f"Ranking of documents for {rows}"


class _Relevant:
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
        place = np.empty(len(first), np.intp)
        place[order] = np.arange(len(first)) - np.searchsorted(query[first][order], query[first][order])
        self._query, self._place = query, place[document]
        self.grades = np.zeros((table.n_units, place.max() + 1), np.float32 if are_whole(grades) else np.float64)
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


def _notes(table: LongTable, grades: Array, models: Mapping[str, Output]) -> Iterator[str]:
    if empty := int(np.count_nonzero(grades[:, 0] == 0)):
        queries = counted(empty, "query has", "queries have")
        yield f"{queries} no relevant document. As in trec_eval, such a query counts, and scores 0."
    for series, counts in zip(table.series, table.counts, strict=True) if len(table.series) > 1 else ():
        if lacking := int(np.count_nonzero(counts == 0)):
            queries = counted(lacking, "query", "queries")
            yield f"{capitalised(str(series))} has no document for {queries}, where it scores 0."
    for name, output in models.items():
        ranks, ties = np.split(np.asarray(output.predicted), 2, axis=1)
        model, total = (
            quoted(name) if len(models) > 1 else "The model",
            np.count_nonzero(grades) * (len(output.runs) or 1),
        )
        if unfound := int(total - np.count_nonzero(ranks)):
            yield f"{model} gives {unfound:,} of the {total:,} relevant documents no score, so it did not find them."
        if tied := int(np.count_nonzero(ties > 1)):
            yield (
                f"{model} gives {counted(tied, 'relevant document')} the same score as another, so each metric is its "
                "mean over their orders. With ids in item= (--item), they are ordered as in trec_eval."
            )
