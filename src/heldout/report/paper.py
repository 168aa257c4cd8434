"""Fits a Document's tables and figures to a printed page, for Word and LaTeX alike."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Literal, NamedTuple

import numpy as np
from rich.cells import cell_len

from heldout.arrays import Array
from heldout.estimate import Estimate
from heldout.report.document import (
    Bullets,
    Figure,
    Paragraph,
    References,
    Section,
    TableBlock,
    cell_parts,
    cell_text,
    percent,
)
from heldout.report.plots.estimates import MOST_LINES, forest_figure
from heldout.report.plots.image import as_image
from heldout.words import printable

TEXT_WIDTH, _TALLEST_FIGURE = 6.27, 8.0  # in inches, on A4 with margins of one
# A table's lengths are in digits of its 9-point type.
_LINE, _GAP, _NARROW = 97, 2.7, 10
_NARROWEST_TEXT, _LONGEST_NUMBER, _LONGEST_WORD = 18, 44, 24
_LETTER_CODE = 8  # what pdflatex prints for a letter that it lacks
_MOST_LINES_KEPT_TOGETHER = 30
_WIDER_THAN_A_DIGIT = {"MW…—@": 1, "A-HK-VX-Zmw%−+<>=&#_": 0.6, "bdhknpqu": 0.1, "()frst": -0.2, " .,:;il": -0.38}
_MINUS = re.compile(r"(?<![^\s(])-(?=\d|inf)")
_NO_FONT = " Boxes stand for letters that no installed font has: install one, such as Noto Sans CJK."


class PaperColumn(NamedTuple):
    """`share` is of the line's width, with the gaps at its sides. Unless it `wraps`, every cell fits on one line."""

    share: float
    is_text: bool
    wraps: bool


class PaperTable(NamedTuple):
    """The first row is the header. A cell is one or two lines. A table that `is_long` may run over pages."""

    caption: str
    columns: list[PaperColumn]
    rows: list[list[list[str]]]
    is_long: bool


class PaperFigure(NamedTuple):
    """`share` is of the line's width."""

    caption: str
    data: bytes
    share: float


PaperBlock = Paragraph | Bullets | References | PaperTable | PaperFigure


def paper_blocks(section: Section, kind: Literal["pdf", "png"]) -> Iterator[PaperBlock]:
    parts = (block.with_meanings_below() if isinstance(block, TableBlock) else [block] for block in section.blocks)
    for block in chain.from_iterable(parts):
        if isinstance(block, TableBlock):
            yield from _tables(block, section.title)
        elif isinstance(block, Figure):
            yield _figure(block, kind)
        elif isinstance(block, Paragraph) or block.items:
            yield block
    for block in section.blocks:  # last, so that a table's remarks stay under it
        if isinstance(block, TableBlock) and (figure := _strips_figure(block, section.title)):
            yield _figure(figure, kind)


def _strips_figure(table: TableBlock, title: str) -> Figure | None:
    """What a page draws within the table."""
    if table.strips is None or table.is_drawn or not 1 < len(table.rows) <= MOST_LINES:
        return None
    column, mark = table.strips
    named = zip(_row_names(table), table.rows, strict=True)
    lines = [(name, cell) for name, row in named if isinstance(cell := row[column], Estimate)]
    if len(lines) < 2:
        return None
    names, estimates = zip(*lines, strict=True)
    axis, line = table.header[column], "" if mark is None else f" The dashed line is at {mark:.3g}."
    caption, axis = (title, title) if axis == "Value" else (f"{title}: {axis}", axis)
    return forest_figure(f"{caption}.{line}", {axis: estimates}, names, axis, mark)


def _row_names(table: TableBlock) -> list[str]:
    """From as many labels as tell the rows apart. A table leaves out a first label that repeats the one above."""
    names: list[str] = []
    for row in table.rows:
        names.append(cell_text(row[0]) or (names[-1] if names else ""))
    for column in range(1, table.labels):
        if len(set(names)) < len(names):
            names = [f"{name}, {cell_text(row[column])}" for name, row in zip(names, table.rows, strict=True)]
    return names


def _figure(figure: Figure, kind: Literal["pdf", "png"]) -> PaperFigure:
    image = as_image(figure, kind)
    share = min(1, image.width / TEXT_WIDTH * min(1, _TALLEST_FIGURE / image.height))
    return PaperFigure(figure.caption + _NO_FONT * image.lacks_letters, image.data, share)


def _tables(table: TableBlock, caption: str) -> Iterator[PaperTable]:
    """If it is too wide, intervals go under their values. If it still is, it is cut, and each part has the labels."""
    flat, stacked = _cells(table, is_stacked=False), _cells(table, is_stacked=True)
    parts = _parts(_widths(table, stacked)[0], table.labels)
    cells = flat if all(_widths(table, flat)[0][part].sum() <= _LINE for part in parts) else stacked
    for number, part in enumerate(parts, 1):
        yield _fitted(table, cells, part, caption + f" (part {number} of {len(parts)})" * (len(parts) > 1))


def _parts(widths: Array, n_labels: int) -> list[list[int]]:
    """The fewest of about equal size. A narrow column, such as a count, stays with a wide one before it."""
    columns, is_narrow = list(range(len(widths))), widths < _NARROW
    starts = [at for at in columns[n_labels:] if at == n_labels or not is_narrow[at] or is_narrow[at - 1]]
    parts = [columns]
    while len(parts) < len(starts) and any(widths[part].sum() > _LINE for part in parts):
        cuts = [int(group[0]) for group in np.array_split(starts, len(parts) + 1)]
        parts = [columns[:n_labels] + columns[start:end] for start, end in pairwise([*cuts, len(columns)])]
    return parts


def _fitted(table: TableBlock, cells: list[list[list[str]]], part: list[int], caption: str) -> PaperTable:
    """Each column gets the least that it needs, and the same share of what more it could use."""
    least, most = _widths(table, cells)[:, part]
    widths = least + (most - least) * np.clip((_LINE - least.sum()) / max((most - least).sum(), 1e-9), 0, 1)
    widths *= min(1, _LINE / widths.sum())
    columns = [
        PaperColumn(width / _LINE, _is_text(table, cells, at), is_short or any(row[at][1:] for row in cells))
        for at, width, is_short in zip(part, widths.tolist(), (widths < most - 0.01).tolist(), strict=True)
    ]
    rows = [[row[at] for at in part] for row in cells]
    n_lines = sum(max(map(_n_lines, row, widths)) for row in rows)
    return PaperTable(caption, columns, rows, n_lines > _MOST_LINES_KEPT_TOGETHER)


def _cells(table: TableBlock, *, is_stacked: bool) -> list[list[list[str]]]:
    rows = [[[printable(name) or _heading(table, at)] for at, name in enumerate(table.header)]]
    for row in table.rows:
        rows.append([])
        for column, cell in enumerate(row):
            parts = [printable(part) for part in cell_parts(cell) if part]
            parts = parts if table.is_text(column) else [_MINUS.sub("−", part) for part in parts]
            rows[-1].append(parts if is_stacked and parts else [" ".join(parts)])
    return rows


def _heading(table: TableBlock, column: int) -> str:
    """For a column that has none."""
    levels = (cell.level for row in table.rows if isinstance(cell := row[column], Estimate))
    return next((f"value ({percent(level)} CI)" for level in levels), "")


def _widths(table: TableBlock, cells: list[list[list[str]]]) -> Array:
    """The least that each column can do with, and the most that it can use."""
    widths = []
    for at, ([name], *body) in enumerate(zip(*cells, strict=True)):
        longest = max(map(_cell_width, body), default=0)
        words = {word for cell in ([name], *body) for line in cell for word in line.split()}
        of_words = min(_LONGEST_WORD, max(map(_width, words), default=0))
        of_words = max(of_words, _LETTER_CODE) if any(re.search(r"[^\0-ſ−]", word) for word in words) else of_words
        least = min(longest, _NARROWEST_TEXT) if _is_text(table, cells, at) else longest
        widths.append((max(least, of_words), max(min(longest, _LINE), _width(name), of_words)))
    return np.array(widths, np.float64).T + _GAP


def _is_text(table: TableBlock, cells: list[list[list[str]]], column: int) -> bool:
    return table.is_text(column) or any(_cell_width(row[column]) > _LONGEST_NUMBER for row in cells[1:])


def _n_lines(cell: Sequence[str], width: float) -> int:
    return sum(max(1, math.ceil(_width(line) / max(1, width - _GAP) - 0.01)) for line in cell)


def _cell_width(cell: Sequence[str]) -> float:
    return max(map(_width, cell))


def _width(text: str) -> float:
    """A little more than Times or Latin Modern needs."""
    extras = (extra * len(re.findall(f"[{letters}]", text)) for letters, extra in _WIDER_THAN_A_DIGIT.items())
    return cell_len(text) + sum(extras) + 0.2
