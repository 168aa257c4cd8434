"""A log of events as arrays, in the order of people and time."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array
from heldout.data.columns import is_text, to_coded, to_numbers
from heldout.data.table import Coded, Column, Role
from heldout.errors import InputError, NoRowsError, require_choice
from heldout.files.roles import missing_texts
from heldout.files.texts import Texts, settle_case, tidy
from heldout.files.values import level_dates, not_a
from heldout.ux.keys import combined, in_natural_order, one_level
from heldout.ux.reading import columns
from heldout.ux.reading.columns import Columns, Typed
from heldout.ux.reading.privacy import refuse_addresses
from heldout.words import quoted

SECOND = 1_000_000
DAY = 86_400 * SECOND
TIME_UNITS = {"s": SECOND, "ms": 1000, "us": 1, "ns": 0.001, "days": DAY}
_SPREADSHEET_DAYS_TO_1970 = 25_569
_PLAUSIBLE_DAYS = (7_300, 47_500)  # since 1970: the years 1990 to 2100
_TIMESTAMP = (r"(?:event )?time ?stamp(?: \w+)?|ts", r"date ?time|(?:event )?time|(?:created|occurred) at", r"date|day")
_EVENT = (r"events?(?: (?:name|type))?", r"action|activity")


@dataclass(frozen=True)
class Events:
    """`times` are microseconds since 1970."""

    ids: Coded
    times: Array
    kinds: Coded
    conditions: Coded
    groups: Coded | None
    values: Array | None


def read_events(
    source: Columns, named: dict[str, str | None], by: Typed, group: Typed, time_unit: str | None
) -> Events:
    source.reserve(*named.values(), by, group)
    people = (*columns.PARTICIPANT, *columns.BY_ADDRESS)
    who = source.need("participant", people, named["participant"], "--participant")
    when = source.need("timestamp", _TIMESTAMP, named["timestamp"], "--timestamp")
    names = {
        "participant": [who],
        "event": [source.need("event", _EVENT, named["event"], "--event")],
        "condition": source.find_all("condition", columns.CONDITION[:2], by, "--by"),
        "group": source.find_all("group", (), group),
    }
    name = source.find("value", ("(?:event )?value",), named["value"], "--value")
    roles: dict[str, Role] = {one: "key" for of_role in names.values() for one in of_role}
    roles[when] = "time"
    if name:
        roles[name] = "number"
    read = source.read(roles)
    parts = {(role, one): _keys(source, role, one, read[one]) for role in names for one in names[role]}
    moments = _moments(source, when, read[when], time_unit)
    kept = np.ones(len(moments), bool)
    for role, blank in [*((role, key.codes < 0) for (role, _), key in parts.items()), ("timestamp", np.isnat(moments))]:
        source.leave_out(blank & kept, f"No {role}, so left out")
        kept &= ~blank
    if not kept.any():
        raise NoRowsError(f"No row of {source.title} has a participant, a timestamp and an event.")
    parts = parts if kept.all() else {column: to_coded(key[kept]) for column, key in parts.items()}
    for role in ("event", "condition"):
        for one in names[role]:
            refuse_addresses(one, parts[role, one].levels)
    keys = {role: key for role in names if (key := combined([parts[role, one] for one in names[role]]))}
    values = to_numbers(read[name], f"Column {quoted(name)}") if name else None
    if values is not None and np.isinf(values).any():
        raise InputError(f"Column {quoted(name)} is infinite in {source.where(np.isinf(values))}. Correct it.")
    return Events(
        keys["participant"],
        moments[kept].view(np.int64),
        keys["event"],
        in_natural_order(keys["condition"]) if "condition" in keys else one_level(kept.sum()),
        keys.get("group"),
        None if values is None else values[kept],
    )


def _keys(source: Columns, role: str, name: str, column: Column) -> Coded:
    coded = to_coded(column)
    texts = Texts(name, coded.codes, tuple(map(str, coded.levels)), source.locate)
    if not source.is_file:
        texts = texts.renamed(tidy(level) or None for level in texts.levels)
    if role != "participant":
        return source.folded(texts).coded()
    # A machine's ids may well differ only by case, so a file's are asked about, and a frame's kept apart.
    case = source.options.case if source.is_file else "keep"
    [texts] = settle_case([texts], case)
    return Coded(texts.codes, texts.levels)


def _moments(source: Columns, name: str, column: Column, unit: str | None) -> Array:
    if isinstance(column, Coded) and is_text(column):
        texts = Texts(name, column.codes, column.levels, source.locate).renamed(map(tidy, column.levels))
        texts = texts.without(missing_texts("time", source.options))
        dates = level_dates(texts, None)
        if np.isnat(dates).any():
            raise not_a("date (such as 2024-01-31)", texts, np.isnat(dates))
        return texts.spread(dates)
    if not isinstance(column, Coded) and column.dtype.kind == "M":
        return np.asarray(column.astype("datetime64[us]", copy=False))
    numbers = to_numbers(column, f"Column {quoted(name)}").astype(np.float64)
    unit = _unit_of(name, numbers) if unit is None else unit
    require_choice("time unit", unit, TIME_UNITS)
    source.account.notes.append(f"The numbers in column {quoted(name)} were read as times in {unit}.")
    micros = _microseconds(numbers, unit)
    if (absurd := np.abs(micros) > 2_900_000 * DAY).any():
        raise InputError(f"Column {quoted(name)} is not a time in {unit} in {source.where(absurd)}. Correct it.")
    return micros.round().astype("datetime64[us]")


def _microseconds(numbers: Array, unit: str) -> Array:
    epoch = _SPREADSHEET_DAYS_TO_1970 if unit == "days" else 0
    return np.asarray((numbers - epoch) * TIME_UNITS[unit])


def _unit_of(name: str, numbers: Array) -> str:
    """Unix times and a spreadsheet's day numbers can be told apart by their size."""
    ends = np.array([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
    for unit in TIME_UNITS:
        first, last = _microseconds(ends, unit) / DAY
        if not (first < _PLAUSIBLE_DAYS[0] or last > _PLAUSIBLE_DAYS[1]):
            return unit
    raise InputError(
        f"Column {quoted(name)} holds numbers from {ends[0]:.15g} to {ends[1]:.15g}, which are not all Unix times in "
        "one unit. Write dates, or give the unit with --time-unit."
    )
