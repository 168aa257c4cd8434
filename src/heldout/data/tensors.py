"""Tensors of deep-learning libraries as NumPy arrays, without importing those libraries."""

from typing import TypeVar

import numpy as np

from heldout.arrays import Array

T = TypeVar("T")


def without_tensors(values: T) -> T | Array | list[Array]:
    """A tensor as an array, or a list of tensors as a list of arrays. Anything else is returned as it is.

    `detach` is looked up on the type, as a frame may have such a column. NumPy has no bfloat16, which PyTorch, JAX
    and TensorFlow have.
    """
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        return [np.asarray(without_tensors(item)) for item in values]
    if detach := getattr(type(values), "detach", None):
        tensor = detach(values).cpu()
        lacks_numpy_type = tensor.is_floating_point() and tensor.element_size() < 4
        return np.asarray((tensor.float() if lacks_numpy_type else tensor).numpy())
    if getattr(getattr(values, "dtype", None), "name", None) == "bfloat16":
        return np.asarray(values).astype(np.float32)
    return values
