"""The cells and tables that the usability documents share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rich.cells import cell_len

from heldout.estimate import Estimate
from heldout.report.document import Block, Cell, Paragraph, Strips, TableBlock
from heldout.ux.measures import Measure, Measured

ROWS_IN_A_TERMINAL = 12
_MOST_SIDE_BY_SIDE = 3
_LONGEST_IN_A_COLUMN = 24


class Percent(Estimate):
    """Its numbers run from 0 to 100."""

    def texts(self) -> tuple[str, str, str]:
        decimals = 1 if self.high - self.low < 4 else 0
        ends = (self.value, self.low, self.high)
        value, low, high = ("undefined" if math.isnan(end) else f"{end:z.{decimals}f}%" for end in ends)
        return value, low, high


class Rounded(Estimate):
    """With no more decimals than the interval's width bears."""

    def texts(self) -> tuple[str, str, str]:
        width = self.high - self.low if self.high > self.low else abs(self.value)
        if not width >= 0.1:
            return super().texts()
        if width >= 100:
            decimals = 0
        elif abs(self.value) + width < 12:
            decimals = 2
        else:
            decimals = 1
        value, low, high = (f"{end:z,.{decimals}f}" for end in (self.value, self.low, self.high))
        return value, low, high


def scaled(found: Estimate, factor: float, plus: float = 0) -> Estimate:
    low, high = sorted([factor * found.low + plus, factor * found.high + plus])
    return replace(found, value=factor * found.value + plus, low=low, high=high)


def as_percent(share: Estimate) -> Estimate:
    return Percent(**vars(scaled(share, 100)))


def shown(measure: Measure, found: Estimate) -> Estimate:
    return as_percent(found) if measure.kind == "rate" else Rounded(**vars(found))


def cell(measured: Measured, metric: str, model: str | None = None, segment: str | None = None) -> Cell:
    found = measured.estimates.get((metric, model, segment))
    return "-" if found is None or math.isnan(found.value) else shown(measured.measures[metric], found)


def value_text(content: Cell) -> str:
    return content if isinstance(content, str) else content.texts()[0]


def one_line(text: str) -> str:
    return " ".join(text.split())


def aside(*sentences: str) -> list[Block]:
    return [Paragraph(" ".join(filter(None, sentences)), is_aside=True)] if any(sentences) else []


def shortened(table: TableBlock, full: bool, most: int = ROWS_IN_A_TERMINAL) -> list[Block]:
    if full or len(table.rows) <= most:
        return [table]
    rest = f"The other {len(table.rows) - most:,} are in --all and --report."
    return [replace(table, rows=table.rows[:most]), *aside(rest)]


def by_condition(header: Sequence[str], rows: Sequence[Sequence[Cell]], drawn: int) -> TableBlock:
    """The second column names the condition, and goes if there is only one. Column `drawn` gets strips."""
    conditions = {str(row[1]) for row in rows}
    if len(conditions) > 1 and _are_short(conditions):
        names = ["" if at and row[0] == rows[at - 1][0] else row[0] for at, row in enumerate(rows)]
        cells = [[name, *row[1:]] for name, row in zip(names, rows, strict=True)]
        return TableBlock(header, cells, 2, strips=Strips(drawn))
    # Only a table's first column can wrap.
    cells = [[f"{row[0]}: {row[1]}" if len(conditions) > 1 else row[0], *row[2:]] for row in rows]
    return TableBlock([header[0], *header[2:]], cells, strips=Strips(drawn - 1))


def _are_short(names: Iterable[str | None]) -> bool:
    return all(cell_len(str(name)) <= _LONGEST_IN_A_COLUMN for name in names)


def _sizes(measured: Measured, keys: Sequence[tuple[str, str | None, str | None]]) -> str:
    """One number if all agree."""
    sizes = [f"{found.n:,}" if (found := measured.estimates.get(key)) else "0" for key in keys]
    return ", ".join(sizes if len(set(sizes)) > 1 else sizes[:1])


def side_by_side(measured: Measured, heading: str, rows: Sequence[tuple[str, str, str | None]]) -> TableBlock:
    """Each row is a name, a metric and a segment. A few conditions get a column each, and more get rows."""
    models = measured.models()
    if len(models) > _MOST_SIDE_BY_SIDE or not _are_short(models):
        return replace(one_under_another(measured, heading, rows), strips=None)
    cells: list[list[Cell]] = [
        [
            one_line(name),
            *(cell(measured, metric, model, segment) for model in models),
            _sizes(measured, [(metric, model, segment) for model in models]),
        ]
        for name, metric, segment in rows
    ]
    return TableBlock(
        [heading, *(one_line(str(model)) if len(models) > 1 else "Value" for model in models), "n"], cells
    )


def one_under_another(measured: Measured, heading: str, rows: Sequence[tuple[str, str, str | None]]) -> TableBlock:
    """The same rows, with a line for each condition, so that estimates on one scale can share an axis."""
    cells: list[list[Cell]] = [
        [
            one_line(name),
            one_line(str(model)),
            cell(measured, metric, model, segment),
            _sizes(measured, [(metric, model, segment)]),
        ]
        for name, metric, segment in rows
        for model in measured.models()
    ]
    return by_condition([heading, "Condition", "Value", "n"], cells, 2)


def overall_rows(measured: Measured, metrics: Sequence[str]) -> list[tuple[str, str, None]]:
    return [(measured.measures[name].title, name, None) for name in metrics]


def on_one_scale(
    measured: Measured, heading: str, rows: Sequence[tuple[str, str, str | None]], full: bool
) -> TableBlock:
    return (one_under_another if full or len(measured.models()) == 1 else side_by_side)(measured, heading, rows)
