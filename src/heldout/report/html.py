"""A Document as HTML that needs no network and runs no script. The markup is in document.html.jinja."""

import math
import re
from dataclasses import replace
from functools import cache
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

from heldout.report.document import Document, Figure, Paragraph, References, Section, TableBlock, cell_parts
from heldout.report.strips import axis_of
from heldout.version import __version__
from heldout.words import capitalised, printable

if TYPE_CHECKING:
    from jinja2 import Template

_OPTION_OR_CODE = re.compile(r"(?<![\w-])--[a-z][a-z-]*|^\[[a-z-]+\]")


def as_html(document: Document, *, is_page: bool = True) -> str:
    """A notebook takes a fragment in place of a page, so that its own colours stay as they are."""
    sections = [_without_twins(section) for section in document.sections if section.blocks]
    return _template().render(document=document, sections=sections, is_page=is_page)


def _without_twins(section: Section) -> Section:
    return replace(section, blocks=[block for block in section.blocks if not getattr(block, "is_drawn", False)])


@cache
def _template() -> "Template":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    loader = PackageLoader("heldout.report", "")
    jinja = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    jinja.trim_blocks = jinja.lstrip_blocks = jinja.keep_trailing_newline = True
    jinja.filters["text"] = lambda text: Markup(escape(printable(text)))
    jinja.filters["prose"] = lambda text: Markup(_prose(text))
    jinja.filters["share"] = "{:.1%}".format
    jinja.filters["capitalised"] = capitalised
    jinja.tests.update(instance=isinstance, known=math.isfinite)
    jinja.globals.update({kind.__name__: kind for kind in (Figure, Paragraph, References, TableBlock)})
    jinja.globals.update(axis_of=axis_of, cell_parts=cell_parts, svg=_svg, version=__version__)
    jinja.globals["figure_runs"] = lambda run: groupby(run, lambda block: isinstance(block, Figure))
    return jinja.get_template("document.html.jinja")


def _prose(text: str) -> str:
    marked = _OPTION_OR_CODE.sub(r"<code>\g<0></code>", escape(printable(text)))
    # Notebooks read a formula between two dollar signs, unless each has an element of its own.
    return marked.replace("$", "<span>$</span>")


def _svg(figure: Figure) -> tuple[str, float]:
    from heldout.report.plots.svg import as_svg  # Matplotlib takes half a second to import

    return as_svg(figure)
