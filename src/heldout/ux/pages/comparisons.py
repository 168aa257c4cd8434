"""Comparisons of conditions, as tables and in words."""

from collections import defaultdict
from dataclasses import replace

from heldout.estimate import Comparison, p_cell
from heldout.report.document import Block, Cell, Paragraph, Section, TableBlock
from heldout.ux.measures import Measure, Measured
from heldout.ux.pages.common import Rounded, one_line, with_second_label
from heldout.words import joined, quoted

_ADJUSTED = "p is adjusted by Holm's method within each measure, and decides the verdict. Intervals are not adjusted."


def comparison_section(measured: Measured, heading: str, full: bool) -> Section:
    """A table for each pair. A terminal gets the segments' comparisons only where they are clear."""
    pairs = defaultdict(list)
    for one in measured.comparisons:
        if full or one.segment is None or one.verdict != "inconclusive":
            pairs[one.a, one.b].append(one)
    blocks: list[Block] = []
    for (a, b), chosen in pairs.items():
        ratios = ", or for times their ratio" if any(one.is_ratio for one in chosen) else ""
        blocks += [Paragraph(f"{quoted(a)} minus {quoted(b)}{ratios}:"), _table(measured, chosen, heading, full)]
    if hidden := len(measured.comparisons) - sum(map(len, pairs.values())):
        blocks.append(Paragraph(f"Inconclusive, and only in --report and --format json: {hidden:,} more."))
    if any(one.p_adjusted is not None and one.p_adjusted > one.p_value for one in measured.comparisons):
        blocks.append(Paragraph(_ADJUSTED))
    return Section("Comparisons", blocks)


def _table(measured: Measured, chosen: list[Comparison], heading: str, full: bool) -> TableBlock:
    header = ["Measure", heading, "Difference", "Verdict", "p", "n", "Test"][: None if full else -2]
    rows = [_row(measured.measures[one.metric], one)[: len(header)] for one in chosen]
    return with_second_label(header, rows, is_needed=any(one.segment for one in chosen))


def _row(measure: Measure, one: Comparison) -> list[Cell]:
    found, title = one.difference, measure.title
    if one.is_ratio:
        title = "Time, ratio"
    if measure.kind == "rate":
        title += ", points"
        found = replace(found, value=100 * found.value, low=100 * found.low, high=100 * found.high)
    p_value = p_cell(one.p_value if one.p_adjusted is None else one.p_adjusted)
    where, test = one_line(str(one.segment or "all")), one.method.removeprefix("ratio, ")
    return [title, where, Rounded(**vars(found)), one.verdict, p_value, f"{found.n:,}", test]


def verdicts(measured: Measured) -> list[str]:
    """The comparisons over all segments, in words."""
    clear: dict[tuple[str, str], list[str]] = {}
    overall = [one for one in measured.comparisons if one.segment is None]
    for one in overall:
        if one.verdict != "inconclusive":
            pair = (one.a, one.b) if one.verdict == "better" else (one.b, one.a)
            clear.setdefault(pair, []).append(measured.measures[one.metric].in_a_sentence)
    said = [f"{quoted(a)} is ahead of {quoted(b)} on {joined(names)}." for (a, b), names in clear.items()]
    if not said and any(one.verdict != "inconclusive" for one in measured.comparisons):
        return ["Overall the conditions cannot be told apart, but they differ in parts: see the comparisons."]
    if overall and not said:
        return ["Overall the conditions cannot be told apart, which does not show that they are equal."]
    return [" ".join(said)] if said else []
