"""A Document as plain text for a terminal."""

import shutil
from collections.abc import Mapping

from heldout.report.document import Block, Bullets, Document, Paragraph, References, Section, TableBlock
from heldout.report.text_table import table_text
from heldout.report.wrapping import wrapped
from heldout.words import printable

_USUAL_WIDTH, _WIDEST_PROSE = 80, 100


def as_text(document: Document) -> str:
    width = shutil.get_terminal_size((_USUAL_WIDTH, 24)).columns
    parts = [*(_prose(text, width) for text in (document.title, *document.lead)), _facts(document.facts, width)]
    parts += [_section(section, width) for section in document.sections]
    return "\n\n".join(filter(None, parts))


def _section(section: Section, width: int) -> str:
    """Small print stays with what it is about."""
    body = ""
    for block in section.blocks:
        if text := _block(block, width):
            body += ("\n" if not body or getattr(block, "is_aside", False) else "\n\n") + text
    return body and (_prose(section.title, width) + body).lstrip("\n")


def _prose(text: str, width: int, first: str = "") -> str:
    lines = wrapped(printable(text), min(width, _WIDEST_PROSE) - len(first))
    return first + f"\n{' ' * len(first)}".join(lines)


def _facts(facts: Mapping[str, str], width: int) -> str:
    indent = max(map(len, facts), default=0) + 2
    return "\n".join(_prose(text, width, heading.ljust(indent)) for heading, text in facts.items())


def _block(block: Block, width: int) -> str:
    if isinstance(block, Paragraph):
        return _prose(block.text, width)
    if isinstance(block, Bullets | References):
        return "\n".join(_prose(item, width, "- ") for item in block.items)
    return table_text(block, width) if isinstance(block, TableBlock) else ""
