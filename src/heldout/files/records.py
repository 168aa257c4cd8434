"""JSON Lines, and JSON arrays of objects. Nested objects give columns such as "scores.cat"."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from heldout.errors import InputError
from heldout.files import limits
from heldout.files.options import ReadOptions
from heldout.files.source import Source, cell_text, of_values
from heldout.files.storage import Stored
from heldout.words import quoted


def read_records(stored: Stored, options: ReadOptions) -> Source:
    """One row for each object. An absent key is missing."""
    with stored.text() as stream:
        unit = "record" if stream.read(2**12).lstrip().startswith("[") else "line"
    rows: dict[int, dict[str, object]] = {}
    names: dict[str, object] = {}
    for number, record in _values(stored, unit):
        if not isinstance(record, dict):
            raise InputError(f'{unit.capitalize()} {number} of {stored.title} is not an object such as {{"y": 1}}.')
        rows[number] = record
        names.update(record)
        limits.require_few("cells", len(rows) * len(names), stored)
    if not names:
        raise InputError(f"There is no table in {stored.title}: it is empty.")
    columns = [[row.get(name) for row in rows.values()] for name in names]
    source = of_values(stored, [cell_text(name, None) for name in names], columns, options.decimal)
    return replace(source, numbers=list(rows), unit=f"{unit} {{}}")


def _values(stored: Stored, unit: str) -> Iterator[tuple[int, object]]:
    number = 1
    try:
        if unit == "record":
            yield from enumerate(_DECODER.decode(stored.read_text()), 1)
            return
        with stored.text() as stream:
            for number, line in enumerate(stream, 1):
                if not line.isspace():
                    yield number, _DECODER.decode(line.rstrip())
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {number + error.lineno - 1} of {stored.title} is not valid JSON ({error.msg}, at character "
            f"{error.colno}). The file must hold one object on each line, or one array of objects."
        ) from error
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"Cannot read the JSON that starts on line {number} of {stored.title}: {error}.") from error


def _flat_object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """The parser calls this for inner objects first, so they are flat already."""
    if dict in [type(value) for _, value in pairs]:
        parts = ((name, value if isinstance(value, dict) else {None: value}) for name, value in pairs)
        pairs = [(name if key is None else f"{name}.{key}", part[key]) for name, part in parts for key in part]
    if len(flat := dict(pairs)) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {quoted(name)} twice")
    return flat


_CONSTANTS = {"NaN": None, "Infinity": math.inf, "-Infinity": -math.inf}  # Python writes NaN for a missing number
_DECODER = json.JSONDecoder(object_pairs_hook=_flat_object, parse_constant=_CONSTANTS.get)
