"""Drawing classifiers of which only two rates are known."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.report.plots.kinds import drawn
from heldout.report.plots.roc_space import roc_space_figure
from heldout.words import listing, name_words, quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_EXAMPLE = 'as in {"A": (0.1, 0.8), "B": (0.3, 0.9)}'
_RATES = ("fpr", "tpr")


def roc_space(points: Mapping[str, ArrayLike], ax: Axes | None = None) -> Axes:
    """Draw classifiers in ROC space from their two rates alone.

    Each is a named point. Those on the convex hull are filled. Those under it are hollow, and are not the best at
    any costs or class shares. Rates have no interval: for that, give the counts to `from_confusion`.

    Parameters
    ----------
    points : mapping
        From each model's name to its false positive rate and its true positive rate, in that order, from 0 to 1.
        A pair may also be a mapping with the keys "fpr" and "tpr".
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes, with the points, the convex hull and the line of chance. Their `figure` can be saved.

    Raises
    ------
    InputError
        If a model has not exactly two rates, or a rate is not from 0 to 1.

    See Also
    --------
    from_confusion : Measure classifiers from their confusion matrices.

    References
    ----------
    Provost and Fawcett (2001). Robust classification for imprecise environments. Machine Learning 42, 203.

    Examples
    --------
    >>> import heldout
    >>> ax = heldout.roc_space({"A": (0.1, 0.6), "B": (0.25, 0.6), "C": (0.4, 0.9)})
    >>> sorted(text.get_text() for text in ax.texts)
    ['A', 'B', 'C']
    >>> ax.figure.savefig("roc.png")
    """
    return drawn(roc_space_figure(*_checked_points(points)), ax)


def _checked_points(points: object) -> tuple[list[str], Array, Array]:
    """The names, the false positive rates and the true positive rates."""
    if not isinstance(points, Mapping) or not points:
        raise InputError(f"Map each model's name to its false and true positive rates, {_EXAMPLE}.")
    if rates := [name for name in points if "".join(name_words(str(name))) in _RATES]:
        raise InputError(f"The keys must be models, not rates such as {listing(rates)}. Write them {_EXAMPLE}.")
    fpr, tpr = np.array([_pair(name, pair) for name, pair in points.items()]).T
    return list(map(str, points)), fpr, tpr


def _pair(name: object, given: object) -> Array:
    if hasattr(given, "items"):  # a mapping, or a row of a pandas frame
        by_name = {str(key).lower(): rate for key, rate in given.items()}
        given = [by_name[rate] for rate in _RATES] if by_name.keys() == set(_RATES) else given
    try:
        pair = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError):
        pair = np.empty(0)
    if pair.shape != (2,):
        others = " For a confusion matrix, use from_confusion, and for a whole curve, score." if pair.ndim == 2 else ""
        raise InputError(f"{quoted(name)} needs two numbers, its false and true positive rates, {_EXAMPLE}.{others}")
    if not ((pair >= 0) & (pair <= 1)).all():
        remedy = " If they are percentages, divide them by 100." if ((pair >= 0) & (pair <= 100)).all() else ""
        raise InputError(f"Rates lie from 0 to 1, but {quoted(name)} has {pair[0]:g} and {pair[1]:g}.{remedy}")
    return pair
