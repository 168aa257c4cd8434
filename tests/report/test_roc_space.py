from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy.spatial import ConvexHull

import heldout
from heldout.report.plots.roc_space import name_points


def drawn(points):
    return heldout.roc_space(points, Figure((5, 5)).subplots())


def line(ax, name):
    return next(line.get_xydata() for line in ax.get_lines() if line.get_label() == name)


@pytest.mark.parametrize("seed", range(5))
def test_the_hull_is_qhulls(seed):
    points = np.random.default_rng(seed).random((15, 2))
    ax = drawn({f"m{at}": point for at, point in enumerate(points)})
    corners = [at for at in sorted(ConvexHull([*points, (0, 0), (1, 1), (1, 0)]).vertices) if at < len(points)]
    assert line(ax, "on the hull").tolist() == points[corners].tolist()
    assert line(ax, "convex hull").tolist() == [[0, 0], *sorted(points[corners].tolist()), [1, 1]]
    assert len(line(ax, "under the hull")) == len(points) - len(corners)


def test_a_point_on_a_side_is_on_the_hull():
    ax = drawn({"a": (0.1, 0.5), "between": (0.2, 0.7), "b": (0.3, 0.9), "under": {"TPR": 0.69, "FPR": 0.2}})
    assert line(ax, "under the hull").tolist() == [[0.2, 0.69]]


def test_crowded_names_do_not_overlap():
    points = np.random.default_rng(0).uniform((0.03, 0.8), (0.15, 0.95), (12, 2))
    ax = drawn({f"classifier {at}": point for at, point in enumerate([*points, points[0]])})
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in ax.texts]
    assert len(boxes) == 13
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_an_undefined_point_has_no_name():
    ax = Figure().subplots()
    name_points(ax, ["a", "$b$"], [np.nan, 0.5], [0.5, 0.5])
    assert [text.get_text() for text in ax.texts] == [r"\$b\$"]


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([(0.1, 0.8)], "Map each model's name"),
        ({"fpr": (0.1, 0.2), "tpr": (0.6, 0.8)}, "keys must be models"),
        ({"A": (10, 80)}, "divide them by 100"),
        ({"A": (np.nan, 0.8)}, "Rates lie from 0 to 1"),
        ({"A": [[40, 10], [5, 45]]}, "use from_confusion"),
    ],
)
def test_other_input_is_refused(points, message):
    with pytest.raises(heldout.InputError, match=message):
        heldout.roc_space(points)
