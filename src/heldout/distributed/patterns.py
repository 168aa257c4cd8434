"""Many files that are the partitions of one table."""

import glob
import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from heldout.data.table import Table
from heldout.errors import InputError
from heldout.files.options import ReadOptions
from heldout.harnesses.opening import open_results
from heldout.inputs import note_input
from heldout.words import quoted


def is_pattern(path: Any) -> bool:
    """A file that really has such a name is taken literally."""
    return (
        isinstance(path, str | os.PathLike)
        and any(mark in os.fspath(path) for mark in "*?[")
        and not os.path.exists(path)
    )


def is_partitioned(data: Any) -> bool:
    return isinstance(data, Pattern) or hasattr(type(data), "npartitions")


class Pattern:
    """The files that match, in order of their names. The first one's columns stand for all."""

    def __init__(self, pattern: str | os.PathLike[str], options: ReadOptions | None = None) -> None:
        self.options = options or ReadOptions()
        found = glob.glob(os.fspath(pattern), recursive=True)
        self.paths = sorted(os.path.abspath(path) for path in found if os.path.isfile(path))
        if not self.paths:
            raise InputError(f"No file matches {quoted(pattern)}.")
        for path in self.paths:
            note_input(path)

    @cached_property
    def _first(self) -> Table:
        return open_results(self.paths[0], self.options)

    @property
    def item_column(self) -> str | None:
        return self._first.item_column

    @property
    def names(self) -> Sequence[str]:
        return self._first.names

    def resolve(self, name: str) -> str:
        return self._first.resolve(name)
