"""JSON Lines, and JSON arrays of objects."""

import json
from collections.abc import Iterator
from typing import Any, TextIO

from heldout.errors import InputError
from heldout.files.grid import Grid, cell_text, require_size
from heldout.files.options import ReadOptions
from heldout.files.storage import Stored
from heldout.words import quoted


def read_records(stored: Stored, options: ReadOptions) -> Grid:
    """One row for each object. Nested objects give columns such as "scores.cat", and an absent key is missing."""
    positions: dict[str, int] = {}
    rows: list[list[str]] = []
    numbers = []
    with stored.text() as stream:
        is_array = stream.read(2**12).lstrip().startswith("[")
    unit = "record" if is_array else "line"
    with stored.text() as stream:
        records = enumerate(_parse(stream.read(), 1, stored.title), 1) if is_array else _lines(stream, stored.title)
        for number, record in records:
            if not isinstance(record, dict):
                raise InputError(f'{unit.capitalize()} {number} of {stored.title} is not an object such as {{"y": 1}}.')
            cells = dict(_flattened(record, "", options.decimal))
            for name in cells:
                positions.setdefault(name, len(positions))
            require_size(stored.title, len(rows), len(positions))
            rows.append([cells.get(name, "") for name in positions])
            numbers.append(number)
    if not positions:
        raise InputError(f"There is no table in {stored.title}: it is empty.")
    for row in rows:
        row.extend([""] * (len(positions) - len(row)))
    return Grid(list(positions), rows, numbers, f"{unit} #")


def _lines(stream: TextIO, title: str) -> Iterator[tuple[int, Any]]:
    return ((number, _parse(line.rstrip(), number, title)) for number, line in enumerate(stream, 1) if line.strip())


def _parse(text: str, line: int, title: str) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {line + error.lineno - 1} of {title} is not valid JSON ({error.msg}, at character {error.colno}). "
            "The file must hold one object on each line, or one array of objects."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"Cannot read the JSON that starts on line {line} of {title}: {error}.") from error


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        names = [name for name, _ in pairs]
        raise ValueError(f"an object has the key {quoted(max(names, key=names.count))} twice")
    return found


# NaN is how Python's json module writes a missing number.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_constant=lambda name: None if name == "NaN" else float(name)
)


def _flattened(record: dict[str, Any], prefix: str, decimal: str | None) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.", decimal)
        else:
            text = json.dumps(value, ensure_ascii=False) if isinstance(value, list) else cell_text(value, decimal)
            yield prefix + key, text
