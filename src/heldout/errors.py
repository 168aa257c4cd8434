"""The errors and warnings that heldout raises on purpose."""

import difflib
from collections.abc import Iterable

from heldout.words import listing, quoted


class InputError(ValueError):
    """The data or the options cannot be used.

    Parameters
    ----------
    message : str
        The cause, and what to do about it.

    Examples
    --------
    >>> import heldout
    >>> heldout.score([1, 0, 1], [1, 0])
    Traceback (most recent call last):
    heldout.errors.InputError: The arguments differ in their number of rows: y_true has 3 and y_pred has 2.
    """


class FitError(InputError):
    """A model failed to fit or predict.

    Parameters
    ----------
    message : str
        The model, the fold and the model's own error, or that a worker process died.

    Examples
    --------
    >>> import heldout
    >>> from sklearn.linear_model import Ridge
    >>> model = {"ridge": Ridge(alpha=-1)}
    >>> heldout.evaluate(model, "examples/concrete.csv", "compressive_strength")  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    heldout.errors.FitError: The model "ridge" failed in fold 1 of 10, ...The 'alpha' parameter of Ridge must be ...
    """


class NoRowsError(InputError):
    """A table has no usable row. `dropped` counts those that were left out for gaps."""

    dropped = 0


class NeedsRowsError(InputError):
    """Something needs the single rows, which a result from partitions does not hold."""


class UndefinedMetricWarning(UserWarning):
    """A plain metric function returned NaN, or had to leave something out.

    Parameters
    ----------
    message : str
        The metric, and why it is undefined or what was left out.

    Examples
    --------
    >>> import warnings
    >>> import heldout
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     heldout.metrics.precision([1, 0, 1], [0, 0, 0])
    nan
    >>> caught[0].category.__name__
    'UndefinedMetricWarning'
    """


class LeakWarning(UserWarning):
    """A result was read although a check found that the answers may have reached its models.

    Parameters
    ----------
    message : str
        The check's code in brackets, and then its message.

    Examples
    --------
    >>> import warnings
    >>> import numpy as np
    >>> import heldout
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 200))
    >>> table = {"noise": noise, "refund": (x > 0) * 9.5, "churned": x > 0}
    >>> result = heldout.evaluate("logistic", table, "churned", cv=3)
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     accuracy = result.estimate("accuracy")
    >>> print(caught[0].message)  # doctest: +ELLIPSIS
    [target-leak] ..."refund"...
    """


def unknown(kind: str, name: object, choices: Iterable[object]) -> InputError:
    """The error for a name that is not among the choices, with a suggestion if one is close."""
    names = [str(choice) for choice in choices]
    by_folded = {choice.casefold(): choice for choice in names}
    close = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    hint = f" Did you mean {quoted(by_folded[close[0]])}?" if close else ""
    return InputError(f"There is no {kind} {quoted(name)}.{hint} Choose from {listing(names, most=20)}.")


def require_choice(kind: str, name: object, choices: Iterable[object]) -> None:
    """Raise unless `name` is one of the choices."""
    allowed = list(choices)
    if name not in allowed:
        raise unknown(kind, name, allowed)
