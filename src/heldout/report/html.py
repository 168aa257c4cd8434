"""A Document as one HTML page that needs no network and runs no script."""

import re
from html import escape
from importlib.resources import files
from itertools import groupby

from heldout.report.document import Block, Bullets, Cell, Document, Figure, Paragraph, Section, TableBlock, cell_parts
from heldout.version import __version__
from heldout.words import printable

_LONG_LABEL = 20
_OPTION_OR_CODE = re.compile(r"(?<![\w-])--[a-z][a-z-]*|^\[[a-z-]+\]")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def as_html(document: Document) -> str:
    sections = [section for section in document.sections if section.blocks]
    links = "".join(f'<a href="#part-{n}">{_text(one.short_title)}</a> ' for n, one in enumerate(sections))
    parts = "\n".join(_section(one, f' id="part-{n}"') for n, one in enumerate(sections))
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{_text(document.title)}</title>
<style>{_style("page.css")}{_style("document.css")}</style>
</head>
<body>
<main class="heldout">
{_opening(document)}
{f"<nav>{links}</nav>" if len(sections) > 3 else ""}
{parts}
<footer>Made with heldout {__version__}</footer>
</main>
</body>
</html>"""


def as_fragment(document: Document) -> str:
    """For a notebook, whose own page and colours stay as they are."""
    parts = "\n".join(_section(section) for section in document.sections if section.blocks)
    return f'<style>{_style("document.css")}</style>\n<div class="heldout">{_opening(document)}\n{parts}</div>'


def _style(name: str) -> str:
    return files("heldout.report").joinpath(name).read_text("utf-8")


def _text(text: str) -> str:
    return escape(printable(text))


def _prose(text: str) -> str:
    # Notebooks read what stands between two dollar signs as a formula, unless the signs are in elements of their own.
    return _OPTION_OR_CODE.sub(r"<code>\g<0></code>", _text(text)).replace("$", "<span>$</span>")


def _opening(document: Document) -> str:
    lead = "".join(f"<p>{_prose(text)}</p>" for text in document.lead)
    return f"<h1>{_prose(document.title)}</h1>\n" + (f'<div class="lead">{lead}</div>' if lead else "")


def _section(section: Section, anchor: str = "") -> str:
    parts = []
    for are_figures, blocks in groupby(section.blocks, lambda block: isinstance(block, Figure)):
        run = "\n".join(map(_block, blocks))
        parts.append(f'<div class="figures">{run}</div>' if are_figures else run)
    kind = ' class="warning"' if section.is_warning else ""
    return f"<section{anchor}{kind}><h2>{_prose(section.title)}</h2>\n{''.join(parts)}</section>"


def _block(block: Block) -> str:
    if isinstance(block, Paragraph):
        return f"<p>{_prose(block.text)}</p>"
    if isinstance(block, Bullets):
        return f"<ul>{''.join(f'<li>{_prose(item)}</li>' for item in block.items)}</ul>" if block.items else ""
    return _table(block) if isinstance(block, TableBlock) else _figure(block)


def _table(table: TableBlock) -> str:
    def cell(content: Cell, column: int, tag: str) -> str:
        main, interval = cell_parts(content)
        kind = f' class="label{" long" * (len(main) > _LONG_LABEL)}"' if column < table.labels else ""
        return f"<{tag}{kind}>{_prose(main)}{interval and f' <small>{interval}</small>'}</{tag}>"

    header = "".join(cell(title, column, "th") for column, title in enumerate(table.header))
    rows = ("".join(cell(content, column, "td") for column, content in enumerate(row)) for row in table.rows)
    body = "\n".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="scroll"><table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table></div>'


def _figure(figure: Figure) -> str:
    from heldout.report.plots.svg import as_svg  # Matplotlib takes half a second to import

    drawing, inches = as_svg(figure)
    # A phone scrolls a wide drawing, as shrinking it further would make its text unreadable.
    size = f'style="--width: {inches * 6.5:.1f}rem"'
    picture = f'<div class="scroll" role="img" aria-label="{_text(figure.caption)}">{drawing}</div>'
    return f"<figure {size}>{picture}<figcaption>{_prose(figure.caption)}</figcaption></figure>"
