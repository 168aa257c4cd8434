"""Keeps native thread pools from competing with parallel fits, or from changing their results."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache

from threadpoolctl import ThreadpoolController

_MOST_VALUES_FOR_ONE_THREAD = 200_000


@lru_cache(maxsize=1)
def _controller(modules_loaded: int) -> ThreadpoolController:
    """Finding the libraries takes milliseconds, so it is repeated only after an import."""
    return ThreadpoolController()


def native_threads(n_values: int, n_folds: int) -> AbstractContextManager[object]:
    """Limits that depend on the job and never on n_jobs, as the number of BLAS threads can change last digits."""
    if n_values > _MOST_VALUES_FOR_ONE_THREAD and n_folds == 1:
        return nullcontext()
    kinds = None if n_values <= _MOST_VALUES_FOR_ONE_THREAD else "blas"
    limit: AbstractContextManager[object] = _controller(len(sys.modules)).limit(limits=1, user_api=kinds)
    return limit
