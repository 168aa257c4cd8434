"""The columns that `--items` names: one by one, as a range, or by how they start."""

import re
from collections.abc import Sequence

from heldout.errors import InputError
from heldout.ux.reading.columns import plain_name
from heldout.ux.reading.sheet import Sheet
from heldout.words import quoted

_THROUGH = r" ?(?:-|–|\.\.|:| to ) ?"
_NUMBERS = re.compile(rf"(columns? ?|q)?(\d{{1,6}}){_THROUGH}q?(\d{{1,6}})", re.IGNORECASE)
_QUESTION_NUMBER = re.compile(r"(?:[^\W\d]+ )?0*(\d+)(?: \D.*)?")


def named_columns(sheet: Sheet, typed: Sequence[str]) -> list[str]:
    names = [name for text in typed for name in _expanded(sheet, str(text))]
    if twice := [name for at, name in enumerate(names) if name in names[:at]]:
        raise InputError(f"--items names column {quoted(twice[0])} twice. Name each item once.")
    return names


def _expanded(sheet: Sheet, text: str) -> list[str]:
    if text in sheet.names:
        return [text]
    if text.endswith("*") and (names := [name for name in sheet.names if name.startswith(text[:-1])]):
        return names
    if match := _NUMBERS.fullmatch(text.strip()):
        return _numbered(sheet, (match[1] or "").casefold(), int(match[2]), int(match[3]))
    place = {plain_name(name): at for at, name in enumerate(sheet.names)}
    for dash in re.finditer(_THROUGH, text) if plain_name(text) not in place else ():
        first, last = (place.get(plain_name(end)) for end in (text[: dash.start()], text[dash.end() :]))
        if first is not None and last is not None and first < last:
            return sheet.names[first : last + 1]
    return [sheet.resolve(text)]


def _numbered(sheet: Sheet, kind: str, first: int, last: int) -> list[str]:
    """11-20 may count the columns from 1, or be the numbers in names such as Q11."""
    by_place = sheet.names[first - 1 : last] if 1 <= first <= last <= len(sheet.names) and kind != "q" else []
    numbers = {name: int(match[1]) for name in sheet.names if (match := _QUESTION_NUMBER.fullmatch(plain_name(name)))}
    by_name = sorted((name for name in numbers if first <= numbers[name] <= last), key=numbers.__getitem__)
    if kind.startswith("column") or [numbers[name] for name in by_name] != list(range(first, last + 1)):
        by_name = []
    if by_place and by_name and by_place != by_name:
        raise InputError(
            f"--items {first}-{last} could be the questions {quoted(by_name[0])} to {quoted(by_name[-1])}, or count "
            f"the columns, from {quoted(by_place[0])} to {quoted(by_place[-1])}. "
            f'Pass --items Q{first}-Q{last} for the first, or --items "columns {first}-{last}".'
        )
    if not by_place and not by_name:
        raise InputError(
            f"There are no {'questions' if kind == 'q' else 'columns'} {first} to {last} in {sheet.title}, which has "
            f"{len(sheet.names):,} columns. Count from 1, or name the first and last, as in --items Q1_1-Q1_10."
        )
    return by_place or by_name
