"""A digest of everything that a fit depends on, which includes the code of the user's own classes and functions."""

import os
import sys
import sysconfig
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType

import numpy as np
from joblib.hashing import NumpyHasher

from heldout.data.columns import to_coded
from heldout.data.frames import is_frame
from heldout.data.table import Coded
from heldout.fitting.features import to_columns
from heldout.fitting.nesting import MODEL_LIBRARIES, Estimator, contents, parts, settings, walk

_PLAIN = (str, bytes, int, float, complex, type(None), range, slice, np.dtype, np.generic, np.ndarray)
_CACHED = type(lru_cache(len))  # it pickles as a mere name
_INSTALLED = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_MACHINERY = {"__dict__", "__weakref__", "__slotnames__", "__firstlineno__", "_abc_impl"}


def fingerprint(*things: object) -> str:
    """Equal in any process for equal things. What cannot be pickled gets a digest that never recurs."""
    try:
        return str(_Hasher("sha256").hash(things))[:32]
    except Exception:
        return os.urandom(16).hex()


def is_all_library(estimator: Estimator) -> bool:
    """Whether it holds only plain settings and known libraries' objects, so that its digest leaves nothing out."""
    held = (value for part in walk(estimator, parts) for value in [part, *contents(settings(part))])
    return all(isinstance(value, _PLAIN) or _is_of_model_library(value) for value in held)


def _is_of_model_library(thing: object) -> bool:
    """A scorer is scikit-learn's, but may hold any function."""
    package = str(getattr(thing, "__module__", "")).partition(".")[0]
    return package in MODEL_LIBRARIES and not hasattr(thing, "_score_func")


class _Hasher(NumpyHasher):  # type: ignore[misc]
    """`joblib.hash`, which on its own knows code only by name, refuses lambdas and ignores the order of a dict."""

    def reducer_override(self, thing: object) -> object:
        state = None if thing is list or isinstance(thing, _PLAIN) else _state(thing)
        return NotImplemented if state is None else (list, (), [type(thing).__qualname__, state])


def _state(thing: object) -> object:
    """What to hash in its place, or None if its pickle will do."""
    if isinstance(thing, dict):
        return list(thing.items())
    if isinstance(thing, set | frozenset):
        return sorted(map(fingerprint, thing))
    if isinstance(thing, ModuleType | type | FunctionType):
        return _definition(thing)
    if isinstance(thing, CodeType):
        return thing.co_code, thing.co_consts, thing.co_names
    if isinstance(thing, property):
        return [thing.fget]
    if isinstance(thing, staticmethod | classmethod | _CACHED):
        return getattr(thing, "__wrapped__", None)
    if isinstance(thing, Coded):
        coded = to_coded(thing)
        return coded.codes.astype(np.int64), coded.levels  # their own type varies by run
    return (to_columns(thing), str(getattr(thing, "dtypes", None))) if is_frame(thing) else None


def _definition(thing: ModuleType | type | FunctionType) -> object:
    """An installed library is known by its version. The user's own code is known by what it does.

    Source text would not do: a prompt or `exec` leaves none, and a file may have been edited since its import.
    """
    home = thing.__name__ if isinstance(thing, ModuleType) else thing.__module__ or "builtins"
    name, package = getattr(thing, "__qualname__", home), home.partition(".")[0]
    file = getattr(sys.modules.get(home), "__file__", None) or ""
    version = getattr(sys.modules.get(package), "__version__", None)
    is_installed = file.startswith(_INSTALLED) and bool(version)
    is_library = is_installed or package in sys.stdlib_module_names or package == "heldout"
    if is_library and "<locals>" not in name:
        return home, name, str(version)
    if isinstance(thing, FunctionType):
        names = [] if is_library else _names(thing.__code__)
        used = {key: thing.__globals__[key] for key in names if key in thing.__globals__}
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        return thing.__code__, thing.__defaults__, thing.__kwdefaults__, cells, used
    members = vars(thing)
    if isinstance(thing, ModuleType):
        return name, {key: members[key] for key in members if not key.startswith("__")}
    return name, thing.__bases__, {key: members[key] for key in members if key not in _MACHINERY}


def _names(code: CodeType) -> list[str]:
    nested = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [*code.co_names, *(name for inner in nested for name in _names(inner))]
