"""The parts that the usability documents share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from heldout.estimate import Comparison, Estimate, p_text
from heldout.report.document import Block, Bullets, Cell, Document, Figure, Paragraph, Section, Table
from heldout.report.plots.forest import forest, forest_size
from heldout.report.plots.style import COLOURS, label
from heldout.ux.measures import Measure, Measured
from heldout.ux.result import Result
from heldout.words import joined, listing, quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_IN_A_CHART = 25
_ROWS_IN_A_TERMINAL = 12
_LONGEST_IN_A_TERMINAL = 56


class Percent(Estimate):
    def texts(self) -> tuple[str, str, str]:
        decimals = 1 if self.high - self.low < 0.04 else 0
        ends = (self.value, self.low, self.high)
        value, low, high = (f"{end:z.{decimals}%}" if end == end else "undefined" for end in ends)
        return value, low, high


class Rounded(Estimate):
    """With no more decimals than the interval's width bears."""

    def texts(self) -> tuple[str, str, str]:
        width = self.high - self.low if self.high > self.low else abs(self.value)
        if not width >= 0.1:
            return super().texts()
        decimals = 0 if width >= 100 else 2 if abs(self.value) + width < 12 else 1
        value, low, high = (f"{end:z,.{decimals}f}" for end in (self.value, self.low, self.high))
        return value, low, high


def shown(measure: Measure, found: Estimate) -> Estimate:
    return (Percent if measure.kind == "rate" else Rounded)(**vars(found))


def cell(measured: Measured, metric: str, model: str | None = None, segment: str | None = None) -> Cell:
    found = measured.estimates.get((metric, model, segment))
    return "-" if found is None or found.value != found.value else shown(measured.measures[metric], found)


def one_line(text: str, full: bool = True) -> str:
    text = " ".join(text.split())
    return text if full or len(text) <= _LONGEST_IN_A_TERMINAL else f"{text[: _LONGEST_IN_A_TERMINAL - 1]}…"


def shortened(table: Table, full: bool, most: int = _ROWS_IN_A_TERMINAL) -> list[Block]:
    if full or len(table.rows) <= most:
        return [table]
    rest = Paragraph(f"The other {len(table.rows) - most:,} are in --report and --format json.")
    return [replace(table, rows=table.rows[:most]), rest]


def estimate_table(
    measured: Measured, metrics: Sequence[str], segments: Sequence[str | None] = (None,), heading: str | None = None
) -> Table:
    """A column for each metric. The first metric's n is shown."""
    models = measured.models()
    named = [heading is not None, len(models) > 1]
    rows: list[list[Cell]] = []
    for segment in segments:
        for model in models:
            names = [name for name, wanted in zip([segment or "all", model or ""], named, strict=True) if wanted]
            sizes = [one.n for name in metrics if (one := measured.estimates.get((name, model, segment)))]
            n = f"{min(sizes):,}" if min(sizes) == max(sizes) else f"{min(sizes):,}–{max(sizes):,}"
            rows.append([*map(one_line, names), n, *(cell(measured, name, model, segment) for name in metrics)])
    header = [name for name, wanted in zip([heading or "", "Condition"], named, strict=True) if wanted]
    return Table([*header, "n", *(measured.measures[name].title for name in metrics)], rows, len(header))


def chart(measured: Measured, metric: str, caption: str, names: Sequence[str] | None = None) -> Figure:
    """The metric's segments, with a colour for each condition. Without segments, a line for each condition."""
    measure, models = measured.measures[metric], measured.models()
    segments = list(names or measured.segments(metric))[:MOST_IN_A_CHART]
    factor = 100 if measure.kind == "rate" else 1

    def scaled(model: str | None, segment: str | None) -> Estimate | None:
        one = measured.estimates.get((metric, model, segment))
        return one and replace(one, value=one.value * factor, low=one.low * factor, high=one.high * factor)

    series = {str(model): [scaled(model, segment) for segment in segments] for model in models}
    if not segments:
        series, segments = {"": [scaled(model, None) for model in models]}, list(map(str, models))
    axis = f"{measure.title} (%)" if factor == 100 else measure.title
    draw = partial(forest, series=series, names=segments, axis_label=axis)
    return Figure(caption, draw, forest_size(max(2, len(segments)), len(series)))


def bars(caption: str, counts: Mapping[str, int], axis_label: str) -> Figure:
    names = list(counts)[:MOST_IN_A_CHART]

    def draw(ax: "Axes") -> None:
        ax.bar_label(ax.barh(range(len(names)), [counts[name] for name in names], color=COLOURS[0]), padding=3)
        ax.set_yticks(range(len(names)), [label(name) for name in names])
        ax.set(xlabel=axis_label, ylim=(len(names) - 0.4, -0.6), xlim=(0, max(1, *counts.values()) * 1.1))
        ax.locator_params(axis="x", integer=True)
        ax.tick_params(axis="y", length=0)

    return Figure(caption, draw, forest_size(max(2, len(names)), 1))


def files_section(result: Result) -> Section:
    files = [f"{one['action']}: {one['path']}" for one in result.details["files"]]
    return Section("Files", [Bullets(files)] if files else [])


def comparison_section(measured: Measured, heading: str, full: bool) -> Section:
    """A terminal gets the segments' comparisons only where they are clear."""
    chosen = [one for one in measured.comparisons if full or one.segment is None or one.verdict != "inconclusive"]
    if not chosen:
        return Section("Comparisons")
    header = ["Measure", heading, "Conditions", "Difference or ratio", "p (Holm)", "The first is", "Test"]
    rows = [_comparison_row(measured.measures[one.metric], one) for one in chosen]
    kept = [at for at in range(len(header)) if (at != 1 or any(one.segment for one in chosen)) and (at != 6 or full)]
    table = Table([header[at] for at in kept], [[row[at] for at in kept] for row in rows], 2 + (1 in kept))
    hidden = len(measured.comparisons) - len(chosen)
    rest = [Paragraph(f"{hidden:,} more are inconclusive. They are in --report and --format json.")] if hidden else []
    return Section("Comparisons", [table, *rest])


def _comparison_row(measure: Measure, one: Comparison) -> list[Cell]:
    conditions = f"{one.a} {'/' if measure.kind == 'time' else '−'} {one.b}"
    p_value = p_text(one.p_value if one.p_adjusted is None else one.p_adjusted).removeprefix("p ").removeprefix("= ")
    difference = shown(measure, one.difference)
    verdict = "not clearly different" if one.verdict == "inconclusive" else one.verdict
    return [measure.title, one_line(str(one.segment or "all")), conditions, difference, p_value, verdict, one.method]


def verdicts(measured: Measured) -> list[str]:
    """The comparisons over all segments, in words."""
    clear: dict[tuple[str, str], list[str]] = {}
    overall = [one for one in measured.comparisons if one.segment is None]
    for one in overall:
        if one.verdict != "inconclusive":
            pair = (one.a, one.b) if one.verdict == "better" else (one.b, one.a)
            clear.setdefault(pair, []).append(measured.measures[one.metric].in_a_sentence)
    said = [f"{quoted(a)} is ahead of {quoted(b)} on {joined(names)}." for (a, b), names in clear.items()]
    if overall and not said:
        return ["Overall the conditions cannot be told apart, which does not show that they are equal."]
    return [" ".join(said)] if said else []


def framed(result: Result, title: str, lead: Sequence[str], sections: Sequence[Section], full: bool) -> Document:
    """The document, with the checks and the account of what was read."""
    account = result.account
    checks = [f"{check.code}: {check.message}" for check in account.checks]
    left_out = [rows.text(None if full else _ROWS_IN_A_TERMINAL) for rows in account.left_out]
    taken = [
        f"{role}: {quoted(names) if isinstance(names, str) else _names(names, full)}"
        for role, names in account.columns.items()
    ]
    unused = [f"not used: {_names(account.unused, full)}"] if account.unused else []
    tables = [block for section in sections for block in section.blocks if isinstance(block, Table)]
    levels = {one.level for table in tables for row in table.rows for one in row if isinstance(one, Estimate)}
    notes = [*account.notes, *(f"Brackets hold {level * 100:g}% confidence intervals." for level in levels)]
    lists = {"Left out": left_out, "Columns": taken + unused, "Notes": notes}
    warnings = Section("Checks", [Bullets(checks)] if checks else [], is_warning=True)
    closing = [Section(name, [Bullets(items)] if items else []) for name, items in lists.items()]
    parts = [warnings, *sections, *closing] if full else [*sections, warnings, *closing]
    return Document(title, lead, [part for part in parts if part.blocks])


def _names(names: Sequence[str], full: bool) -> str:
    is_short = sum(map(len, names)) < 300
    return listing([one_line(name) for name in names], len(names) if full or is_short else 3)
