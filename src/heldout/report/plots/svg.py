"""Draws a Figure as SVG to stand inside a page."""

import io
import re
import warnings

import matplotlib.figure
import matplotlib.style

from heldout.report.document import Figure
from heldout.report.plots.style import finish

# Text stays text, so the reader's browser supplies letters that no font on this machine has.
_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "heldout", "font.size": 9, "axes.unicode_minus": True}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def as_svg(figure: Figure) -> tuple[str, float]:
    """The drawing, and its width in inches."""
    written = io.StringIO()
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        ax = matplotlib.figure.Figure(figure.size).add_axes((0.14, 0.14, 0.82, 0.82))
        figure.draw(ax)
        finish(ax)
        page = ax.get_figure(root=True)
        assert page is not None
        page.savefig(written, format="svg", dpi=150, bbox_inches="tight", pad_inches=0.12, metadata=_NO_METADATA)
    found = re.search(r'<svg [^>]*viewBox="(0 0 ([\d.]+) [\d.]+)"[^>]*>(.*)', written.getvalue(), re.DOTALL)
    assert found is not None
    body = re.sub(r'<g id="[^"]*"', "<g", found[3])  # every drawing has the same ids
    return f'<svg viewBox="{found[1]}">{body}', float(found[2]) / 72
