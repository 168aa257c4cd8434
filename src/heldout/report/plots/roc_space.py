"""Classifiers as named points in ROC space, with their convex hull (Provost and Fawcett, 2001)."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len

from heldout.arrays import Array
from heldout.hints import Json
from heldout.metrics.curves import convex_hull
from heldout.report.document import Axes, Figure
from heldout.report.plots.style import COLOURS, GREY, SQUARE, label, reference_line, unit_axes

ROC_AXES = ("False positive rate (1 − specificity)", "True positive rate (recall)")
_ROUNDING = 1e-9
# Lengths are in points. Angles start below and to the right, as the hull runs above and to the left of most points.
_ANGLES = np.radians(np.arange(-45, 315, 15))
_DISTANCES = (7, 15, 26, 38, 52, 68, 86, 106)
_MARKER_RADIUS, _PADDING = 3.5, 1
_ALONG = np.linspace(0, 1, 32)[:, None, None]
_LEADER: Json = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 3, "patchA": None}


def roc_space_figure(names: Sequence[str], fpr: Array, tpr: Array) -> Figure:
    def draw(ax: Axes) -> None:
        reference_line(ax, *hull_line(fpr, tpr), "convex hull", "--")
        reference_line(ax, [0, 1], [0, 1], "chance")
        is_on = on_hull(fpr, tpr)
        kinds = {"on the hull": (is_on, COLOURS[0], COLOURS[0]), "under the hull": (~is_on, COLOURS[1], "white")}
        for name, (shown, edge, face) in kinds.items():
            if shown.any():
                ax.plot(fpr[shown], tpr[shown], "o", color=edge, markerfacecolor=face, label=name, clip_on=False)
        unit_axes(ax, *ROC_AXES)
        name_points(ax, names, fpr, tpr)

    return Figure("ROC space. A model under the convex hull is not the best at any costs.", draw, SQUARE)


def hull_line(fpr: Array, tpr: Array) -> tuple[Array, Array]:
    corners = convex_hull(fpr, tpr)
    return np.r_[0, fpr[corners], 1], np.r_[0, tpr[corners], 1]


def on_hull(fpr: Array, tpr: Array) -> Array:
    return np.asarray((fpr == 0) | (tpr >= np.interp(fpr, *hull_line(fpr, tpr)) - _ROUNDING))


def name_points(ax: Axes, names: Sequence[object], x: ArrayLike, y: ArrayLike) -> None:
    """Writes each name beside its point, clear of the other names, the points and, if it can be, the lines.

    Call it last, once the limits are set. Names are users' own text, not yet through `label`. One that had to move
    away gets a line to its point, and a point that is not finite gets no name.
    """
    data = np.column_stack([x, y]).astype(np.float64)
    shown = np.flatnonzero(np.isfinite(data).all(axis=1))
    points, lines = _in_points(ax, data[shown]), _dots_of_lines(ax)
    frame = np.array(ax.bbox.extents) * 72 / ax.figure.dpi
    markers = np.hstack([points - _MARKER_RADIUS, points + _MARKER_RADIUS])
    angle, distance = (np.ravel(part) for part in np.meshgrid(_ANGLES, _DISTANCES))
    offsets = np.column_stack([np.cos(angle), np.sin(angle)]) * distance[:, None]
    sides = np.round(offsets / distance[:, None]).astype(int)
    taken, leaders = np.empty((0, 4)), np.empty((0, 2))
    crowding = _inside(np.hstack([points - 30, points + 30]), points).sum(axis=1)
    for at in np.argsort(-crowding, kind="stable"):  # those with the least room choose first
        text, point = label(names[shown[at]]), points[at]
        size = _size(ax, text)
        corner = point + offsets + (sides - 1) / 2 * size
        boxes = np.hstack([corner - _PADDING, corner + size + _PADDING])
        paths = point + _ALONG * offsets
        in_the_way = np.vstack([taken, markers[~_inside(markers, point[None])[:, 0]]])
        crossed = _inside(in_the_way, paths.reshape(-1, 2)).reshape(-1, *paths.shape[:2]).any(axis=1)
        is_outside = ((boxes[:, :2] < frame[:2]) | (boxes[:, 2:] > frame[2:])).any(axis=1)
        cost = distance + 1000 * _overlaps(boxes, taken).sum(axis=1) + 300 * _overlaps(boxes, markers).sum(axis=1)
        cost += 900 * is_outside + 60 * (crossed.sum(axis=0) + _inside(boxes, leaders).any(axis=1))
        best = int((cost + 12 * _inside(boxes, lines).any(axis=1)).argmin())
        taken, leaders = np.vstack([taken, boxes[best]]), np.vstack([leaders, paths[:, best]])
        _write(ax, text, data[shown[at]], offsets[best], sides[best], has_leader=distance[best] > _DISTANCES[0])


def _write(ax: Axes, text: str, point: Array, offset: Array, side: Array, *, has_leader: bool) -> None:
    across, up = side.tolist()
    place: Json = {"ha": ("center", "left", "right")[across], "va": ("center", "bottom", "top")[up]}
    leader = _LEADER | {"relpos": ((1 - across) / 2, (1 - up) / 2)} if has_leader else None
    written = ax.annotate(
        text, tuple(point), tuple(offset), textcoords="offset points", size="small", arrowprops=leader, **place
    )
    written.set_in_layout(False)  # or the axes would shrink, and the names collide after all


def _in_points(ax: Axes, data: Array) -> Array:
    return np.asarray(ax.transData.transform(data) * 72 / ax.figure.dpi)


def _size(ax: Axes, text: str) -> Array:
    probe = ax.text(0, 0, text, size="small")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of letters that only the fonts which are added later have
        width, height = np.array(probe.get_window_extent().size) * 72 / ax.figure.dpi
    probe.remove()
    return np.array([width if text.isascii() else max(width, 0.55 * height * cell_len(text)), height])


def _dots_of_lines(ax: Axes) -> Array:
    """Dots about three points apart, along every line."""
    dots = [np.empty((0, 2))]
    for line in ax.get_lines():
        if line.get_linestyle() != "None":
            path = _in_points(ax, np.asarray(line.get_xydata(), dtype=np.float64))
            length = np.r_[0, np.nan_to_num(np.linalg.norm(np.diff(path, axis=0), axis=1)).cumsum()]
            steps = np.linspace(0, length[-1], min(1000, int(length[-1] / 3)))
            dots += [np.column_stack([np.interp(steps, length, axis) for axis in path.T])] if len(steps) else []
    return np.vstack(dots)


def _inside(boxes: Array, dots: Array) -> Array:
    """By box and dot. A box is its left, bottom, right and top."""
    return _overlaps(boxes, np.hstack([dots, dots]))


def _overlaps(boxes: Array, others: Array) -> Array:
    return np.asarray(((boxes[:, None, :2] < others[:, 2:]) & (others[:, :2] < boxes[:, None, 2:])).all(axis=2))
