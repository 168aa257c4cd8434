"""JSON Lines, and JSON arrays of objects. Nested objects give columns such as "scores.cat"."""

import json
import math
import re
from collections import Counter
from dataclasses import replace

from heldout.errors import InputError
from heldout.files import limits
from heldout.files.options import ReadOptions
from heldout.files.source import Source, cell_text, of_values
from heldout.files.storage import Stored
from heldout.words import quoted

_GAP = re.compile(r"[\s,]*")


def read_records(stored: Stored, options: ReadOptions, n_lines: int) -> Source:
    """One row for each object. They are decoded one by one, so that a table past the limit is refused early."""
    text = stored.read_text().rstrip()
    is_array = re.match(r"\s*\[", text) and text.endswith("]")
    position, end = (text.index("[") + 1, len(text) - 1) if is_array else (0, len(text))
    rows: list[dict[str, object]] = []
    names: dict[str, object] = {}
    line, lines, counted_to = 1, [], 0
    while (gap := _GAP.match(text, position)) and gap.end() < end:
        line, counted_to = line + text.count("\n", counted_to, gap.end()), gap.end()
        try:
            record, position = _DECODER.raw_decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            rule = "The file must hold one object on each line, or one array of objects."
            raise InputError(f"Line {line} of {stored.title} is not valid JSON ({error}). {rule}") from error
        if not isinstance(record, dict):
            raise InputError(f'Line {line} of {stored.title} is not an object such as {{"y": 1}}.')
        rows.append(record)
        lines.append(line)
        names.update(record)
        if len(rows) % 100 == 0:  # with a record on each line, the number of rows is known
            limits.require_few("cells", len(names) * (n_lines if line == len(rows) else len(rows)), stored)
    if (
        len(rows) == 1
        and names
        and not is_array
        and all("." in name or isinstance(names[name], list) for name in names)
    ):
        raise InputError(f'{stored.title} is one object, not one for each row. In pandas, pass orient="records".')
    limits.require_few("cells", len(names) * len(rows), stored)
    if not names:
        raise InputError(f"There is no table in {stored.title}: it is empty.")
    columns = [[row.get(name) for row in rows] for name in names]
    source = of_values(stored, [cell_text(name, None) for name in names], columns, options.decimal)
    return replace(source, unit="record {}") if is_array else replace(source, numbers=lines, unit="line {}")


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


_CONSTANTS = {"NaN": None, "Infinity": math.inf, "-Infinity": -math.inf}  # Python writes NaN for a missing number
_DECODER = json.JSONDecoder(object_pairs_hook=_flat_object, parse_constant=_CONSTANTS.get)
