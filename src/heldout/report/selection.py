"""A selection, as a document and as data."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from heldout.analysis.checks import leak_checks
from heldout.analysis.comparisons import best_first
from heldout.analysis.selection import SelectionStudy
from heldout.hints import Json
from heldout.metrics.base import Metric
from heldout.report import summary
from heldout.report.advice import advice, obstacle, threshold_advice
from heldout.report.data import all_estimates, evaluation_data, strict
from heldout.report.diagnosis import diagnosis_sections
from heldout.report.document import Cell, Document, Figure, KeyNumber, Section, Strips, TableBlock
from heldout.report.methods import selection_methods
from heldout.report.metric_words import meaning, metric_title
from heldout.report.opening import facts, headline, key_numbers
from heldout.report.page import detail_sections, folded_last
from heldout.report.plots.estimates import MOST_LINES, forest_figure
from heldout.report.sections.checks import cautions, checks_section, clean_checks
from heldout.report.sections.cutting import cut_remarks
from heldout.report.sections.metrics import main_metrics_section, metrics_section, with_intervals
from heldout.report.sections.notes import notes_section
from heldout.report.sections.splits import splits_section
from heldout.report.verdict import against_the_baseline, leak_warning, missed_events
from heldout.report.views import Views
from heldout.words import counted, quoted

_SOURCES = {
    "nested": "from repeating the whole choice inside each fold's training rows",
    "holdout": "from test rows that played no part in the choice",
    "bbc": "by bootstrap bias correction, which is slightly optimistic when no candidate has any signal",
}
_WINS = {"nested": "outer folds won", "bbc": "resamples won"}


def selection_verdict(selection: SelectionStudy) -> str:
    return " ".join(_findings(selection))


def _findings(selection: SelectionStudy) -> list[str]:
    """The answer, and then how far to trust it."""
    study, choice = selection.candidates, selection.choice
    honest, naive = selection.estimate, selection.naive
    answer = [
        *leak_warning(study),
        f"{quoted(choice.chosen)} was chosen, of {counted(len(study.models), 'candidate')}.",
        f"On new data, expect its {metric_title(study, study.lead)} to be {honest}.",
        *([] if selection.honest is None else against_the_baseline(selection.honest) + missed_events(selection.honest)),
    ]
    contrast = f"is {naive.texts()[0]}: do not report it, as it was picked for being good"
    if abs(naive.value - honest.value) <= 1e-9 or naive.texts()[0] == honest.texts()[0]:
        contrast = "happens to be the same"
    elif study.lead.utility(naive.value) < study.lead.utility(honest.value):
        contrast = f"is {naive.texts()[0]}: do not report it, as it tends to flatter, though here by chance it is worse"
    remarks = [
        f"That is the honest estimate, {_SOURCES[choice.method]}.",
        f"The naive one, the winner's own score among the candidates, {contrast}.",
    ]
    if choice.rule == "one-se":
        remarks.append("The choice is the first candidate within one standard error of the best.")
    if choice.left_behind:
        remarks.append(
            f"{quoted(choice.left_behind)} is ahead over all folds, but the race by which the choice is made, "
            "and was measured, had dropped it. With race=False (--no-race), nothing is dropped."
        )
    if choice.final.threshold is not None:
        remarks.append(f"It calls a row positive from a score of {choice.final.threshold:.4g}.")
    if choice.final.falls_short:
        remarks.append(f"No threshold reached {study.resampling.plan.threshold}, and that one comes closest.")
    return [" ".join(answer), " ".join(remarks)]


def _next_step(selection: SelectionStudy) -> str:
    leaks, honest = leak_checks(selection.candidates), selection.honest
    use = f"Use {quoted(selection.choice.chosen)}, which --save-model keeps (in Python, it is .model)."
    steps = obstacle(honest or selection.candidates, leaks) or [use, *(threshold_advice(honest) if honest else ())]
    return advice(steps, [] if leaks else selection.checks)


def fits_sentence(selection: SelectionStudy) -> list[str]:
    fits = selection.choice.fits
    return [f"Choosing took {fits.in_words()}."] if fits.saved else []


def selection_views(selection: SelectionStudy) -> Views:
    return Views(
        partial(_summary, selection),
        partial(_page, selection),
        partial(_data, selection),
        cautions=lambda: cautions(selection.candidates, selection.checks),
        full=partial(_everything, selection),
    )


def _summary(selection: SelectionStudy) -> Document:
    honest = selection.honest
    measured = [] if honest is None else [main_metrics_section(honest), *summary.brief_details(honest)]
    sections = [*_as_honest(measured), _candidates(selection, summary.MOST_MODELS_IN_BRIEF)]
    return _document(selection, [*sections, *_ending(selection), summary.MORE], is_brief=True)


def _everything(selection: SelectionStudy) -> Document:
    honest = selection.honest
    measured = [] if honest is None else [metrics_section(honest), *summary.full_details(honest)]
    splits = splits_section(selection.candidates, *fits_sentence(selection))
    return _document(selection, [*_as_honest(measured), _candidates(selection), splits, *_ending(selection)])


def _ending(selection: SelectionStudy) -> list[Section]:
    study = selection.candidates
    return [*diagnosis_sections(study), _notes(selection), checks_section(study, selection.checks)]


def _page(selection: SelectionStudy) -> Document:
    study, honest = selection.candidates, selection.honest
    sections = [
        checks_section(study, selection.checks),
        _candidates(selection),
        *_as_honest([] if honest is None else detail_sections(honest)),
        *diagnosis_sections(study, is_page=True),
        _notes(selection),
        selection_methods(selection).section,
        splits_section(study, *fits_sentence(selection)),
    ]
    only = KeyNumber(metric_title(study, study.lead), selection.estimate, meaning(study, study.lead))
    numbers = [only] if honest is None else key_numbers(honest, honest.models[0])
    return replace(_document(selection, folded_last(sections)), key_numbers=numbers)


def _document(selection: SelectionStudy, sections: Sequence[Section], *, is_brief: bool = False) -> Document:
    study, honest = selection.candidates, selection.honest
    found = facts(study, is_brief=is_brief) | clean_checks(study, selection.checks)
    if honest is not None and selection.choice.method == "holdout":  # the candidates met only the validation rows
        of_test = facts(honest)
        chosen_on = f"The choice was made on {study.resampling.plan.description}."
        found |= {"Data": of_test["Data"], "Test": f"{of_test['Test']} {chosen_on}"}
    return Document(headline(study), [*_findings(selection), _next_step(selection)], sections, found)


def _as_honest(sections: list[Section]) -> list[Section]:
    """So that nobody takes them for the winner's own scores."""
    return [replace(each, title=re.sub("^(Main m|M)etrics", "Honest estimates", each.title)) for each in sections]


def _notes(selection: SelectionStudy) -> Section:
    def is_shown(metric: Metric, model: str) -> bool:
        return metric is selection.candidates.lead

    return notes_section(selection.candidates, is_shown)


def selection_forest(selection: SelectionStudy) -> Figure:
    study = selection.candidates
    names = best_first(study, study.lead)[:MOST_LINES]
    estimates = [selection.estimate, *(study.estimate(study.lead, name) for name in names)]
    caption = "The honest estimate (the line), and the best candidates' own scores, of which the top one is optimistic."
    labels = ["honest estimate", *names]
    return forest_figure(caption, {"": estimates}, labels, study.lead.in_words, estimates[0].value)


def _candidates(selection: SelectionStudy, most: int | None = None) -> Section:
    study, choice = selection.candidates, selection.choice
    header, total = ["", metric_title(study, study.lead)], sum(choice.wins.values())
    header += [_WINS[choice.method]] if choice.method in _WINS else []
    ranked, rows = best_first(study, study.lead), list[list[Cell]]()
    for name in dict.fromkeys([*ranked[:most], choice.chosen]):
        wins = [f"{choice.wins[name]:,} of {total:,}"] if choice.method in _WINS else []
        rows.append([name, study.estimate(study.lead, name), *wins, "chosen" if name == choice.chosen else ""])
    table = TableBlock([*header, ""], rows, remarks=1, strips=Strips(1))
    cut = cut_remarks(most, len(ranked), "candidates", "best") if most else []
    return Section(with_intervals(study, "The candidates' own scores"), [table, *cut])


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
