"""Comparisons of conditions, as tables."""

import math
from collections import defaultdict
from collections.abc import Sequence

from heldout.estimate import p_cell
from heldout.report.document import Cell, Section, Strips, TableBlock
from heldout.ux.contrast import Contrast
from heldout.ux.measures import Measured
from heldout.ux.pages.common import Rounded, aside, one_line, scaled
from heldout.ux.pages.headlines import condition_name
from heldout.ux.stats.effects import RANK_BISERIAL
from heldout.ux.stats.intervals import described
from heldout.words import counted, joined

_ADJUSTED = "p is adjusted by Holm's method, and decides the verdict. Intervals are not adjusted."
_MOST_PAIRS_UNFOLDED = 3


def comparison_sections(measured: Measured, heading: str, full: bool) -> list[Section]:
    """A section for each pair, and one for their segments, of which a terminal gets only the clear ones."""
    pairs = defaultdict(list)
    for one in measured.comparisons:
        pairs[one.a, one.b].append(one)
    sections = []
    for (a, b), chosen in pairs.items():
        title = f"{condition_name(measured, a)} against {condition_name(measured, b)}"
        overall, parts = ([one for one in chosen if (one.segment is None) == wanted] for wanted in (True, False))
        is_folded = len(pairs) > _MOST_PAIRS_UNFOLDED and all(one.verdict == "inconclusive" for one in overall)
        sections.append(
            Section(title, [_table(measured, overall), *aside(*_legend(measured, overall))], is_folded=is_folded)
        )
        if listed := [one for one in parts if full or one.verdict != "inconclusive"]:
            hidden = len(parts) - len(listed)
            rest = f"The other {hidden:,} are unclear, and in --all and --report." * bool(hidden)
            blocks = [
                _table(measured, listed, heading, with_effects=full),
                *aside(rest, *_legend(measured, listed) * full),
            ]
            sections.append(Section(f"{title}, by {heading.lower()}", blocks, is_folded=full or is_folded))
    return [*sections, _statistics(measured, heading)] if full else sections


def _title(measured: Measured, one: Contrast) -> str:
    return "Time ratio" if one.is_ratio else measured.measures[one.metric].title


def _table(measured: Measured, chosen: list[Contrast], heading: str = "", *, with_effects: bool = True) -> TableBlock:
    with_effects &= any(one.effect for one in chosen)
    rows = []
    for one in chosen:
        points = scaled(one.difference, measured.measures[one.metric].shown_factor)
        is_tested = not math.isnan(one.p_value)
        row: list[Cell] = [one_line(str(one.segment))] * bool(heading)
        row += [_title(measured, one), one.verdict.replace("inconclusive", "unclear") if is_tested else "untested"]
        row += [
            "-" if math.isnan(points.value) else Rounded(**vars(points)),
            p_cell(one.decisive_p) if is_tested else "-",
        ]
        rows.append(row + [Rounded(**vars(one.effect_size)) if one.effect_size else "-"] * with_effects)
    labels = [heading] * bool(heading) + ["Measure", "It is"]
    header = [*labels, "Difference", "p", *["Effect size"] * with_effects]
    return TableBlock(header, rows, len(labels), strips=Strips(len(header) - 1, 0) if with_effects else None)


def _legend(measured: Measured, chosen: Sequence[Contrast]) -> list[str]:
    effects = dict.fromkeys(one.effect_name for one in chosen if one.effect_name)
    has_rates = any(measured.measures[one.metric].kind == "rate" for one in chosen)
    return [
        "Rates differ in percentage points." * has_rates,
        *(_fewer_pairs(measured, one) for one in chosen if one.segment is None and not one.metric.startswith("tlx_")),
        "Shifts are Hodges and Lehmann's." * (RANK_BISERIAL in effects),
        f"The effect size is {joined(effects)}." * bool(effects),
        _ADJUSTED * any(one.decisive_p > one.p_value for one in chosen),
    ]


def _fewer_pairs(measured: Measured, one: Contrast) -> str:
    """Says why a paired difference is not that of the two estimates."""
    most = max(measured.estimates[one.metric, name, None].n for name in (one.a, one.b))
    units = counted(one.difference.n, measured.unit)
    return f"{_title(measured, one)} rests on the {units} with both values." * (0 < one.difference.n < most)


def _statistics(measured: Measured, heading: str) -> Section:
    """What a paper reports beside the intervals."""
    tested = [one for one in measured.comparisons if not math.isnan(one.p_value)]
    columns: dict[str, list[Cell]] = {
        "Conditions": [one_line(f"{one.a} − {one.b}") for one in tested],
        heading: [one_line(str(one.segment or "all")) for one in tested],
    }
    columns = {name: cells for name, cells in columns.items() if len(set(cells)) > 1}
    columns["Measure"] = [_title(measured, one) for one in tested]
    labels = len(columns)
    columns["n"] = [f"{one.difference.n:,}" for one in tested]
    columns["Statistic"] = [str(one.statistic or "-") for one in tested]
    columns["Unadjusted p"] = [p_cell(one.p_value) for one in tested]
    columns["Test"] = [one.method.removeprefix("ratio, ") for one in tested]
    table = TableBlock(list(columns), list(zip(*columns.values(), strict=True)), labels, 1)
    return Section("Test statistics", [table] if tested else [], is_folded=True)


def descriptives_section(measured: Measured) -> Section:
    rows: list[list[Cell]] = []
    for (metric, model), values in measured.values.items():
        measure = measured.measures[metric]
        if len(values) > 1:
            n, *numbers = described(values * measure.shown_factor)
            rows.append([measure.shown_title, one_line(model), f"{n:,}", *(f"{number:z,.2f}" for number in numbers)])
    table = TableBlock(["Measure", "Condition", "n", "Mean", "SD", "Q1", "Median", "Q3"], rows, 2)
    remark = aside(f"Each {measured.unit} gives one value. The means here are arithmetic.")
    return Section("Standard deviations and quartiles", [table, *remark] if rows else [], is_folded=True)
