"""Tries a user's formula over a tally when it is declared, as a slip in its axes would spoil intervals unseen."""

from collections.abc import Callable
from typing import Any

import numpy as np

from heldout.arrays import Array, ratio
from heldout.errors import InputError
from heldout.metrics.kinds import Proportion
from heldout.metrics.tallies.confusion import Confusion, Margins
from heldout.words import quoted

_MOST_CLASSES_TRIED = 20
_BATCH = (23, 29)  # as replicates and segments lie side by side; no number of classes that is tried


def label_formula_facts(formula: Callable[..., Any], name: str) -> dict[str, bool]:
    """The facts of a LabelMetric that its formula shows. It may be written for just one number of classes."""
    for size in (3, 2, *range(4, _MOST_CLASSES_TRIED)):
        counts = np.random.default_rng(0).integers(1, 50, (*_BATCH, size * size)).astype(np.float64)
        try:
            alone = _values(formula, _margins(counts[0, 0], size))
        except (ValueError, IndexError):
            continue
        try:
            together = _values(formula, _margins(counts, size))
        except (ValueError, IndexError, TypeError):
            together = np.empty(0)
        has_right_shape = together.shape in {(*_BATCH, 1, size), (*_BATCH, 1, 1)}
        if not has_right_shape or not np.allclose(together[0, 0], alone, equal_nan=True):
            raise InputError(
                f"The formula {quoted(name)} must keep every axis of its counts, as segments and resamples lie along "
                "the first ones and classes along the last. Sum over classes with c.over_classes(...), and pass "
                "axis=-1, keepdims=True to other reductions."
            )
        return {"nudges_singly": True} | ({"per_class": False} if together.shape[-1] == 1 else {})
    return {"nudges_singly": True}


def _margins(counts: Array, size: int) -> Margins:
    return Confusion(np.arange(size * size), counts, size, 1).margins


def _values(formula: Callable[..., Any], margins: Margins) -> Array:
    result = formula(margins)
    return ratio(*result) if isinstance(result, Proportion) else np.asarray(result)


def require_elementwise(formula: Callable[..., Any], name: str, n_terms: int) -> None:
    means = np.random.default_rng(0).uniform(0.1, 0.9, (n_terms, 5))
    with np.errstate(all="ignore"):
        together, alone = np.asarray(formula(*means)), np.asarray(formula(*means[:, :1]))
    if together.shape != (5,) or not np.allclose(together[:1], alone, equal_nan=True):
        raise InputError(
            f"The formula {quoted(name)} gets each term's mean, with one for each segment or resample side by side. "
            "It must work element by element, and not average them again."
        )
