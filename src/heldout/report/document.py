"""A report as plain data. Every string in it is text, never markup; each format does its own escaping."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from heldout.estimate import Estimate

if TYPE_CHECKING:
    import matplotlib.axes

Axes: TypeAlias = "matplotlib.axes.Axes"
Draw = Callable[[Axes], object]
Cell = str | Estimate


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_aside: bool = False  # small print, such as how to read the table above it


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class References:
    """The works that a methods paragraph cites, each as a whole entry."""

    items: Sequence[str]


class Strips(NamedTuple):
    """A column of estimates that a page or a terminal also draws, on one axis. `mark` gets an upright line."""

    column: int
    mark: float | None = None


@dataclass(frozen=True)
class TableBlock:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    labels: int = 1  # how many leading columns name the row; the others hold numbers
    remarks: int = 0  # how many last columns hold words, which may wrap
    is_drawn: bool = False  # a figure beside it shows the same, so a page leaves it out
    shades: Sequence[Sequence[float]] = ()  # from 0 to 1, for the first columns of numbers, as in a heat map
    strips: Strips | None = None
    has_meanings: bool = False  # its last column says what each row's name means

    def is_text(self, column: int) -> bool:
        return not self.labels <= column < len(self.header) - self.remarks

    def with_meanings_below(self) -> list["TableBlock | Paragraph"]:
        """As a note, where a column of them has no room."""
        if not self.has_meanings:
            return [self]
        rows, note = [row[:-1] for row in self.rows], " ".join(f"{row[0]}: {row[-1]}." for row in self.rows if row[-1])
        table = replace(self, header=self.header[:-1], rows=rows, remarks=self.remarks - 1, has_meanings=False)
        return [table, Paragraph(note, is_aside=True)] if note else [table]

    def texts(self) -> list[list[str]]:
        """The header and the rows."""
        return [list(map(cell_text, row)) for row in (self.header, *self.rows)]


@dataclass(frozen=True)
class Figure:
    """Text and Markdown leave it out."""

    caption: str
    draw: Draw
    size: tuple[float, float]  # in inches; labels and legends may add to it
    title: str = ""  # stands in for the caption when it is drawn alone


Block = Paragraph | Bullets | References | TableBlock | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block] = ()
    is_warning: bool = False
    is_folded: bool = False  # a detail, which a page shows on a click, and in print


class KeyNumber(NamedTuple):
    name: str
    value: Cell
    meaning: str = ""
    rival: str = ""  # what to hold it against, such as "Baseline: 0.705"


@dataclass(frozen=True)
class Document:
    """All but the sections make the first screen, which must give the answer by itself.

    Attributes
    ----------
    title
        What was measured.
    lead
        Paragraphs, of which the first is the verdict.
    facts
        Short answers by their headings, such as "Data" and "Threshold".
    key_numbers
        Up to four, which a page shows large. The sections hold them too, so other formats leave them out.
    """

    title: str
    lead: Sequence[str]
    sections: Sequence[Section]
    facts: Mapping[str, str] = field(default_factory=dict)
    key_numbers: Sequence[KeyNumber] = ()


def percent(level: float) -> str:
    return f"{level * 100:g}%"


def cell_parts(cell: Cell) -> tuple[str, str]:
    """A cell's main text and, for an estimate, its interval."""
    if isinstance(cell, str):
        return cell, ""
    value, low, high = cell.texts()
    return value, "" if math.isnan(cell.low) else f"({low} to {high})"


def cell_text(cell: Cell) -> str:
    return " ".join(filter(None, cell_parts(cell)))
