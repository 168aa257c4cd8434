"""Draws a Figure into the bytes of a file."""

import io
import re
import warnings
from typing import Literal, NamedTuple

import matplotlib.figure
import matplotlib.style
from matplotlib.text import Text
from rich.cells import cell_len

from heldout.hints import Json
from heldout.report.document import Figure
from heldout.report.plots.style import finish
from heldout.writing.contents import MAKER

# In SVG, text stays text, so the reader's browser supplies letters that no installed font has. Journals refuse a PDF
# with Type 3 fonts.
_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "heldout", "pdf.fonttype": 42}
_SETTINGS |= {"font.size": 9, "axes.unicode_minus": True}
_OPTIONS: dict[str, Json] = {
    "svg": {"dpi": 150, "metadata": dict.fromkeys(("Creator", "Date", "Format", "Type"))},
    "pdf": {"dpi": 300, "metadata": {"Creator": MAKER, "CreationDate": None}},
    "png": {"dpi": 300},
}
_NO_GLYPH = re.compile("Glyph .* missing from|Matplotlib currently does not support")
_PADDING = 0.12  # in inches


class Image(NamedTuple):
    """Its size is in inches. `lacks_letters` says that no installed font has some of them."""

    data: bytes
    width: float
    height: float
    lacks_letters: bool


def as_image(figure: Figure, kind: Literal["svg", "pdf", "png"]) -> Image:
    written = io.BytesIO()
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _NO_GLYPH.pattern)
        page = matplotlib.figure.Figure(figure.size, dpi=_OPTIONS[kind]["dpi"])
        ax = page.add_axes((0.14, 0.14, 0.82, 0.82))
        figure.draw(ax)
        finish(ax)
        if any(cell_len(text.get_text()) > len(text.get_text()) for text in ax.findobj(Text)):
            matplotlib.rcParams["pdf.fonttype"] = 3  # Matplotlib embeds Noto's East Asian fonts wrongly as Type 42
        box = page.get_tightbbox().padded(_PADDING)
        page.savefig(written, format=kind, bbox_inches=box, **_OPTIONS[kind])
    others = [warning for warning in caught if not _NO_GLYPH.match(str(warning.message))]
    for warning in others:
        warnings.warn(warning.message, stacklevel=2)
    return Image(written.getvalue(), box.width, box.height, len(others) < len(caught))
