"""A Document as Markdown."""

import re

from heldout.report.document import Block, Bullets, Document, Paragraph, References, TableBlock
from heldout.words import printable

# An underscore within a word, as in roc_auc, is not emphasis, and stays readable.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|#&~$!]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?![\d.])|(?<=^\d)[.)](?= )|:(?=//)|(?<=www)\.|@"
)


def as_markdown(document: Document) -> str:
    parts = [f"# {_escaped(document.title)}", *map(_escaped, document.lead)]
    if document.facts:
        parts.append("\n".join(f"- **{_escaped(name)}:** {_escaped(text)}" for name, text in document.facts.items()))
    for section in document.sections:
        if blocks := list(filter(None, map(_block, section.blocks))):
            parts += [f"## {_escaped(section.title)}", *blocks]
    return "\n\n".join(parts)


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text)).replace(r"\<", "&lt;")


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return _escaped(block.text)
    if isinstance(block, Bullets | References):
        return "\n".join(f"- {_escaped(item)}" for item in block.items)
    if not isinstance(block, TableBlock):
        return ""
    header, *body = (list(map(_escaped, row)) for row in block.texts())
    rule = ["---" if block.is_text(column) else "---:" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))
