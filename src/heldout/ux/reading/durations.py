"""Task times, as stopwatches, people and spreadsheets write them."""

import re

import numpy as np

from heldout.arrays import Array
from heldout.errors import InputError, require_choice
from heldout.ux.reading.columns import plain_name
from heldout.ux.reading.sheet import Sheet
from heldout.words import quoted

_SECONDS_IN = {"s": 1, "ms": 0.001, "min": 60, "days": 86_400}
TIME_UNITS = (*_SECONDS_IN, "m:ss", "h:mm:ss")
_UNIT_IN_NAME = {
    "ms": r"\b(?:ms|msec|millis|milliseconds)\b",
    "min": r"\b(?:min|mins|minutes)\b(?! s(?:ecs?|econds)?\b)",
}
_NUMBER = r"\d+(?:[.,]\d+)?"
_CLOCK = re.compile(r"(?:(\d+) days?,? )?(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]\d(?:[.,]\d+)?)")
_SPELLED = re.compile(
    rf"(?:({_NUMBER}) ?h(?:rs?|ours?)? ?)?(?:({_NUMBER}) ?(?:m(?:ins?|inutes?)?|') ?)?"
    rf"(?:({_NUMBER}) ?(?:s(?:ecs?|econds?)?|\"))?",
    re.IGNORECASE,
)
_WHOLE_MINUTES = re.compile(r".*\d:\d\d:00")
_LONGEST_DAY_FRACTION = 0.05


def seconds_of(text: str) -> float:
    """NaN if the text is no duration.

    >>> seconds_of("1:05"), seconds_of("1:02:03.5"), seconds_of("2 min 5 s")
    (65.0, 3723.5, 125.0)
    """
    match = _CLOCK.fullmatch(text) or _SPELLED.fullmatch(text)
    if match is None:
        return np.nan
    parts = [float(part.replace(",", ".")) for part in reversed(match.groups("0"))]
    return float(np.dot(parts, [1, 60, 3600, 86_400][: len(parts)]))


def read_seconds(sheet: Sheet, name: str, unit: str | None) -> Array:
    """Each row's time in seconds. `unit` is that of plain numbers, or says what 1:05:00 means."""
    if unit is not None:
        require_choice("time unit", unit, TIME_UNITS)
    advice = "Write seconds or m:ss, or leave it blank."
    seconds = sheet.values(name, seconds_of, "a time", advice)
    sheet.refuse(name, seconds < 0, "is negative", advice)
    cells = sheet.cells(name)
    spelled = np.array([not np.isnan(seconds_of(cell)) and cell != "" for cell in cells])
    whole_minutes = np.array([bool(_WHOLE_MINUTES.fullmatch(cell)) for cell in cells])
    if unit is None:
        _refuse_doubtful(name, cells, seconds, spelled, whole_minutes)
    if unit == "m:ss":
        return np.where(whole_minutes, seconds / 60, seconds)
    sources = sheet.sources(name)
    units = {source: unit or _unit_of(sheet, source) for source in dict.fromkeys(sources) if source}
    for source, own in units.items():
        if _SECONDS_IN.get(own, 1) != 1:
            note = f"Plain numbers in column {quoted(source)} were read as {own}, and shown as seconds."
            sheet.account.notes.append(note)
    factors = [_SECONDS_IN.get(units[source], 1) if source else 1 for source in sources]
    return np.where(spelled, seconds, seconds * factors)


def _unit_of(sheet: Sheet, name: str) -> str:
    header = plain_name(f"{name} {sheet.wording.get(name, '')}")
    return next((unit for unit, word in _UNIT_IN_NAME.items() if re.search(word, header)), "s")


def _refuse_doubtful(name: str, cells: list[str], seconds: Array, spelled: Array, whole_minutes: Array) -> None:
    three_parts = sum(cell.count(":") == 2 for cell in cells)
    if whole_minutes.sum() == three_parts > 0 and (three_parts > 2 or seconds[whole_minutes].max() >= 3600):
        raise InputError(
            f"Every h:mm:ss time in column {quoted(name)} ends in :00, as in {quoted(cells[whole_minutes.argmax()])}. "
            "A spreadsheet does that to times typed as m:ss. Pass --time-unit m:ss if so, or --time-unit h:mm:ss."
        )
    if not spelled.any() and 0 < np.nanmax(seconds, initial=0) < _LONGEST_DAY_FRACTION:
        raise InputError(
            f"Every time in column {quoted(name)} is under {_LONGEST_DAY_FRACTION}, like a spreadsheet's fractions "
            "of a day. Pass --time-unit days if so, or --time-unit s."
        )
