"""Weka's ARFF format, dense or sparse. liac-arff reads it, once each line is rid of what that library does not know."""

import re
from collections.abc import Iterator
from datetime import datetime

import arff

from heldout.errors import InputError
from heldout.files import limits
from heldout.files.options import ReadOptions
from heldout.files.source import Grid
from heldout.files.storage import Stored
from heldout.words import printable

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_COMMENT_OR_TAB = re.compile(rf"({_QUOTED})|(?!(?<=\d)% *(?:[,}}]|$))\s*+%.*|(?P<tab>[ ,]*+\t[\s,]*+)")
_WEIGHT = re.compile(r"(?<=.)\{ *(\d[\d.]*(?:[eE]-?\d+)?) *\}$")
_RETYPED = re.compile(rf"(@attribute (?:{_QUOTED}|\S+) +)(?:(date)\b *(.*)|numeric|real|integer)", re.IGNORECASE)
_JAVA_FIELDS = {"yyyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "H": "%H"}
_JAVA_FIELDS |= {"h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "Z": "%z", "X": "%z", "EEEE": "%A", "E": "%a"}


class _Lines:
    """Numbers and dates are declared as strings, since liac-arff rounds the former and knows none of the latter."""

    def __init__(self, stored: Stored) -> None:
        self._stored, self.number, self.weight = stored, 0, ""
        self.date_formats: dict[int, str | None] = {}  # None for a number

    def __iter__(self) -> Iterator[str]:
        with self._stored.text() as stream:
            lines = {number: line.strip() for number, line in enumerate(stream, 1) if line.strip()[:1] not in "%"}
        n_attributes = 0
        for self.number, written in lines.items():
            tab = " " if written.startswith(("@", "{")) else ","
            line = _COMMENT_OR_TAB.sub(lambda found, tab=tab: found[1] or _gap(found["tab"] or "", tab), written)
            if line.lower().startswith("@attribute"):
                if retyped := _RETYPED.fullmatch(line := " ".join(line.split(None, 1))):
                    line, self.date_formats[n_attributes] = f"{retyped[1]}string", retyped[2] and _format(retyped[3])
                n_attributes += 1
                limits.require_few_cells(self._stored, n_attributes * (len(lines) - n_attributes))
            weight = None if line.startswith("@") else _WEIGHT.search(line)
            self.weight = weight[1] if weight else ""
            yield line[: weight.start()].rstrip(", ") if weight else line


def _gap(spaces: str, tab: str) -> str:
    return "," if "," in spaces else spaces and tab


def read_arff(stored: Stored, options: ReadOptions) -> Grid:
    """A cell that a sparse row leaves out is 0, or the first nominal value. Weights such as {5} are a last column."""
    limits.require_few_commas(stored)
    lines, rows, weights = _Lines(stored), {}, []
    try:
        content = arff.load(iter(lines), return_type=arff.DENSE_GEN)
        for row in content["data"]:
            for at, form in lines.date_formats.items():
                row[at] = row[at] and (_moment(row[at], form) if form else row[at].replace(".", options.decimal or "."))
            rows[lines.number] = row
            weights.append(lines.weight and float(lines.weight))
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, re.error) as error:
        # liac-arff's messages are % templates with the user's text in them, so str() fails on a value such as '5%'.
        reason = printable((getattr(error, "message", None) or str(error)).replace("%d", str(lines.number), 1))[:300]
        raise InputError(f"Line {lines.number} of {stored.title} is not valid ARFF. {reason}") from error
    names = [name for name, _ in content["attributes"]]
    columns = list(zip(*rows.values(), strict=True)) or [()] * len(names)
    declared_text, has_weights = set(range(len(names))) - set(lines.date_formats), set(weights) - {""}
    if has_weights:
        names, columns = [*names, "instance weight"], [*columns, tuple(1 if one == "" else one for one in weights)]
    grid = Grid(stored, names, columns, list(rows), "line #", options.decimal)
    grid.declared_text, grid.weights = declared_text, len(names) - 1 if has_weights else None
    return grid


def _format(java: str) -> str:
    """strptime's spelling of a Java date pattern."""
    bare = java[1:-1].replace("\\'", "'") if java.startswith(("'", '"')) else java
    return re.sub(r"'([^']*)'|([a-zA-Z])\2*", lambda found: found[1] or _field(found[0]), bare) or "ISO"


def _field(letters: str) -> str:
    return _JAVA_FIELDS.get(letters) or _JAVA_FIELDS.get(letters[0], letters)


def _moment(text: str, form: str) -> str:
    return str(datetime.fromisoformat(text) if form == "ISO" else datetime.strptime(text, form))
