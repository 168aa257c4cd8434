"""A selection, as a document and as data."""

from typing import Any

from heldout.evaluation.comparisons import ranked_models
from heldout.report.data import evaluation_data, strict
from heldout.report.document import Cell, Document, Section, Table
from heldout.report.summary import level_text, metrics_section, notes_section
from heldout.report.verdict import headline, plan_sentence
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
    return (
        f"Use {quoted(selection.chosen)}.{why} Expect {selection.metric} {selection.estimate} on new data. "
        f"That is the honest estimate, {_SOURCES[selection.method]}. The naive one, the winner's own score among "
        f"the candidates, is {selection.naive.texts()[0]}: do not report it, as it was picked for being good."
    )


def selection_document(selection: Selection) -> Document:
    study = selection.candidates._study
    order = list(dict.fromkeys([*ranked_models(study, study.lead), *study.models]))
    wins, total = _WINS.get(selection.method), sum(selection.wins.values())
    rows: list[list[Cell]] = [
        [
            name,
            "chosen" if name == selection.chosen else "",
            study.estimates(study.lead, name)[0],
            *([f"{selection.wins[name]:,} of {total:,}"] if wins else []),
        ]
        for name in order
    ]
    table = Table(["", "", selection.metric, *filter(None, [wins])], rows, labels=2)
    sections = [Section(f"Candidates, with {level_text(study)} intervals", [table])]
    if selection.evaluation is not None:
        honest = metrics_section(selection.evaluation._study)
        sections.append(Section(f"Honest estimates, with {level_text(study)} intervals", honest.blocks))
    sections.append(notes_section(study, [study.lead]))
    lead = [plan_sentence(study), selection_verdict(selection)]
    return Document(headline(study), lead, [section for section in sections if section.blocks])


def selection_data(selection: Selection) -> dict[str, Any]:
    """`estimates` and `comparisons` are the candidates'."""
    own = {name: getattr(selection, name) for name in ("chosen", "metric", "method", "rule", "wins")}
    both = {"estimate": vars(selection.estimate), "naive": vars(selection.naive)}
    return {
        **evaluation_data(selection.candidates._study),
        "verdict": selection_verdict(selection),
        **strict(own | both),
    }
