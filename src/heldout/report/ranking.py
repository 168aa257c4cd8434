"""A ranking over data sets, as a document and as data."""

from functools import partial

from heldout.analysis.comparisons import comparison_record
from heldout.analysis.ranking import MeanRanks
from heldout.analysis.tables import estimate_record
from heldout.estimate import p_text
from heldout.hints import Json
from heldout.inference.references import Reference
from heldout.report.advice import advice, take_the_simplest
from heldout.report.data import JSON_FORMAT, strict
from heldout.report.document import Cell, Document, Paragraph, Section, TableBlock, percent
from heldout.report.methods import Methods
from heldout.report.plots.estimates import critical_difference
from heldout.report.sections.models import comparison_cells, pairs_table
from heldout.report.summary import MORE
from heldout.report.verdict import lead_in_words
from heldout.report.views import Views
from heldout.words import counted, listing, quoted


def ranking_views(ranking: MeanRanks) -> Views:
    def page() -> Document:
        diagram = Section("Which models differ", [critical_difference(ranking)])
        return _document(ranking, _ranks(ranking), diagram, _methods(ranking).section, _other_pairs(ranking))

    return Views(
        lambda: _document(ranking, _ranks(ranking), *[MORE] * (len(ranking.models) > 2)),
        page,
        partial(_data, ranking),
        full=lambda: _document(ranking, _ranks(ranking), _other_pairs(ranking)),
    )


def _rivals(ranking: MeanRanks) -> tuple[list[str], list[str]]:
    """Those that the best model beats, and the rest."""
    best, *others = ranking.mean_ranks
    beaten = [model for model in others if ranking.compare(best, model).verdict == "better"]
    return beaten, [model for model in others if model not in beaten]


def _verdict(ranking: MeanRanks) -> str:
    first, second, *_ = ranking.mean_ranks.values()
    sentence = lead_in_words(ranking.best, *_rivals(ranking), "these data sets", is_level=first == second)
    return f"{sentence}. Its mean rank is {first:.2f}, where 1 would be first place on every data set."


def _document(ranking: MeanRanks, *sections: Section) -> Document:
    tied, friedman = _rivals(ranking)[1], f"χ²({len(ranking.models) - 1}) = {ranking.statistic:.2f}"
    step = f"{take_the_simplest(len(tied))} More data sets may separate them."
    differ = "differ" if ranking.p_value < 1 - ranking.level else "do not clearly differ"
    facts = {
        "Data": ": ".join([*ranking.files, f"{counted(ranking.n, 'data set')}, with a score for each model"]),
        "Test": f"The models {differ}: Friedman's {friedman}, {p_text(ranking.p_value)}.",
    }
    if ranking.other_columns:
        facts["Assumed"] = f"Not taken for a model: {listing(ranking.other_columns)}."
    lead = [_verdict(ranking), advice([step if tied else f"Of these, use {quoted(ranking.best)}."])]
    return Document(f"Ranking of {len(ranking.models)} models over {ranking.n:,} data sets", lead, sections, facts)


def _ranks(ranking: MeanRanks) -> Section:
    rows: list[list[Cell]] = []
    for model in ranking.mean_ranks:
        pair = None if model == ranking.best else ranking.compare(model, ranking.best)
        rows.append([model, ranking.estimate(model), *comparison_cells(pair)])
    table = TableBlock(["", "mean rank", "difference", "p", "it is"], rows, remarks=1)
    rule = f"Two models differ from a gap of {ranking.critical_difference:.3f}, Nemenyi's critical difference."
    return Section(f"Each model against {quoted(ranking.best)}", [table, Paragraph(rule, is_aside=True)])


def _other_pairs(ranking: MeanRanks) -> Section:
    pairs = [pair for pair in ranking.comparisons if pair.a != ranking.best]
    return Section("The other differences", [pairs_table(pairs, "Nemenyi")] if pairs else [], is_folded=True)


def _methods(ranking: MeanRanks) -> Methods:
    text = (
        f"We ranked {len(ranking.models)} models within each of {ranking.n:,} data sets, and tested their mean ranks "
        f"by Friedman's test, corrected for ties, and then by Nemenyi's test of all pairs, "
        f"at the {percent(round(1 - ranking.level, 9))} level ({Reference.DEMSAR.citation})."
    )
    return Methods([[text]])


def _data(ranking: MeanRanks) -> Json:
    data = {
        "format": JSON_FORMAT,
        "task": "ranking",
        "n": ranking.n,
        "verdict": _verdict(ranking),
        "df": len(ranking.models) - 1,
        **{name: value for name, value in vars(ranking.test).items() if isinstance(value, float)},
        "mean_ranks": ranking.mean_ranks,
        "estimates": [estimate_record(model, "mean_rank", ranking.estimate(model)) for model in ranking.mean_ranks],
        "comparisons": list(map(comparison_record, ranking.comparisons)),
        "checks": [],
    }
    return strict(data)
