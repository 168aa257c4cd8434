"""Weka's ARFF format, dense or sparse. liac-arff reads it, once each line is rid of what that library does not know."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import TextIO

import arff

from heldout.errors import InputError
from heldout.files.limits import require_few
from heldout.files.options import ReadOptions
from heldout.files.source import Source, of_values
from heldout.files.storage import Stored
from heldout.words import printable

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_COMMENT = re.compile(rf"({_QUOTED})|(?!(?<=\d)% *(?:[,}}]|$))%.*")  # but not the % of a value such as 5%
_TAB = re.compile(rf"({_QUOTED}|, *+)\s*+|(?<!\s) *+\t[\s,]*+")
_WEIGHT = re.compile(r"(?<=.)\{ *(\d[\d.]*(?:[eE]-?\d+)?) *\}$")
_RETYPED = re.compile(rf"(@attribute (?:{_QUOTED}|\S+) +)(?:(date)\b *(.*)|numeric|real|integer)", re.IGNORECASE)
_JAVA_FIELDS = {"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "H": "%H", "h": "%I"}
_JAVA_FIELDS |= {"m": "%M", "s": "%S", "S": "%f", "a": "%p", "Z": "%z", "X": "%z", "EEEE": "%A", "E": "%a"}


class _Lines:
    """Numbers and dates are declared as strings, since liac-arff rounds the former and knows none of the latter."""

    def __init__(self, stored: Stored, n_lines: int) -> None:
        self._stored, self._n_lines, self.number = stored, n_lines, 0
        self.weight: re.Match[str] | None = None
        self.formats: dict[int, str | None] = {}  # strptime's for a date, and None for a number

    def cleaned(self, stream: TextIO) -> Iterator[str]:
        n_attributes = 0
        for self.number, written in enumerate(stream, 1):
            line = _COMMENT.sub(r"\1", written.strip()).rstrip() if "%" in written else written.strip()
            if line.startswith(("@", "{")):
                line = " ".join(line.replace("\t", " ").split(None, 1))
            elif "\t" in line:
                line = _TAB.sub(lambda found: found[1] or ",", line)
            if retyped := _RETYPED.fullmatch(line):
                line, self.formats[n_attributes] = f"{retyped[1]}string", retyped[2] and _strptime_format(retyped[3])
            n_attributes += line.lower().startswith("@attribute")
            require_few("cells", n_attributes * (self._n_lines - self.number), self._stored)
            self.weight = None if line.startswith("@") else _WEIGHT.search(line)
            yield line[: self.weight.start()].rstrip(", ") if self.weight else line


def read_arff(stored: Stored, options: ReadOptions, n_lines: int) -> Source:
    """A cell that a sparse row leaves out is 0, or the first nominal value. Weights such as {5} are a last column."""
    lines, rows = _Lines(stored, n_lines), {}
    try:
        with stored.text() as stream:
            content = arff.load(lines.cleaned(stream), return_type=arff.DENSE_GEN)
            for row in content["data"]:
                for at, form in lines.formats.items():
                    row[at] = row[at] and _value(row[at], form, options.decimal)
                rows[lines.number] = [*row, float(lines.weight[1]) if lines.weight else 1]
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, re.error) as error:
        # liac-arff's messages are % templates with the user's text in them, so str() fails on a value such as 5%.
        reason = printable(getattr(error, "message", "").replace("%d", str(lines.number), 1) or error)[:300]
        raise InputError(f"Line {lines.number} of {stored.title} is not valid ARFF. {reason}") from error
    names = [name for name, _ in content["attributes"]]
    texts, weights = set(range(len(names))) - set(lines.formats), None
    if any(row[-1] != 1 for row in rows.values()):
        names, weights = [*names, "instance weight"], len(names)
    source = of_values(stored, names, [[row[at] for row in rows.values()] for at in range(len(names))], options.decimal)
    return replace(source, numbers=list(rows), unit="line {}", declared_text=texts, weights=weights)


def _strptime_format(java: str) -> str:
    bare = java[1:-1].replace("\\'", "'") if java.startswith(("'", '"')) else java
    parts = [(part[1], part[0]) for part in re.finditer(r"'([^']*)'|(.)\2*", bare)]
    return "".join(text or _JAVA_FIELDS.get(run) or _JAVA_FIELDS.get(run[0], run) for text, run in parts) or "ISO"


def _value(text: str, form: str | None, decimal: str | None) -> str | datetime:
    if form is None:
        return text.replace(".", decimal or ".")
    return datetime.fromisoformat(text) if form == "ISO" else datetime.strptime(text, form)
