"""Remembers the files that a command or a result was made from, so that no output replaces one."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

Input = str | os.stat_result
"""A file's real path or, as standard input has none, the status of the file behind it."""

_INPUTS: ContextVar[set[Input] | None] = ContextVar("inputs", default=None)


@contextmanager
def guarding(known: Iterable[Input] = ()) -> Iterator[None]:
    """Guard these inputs, and every file that is read within the block. An enclosing block's stay guarded."""
    inputs = guarded_inputs()
    inputs.update(known)
    token = _INPUTS.set(inputs)
    try:
        yield
    finally:
        _INPUTS.reset(token)


def guarded_inputs() -> set[Input]:
    """Those of the enclosing block, which grow until it ends."""
    inputs = _INPUTS.get()
    return set() if inputs is None else inputs


def note_input(path: str | os.PathLike[str]) -> None:
    """Record that a file is read. "-" is standard input."""
    if (inputs := _INPUTS.get()) is not None:
        with suppress(OSError, ValueError, AttributeError):  # standard input may be closed, or no file at all
            inputs.add(os.fstat(sys.stdin.fileno()) if path == "-" else os.path.realpath(path))


def is_input(path: str | os.PathLike[str]) -> bool:
    """Whether this is a guarded file, under any of its names."""
    for guarded in _INPUTS.get() or ():
        with suppress(OSError):
            if guarded == os.path.realpath(path):
                return True
            if os.path.samestat(os.stat(path), os.stat(guarded) if isinstance(guarded, str) else guarded):
                return True
    return False
