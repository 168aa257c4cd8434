"""JSON Lines, and JSON arrays of objects."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO

import numpy as np

from heldout.arrays import Array
from heldout.data.table import Column
from heldout.errors import InputError
from heldout.files.grid import cell_text, require_size
from heldout.files.numbers import EXACT_BELOW, is_number
from heldout.files.options import ReadOptions
from heldout.files.source import Source, Wanted, code_rows
from heldout.files.storage import Stored
from heldout.words import quoted


class Records(Source):
    """One row for each object. Nested objects give columns such as "scores.cat", and an absent key is missing."""

    def __init__(self, stored: Stored, options: ReadOptions) -> None:
        self._decimal, self.header = options.decimal, []
        self._values: list[tuple[Any, ...]] = []
        self._numbers: list[int] = []
        with stored.text() as stream:
            is_array = stream.read(2**12).lstrip().startswith("[")
        self._unit = "record" if is_array else "line"
        with stored.text() as stream:
            records = enumerate(_parse(stream.read(), 1, stored.title), 1) if is_array else _lines(stream, stored.title)
            self._add(records, stored.title)
        if not self.header:
            raise InputError(f"There is no table in {stored.title}: it is empty.")
        if len(self._values[0]) < len(self.header):
            self._values = [row + (None,) * (len(self.header) - len(row)) for row in self._values]

    def _add(self, records: Iterable[tuple[int, Any]], title: str) -> None:
        for number, record in records:
            if not isinstance(record, dict):
                raise InputError(f'{self._unit.capitalize()} {number} of {title} is not an object such as {{"y": 1}}.')
            row = tuple(record.values())  # the garbage collector soon stops visiting tuples, unlike lists
            if list(record) != self.header or dict in map(type, row):
                cells = dict(_flattened(record, ""))
                self.header = list(dict.fromkeys([*self.header, *cells]))
                row = tuple(map(cells.get, self.header))
            require_size(title, len(self._values), len(row))
            self._values.append(row)
            self._numbers.append(number)

    def rows(self) -> Iterator[list[str]]:
        return (list(map(self._text, row)) for row in self._values)

    def place(self, row: int) -> str:
        return f"{self._unit} {self._numbers[row]}"

    def columns(self, wanted: Mapping[int, Wanted]) -> dict[int, Column]:
        columns: dict[int, Column] = {}
        for position, use in wanted.items():
            values = [row[position] for row in self._values]
            numbers = _fractions(values, use)
            columns[position] = code_rows(zip(map(self._text, values)), [0], 1)[0] if numbers is None else numbers
        return columns

    def _text(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else cell_text(value, self._decimal)


def _fractions(values: list[Any], use: Wanted) -> Array | None:
    """Scores and measurements as they are, if the way through text could change nothing."""
    if use.as_text or use.role in ("key", "time") or any(map(is_number, use.missing)):
        return None
    if set(map(type, values)) != {float}:
        return None
    numbers = np.array(values)
    return numbers if np.abs(numbers).max() < EXACT_BELOW and (numbers % 1).any() else None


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


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        yield from _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
