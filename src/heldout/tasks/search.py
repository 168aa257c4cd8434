"""Ranking documents for each query."""

from collections.abc import Iterator, Mapping

import numpy as np

from heldout.arrays import Array
from heldout.data.arguments import COUNT, Arguments
from heldout.data.columns import missing_rows
from heldout.data.items import LongTable
from heldout.data.output import Output
from heldout.data.relevance import RelevantDocuments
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
        outputs = {}
        for name, model in inputs.models.items():
            scores, title = arguments.numbers(model.scores[0], finite=False), arguments.title(model.scores[0])
            if name_words(model.score_names[0] or "") in (["rank"], ["position"]):
                raise InputError(
                    f"{title} seems to hold ranks, but the highest score comes first. Negate it, under another name."
                )
            if np.isnan(scores[0]) and np.isnan(scores).all():
                raise InputError(f"{title} is empty in every row.")
            outputs[name] = Output(scores=scores)
        grades = arguments[inputs.truth]
        are_whole_numbers = isinstance(grades, np.ndarray) and grades.dtype.kind in "biu"
        grades = np.asarray(grades) if are_whole_numbers else arguments.numbers(inputs.truth)
        if (unjudged := missing_rows(grades)) is not None:
            rows = arguments.where(unjudged)
            arguments.notes.append(f"There is no grade in {rows}. As in trec_eval, such a document is not relevant.")
            grades = np.nan_to_num(grades)
        return Coding(cls(), grades, outputs)

    def folded(self, table: LongTable, truth: Array, outputs: dict[str, Output]) -> tuple[Coding, Array]:
        relevant = RelevantDocuments(table, truth)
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

    def headline(self, target: str) -> str:
        return "Ranking documents by their relevance to a query"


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
        model = quoted(name) if len(models) > 1 else "The model"
        total = np.count_nonzero(grades) * (len(output.runs) or 1)
        if unfound := int(total - np.count_nonzero(ranks)):
            yield f"{model} gives {unfound:,} of the {total:,} relevant documents no score, so it did not find them."
        if tied := int(np.count_nonzero(ties > 1)):
            yield (
                f"{model} gives {counted(tied, 'relevant document')} the same score as another, so each metric is its "
                "mean over their orders. With ids in item= (--item), they are ordered as in trec_eval."
            )
