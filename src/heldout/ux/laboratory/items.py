"""Finds each questionnaire's items among a survey's columns."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import mode

from heldout.errors import InputError, require_choice
from heldout.ux.instruments import INSTRUMENTS, SEQ, SUS, TLX, Instrument
from heldout.ux.laboratory.blocks import Blocks, in_turn, labelled, split
from heldout.ux.laboratory.ranges import named_columns
from heldout.ux.reading.columns import plain_name
from heldout.ux.reading.sheet import Sheet
from heldout.words import counted, joined, listing, quoted

SUS_SCORE = r"sus(?: (?:score|total))?|system usability scale(?: score)?"
_ITEM_NUMBER = r"(?:q|i|item|question)? ?0*(\d+)"
_RUN = re.compile(rf"((?:\d+ )?(?:q|qid) \d+ |\D+ (?=(?:q|item|question) ))?{_ITEM_NUMBER}(?: \D.*)?")
_GRID = re.compile(r"(.*)\[(.+)\]", re.DOTALL)
_NAME_THEM = "name the items in order with --items"
_Items = list[list[str]]
"""The columns that could be each item."""


def find_items(sheet: Sheet, instrument: str | None, typed: Sequence[str]) -> dict[str, Blocks]:
    """Each instrument's blocks of columns. SEQ has one block, which may have a column for each task."""
    if instrument is not None:
        instrument = instrument.casefold().replace("-", "_")
        require_choice("instrument", instrument, INSTRUMENTS)
    if typed:
        names = named_columns(sheet, typed)
        ranges = [named_columns(sheet, [text]) for text in typed]
        if instrument is None and set(map(len, ranges)) == {SUS.n_items, TLX.n_items}:
            of_each = {one: [name for own in ranges if len(own) == one.n_items for name in own] for one in (SUS, TLX)}
            return {one.name: _typed_blocks(sheet, own, one.n_items) for one, own in of_each.items()}
        one = _by_count(len(names), instrument)
        return {one.name: _typed_blocks(sheet, names, len(names) if one is SEQ else one.n_items)}
    # Qualtrics can export the place at which each item was shown, under the item's own wording.
    unwanted = set(sheet.matching(r".*\bdisplay order\b.*")) if sheet.wording else set()
    free, found = [name for name in sheet.free() if name not in unwanted], dict[str, Blocks]()
    for one in INSTRUMENTS.values() if instrument is None else [INSTRUMENTS[instrument]]:
        if blocks := _ease(sheet, free) if one is SEQ else _by_stem(sheet, free, one) or _by_wording(sheet, free, one):
            found[one.name] = blocks
            free = [name for name in free if not any(name in names for names in blocks.values())]
    fallback = INSTRUMENTS[instrument or SUS.name]
    if fallback.name not in found and not (found and sheet.wording) and (blocks := _by_number(sheet, free, fallback)):
        found[fallback.name] = blocks
    return found


def find_scores(sheet: Sheet, found: Sequence[str]) -> Blocks:
    """Ready-made SUS scores: one column, or one for each condition. `found` are columns that are items."""
    names = [name for name in sheet.matching(rf"(?:.* )?(?:{SUS_SCORE})(?: .*)?") if name not in found]
    if len(names) > 1 and not sheet.matching(SUS_SCORE) and (blocks := split(sheet, [names])):
        return blocks
    name = sheet.find("SUS score", [SUS_SCORE])
    return {"": [name]} if name else {}


def _by_count(count: int, asked: str | None) -> Instrument:
    allowed = [one for one in INSTRUMENTS.values() if asked in (None, one.name)]
    fitting = [one for one in allowed if one.n_items == count]
    fitting = fitting or [one for one in allowed if count % one.n_items == 0 and (asked or one in (SUS, TLX))]
    if len(fitting) > 1:
        raise InputError(f"{count} columns could be blocks of SUS or of NASA-TLX. Say which with --instrument.")
    if not fitting:
        sizes = joined(f"{one.name} has {one.n_items}" for one in allowed)
        raise InputError(f"--items names {counted(count, 'column')}, but {sizes}.")
    return fitting[0]


def _typed_blocks(sheet: Sheet, names: list[str], size: int) -> Blocks:
    """Block after block, unless the names show that they go item by item."""
    if (count := len(names) // size) == 1:
        return {"": names}
    by_block, by_item = [names[at::size] for at in range(size)], [names[at * count :][:count] for at in range(size)]
    blocks = labelled(sheet, by_block) or labelled(sheet, by_item)
    return blocks if blocks and all(blocks) else in_turn(list(zip(*by_block, strict=True)))


def _ease(sheet: Sheet, free: list[str]) -> Blocks:
    return {"": names} if (names := _worded(sheet, free, SEQ.wordings[0])) else {}


def _by_stem(sheet: Sheet, free: list[str], instrument: Instrument) -> Blocks:
    """Such as sus_01, SUS Q1 or post_sus1 and, where those do not fit, SUS_new_1 or SUS2_1."""
    usual = _numbers(free, rf"\b(?:{instrument.stem}) {_ITEM_NUMBER}\b")
    last = _numbers(free, rf"\b(?:{instrument.stem}) .+ (\d+)$")
    wanted = range(1, instrument.n_items + 1)
    numbered = last if set(usual) != set(wanted) == set(last) else usual
    # In TLX_1_mental, the number is that of the block.
    if not numbered or (set(numbered) != set(wanted) and all(_worded(sheet, free, one) for one in instrument.wordings)):
        return {}
    if strange := [names[0] for number, names in numbered.items() if number not in wanted]:
        problem = f"{instrument.measure.title} has items 1 to {instrument.n_items}"
        raise InputError(f"{problem}, but {sheet.title} has a column {quoted(strange[0])}. Please {_NAME_THEM}.")
    blocks = _complete(sheet, instrument, [numbered.get(number, []) for number in wanted])
    return {label: _in_worded_order(sheet, names, instrument) for label, names in blocks.items()}


def _numbers(names: list[str], pattern: str) -> dict[int, list[str]]:
    numbered = defaultdict(list)
    for name in names:
        if match := re.search(pattern, plain_name(name)):
            numbered[int(match[1])].append(name)
    return numbered


def _in_worded_order(sheet: Sheet, numbered: list[str], instrument: Instrument) -> list[str]:
    """A form may number its items in its own order, and then the wording knows better."""
    worded = [_worded(sheet, numbered, wording) for wording in instrument.wordings]
    in_order = [names[0] for names in worded if len(names) == 1]
    return in_order if sorted(in_order) == sorted(numbered) else numbered


def _worded(sheet: Sheet, names: list[str], wording: str, part: str = r"\2") -> list[str]:
    """In a grid's "Question [row]", only one part is read: by default the row, as the question is the same for all."""

    def texts(name: str) -> list[str]:
        return [plain_name(_GRID.sub(part, text)) for text in (name, sheet.wording.get(name, ""))]

    return [name for name in names if any(re.search(wording, text) for text in texts(name))]


def _by_wording(sheet: Sheet, free: list[str], instrument: Instrument) -> Blocks:
    in_rows, in_questions = (
        [_worded(sheet, free, one, part) for one in instrument.wordings] for part in (r"\2", r"\1")
    )
    items = in_questions if all(in_questions) and not all(in_rows) else in_rows
    n_found = sum(map(bool, items))
    if n_found < max(2, instrument.n_items // 2):
        return {}
    if n_found < instrument.n_items and (numbered := _by_number(sheet, free, instrument)):
        return numbered
    return _complete(sheet, instrument, _without_strays(sheet, items))


def _without_strays(sheet: Sheet, items: _Items) -> _Items:
    """Of the columns that share an item's key word, those that are no other item, and stand among the others."""
    usual = mode(sorted(map(len, filter(None, items))))
    # TLX's question on effort mentions performance.
    certain = {name for names in items if len(names) <= usual for name in names}
    items = [names if len(names) <= usual else [name for name in names if name not in certain] for names in items]
    places = [sheet.names.index(name) for names in items if len(names) <= usual for name in names]
    near = set(sheet.names[max(0, min(places) - 1) : max(places) + 2])
    return [[name for name in names if name in near] or names for names in items]


def _complete(sheet: Sheet, instrument: Instrument, items: _Items) -> Blocks:
    title = instrument.measure.title
    if absent := [str(number) for number, names in enumerate(items, 1) if not names]:
        advice = f"Add what is missing, or {_NAME_THEM}"
        if instrument is SUS and absent == ["2", "4", "6", "8", "10"]:
            advice += ". For the positively worded SUS, also pass --all-positive"
        raise InputError(f"Found {title} items in {sheet.title}, but no column for item {joined(absent)}. {advice}.")
    if blocks := split(sheet, items):
        return blocks
    number, names = max(enumerate(items, 1), key=lambda item: len(item[1]))
    if len(names) == 1:
        raise InputError(f"One column of {sheet.title} could be two of the {title} items. Please {_NAME_THEM}.")
    short = [str(at) for at, own in enumerate(items, 1) if len(own) < len(names)]
    if 0 < 2 * len(short) < len(items):
        raise InputError(
            f"Most {title} items have {len(names)} columns in {sheet.title}, but there are fewer for item "
            f"{joined(short)}. Add what is missing, or {_NAME_THEM}."
        )
    raise InputError(
        f"Columns {listing(names)} of {sheet.title} could each be {title} item {number}. "
        f"Please {_NAME_THEM}, one condition after another if there are several."
    )


def _by_number(sheet: Sheet, free: list[str], instrument: Instrument) -> Blocks:
    """The runs such as Q1 to Q10, or Q3_1 to Q3_10, that are as long as the instrument."""
    runs: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in free:
        if match := _RUN.fullmatch(plain_name(name)):
            runs[match[1] or ""][int(match[2])].append(name)
    wanted = list(range(1, instrument.n_items + 1))
    fitting = {prefix: run for prefix, run in runs.items() if sorted(run) == wanted}
    if not fitting or (len(fitting) == 1 and not re.fullmatch(r"|(?:\d+ )?(?:q|qid) \d+ ", next(iter(fitting)))):
        return {}
    items = [[name for run in fitting.values() for name in run[number]] for number in wanted]
    blocks = _complete(sheet, instrument, items)
    if len(blocks) > 1 and not _ask_the_same(sheet, items):
        return {}
    title = instrument.measure.title
    spans = joined(f"{quoted(names[0])} to {quoted(names[-1])}" for names in blocks.values())
    taken = f"Columns {spans} were taken for the {title} items by their numbers alone."
    if sheet.wording:
        sheet.account.warn(
            "unknown-wording", f"{taken} Their wording is not the usual one: check that they are {title}."
        )
    else:
        sheet.account.notes.append(taken)
    return blocks


def _ask_the_same(sheet: Sheet, items: _Items) -> bool:
    """Two runs of one length may be two questionnaires. Qualtrics puts an item's own words after a dash."""
    return all(len({sheet.wording.get(name, "").rpartition(" - ")[2] for name in names}) == 1 for names in items)
