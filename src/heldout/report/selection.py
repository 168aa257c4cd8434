"""A selection, as a document and as data."""

from functools import partial

from heldout.analysis.comparisons import best_first
from heldout.analysis.selection import SelectionStudy
from heldout.hints import Json
from heldout.report.checks import cautions, checks_section
from heldout.report.data import all_estimates, evaluation_data, strict
from heldout.report.diagnosis import diagnosis_sections
from heldout.report.document import Cell, Document, Figure, Paragraph, Section, TableBlock
from heldout.report.methods import selection_methods
from heldout.report.page import detail_sections, splits_section, with_blocks
from heldout.report.plots.estimates import MOST_LINES, forest_figure
from heldout.report.summary import level_text, metrics_section, notes_section
from heldout.report.verdict import headline, leak_warning, plan_sentence
from heldout.report.views import Views
from heldout.words import quoted

_SOURCES = {
    "nested": "from repeating the whole choice inside each fold's training rows",
    "holdout": "from test rows that played no part in the choice",
    "bbc": "by bootstrap bias correction, which is slightly optimistic when no candidate has any signal",
}
_WINS = {"nested": "outer folds won", "bbc": "resamples won"}


def selection_verdict(selection: SelectionStudy) -> str:
    study, choice = selection.candidates, selection.choice
    honest, naive = selection.estimate, selection.naive
    sentences = [f"Use {quoted(choice.chosen)}."]
    if choice.rule == "one-se":
        sentences.append("It is the first candidate within one standard error of the best.")
    if choice.left_behind:
        sentences.append(
            f"{quoted(choice.left_behind)} is ahead over all folds, but the race by which the choice is made, "
            "and was measured, had dropped it. With race=False (--no-race), nothing is dropped."
        )
    if choice.final.threshold is not None:
        sentences.append(f"It calls a row positive from a score of {choice.final.threshold:.4g}.")
    if choice.final.falls_short:
        sentences.append(f"No threshold reached {study.resampling.plan.threshold}, and that one comes closest.")
    contrast = f"is {naive.texts()[0]}: do not report it, as it was picked for being good"
    if abs(naive.value - honest.value) <= 1e-9 or naive.texts()[0] == honest.texts()[0]:
        contrast = "happens to be the same"
    sentences += [
        f"Expect {study.lead.name} {honest} on new data.",
        f"That is the honest estimate, {_SOURCES[choice.method]}.",
        f"The naive one, the winner's own score among the candidates, {contrast}.",
    ]
    return " ".join([*sentences, *leak_warning(study)])


def fits_sentence(selection: SelectionStudy) -> list[str]:
    fits = selection.choice.fits
    return [f"Choosing took {fits.in_words()}."] if fits.saved else []


def selection_views(selection: SelectionStudy) -> Views:
    return Views(
        partial(_summary, selection),
        partial(_page, selection),
        partial(_data, selection),
        cautions=lambda: cautions(selection.candidates, selection.checks),
    )


def _summary(selection: SelectionStudy) -> Document:
    study = selection.candidates
    sections = [
        _candidates(selection),
        _honest(selection),
        *diagnosis_sections(study),
        notes_section(study, [study.lead]),
        checks_section(study, selection.checks),
    ]
    return Document(
        headline(study),
        [" ".join([plan_sentence(study), *fits_sentence(selection)]), selection_verdict(selection)],
        sections,
    )


def _page(selection: SelectionStudy) -> Document:
    study = selection.candidates
    sections = [
        checks_section(study, selection.checks, even_if_none=True),
        with_blocks(_candidates(selection), selection_forest(selection)),
        _honest(selection),
        *([] if selection.honest is None else detail_sections(selection.honest)),
        *diagnosis_sections(study, is_page=True),
        splits_section(study),
        notes_section(study, [study.lead]),
        Section("Methods", list(map(Paragraph, [selection_methods(selection), *fits_sentence(selection)]))),
    ]
    return Document(headline(study), [selection_verdict(selection)], sections)


def selection_forest(selection: SelectionStudy) -> Figure:
    study = selection.candidates
    names = best_first(study, study.lead)[:MOST_LINES]
    estimates = [selection.estimate, *(study.estimate(study.lead, name) for name in names)]
    caption = "The honest estimate (the line), and the best candidates' own scores, of which the top one is optimistic."
    labels = ["honest estimate", *names]
    return forest_figure(caption, {"": estimates}, labels, study.lead.name, estimates[0].value)


def _honest(selection: SelectionStudy) -> Section:
    if (study := selection.honest) is None:
        return Section("")
    title = f"Honest estimates, with {level_text(study)} intervals"
    return Section(title, metrics_section(study).blocks)


def _candidates(selection: SelectionStudy) -> Section:
    study, choice = selection.candidates, selection.choice
    header, total = ["", "", study.lead.name], sum(choice.wins.values())
    header += [_WINS[choice.method]] if choice.method in _WINS else []
    rows: list[list[Cell]] = []
    for name in best_first(study, study.lead):
        mark = "chosen" if name == choice.chosen else ""
        wins = [f"{choice.wins[name]:,} of {total:,}"] if choice.method in _WINS else []
        rows.append([name, mark, study.estimate(study.lead, name), *wins])
    table = TableBlock(header, rows, labels=2)
    return Section(f"Candidates, with {level_text(study)} intervals", [table])


def _data(selection: SelectionStudy) -> Json:
    """`estimates` and `comparisons` are the candidates'."""
    choice, study = selection.choice, selection.candidates
    data = {
        "verdict": selection_verdict(selection),
        "chosen": choice.chosen,
        "metric": study.lead.name,
        "method": choice.method,
        "rule": choice.rule,
        "raced": choice.was_raced,
        "n_fits": choice.fits.made,
        "n_fits_saved": choice.fits.saved,
        "threshold": choice.final.threshold,
        "wins": choice.wins,
        "honest": [] if selection.honest is None else all_estimates(selection.honest),
        "estimate": vars(selection.estimate),
        "naive": vars(selection.naive),
    }
    return evaluation_data(study, selection.checks) | strict(data)
