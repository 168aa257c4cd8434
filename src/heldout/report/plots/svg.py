"""Draws a Figure as SVG to stand inside a page."""

import io
import re
import warnings

import matplotlib.figure
import matplotlib.style

from heldout.report.document import Figure
from heldout.report.plots.style import finish

# Text stays text, so the reader's browser supplies letters that no installed font has.
_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "heldout", "font.size": 9, "axes.unicode_minus": True}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def as_svg(figure: Figure) -> tuple[str, float]:
    """The drawing, and its width in inches."""
    written = io.StringIO()
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        page = matplotlib.figure.Figure(figure.size)
        ax = page.add_axes((0.14, 0.14, 0.82, 0.82))
        figure.draw(ax)
        finish(ax)
        page.savefig(written, format="svg", dpi=150, bbox_inches="tight", pad_inches=0.12, metadata=_NO_METADATA)
    match = re.search(r'<svg [^>]*viewBox="(0 0 ([\d.]+) [\d.]+)"[^>]*>(.*)', written.getvalue(), re.DOTALL)
    assert match is not None
    body = re.sub(r'<g id="[^"]*"', "<g", match[3])  # every drawing has the same ids
    return f'<svg viewBox="{match[1]}">{body}', float(match[2]) / 72
