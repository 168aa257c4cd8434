"""A team's own list, with one row for each problem and columns for who found and rated it."""

import re
from collections.abc import Sequence

import numpy as np

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.ux.inspection import findings as written
from heldout.ux.inspection.inventory import Problem, names_of
from heldout.ux.reading.marks import FOUND
from heldout.ux.reading.sheet import Sheet
from heldout.words import quoted

FOUND_BY = r"(?:found|reported|seen) by|finders|evaluators"
_SUMMARY = r"(?:.* )?(?:mean|avg|average|median|sd|stdev|std|max|min|total|sum|count|n|overall|final)(?: .*)?"
_MEAN = r"(?:.* )?(?:mean|avg|average)(?: .*)?"
_AROUND = " _-:.()[]"


def _per_evaluator(sheet: Sheet, word: str) -> dict[str, str]:
    """Columns such as found_E1, "Severity (E1)" or "E1 severity", by evaluator."""
    pattern = re.compile(rf"(?:{word})(?:[ _:.(\[-]+|(?-i:(?=[A-Z\d])))(.+)|(.+?)[ _:.-]+(?:{word})", re.I | re.DOTALL)
    others = {*sheet.matching(_SUMMARY), *sheet.matching(FOUND_BY), *sheet.matching(written.SEVERITY[0])}
    matches = {name: pattern.fullmatch(name) for name in sheet.free() if name not in others}
    found = {(match[1] or match[2]).strip(_AROUND): name for name, match in matches.items() if match}
    return found if len(found) > 1 else {}  # one alone is the likes of "Date found"


def finder_columns(sheet: Sheet) -> dict[str, str]:
    return _per_evaluator(sheet, r"found[ _-]?by|found")


def rating_columns(sheet: Sheet) -> dict[str, str]:
    return _per_evaluator(sheet, "severity|rating|sev")


def is_wide(sheet: Sheet) -> bool:
    """A "found by" column with one name on each row may as well be a list of findings, and is read as one."""
    if finder_columns(sheet) or rating_columns(sheet):
        return True
    lists = sheet.matching(FOUND_BY)
    return bool(lists) and any(len(_listed(cell, [])) != 1 for cell in sheet.cells(lists[0]))


def read_marks(sheet: Sheet, names: Sequence[str]) -> Array:
    """A matrix of who met which problem. A count above 0 is a mark, and a blank is none."""
    advice = "Write 1 or x where the problem was found, and 0 or nothing where it was not."
    columns, unknown = [], np.zeros(len(sheet), bool)
    for name in names:
        values = sheet.values(name, lambda text: FOUND.get(text.casefold(), np.nan), "a mark", advice)
        sheet.refuse(name, (values < 0) | (values % 1 > 0), "is not a mark", advice)
        columns.append(values > 0)
        unknown |= np.isnan(values) & np.array([bool(cell.strip("-–—")) for cell in sheet.cells(name)])
    if unknown.any():
        sheet.account.warn("unknown-marks", f"A mark such as n/a was taken for not found in {sheet.where(unknown)}.")
    found = np.column_stack(columns)
    if not found.any():
        raise InputError(f"Nothing is marked in {sheet.title}. Cell colours cannot be read. {advice}")
    return found


def from_wide(sheet: Sheet) -> tuple[list[Problem], list[str]]:
    """The problems, and everyone who looked for them."""
    finders, raters = finder_columns(sheet), rating_columns(sheet)
    if finders:
        sheet.take("found by", list(finders.values()))
        found_by = [np.array(list(finders))[row].tolist() for row in read_marks(sheet, list(finders.values()))]
    else:
        cells = sheet.cells(sheet.find("found by", [FOUND_BY]))
        found_by = [_listed(cell, list(raters)) for cell in cells]
    spelling = {name.casefold(): name for name in finders}
    found_by = [list(dict.fromkeys(spelling.setdefault(name.casefold(), name) for name in row)) for row in found_by]
    ratings = _ratings(sheet, {spelling.get(name.casefold(), name): column for name, column in raters.items()})
    title, number = names_of(sheet)
    if number:
        sheet.refuse_repeats([sheet.keys(number).codes], "problem", "Keep one row for each problem.")
    numbers = sheet.cells(number) if number else map(str, range(1, len(sheet) + 1))
    heuristics, locations, fixes = written.read_particulars(sheet)
    rows = zip(numbers, sheet.required(title), heuristics, locations, fixes, found_by, ratings, strict=True)
    return [Problem(*row) for row in rows], list(spelling.values())


def _listed(cell: str, known: Sequence[str]) -> list[str]:
    names = [name.strip() for name in re.split(r"[;,/&+|\n]| and ", cell) if name.strip()]
    is_code = re.compile("|".join([r"[^\W\d]{0,2}\d+|[A-Z]{1,3}", *map(re.escape, known)])).fullmatch
    return [part for name in names for part in (name.split() if all(map(is_code, name.split())) else [name])]


def _ratings(sheet: Sheet, raters: dict[str, str]) -> list[dict[str, float]]:
    if raters:
        sheet.take("severity", list(raters.values()))
    elif agreed := sheet.find("severity", (*written.SEVERITY, r"(?:mean|average|avg) severity|severity mean")):
        raters = {"": agreed}
    columns = {name: written.read_severities(sheet, column) for name, column in raters.items()}
    ratings = [
        {name: float(values[row]) for name, values in columns.items() if not np.isnan(values[row])}
        for row in range(len(sheet))
    ]
    means = np.array([np.mean(list(row.values())) if row else np.nan for row in ratings])
    for name in sheet.matching(_MEAN) if len(raters) > 1 else []:
        texts = sheet.answers(name)
        if (wrong := np.abs(texts.spread(sheet.level_numbers(texts)) - means) > 0.051).any():
            sheet.account.warn(
                "sheet-mean",
                f"Column {quoted(name)} is not the mean of the ratings in {sheet.where(wrong)}. It may count a blank "
                "as 0. The means here are computed afresh.",
            )
    return ratings
