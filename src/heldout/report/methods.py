"""The methods for a paper, written from what really ran: the design, then the statistics, then the references."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from heldout.analysis.selection import SelectionStudy
from heldout.analysis.study import Study
from heldout.inference.references import Reference
from heldout.report.citing import published_methods
from heldout.report.diagnosis_words import diagnosis_methods
from heldout.report.document import Block, Paragraph, References, Section, percent
from heldout.report.methods_design import design_sentences, measure_sentences
from heldout.report.methods_statistics import curve_sentences, interval_sentences, testing_sentences
from heldout.words import counted, joined, quoted

_SELECTIONS = {
    "nested": "nested cross-validation: the choice was repeated within each outer training set, "
    "on inner folds that respected the same groups and order, "
    "and the winner predicted that fold's test rows",
    "holdout": "test rows that were set aside before the choice and used once",
    "bbc": f"bootstrap bias correction of the cross-validated predictions ({Reference.TSAMARDINOS.citation})",
}


class Methods(NamedTuple):
    """Each paragraph is a list of sentences. Whatever they cite is listed after them."""

    paragraphs: Sequence[Sequence[str]]

    @property
    def texts(self) -> list[str]:
        return [" ".join(sentences) for sentences in self.paragraphs if sentences]

    @property
    def references(self) -> list[str]:
        text = " ".join(self.texts)
        return sorted(reference.entry for reference in Reference if reference.citation in text)

    @property
    def section(self) -> Section:
        cited: list[Block] = [References(self.references)] if self.references else []
        return Section("Methods", [*map(Paragraph, self.texts), *cited], is_folded=True)

    def __str__(self) -> str:
        cited = ["\n".join(["References:", *self.references])] if self.references else []
        return "\n\n".join([*self.texts, *cited])


def methods_of(study: Study, plots: Iterable[str] = ()) -> Methods:
    """`plots` are those that stand beside the text."""
    is_published = study.settings.is_published
    statistics = published_methods(study) if is_published else [*interval_sentences(study), *testing_sentences(study)]
    return _around(study, [], [*statistics, *curve_sentences(plots)])


def selection_methods(selection: SelectionStudy) -> Methods:
    study, honest = selection.candidates, selection.honest
    estimate, choice = selection.estimate, selection.choice
    rule = "the best" if choice.rule == "best" else "the first within one standard error of the best"
    sentences = [
        f"Of the candidates, we chose {rule} by {study.lead.in_words}, which was {quoted(choice.chosen)}, "
        f"and refitted it. We estimated its performance by {_SELECTIONS[choice.method]}."
    ]
    if choice.shares_folds:
        inner = "earlier windows" if study.design.follows_time else "other outer folds"
        sentences.append(f"The inner folds were the {inner}.")
    if choice.was_raced:
        final = ", and the final one," if study.design.partitions_rows else ""
        sentences.append(
            f"Each inner choice{final} was a race of heldout's own: after each fold, a candidate was dropped "
            "if it was unlikely to end a quarter of a standard error ahead of the leader."
        )
    interval = (
        f"The {percent(estimate.level)} interval of that estimate, "
        f"from {counted(estimate.n, 'row')}, used this method: {estimate.method}."
    )
    if not study.settings.is_published:
        return _around(study, sentences, [interval] if honest is None else interval_sentences(honest))
    if choice.rule != "best":
        sentences.append("The standard error in the rule of choice is heldout's own.")
    return _around(study, sentences, [interval] if honest is None else published_methods(honest))


def _around(study: Study, choice: Sequence[str], statistics: Sequence[str]) -> Methods:
    of_diagnosis = diagnosis_methods(study.diagnosis, is_published=study.settings.is_published)
    analysis = [*measure_sentences(study), *statistics, *of_diagnosis, _software(study)]
    return Methods([[*design_sentences(study), *choice], analysis])


def _software(study: Study) -> str:
    cited = {"scikit-learn": f" ({Reference.PEDREGOSA.citation})"}
    used = (f"{name} {version}{cited.get(name, '')}" for name, version in study.provenance.versions.items())
    return f"The analysis used {joined(used)}."
