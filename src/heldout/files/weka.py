"""Weka's ARFF format, dense or sparse."""

import re
from collections.abc import Iterator
from typing import TextIO

import arff

from heldout.errors import InputError
from heldout.files.grid import Grid, cell_text, require_size
from heldout.files.options import ReadOptions
from heldout.files.storage import Stored
from heldout.words import printable

_RETYPED = re.compile(r"""(@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)(?:(date)\b.*|integer\s*$)""", re.IGNORECASE)


class _Lines:
    """The file's lines as liac-arff needs them, and the number of the one that it has reached."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.number = 0
        self.dates: set[int] = set()

    def __iter__(self) -> Iterator[str]:
        attribute = -1
        for self.number, written in enumerate(self._stream, 1):  # noqa: B020
            line = written.strip()
            if line.startswith("@"):
                line = re.sub(r"\s+", " ", line, count=1)
                attribute += line.lower().startswith("@attribute")
                # liac-arff knows no dates, and would cut 0.5 to 0 in an integer attribute, which Weka does not.
                if retyped := _RETYPED.fullmatch(line):
                    line = retyped[1] + ("string" if retyped[2] else "numeric")
                    self.dates.update([attribute] if retyped[2] else [])
            yield line


def read_arff(stored: Stored, options: ReadOptions) -> Grid:
    """The file's instances. A cell that a sparse row leaves out is 0, or the first nominal value."""
    rows: list[list[str]] = []
    numbers = []
    with stored.text() as stream:
        lines = _Lines(stream)
        try:
            content = arff.load(iter(lines), return_type=arff.DENSE_GEN)
            for row in content["data"]:
                require_size(stored.title, len(rows), len(row))
                rows.append([cell_text(value, options.decimal) for value in row])
                numbers.append(lines.number)
        except (InputError, UnicodeError):
            raise
        except (arff.ArffException, ValueError, IndexError) as error:
            raise InputError(
                f"Line {lines.number} of {stored.title} is not valid ARFF. {_reason(error, lines.number)}"
            ) from error
    names = [name for name, _ in content["attributes"]]
    text = {position for position, (_, kind) in enumerate(content["attributes"]) if kind not in ("NUMERIC", "REAL")}
    return Grid(names, rows, numbers, "line #", frozenset(text - lines.dates))


def _reason(error: Exception, line: int) -> str:
    # liac-arff's messages are % templates with the user's text in them, so str() fails on a value such as "5%".
    template = getattr(error, "message", None) or str(error)
    return printable(template.replace("%d", str(line)))[:300]
