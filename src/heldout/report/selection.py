"""A selection, as a document and as data."""

from functools import partial
from typing import Any

from heldout.analysis.comparisons import best_first
from heldout.report.checks import cautions, checks_section
from heldout.report.data import evaluation_data, strict
from heldout.report.document import Cell, Document, Figure, Paragraph, Section, TableBlock
from heldout.report.methods import selection_methods
from heldout.report.page import detail_sections, splits_section, with_blocks
from heldout.report.plots.estimates import MOST_LINES, forest_figure
from heldout.report.summary import level_text, metrics_section, notes_section
from heldout.report.verdict import headline, leak_warning, plan_sentence
from heldout.report.views import Views
from heldout.selection.result import Selection
from heldout.words import quoted

_SOURCES = {
    "nested": "from repeating the whole choice inside each fold's training rows",
    "holdout": "from test rows that played no part in the choice",
    "bbc": "by bootstrap bias correction, which is slightly optimistic when no candidate has any signal",
}
_WINS = {"nested": "outer folds won", "bbc": "resamples won"}


def selection_verdict(selection: Selection) -> str:
    why = " It is the first candidate within one standard error of the best." if selection.rule == "one-se" else ""
    naive = selection._naive.texts()[0]
    is_same = abs(selection._naive.value - selection._estimate.value) <= 1e-9 or naive == selection._estimate.texts()[0]
    contrast = "happens to be the same" if is_same else f"is {naive}: do not report it, as it was picked for being good"
    verdict = (
        f"Use {quoted(selection.chosen)}.{why} Expect {selection.metric} {selection._estimate} on new data. "
        f"That is the honest estimate, {_SOURCES[selection.method]}. The naive one, the winner's own score among "
        f"the candidates, {contrast}."
    )
    return " ".join([verdict, *leak_warning(selection.candidates._study)])


def selection_views(selection: Selection) -> Views:
    return Views(
        partial(_summary, selection),
        partial(_page, selection),
        partial(_data, selection),
        cautions=lambda: cautions(selection.candidates._study, selection.checks),
    )


def _summary(selection: Selection) -> Document:
    study = selection.candidates._study
    sections = [
        _candidates(selection),
        _honest(selection),
        notes_section(study, [study.lead]),
        checks_section(study, selection.checks),
    ]
    return Document(headline(study), [plan_sentence(study), selection_verdict(selection)], sections)


def _page(selection: Selection) -> Document:
    study = selection.candidates._study
    sections = [
        checks_section(study, selection.checks, even_if_none=True),
        with_blocks(_candidates(selection), selection_forest(selection)),
        _honest(selection),
        *([] if selection.evaluation is None else detail_sections(selection.evaluation._study)),
        splits_section(study),
        notes_section(study, [study.lead]),
        Section("Methods", [Paragraph(selection_methods(selection))]),
    ]
    return Document(headline(study), [selection_verdict(selection)], sections)


def selection_forest(selection: Selection) -> Figure:
    study = selection.candidates._study
    names = best_first(study, study.lead)[:MOST_LINES]
    found = [selection._estimate, *(study.estimates(study.lead, name)[0] for name in names)]
    caption = "The honest estimate (the line), and the best candidates' own scores, of which the top one is optimistic."
    return forest_figure(caption, {"": found}, ["honest estimate", *names], selection.metric, selection._estimate.value)


def _honest(selection: Selection) -> Section:
    if selection.evaluation is None:
        return Section("")
    study = selection.evaluation._study
    return Section(f"Honest estimates, with {level_text(study)} intervals", metrics_section(study).blocks)


def _candidates(selection: Selection) -> Section:
    study = selection.candidates._study
    wins, total = _WINS.get(selection.method), sum(selection.wins.values())
    rows: list[list[Cell]] = [
        [
            name,
            "chosen" if name == selection.chosen else "",
            study.estimates(study.lead, name)[0],
            *([f"{selection.wins[name]:,} of {total:,}"] if wins else []),
        ]
        for name in best_first(study, study.lead)
    ]
    table = TableBlock(["", "", selection.metric, *filter(None, [wins])], rows, labels=2)
    return Section(f"Candidates, with {level_text(study)} intervals", [table])


def _data(selection: Selection) -> dict[str, Any]:
    """`estimates` and `comparisons` are the candidates'."""
    own = {name: getattr(selection, name) for name in ("chosen", "metric", "method", "rule", "wins")}
    both = {"estimate": vars(selection._estimate), "naive": vars(selection._naive)}
    return {
        **evaluation_data(selection.candidates._study, selection.checks),
        "verdict": selection_verdict(selection),
        **strict(own | both),
    }
