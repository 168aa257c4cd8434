"""The heuristics and the walkthrough's questions, which are files that a team can replace."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from heldout.errors import InputError
from heldout.files.storage import Stored
from heldout.files.texts import tidy
from heldout.hints import TableLike
from heldout.ux.reading.columns import plain_name
from heldout.ux.reading.sheet import Sheet
from heldout.words import quoted

SHIPPED = Path(__file__).parent / "texts"
NIELSEN = "nielsen"
SEVERITIES = ("not a problem", "cosmetic", "minor", "major", "catastrophic")
_NAME = (r"heuristics?|name|title|principle|guideline|label",)
_DESCRIPTION = (r"description|question|text|definition|explanation|details?",)
_CODE = (r"id|code|no|number",)
_LIST_ITEM = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_LEADING_NUMBER = re.compile(r"(?:[a-z]|heuristic|nielsen)? ?0*(\d+)(?: (.*))?")
_FILLERS = frozenset({"the", "and", "of", "a", "s"})


@dataclass(frozen=True)
class Criterion:
    code: str
    name: str
    description: str


def read_criteria(source: TableLike | Sequence[str]) -> list[Criterion]:
    """From a table, or from a text file or a list with a line such as "Name: description" for each."""
    if isinstance(source, str) and source.casefold() == NIELSEN:
        source = SHIPPED / "nielsen.csv"
    if isinstance(source, str | Path) and Path(source).suffix.lower() in (".txt", ".md"):
        with Stored(source, None).text() as stream:
            source = list(stream)
    rows = _from_lines(source) if isinstance(source, list | tuple) else _from_table(Sheet(source))
    criteria = [Criterion(code or str(at), name, text) for at, (code, name, text) in enumerate(rows, 1)]
    names = [one.name.casefold() for one in criteria]
    if twice := [one.name for one in criteria if names.count(one.name.casefold()) > 1]:
        raise InputError(f"The list names {quoted(twice[0])} twice. Remove one.")
    return criteria


def _from_lines(lines: Sequence[str]) -> list[tuple[str, str, str]]:
    parts = [_LIST_ITEM.sub("", line).partition(": ") for line in map(tidy, lines) if line and not line.startswith("#")]
    if not parts:
        raise InputError("The list of heuristics or questions is empty. Write one on each line.")
    return [("", name.strip("* "), text.strip()) for name, _, text in parts]


def _from_table(sheet: Sheet) -> list[tuple[str, str, str]]:
    name, description = sheet.find("name", _NAME), sheet.find("description", _DESCRIPTION)
    if not name and not description:
        raise sheet.lacks("the names", 'Head them "name", or save them as a .txt file with one on each line')
    names = sheet.required(name or str(description))
    return list(zip(sheet.cells(sheet.find("code", _CODE)), names, sheet.cells(name and description), strict=True))


def named_in(cell: str, heuristics: Sequence[Criterion]) -> tuple[list[str], list[str]]:
    """The heuristics that a cell names by number or by name, and the parts of it that name none."""
    known: list[str] = []
    strange: list[str] = []
    for part in filter(None, map(str.strip, re.split(r"[;\n|]", cell))):
        pieces = [_named(piece, heuristics) for piece in re.split(r",|&|\+|/| and ", part)]
        names = [whole] if (whole := _named(part, heuristics)) else pieces
        if all(names):
            known += map(str, names)
        else:
            strange.append(part)
    return list(dict.fromkeys(known)), strange


def _words(text: str) -> set[str]:
    return set(plain_name(text).replace("ise", "ize").split()) - _FILLERS


def _named(text: str, heuristics: Sequence[Criterion]) -> str | None:
    plain = plain_name(text)
    for one in heuristics:
        if plain in (plain_name(one.code), plain_name(one.name), plain_name(f"{one.code} {one.name}")):
            return one.name
    if numbered := _LEADING_NUMBER.fullmatch(plain):
        if not numbered[2]:
            return next((one.name for at, one in enumerate(heuristics, 1) if at == int(numbered[1])), None)
        plain = numbered[2]  # other lists number the same heuristics in another order, so the words decide
    fitting = [one.name for one in heuristics if _words(plain) and _words(plain) <= _words(one.name)]
    return fitting[0] if len(fitting) == 1 else None
