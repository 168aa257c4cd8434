"""A report as plain data. Every string in it is text, never markup; each format does its own escaping."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from heldout.estimate import Estimate

if TYPE_CHECKING:
    import matplotlib.axes

Axes: TypeAlias = "matplotlib.axes.Axes"
Draw = Callable[[Axes], object]
Cell = str | Estimate


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class TableBlock:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    labels: int = 1  # how many leading columns name the row; the others hold numbers
    is_drawn: bool = False  # a figure beside it shows the same, so a page leaves it out

    def texts(self) -> list[list[str]]:
        """The header and the rows."""
        return [list(map(cell_text, row)) for row in (self.header, *self.rows)]


@dataclass(frozen=True)
class Figure:
    """Only HTML draws it."""

    caption: str
    draw: Draw
    size: tuple[float, float] = (4.4, 3.6)  # in inches; labels and legends may add to it
    title: str = ""  # stands in for the caption when it is drawn alone


Block = Paragraph | Bullets | TableBlock | Figure


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block] = ()
    is_warning: bool = False

    @property
    def short_title(self) -> str:
        return re.split(r", | \(", self.title)[0]


@dataclass(frozen=True)
class Document:
    title: str
    lead: Sequence[str]  # what was done, and the verdict
    sections: Sequence[Section]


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
