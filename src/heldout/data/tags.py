"""Rows with several tags each: matrices of 0 and 1, lists of tags, or such lists written as text."""

import ast
import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np

from heldout.arrays import as_flags
from heldout.data.columns import recognise
from heldout.data.frames import FrameTable, numeric_matrix
from heldout.data.table import Coded, Table
from heldout.hints import Label

_SEPARATORS = re.compile(r"[,;|]")
_CONTAINERS = (list, tuple, set, frozenset, np.ndarray)
Tags = tuple[Label, ...]


def tag_lists(values: Any, table: Table | None) -> Coded | None:
    """Lists of tags as the text that a file would hold. None for anything else, such as rows of 0 and 1."""
    if isinstance(values, str) and isinstance(table, FrameTable):
        values = table.series(table.resolve(values))
    if (rows := _containers(values)) is None:
        return None
    if not isinstance(rows[0], set | frozenset) and (matrix := numeric_matrix(rows)) is not None:
        are_whole_numbers = matrix.dtype.kind in "iu"
        if not are_whole_numbers or as_flags(matrix) is not None:
            return None
    position: dict[Tags, int] = {}
    try:
        codes = [position.setdefault(tuple(row), len(position)) if isinstance(row, _CONTAINERS) else -1 for row in rows]
        return Coded(np.array(codes), tuple(json.dumps(tags, default=_as_plain) for tags in position))
    except TypeError:  # lists of lists
        return None


def _as_plain(value: Any) -> object:
    return value.item() if isinstance(value, np.generic) else str(value)


def _containers(values: Any) -> list[Any] | None:
    """The rows, if the first is a list or the like."""
    library, is_table = recognise(values)
    if library == "pandas" and not is_table:
        may_be_nested = values.dtype.kind == "O" and values.dtype.name not in ("str", "string", "category")
        values = values.to_numpy() if may_be_nested else ()
    elif library and not is_table:
        is_nested = "list" in str(getattr(values, "dtype", None) or values.type).lower()
        values = (values.to_list() if library == "polars" else values.to_pylist()) if is_nested else ()
    if isinstance(values, np.ndarray) and (values.dtype != object or values.ndim != 1):
        return None
    is_sequence = isinstance(values, list | tuple | np.ndarray) and len(values) > 0
    return list(values) if is_sequence and isinstance(values[0], _CONTAINERS) else None


def written_list(text: str, brackets: Collection[str] = ("[]", "{}")) -> Tags | None:
    """The tags of a list or a set as JSON, Python or NumPy writes it."""
    if text == "set()" or text[:1] + text[-1:] in brackets:
        for parse in (json.loads, _python_list):
            with suppress(ValueError, SyntaxError, RecursionError, TypeError):
                tags = parse(text)
                if isinstance(tags, list | set | tuple) and all(isinstance(tag, str | int) for tag in tags):
                    return tuple(tags)
    return None


def _python_list(text: str) -> object:
    """An array is written without commas, and Python would then join the words."""
    text = re.sub(r"np\.\w+\(('[^']*'|\d+)\)", r"\1", text)
    return ast.literal_eval(
        text if "," in text else re.sub(r"(?<=')\s+(?=')" if "'" in text else r"(?<=\d)\s+(?=\d)", ",", text)
    )


def written_tags(text: Label) -> Tags:
    """A list, or tags with commas, semicolons or bars between them."""
    if not isinstance(text, str):
        return (text,)
    if (tags := written_list(text, ("[]", "{}", "()"))) is not None:
        return tags
    return tuple(filter(None, map(str.strip, _SEPARATORS.split(text))))
