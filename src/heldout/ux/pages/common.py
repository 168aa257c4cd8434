"""The parts that the usability documents share."""

from collections.abc import Sequence
from dataclasses import replace

from heldout.estimate import Estimate
from heldout.report.document import Block, Bullets, Cell, Document, Paragraph, Section, TableBlock
from heldout.ux.measures import Measure, Measured
from heldout.ux.result import Result
from heldout.words import listing, quoted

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


def shortened(table: TableBlock, full: bool, most: int = _ROWS_IN_A_TERMINAL) -> list[Block]:
    if full or len(table.rows) <= most:
        return [table]
    rest = Paragraph(f"The other {len(table.rows) - most:,} are in --report and --format json.")
    return [replace(table, rows=table.rows[:most]), rest]


def with_second_label(header: Sequence[str], rows: Sequence[Sequence[Cell]], *, is_needed: bool) -> TableBlock:
    """The second column goes where it would say the same on every row."""
    if is_needed:
        return TableBlock(header, rows, 2)
    return TableBlock([header[0], *header[2:]], [[row[0], *row[2:]] for row in rows])


def estimate_table(
    measured: Measured, metrics: Sequence[str], segments: Sequence[str | None] = (None,), heading: str = "Part"
) -> TableBlock:
    """A column for each metric, and one for its n where that is below the row's, as for the times of successes."""
    keys = [(model, segment) for segment in segments for model in measured.models()]
    sizes = {name: [one.n if (one := measured.estimates.get((name, *key))) else 0 for key in keys] for name in metrics}
    most = [max(row) for row in zip(*sizes.values(), strict=True)]
    columns: list[tuple[str, Sequence[Cell]]] = []
    if any(segments):
        columns.append((heading, [one_line(str(segment)) for _, segment in keys]))
    if len(measured.models()) > 1:
        columns.append(("Condition", [one_line(str(model)) for model, _ in keys]))
    labels = len(columns)
    columns.append(("n", [f"{n:,}" for n in most]))
    for name in metrics:
        columns.append((measured.measures[name].title, [cell(measured, name, *key) for key in keys]))
        if sizes[name] != most:
            columns.append(("its n", [f"{n:,}" for n in sizes[name]]))
    header, cells = zip(*columns, strict=True)
    return TableBlock(header, list(zip(*cells, strict=True)), labels)


def files_section(result: Result) -> Section:
    files = [f"{one['action']}: {one['path']}" for one in result.details["files"]]
    return Section("Files", [Bullets(files)] if files else [])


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
    tables = [block for section in sections for block in section.blocks if isinstance(block, TableBlock)]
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
