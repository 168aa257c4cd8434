"""TREC's files of judgements and of runs, as one long table with a row for each document of each run."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from heldout.data.columns import to_column
from heldout.data.frames import FrameTable
from heldout.data.table import Coded
from heldout.errors import InputError
from heldout.files.storage import Stored
from heldout.hints import FilePath
from heldout.threads import claim_polars
from heldout.words import counted, quoted

QUERY, DOCUMENT, GRADE, SCORE, RUN = "query", "document", "grade", "score", "run"
_QRELS = {4: (QUERY, None, DOCUMENT, GRADE), 3: (QUERY, DOCUMENT, GRADE)}  # BEIR's have three fields and a header
_RUN = {6: (QUERY, None, DOCUMENT, None, SCORE, None)}
_Layouts = Mapping[int, tuple[str | None, ...]]
_HEADER = re.compile(r"(?:query|topic|q)(?:[-_]?id)|query|topic", re.IGNORECASE)
_KEY = "key"
_KEYS = (pl.col(QUERY).hash(1) ^ pl.col(DOCUMENT).hash(2)).alias(_KEY)


class TrecTable(FrameTable):
    """A relevant document that a run lacks has no score. Only relevant ones, and those that tie with them, keep an id.

    As in trec_eval, a document without a judgement is not relevant, and the ranks in a run's file are not read.
    """

    def __init__(self, qrels: FilePath, runs: Mapping[str, FilePath], encoding: str | None = None) -> None:
        claim_polars()
        judged = _lines(Stored(qrels, encoding), _QRELS, GRADE)
        found = {name: _lines(Stored(path, encoding), _RUN, SCORE) for name, path in runs.items()}
        answered = {name: run[QUERY].rle().struct.field("value").unique() for name, run in found.items()}
        asked = pl.concat(answered.values()).unique()
        queries = judged[QUERY].unique().sort()
        if (shared := queries.filter(queries.is_in(asked.implode()))).is_empty():
            raise InputError(
                f"No query of the runs has judgements. They have ids such as {quoted(asked.min())}, "
                f"and {quoted(os.fspath(qrels))} has ids such as {quoted(queries[0])}."
            )
        self.notes = list(_left_out(len(asked) - len(shared), len(queries) - len(shared)))
        self.paths = list(map(Path, [qrels, *runs.values()]))
        relevant = judged.filter(pl.col(GRADE) > 0, pl.col(QUERY).is_in(shared.implode()))
        parts = [_with_grades(run, relevant, pl.Enum(shared)) for run in found.values()]
        for (name, run), part in zip(found.items(), parts, strict=True):
            has_hits = ((part[GRADE] > 0) & part[SCORE].is_not_null()).any()
            if not has_hits and not run[DOCUMENT].is_in(judged[DOCUMENT].implode()).any():
                raise InputError(
                    f"No document of {quoted(name)} has a judgement. It has ids such as {quoted(run[DOCUMENT][0])}, "
                    f"and the judgements have ids such as {quoted(judged[DOCUMENT][0])}."
                )
        for name, own in answered.items():
            if lacking := len(shared) - shared.is_in(own.implode()).sum():
                unanswered = counted(int(lacking), "query", "queries")
                self.notes.append(f"{quoted(name)} has no document for {unanswered}, where it scores 0.")
        rows = pl.concat(parts)
        named = rows[DOCUMENT].is_not_null().arg_true()
        documents = to_column(rows[DOCUMENT].gather(named).to_numpy(), DOCUMENT)
        assert isinstance(documents, Coded)
        codes = np.zeros(len(rows), np.int32)
        codes[named.to_numpy()] = documents.codes + 1
        super().__init__(
            {
                QUERY: Coded(rows[QUERY].to_numpy().astype(np.intp), tuple(shared)),
                DOCUMENT: Coded(codes, ("", *documents.levels)),
                GRADE: rows[GRADE].to_numpy(),
                SCORE: rows[SCORE].to_numpy(),
                RUN: Coded(np.repeat(np.arange(len(parts), dtype=np.int32), list(map(len, parts))), tuple(runs)),
            }
        )


def _left_out(n_unjudged: int, n_unasked: int) -> Iterator[str]:
    for count, why in ((n_unjudged, "without judgements"), (n_unasked, "that no run has")):
        if count:
            yield f"Left out {counted(count, 'query', 'queries')} {why}, as trec_eval does."


def _with_grades(run: pl.DataFrame, relevant: pl.DataFrame, queries: pl.Enum) -> pl.DataFrame:
    """Few rows are relevant or tie with such a one, so they are found first, and only they are joined."""
    stretches = run[QUERY].rle().struct.unnest()
    query = np.repeat(
        stretches["value"].cast(queries, strict=False).to_physical().cast(pl.Int32).fill_null(-1).to_numpy(),
        stretches["len"].to_numpy(),
    )
    rows = run[_KEY].is_in(relevant[_KEY].implode()).arg_true()
    hits = run[_KEY].gather(rows).to_frame().join(relevant, on=_KEY, maintain_order="left")
    scores, grades = run[SCORE].to_numpy(), np.zeros(len(run))
    grades[rows.to_numpy()] = hits[GRADE].to_numpy()
    places = pl.Series((scores + 0.0).view(np.int64) + query)  # two that are alike by chance only keep an id more
    is_named = places.is_in(places.gather(rows).implode())
    found = pl.DataFrame({QUERY: query, GRADE: grades, SCORE: scores}).with_columns(
        pl.when(is_named).then(run[DOCUMENT]).alias(DOCUMENT)
    )
    missed = relevant.join(hits, on=_KEY, how="anti").drop(_KEY)
    missed = missed.with_columns(pl.col(QUERY).cast(queries).to_physical().cast(pl.Int32))
    return pl.concat([found.filter(query >= 0) if query.min() < 0 else found, missed], how="diagonal")


def _lines(stored: Stored, layouts: _Layouts, number: str) -> pl.DataFrame:
    """The fields, and a key for each pair of a query and a document."""
    with stored.text(newline="") as stream:
        start = next((line for line in stream if line.strip()), "").splitlines()[:1]
    first = start[0].split() if start else []
    if (layout := layouts.get(len(first))) is None:
        wanted = "query, 0, document and grade" if number == GRADE else "query, Q0, document, rank, score and name"
        raise InputError(f"{stored.title} is not in TREC's format. Each line must hold {wanted}.")
    has_header = bool(_HEADER.fullmatch(first[0]))
    frame = _split_quickly(stored, start[0], layout, number, has_header)
    frame = _split_carefully(stored, layout, number, has_header) if frame is None else frame
    if frame.is_empty():
        raise InputError(f"{stored.title} has a header, but no lines under it.")
    keys = np.sort(frame[_KEY].to_numpy())
    if (is_repeat := keys[1:] == keys[:-1]).any():
        twice = frame.row(int((frame[_KEY] == keys[1:][is_repeat][0]).arg_max() or 0), named=True)
        raise InputError(
            f"{stored.title} lists the document {quoted(twice[DOCUMENT])} twice for the query {quoted(twice[QUERY])}."
        )
    return frame


def _split_quickly(
    stored: Stored, first_line: str, layout: tuple[str | None, ...], number: str, has_header: bool
) -> pl.DataFrame | None:
    """None unless one space, or one tab, parts all fields, and nothing is amiss."""
    separator = "\t" if "\t" in first_line else " "
    if stored.encoding != "utf-8" or stored.count(b" " if separator == "\t" else b"\t")[0]:
        return None
    schema = {name or str(at): pl.Float64 if name == number else pl.String for at, name in enumerate(layout)}
    with suppress(pl.exceptions.PolarsError):
        lines = pl.scan_csv(
            stored.path, has_header=has_header, separator=separator, quote_char=None, schema=schema, glob=False
        )
        is_amiss = pl.any_horizontal(pl.all().is_null(), pl.col(number).is_nan()).alias("amiss")
        frame = lines.select(*filter(None, layout), _KEYS, is_amiss).collect(engine="streaming")
        if not frame["amiss"].any():
            return frame.drop("amiss")
    return None


def _split_carefully(stored: Stored, layout: tuple[str | None, ...], number: str, has_header: bool) -> pl.DataFrame:
    lines = pl.DataFrame({"fields": stored.read_text().splitlines()}).with_row_index("line", 1)
    fields = pl.col("fields")
    lines = lines.with_columns(fields.str.extract_all(r"\S+")).filter(fields.list.len() > 0)[int(has_header) :]
    columns = {name: fields.list.get(at, null_on_oob=True) for at, name in enumerate(layout) if name}
    frame = lines.with_columns(**columns).with_columns(pl.col(number).cast(pl.Float64, strict=False).fill_nan(None))
    faults = {
        f"does not have {len(layout)} fields": fields.list.len() != len(layout),
        f"has no number for its {number}": pl.col(number).is_null(),
    }
    for fault, applies in faults.items():
        if len(faulty := frame.filter(applies)):
            raise InputError(f"Line {faulty['line'][0]} of {stored.title} {fault}.")
    return frame.select(*columns, _KEYS)
