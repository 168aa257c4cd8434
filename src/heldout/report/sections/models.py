"""The tables that compare models."""

import math
from collections.abc import Sequence

from heldout.analysis.leaderboard import shown_leaderboard
from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.estimate import Comparison, p_cell
from heldout.report.document import Cell, Paragraph, Section, Strips, TableBlock, percent
from heldout.report.metric_words import metric_title
from heldout.report.sections.cutting import cut_remarks
from heldout.report.sections.metrics import metric_cell, ordered_models
from heldout.report.verdict import against_the_leader, leader
from heldout.words import quoted


def comparison_cells(pair: Comparison | None) -> list[Cell]:
    """The difference, its adjusted p-value, and a word on the first model."""
    if pair is None:
        return ["", "", ""]
    p_value = pair.p_value if pair.p_adjusted is None else pair.p_adjusted
    if math.isnan(p_value):
        return [pair.difference, "", "untested"]
    return [pair.difference, p_cell(p_value), pair.verdict.replace("inconclusive", "unclear")]


def models_section(study: Study, most: int | None = None) -> Section:
    """Each model against the leader. A table that is cut to the `most` best also leaves out the ranks."""
    if len(study.models) < 2:
        return Section("")
    models, pairs, n_pairs = ordered_models(study), against_the_leader(study), len(standing(study).between_models)
    ranks = {} if most else {place.model: place.rank_range for place in shown_leaderboard(study)}
    rows: list[list[Cell]] = []
    for model in models[:most]:
        *numbers, word = comparison_cells(pairs.get(model))
        rank = [ranks.get(model, "")] if ranks else []
        rows.append([model, metric_cell(study, study.lead, model), *rank, *numbers, word])
    p_title = "p (Holm)" if n_pairs > 1 else "p"
    header = ["", metric_title(study, study.lead), *["rank"] * bool(ranks), "difference", p_title, "it is"]
    remarks = _holm_remark(list(pairs.values()), is_needed=not most) if n_pairs > 1 else []
    if ranks:
        remarks.append(f"The ranges of ranks hold for all models at once, with {percent(study.level)} confidence.")
    asides = [Paragraph(" ".join(remarks), is_aside=True)] if remarks else []
    table = TableBlock(header, rows, remarks=1, strips=Strips(1))
    cut = cut_remarks(most, len(models), "models", "best") if most else []
    return Section(f"Each model against {quoted(leader(study))}", [table, *asides, *cut])


def _holm_remark(pairs: Sequence[Comparison], *, is_needed: bool) -> list[str]:
    """Always said where an interval excludes 0, but its pair is called unclear."""
    unclear = (pair.difference for pair in pairs if pair.verdict == "inconclusive")
    is_needed |= any(gap.low * gap.high > 0 for gap in unclear)
    return ["The p-values allow for the number of pairs compared. The intervals do not."] if is_needed else []


def pairs_table(comparisons: Sequence[Comparison], correction: str) -> TableBlock:
    rows: list[list[Cell]] = [[f"{pair.a} − {pair.b}", *comparison_cells(pair)] for pair in comparisons]
    return TableBlock(["", "difference", f"p ({correction})", "the first is"], rows, remarks=1, strips=Strips(1, 0))


def other_pairs_section(study: Study) -> Section:
    place = {model: at for at, model in enumerate(ordered_models(study))}
    pairs = [pair for pair in standing(study).between_models if leader(study) not in (pair.a, pair.b)]
    pairs = [pair if place[pair.a] < place[pair.b] else pair.reversed() for pair in pairs]
    pairs.sort(key=lambda pair: (place[pair.a], place[pair.b]))
    title = f"The other differences in {metric_title(study, study.lead)}"
    return Section(title, [pairs_table(pairs, "Holm")] if pairs else [], is_folded=True)
