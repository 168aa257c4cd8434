"""A ranking over data sets, as a document and as data."""

from functools import partial

from heldout.analysis.comparisons import comparison_record
from heldout.analysis.ranking import MeanRanks
from heldout.analysis.tables import estimate_record
from heldout.estimate import p_text
from heldout.hints import Json
from heldout.report.data import JSON_FORMAT, strict
from heldout.report.document import Document, Figure, Section, TableBlock
from heldout.report.plots.estimates import critical_difference
from heldout.report.summary import comparisons_table
from heldout.report.views import Views
from heldout.words import listing, quoted


def _verdict(ranking: MeanRanks) -> str:
    test = f"Friedman's χ²({len(ranking.models) - 1}) = {ranking.statistic:.2f}, {p_text(ranking.p_value)}"
    if ranking.p_value >= 1 - ranking.level:
        return f"The models cannot be told apart ({test})."
    of_best = [pair for pair in ranking.comparisons if pair.a == ranking.best]
    rivals = "and is clearly better than every other model"
    if tied := [pair.b for pair in of_best if pair.verdict != "better"]:
        rivals = f"but cannot be told from {listing(tied)}"
    return f"The models differ ({test}). {quoted(ranking.best)} ranks best, {rivals}."


def ranking_views(ranking: MeanRanks) -> Views:
    summary = partial(_document, ranking)
    return Views(summary, lambda: summary(critical_difference(ranking)), partial(_data, ranking))


def _document(ranking: MeanRanks, *figures: Figure) -> Document:
    ranks = TableBlock(["", "mean rank"], [[model, ranking.estimate(model)] for model in ranking.mean_ranks])
    pairs = comparisons_table(ranking.comparisons, "Nemenyi")
    title = f"Mean ranks (1 is best; the critical difference is {ranking.critical_difference:.3f})"
    sections = [Section(title, [*figures, ranks]), Section("Pairs", [pairs])]
    lead = [_verdict(ranking)]
    if ranking.other_columns:
        lead.append(f"Not taken for a model: {listing(ranking.other_columns)}.")
    return Document(f"Ranking of {len(ranking.models)} models over {ranking.n:,} data sets", lead, sections)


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
