"""The look that all plots share."""

from functools import cache

from numpy.typing import ArrayLike
from rich.cells import cell_len, chop_cells

from heldout.hints import Json
from heldout.report.document import Axes
from heldout.report.wrapping import wrapped
from heldout.words import printable

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's, which people with any common colour blindness can tell apart."""
GREY = "#777777"
DASHED: Json = {"color": GREY, "linestyle": "--", "linewidth": 1}
SQUARE = (3.9, 3.7)  # in inches
_MARKERS = "osD^vPX"
_WIDE_SCRIPT_FONTS = (
    *("Noto Sans CJK KR", "Noto Sans CJK JP", "NanumGothic"),
    *("Malgun Gothic", "Microsoft YaHei", "Apple SD Gothic Neo", "Hiragino Sans", "Arial Unicode MS"),
)


def label(text: object, longest: int = 30) -> str:
    """A user's text, which Matplotlib must not read as a formula, in lines of at most `longest` letters."""
    lines = [part for line in wrapped(printable(text), longest) for part in chop_cells(line, longest)]
    shown = "\n".join(lines)
    # A legend would leave out a label that starts with an underscore.
    return ("\u200b" if shown.startswith("_") else "") + shown.replace("$", r"\$")


def point_style(position: int) -> Json:
    marker = _MARKERS[(position + position // len(COLOURS)) % len(_MARKERS)]
    return {"color": COLOURS[position % len(COLOURS)], "marker": marker}


def reference_line(ax: Axes, x: ArrayLike, y: ArrayLike, name: str, dashes: str = ":") -> None:
    ax.plot(x, y, color=GREY, linestyle=dashes, linewidth=1, zorder=1, label=name)


def unit_axes(ax: Axes, x: str, y: str) -> None:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel=x, ylabel=y)
    legend_below(ax)


def legend_below(ax: Axes) -> None:
    """Under the axis label, where it covers no data however long the names are."""
    from matplotlib.transforms import ScaledTranslation

    if names := ax.get_legend_handles_labels()[1]:
        columns = max(1, min(3, 56 // (max(cell_len(line) for name in names for line in name.split("\n")) + 6)))
        below = ax.transAxes + ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)
        place: Json = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        ax.legend(frameon=False, fontsize="small", ncols=columns, columnspacing=1.2, **place)


def finish(ax: Axes) -> None:
    """Drops the frame, and gives text that is not ASCII the fonts that have its letters."""
    from matplotlib.text import Text

    ax.spines[["top", "right"]].set_visible(False)
    for text in ax.findobj(Text):
        if not text.get_text().isascii():
            text.set_fontfamily([*text.get_fontfamily(), *_installed_fallbacks()])


@cache
def _installed_fallbacks() -> list[str]:
    from matplotlib.font_manager import get_font_names

    installed = set(get_font_names())
    return [name for name in _WIDE_SCRIPT_FONTS if name in installed]
