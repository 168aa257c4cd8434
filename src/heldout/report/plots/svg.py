"""Draws a Figure as SVG to stand inside a page."""

import re

from heldout.report.document import Figure
from heldout.report.plots.image import as_image


def as_svg(figure: Figure) -> tuple[str, float]:
    """The drawing, and its width in inches."""
    image = as_image(figure, "svg")
    match = re.search(r'<svg [^>]*viewBox="([^"]*)"[^>]*>(.*)', image.data.decode(), re.DOTALL)
    assert match is not None
    body = re.sub(r'<g id="[^"]*"', "<g", match[2])  # every drawing has the same ids
    return f'<svg viewBox="{match[1]}">{body}', image.width
