"""JSON Lines, and JSON arrays of objects. Nested objects give columns such as "scores.cat"."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from heldout.errors import InputError
from heldout.files import limits
from heldout.files.options import ReadOptions
from heldout.files.source import Source, cell_text, of_values
from heldout.files.storage import Stored
from heldout.words import quoted

_Records = tuple[Sequence[int], list[dict[str, object]]]  # each one's line, and the records
_GAP = re.compile(r"[\s,]*")


def read_records(stored: Stored, options: ReadOptions, n_lines: int) -> Source:
    text = stored.read_text().rstrip()
    is_array = bool(re.match(r"\s*\[", text)) and text.endswith("]")
    limits.require_few("cells", 0 if is_array else n_lines * text.count('":', 0, text.find("\n") + 1), stored)
    lines, rows = _flat_lines(text) or _one_by_one(text, is_array, stored)
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    limits.require_few("cells", len(names) * len(rows), stored)
    if not names:
        raise InputError(f"There is no table in {stored.title}: it is empty.")
    if len(rows) == 1 and not is_array and all("." in name or isinstance(rows[0][name], list) for name in names):
        raise InputError(f'{stored.title} is one object, not one for each row. In pandas, pass orient="records".')
    columns = [[row.get(name) for row in rows] for name in names]
    source = of_values(stored, [cell_text(name, None) for name in names], columns, options.decimal)
    return replace(source, unit="record {}") if is_array else replace(source, numbers=lines, unit="line {}")


def _flat_lines(text: str) -> _Records | None:
    """The usual case in one call: an object on each line, with no key nested or repeated."""
    if not text.startswith("{") or text.count("{", 0, text.find("\n")) > 1:  # nested records are not decoded twice
        return None
    with suppress(ValueError, RecursionError):
        rows = json.loads("[" + text.replace("}\n", "},").replace("}\r\n", "},") + "]")
        is_one_a_line = {*map(type, rows)} == {dict} and len(rows) == text.count("\n") + 1
        if is_one_a_line and sum(map(len, rows)) == text.count('":'):
            return range(1, len(rows) + 1), rows
    return None


def _one_by_one(text: str, is_array: bool, stored: Stored) -> _Records:
    position, end = (text.index("[") + 1, len(text) - 1) if is_array else (0, len(text))
    lines, rows, names, start = [1], [], set[str](), 0
    while (gap := _GAP.match(text, position)) and gap.end() < end:
        lines.append(lines[-1] + text.count("\n", start, start := gap.end()))
        try:
            record, position = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            rule = "The file must hold one object on each line, or one array of objects."
            raise InputError(f"Line {lines[-1]} of {stored.title} is not valid JSON ({error}). {rule}") from error
        if not isinstance(record, dict):
            raise InputError(f'Line {lines[-1]} of {stored.title} is not an object such as {{"y": 1}}.')
        rows.append(record)
        names.update(record)
        limits.require_few("cells", len(names) * len(rows), stored)
    return lines[1:], rows


def _flat_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """The parser calls this for inner objects first, so they are flat already."""
    if dict in map(type, (flat := dict(pairs)).values()):
        parts = ((name, value if isinstance(value, dict) else {None: value}) for name, value in pairs)
        pairs = [(name if key is None else f"{name}.{key}", part[key]) for name, part in parts for key in part]
        flat = dict(pairs)
    if len(flat) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {quoted(name)} twice")
    return flat


_DECODER = json.JSONDecoder(object_pairs_hook=_flat_object)
