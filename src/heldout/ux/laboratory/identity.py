"""Who each row is about, also where no column's name says so."""

import re
from collections.abc import Sequence

import numpy as np

from heldout.arrays import Array
from heldout.data.table import Coded
from heldout.errors import InputError
from heldout.files.texts import settle_case
from heldout.ux.keys import are_distinct, combined, crossed
from heldout.ux.laboratory.answers import leaning
from heldout.ux.reading import columns
from heldout.ux.reading.columns import Typed, plain_name
from heldout.ux.reading.sheet import Sheet
from heldout.words import quoted

_LIKE_A_CONDITION = re.compile(
    rf"\b(?:{'|'.join(columns.CONDITION)}|set ?up|technique|method|mode|modality|layout|device|configuration|ui)\b"
)
_LEAST_SHARE_OF_CELLS = 0.7  # of people by conditions, so that some may have dropped out
_LEAST_ROWS, _LEAST_ROWS_OF_RATINGS = 8, 10  # fewer fall into a pattern by chance


def read_ids(sheet: Sheet, typed: Typed) -> Coded:
    """A row without an id is a person of its own."""
    names = sheet.find_all("participant", (*columns.PARTICIPANT, *columns.ANY_ID), typed, "--participant")
    if typed is None and names and re.fullmatch(columns.FIRST_NAME, plain_name(sheet.wording.get(names[0], names[0]))):
        names = sheet.find_all("participant", (), names + sheet.matching(columns.LAST_NAME)[:1])
    ids = combined([sheet.keys(name, may_be_blank=True) for name in names]) or Coded(np.full(len(sheet), -1), ())
    blank = ids.codes < 0
    if blank.any():
        rows = "Each row" if blank.all() else f"With no participant id, each of {sheet.where(blank)}"
        sheet.account.notes.append(f"{rows} was taken for a different person.")
    row_number = np.unique(sheet.origins, return_inverse=True)[1]
    unnamed, which = np.unique(row_number[blank], return_inverse=True)
    codes = ids.codes.copy()
    codes[blank] = len(ids.levels) + which
    return Coded(codes, ids.levels + tuple(f"response {row + 1}" for row in unnamed))


def _spare_keys(sheet: Sheet, rows: Array | slice = slice(None)) -> dict[str, Array]:
    """The codes of each free column that is filled in, and whose values both differ and recur."""
    spare = {name: settle_case([sheet.texts(name)], "fold")[0].codes[rows] for name in sheet.free()}
    return {name: codes for name, codes in spare.items() if codes.min() >= 0 and 1 < _size(codes) < len(codes)}


def _size(codes: Array) -> int:
    return int(codes.max()) + 1


def _form_a_grid(people: Array, occasions: Array) -> bool:
    """Whether nearly everyone has one row for each occasion, and nobody has two."""
    cells = _size(people) * _size(occasions)
    return len(people) >= _LEAST_SHARE_OF_CELLS * cells and are_distinct(people, occasions)


def refuse_hidden_people(sheet: Sheet, ids: Coded, occasions: Sequence[Array]) -> None:
    """Where each row would count as a person, asks about a column whose values recur as people's ids do."""
    taken = sheet.account.columns.get("participant")
    numbers_rows = taken is None or any(re.fullmatch(pattern, plain_name(str(taken))) for pattern in columns.ROW_ID)
    rows = np.unique(sheet.origins, return_index=True)[1]  # the table's own, before any blocks were stacked
    if len(ids.levels) < len(rows) or not numbers_rows:
        return
    spare = _spare_keys(sheet, rows)
    known = [crossed(*(codes[rows] for codes in occasions))] if occasions else []
    worded = [name for name in spare if not _may_be_ratings(sheet, name)]
    for name in sorted(spare, key=lambda name: (name not in worded, -_size(spare[name]))):
        codes, counts = spare[name], np.bincount(spare[name])
        if len(counts) < 3 or (name not in worded and len(rows) < _LEAST_ROWS_OF_RATINGS):
            continue
        others = (
            [spare[other] for other in worded if other != name] if name in worded and len(rows) >= _LEAST_ROWS else []
        )
        others += [crossed(one, other) for one in known for other in others]
        recur_evenly = counts.min() == counts.max() < len(counts) > 3
        if recur_evenly or any(_form_a_grid(codes, other) for other in known + others):
            raise InputError(
                f"Column {quoted(name)} of {sheet.title} has {len(counts):,} values that recur over its "
                f"{len(rows):,} rows, as people's ids do. Pass --participant {quoted(name)} if it says who answered, "
                'or --participant "" if each row is a different person.'
            )


def _may_be_ratings(sheet: Sheet, name: str) -> bool:
    return all(level.isdecimal() or leaning(level) is not None for level in sheet.texts(name).levels)


def telling_apart(sheet: Sheet, keys: Sequence[Array]) -> list[str]:
    """The free columns that give each of a person's repeated rows an occasion of its own."""
    if are_distinct(*keys):
        return []
    repeated = crossed(*keys)
    most = 2 * np.bincount(repeated).max()
    spare = _spare_keys(sheet)
    names = [name for name, codes in spare.items() if _size(codes) <= most and are_distinct(repeated, codes)]
    return sorted(names, key=lambda name: (_may_be_ratings(sheet, name), _size(spare[name])))


def hidden_condition(sheet: Sheet, keys: Sequence[Array]) -> str | None:
    """The one such column that is also named like a condition, as "Control Setup" is."""
    headers = {name: plain_name(f"{name} {sheet.wording.get(name, '')}") for name in telling_apart(sheet, keys)}
    names = [name for name, header in headers.items() if _LIKE_A_CONDITION.search(header)]
    if (
        len(names) != 1
        or _may_be_ratings(sheet, names[0])
        or not _form_a_grid(crossed(*keys), sheet.keys(names[0]).codes)
    ):
        return None
    sheet.take("condition", names[0])
    sheet.account.notes.append(f"Column {quoted(names[0])} tells each person's rows apart, so it is the condition.")
    return names[0]
