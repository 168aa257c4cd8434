"""A Document as plain text for a terminal."""

import shutil
import textwrap
from collections.abc import Iterator

from rich.cells import cell_len

from heldout.report.document import Block, Bullets, Document, Paragraph, TableBlock
from heldout.words import printable

_WIDEST_PROSE = 110
_GAP = "   "


def as_text(document: Document) -> str:
    width = shutil.get_terminal_size((120, 24)).columns
    parts = [_wrapped(text, width) for text in (document.title, *document.lead)]
    for section in document.sections:
        if blocks := "\n\n".join(filter(None, (_block(block, width) for block in section.blocks))):
            parts.append(f"{printable(section.title)}\n{blocks}")
    return "\n\n".join(parts)


def _wrapped(text: str, width: int, first: str = "") -> str:
    wrapper = textwrap.TextWrapper(min(width, _WIDEST_PROSE), first, " " * len(first))
    wrapper.break_on_hyphens = wrapper.break_long_words = False
    return wrapper.fill(printable(text))


def _block(block: Block, width: int) -> str:
    if isinstance(block, Paragraph):
        return _wrapped(block.text, width)
    if isinstance(block, Bullets):
        return "\n".join(_wrapped(item, width, "- ") for item in block.items)
    return "\n\n".join(_table_pages(block, width)) if isinstance(block, TableBlock) else ""


def _table_pages(table: TableBlock, width: int) -> Iterator[str]:
    """Columns that do not fit go into further tables, so that no number is cut or wrapped."""
    rows = [list(map(printable, row)) for row in table.texts()]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    naming = list(range(table.labels))
    pages = [list(naming)]
    for column in range(table.labels, len(widths)):
        used = sum(widths[shown] + len(_GAP) for shown in pages[-1])
        if len(pages[-1]) > table.labels and used + widths[column] > width:
            pages.append(list(naming))
        pages[-1].append(column)

    def padded(text: str, column: int) -> str:
        padding = " " * (widths[column] - cell_len(text))
        return text + padding if column < table.labels else padding + text

    for page in pages:
        lines = [_GAP.join(padded(row[column], column) for column in page).rstrip() for row in rows]
        yield "\n".join([lines[0], _GAP.join("-" * widths[column] for column in page), *lines[1:]])
