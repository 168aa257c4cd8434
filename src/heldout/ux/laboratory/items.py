"""Finds each questionnaire's items among a survey's columns."""

import re
from collections import defaultdict
from collections.abc import Sequence

from heldout.errors import InputError, require_choice
from heldout.ux.instruments import INSTRUMENTS, SEQ, SUS, Instrument
from heldout.ux.reading.columns import plain_name
from heldout.ux.reading.sheet import Sheet
from heldout.words import counted, joined, listing, quoted

SUS_SCORE = (r"sus(?: (?:score|total))?|system usability scale(?: score)?",)
_ITEM_NUMBER = r"(?:q|i|item|question)? ?0*(\d+)"
_GRID_ROW = re.compile(r".*\[(.+)\]", re.DOTALL)
_NAME_THEM = "name the items in order with --items"


def find_items(sheet: Sheet, instrument: str | None, typed: Sequence[str] | None) -> dict[str, list[str]]:
    """Each instrument's columns, in the order of its items. SEQ may have one for each task."""
    if instrument is not None:
        instrument = instrument.casefold().replace("-", "_")
        require_choice("instrument", instrument, INSTRUMENTS)
    if typed:
        return _taken(sheet, _by_count(len(typed), instrument), [sheet.resolve(name) for name in typed])
    found: dict[str, list[str]] = {}
    for one in INSTRUMENTS.values() if instrument is None else [INSTRUMENTS[instrument]]:
        names = _worded(sheet, SEQ.wordings[0]) if one is SEQ else _by_stem(sheet, one) or _by_wording(sheet, one)
        found |= _taken(sheet, one, names)
    fallback = INSTRUMENTS[instrument or SUS.name]
    if fallback.name not in found and not (found and sheet.wording):
        found |= _taken(sheet, fallback, _by_number(sheet, fallback))
    return found


def _taken(sheet: Sheet, instrument: Instrument, names: list[str]) -> dict[str, list[str]]:
    if not names:
        return {}
    sheet.take(f"{instrument.measure.title} items", names)
    return {instrument.name: names}


def _by_count(count: int, asked: str | None) -> Instrument:
    fitting = [one for one in INSTRUMENTS.values() if asked in (None, one.name) and one.n_items == count]
    if not fitting and asked != SEQ.name:
        sizes = joined(f"{one.name} has {one.n_items}" for one in INSTRUMENTS.values() if asked in (None, one.name))
        raise InputError(f"--items names {counted(count, 'column')}, but {sizes}.")
    return next(iter(fitting), SEQ)


def _by_stem(sheet: Sheet, instrument: Instrument) -> list[str]:
    """Such as sus_01, SUS Q1 or post_sus1."""
    items: list[list[str]] = [[] for _ in instrument.wordings]
    for name in sheet.free():
        if match := re.search(rf"\b(?:{instrument.stem}) {_ITEM_NUMBER}\b", plain_name(name)):
            if not 1 <= int(match[1]) <= instrument.n_items:
                problem = f"{instrument.measure.title} has items 1 to {instrument.n_items}"
                raise InputError(f"{problem}, but {sheet.title} has a column {quoted(name)}. Please {_NAME_THEM}.")
            items[int(match[1]) - 1].append(name)
    if not any(items):
        return []
    # A form may number its items in its own order, and then the wording knows better.
    numbered = _complete(sheet, instrument, items)
    worded = [[name for name in _worded(sheet, wording) if name in numbered] for wording in instrument.wordings]
    in_order = [names[0] for names in worded if len(names) == 1]
    return in_order if sorted(in_order) == sorted(numbered) else numbered


def _worded(sheet: Sheet, wording: str) -> list[str]:
    def texts(name: str) -> list[str]:
        # In a grid, the question before the brackets is the same for every item.
        return [plain_name(_GRID_ROW.sub(r"\1", text)) for text in (name, sheet.wording.get(name, ""))]

    return [name for name in sheet.free() if any(re.search(wording, text) for text in texts(name))]


def _by_wording(sheet: Sheet, instrument: Instrument) -> list[str]:
    items = [_worded(sheet, wording) for wording in instrument.wordings]
    # TLX's question on effort mentions performance, so a column that alone fits one item is no other item.
    certain = {names[0] for names in items if len(names) == 1}
    items = [names if len(names) == 1 else [name for name in names if name not in certain] for names in items]
    n_found = sum(map(bool, items))
    if n_found < max(2, instrument.n_items // 2):
        return []
    if n_found < instrument.n_items and (numbered := _by_number(sheet, instrument)):
        return numbered
    return _complete(sheet, instrument, [_nearest(sheet, names, items) for names in items])


def _nearest(sheet: Sheet, names: list[str], items: list[list[str]]) -> list[str]:
    """Of several columns that share an item's key word, those that stand among the other items."""
    places = [sheet.names.index(others[0]) for others in items if len(others) == 1]
    near = [name for name in names if places and min(places) - 1 <= sheet.names.index(name) <= max(places) + 1]
    return near or names


def _complete(sheet: Sheet, instrument: Instrument, items: list[list[str]]) -> list[str]:
    title = instrument.measure.title
    if absent := [str(number) for number, names in enumerate(items, 1) if not names]:
        advice = f"Add what is missing, or {_NAME_THEM}"
        if instrument is SUS and absent == ["2", "4", "6", "8", "10"]:
            advice += ". For the positively worded SUS, also pass --all-positive"
        raise InputError(f"Found {title} items in {sheet.title}, but no column for item {joined(absent)}. {advice}.")
    for number, names in enumerate(items, 1):
        if len(names) > 1:
            raise InputError(
                f"Columns {listing(names)} of {sheet.title} could each be {title} item {number}. "
                f"Put each condition's answers on rows of their own, or {_NAME_THEM}."
            )
    return [names[0] for names in items]


def _by_number(sheet: Sheet, instrument: Instrument) -> list[str]:
    """The only run such as Q1 to Q10, or Q3_1 to Q3_10, that is as long as the instrument."""
    runs: dict[str, dict[int, str]] = defaultdict(dict)
    for name in sheet.free():
        if match := re.fullmatch(rf"((?:q|qid) \d+ )?{_ITEM_NUMBER}(?: \D.*)?", plain_name(name)):
            runs[match[1] or ""][int(match[2])] = name
    fitting = [run for run in runs.values() if sorted(run) == list(range(1, instrument.n_items + 1))]
    if len(fitting) != 1:
        return []
    names = [name for _, name in sorted(fitting[0].items())]
    title = instrument.measure.title
    taken = (
        f"Columns {quoted(names[0])} to {quoted(names[-1])} were taken for the {title} items by their numbers alone."
    )
    if sheet.wording:
        sheet.account.warn(
            "unknown-wording", f"{taken} Their wording is not the usual one: check that they are {title}."
        )
    else:
        sheet.account.notes.append(taken)
    return names
