"""Grids of candidates."""

from collections.abc import Collection, Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone

from heldout.errors import InputError, unknown
from heldout.fitting.cloning import cloned
from heldout.fitting.models import BuiltIn, Candidate, named_models, own_name
from heldout.hints import Model

Options = Mapping[str, Collection[object]]


def grid(estimator: Model | str, parameters: Options | Iterable[Options]) -> dict[str, Any]:
    """Make a named model for each combination of parameters.

    Pass the result as the models of `evaluate`, `select` or `Tuned`. The order is kept, with the last parameter
    changing fastest, so list the simplest settings first if you choose with ``rule="one-se"``.

    Parameters
    ----------
    estimator : estimator or str
        A scikit-learn-compatible estimator, which is left as it is, or the name of a built-in model.
    parameters : mapping or list of mappings
        Each parameter's name, with a list of its values. A pipeline's are named as in ``"svc__C"``. Several mappings
        give one grid after another.

    Returns
    -------
    dict
        The unfitted models, under names that show their settings.

    Raises
    ------
    InputError
        If the estimator has no such parameter, or a parameter has no list of values.

    See Also
    --------
    Tuned : Chooses among such models inside each training set.

    Examples
    --------
    >>> from heldout import grid
    >>> from sklearn.linear_model import Ridge
    >>> list(grid(Ridge(), {"alpha": [10, 1]}))
    ['Ridge(alpha=10)', 'Ridge(alpha=1)']
    >>> list(grid("knn", [{"n_neighbors": [15, 5]}, {"weights": ["distance"]}]))
    ['knn(n_neighbors=15)', 'knn(n_neighbors=5)', 'knn(weights=distance)']
    """
    (base,) = named_models(estimator).values()
    models: dict[str, Candidate] = {}
    for options in [parameters] if isinstance(parameters, Mapping) else parameters:
        for name, values in options.items():
            if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
                raise InputError(f"The grid needs a list of values for {name}, but it has {values!r}.")
            if not isinstance(base, BuiltIn) and name not in base.get_params():
                raise unknown("parameter", name, base.get_params())
        for values in product(*options.values()):
            plain = (value.item() if isinstance(value, np.generic) else value for value in values)
            setting = dict(zip(options, plain, strict=True))
            shown = ", ".join(f"{name}={_short(value)}" for name, value in setting.items())
            label = f"{own_name(base)}({shown})"
            if label in models:
                label += f" #{len(models) + 1}"
            if isinstance(base, BuiltIn):
                models[label] = BuiltIn(base.name, base.parameters | setting)
            else:
                models[label] = cloned(base).set_params(**clone(setting, safe=False))
    return models


def _short(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return getattr(value, "__name__", " ".join(str(value).split()))
