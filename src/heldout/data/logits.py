"""Turns logits into probabilities, and keeps the log-odds that those would round away."""

import math

import numpy as np

from heldout import special
from heldout.arrays import Array
from heldout.blocks import in_blocks
from heldout.data.columns import to_numbers
from heldout.data.scores import matrix_kind
from heldout.errors import InputError

_MOST_CELLS_IN_DOUBLE_PRECISION = 2**26
_FEWEST_TO_SHOW_A_RANGE = 30


def require_logits(values: Array, *, sum_to_one: bool) -> None:
    """A second softmax leaves the labels as they are, and spoils every probability unseen."""
    first = values[:1000]
    if first.min() < 0 or first.max() > 1 or values.min() < 0 or values.max() > 1:
        return
    if sum_to_one:
        are_probabilities = matrix_kind(to_numbers(values, "y_score")) == "probabilities"
    else:
        are_probabilities = values.size >= _FEWEST_TO_SHOW_A_RANGE
    if are_probabilities:
        raise InputError("y_score holds probabilities already. Leave out logits=True (--logits).")


def sigmoid(log_odds: Array) -> Array:
    return np.asarray(special.expit(log_odds.astype(np.float64, copy=False)))


def softmax(logits: Array, truth: Array) -> tuple[Array, Array]:
    """The probabilities, and the log-odds of each row's true class. A large vocabulary's stay in single precision."""
    is_large = logits.size > _MOST_CELLS_IN_DOUBLE_PRECISION
    probabilities, log_odds = np.empty(logits.shape, np.float32 if is_large else np.float64), np.empty(len(logits))
    least = 0.8 * math.log(np.finfo(probabilities.dtype).tiny)

    def convert(rows: slice) -> None:
        block = logits[rows].astype(np.float64).clip(-1e300, 1e300)
        block -= block.max(axis=1, keepdims=True)
        true = np.arange(len(block)), truth[rows]
        of_truth = block[true]
        if block.min() < least:  # so that even the unlikeliest classes keep their order
            block = np.maximum(block, least) - np.log1p(np.maximum(least - block, 0))
        np.exp(block, out=block)
        np.divide(block, block.sum(axis=1, keepdims=True), out=probabilities[rows], casting="same_kind")
        block[true] = 0
        log_odds[rows] = of_truth - np.log(block.sum(axis=1).clip(min=np.finfo(float).tiny))

    in_blocks(convert, *logits.shape)
    return probabilities, log_odds
