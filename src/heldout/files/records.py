"""JSON Lines, and JSON arrays of objects."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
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

_LINES_AT_ONCE = 200  # more would only give the garbage collector more to visit


class Records(Source):
    """One row for each object. Nested objects give columns such as "scores.cat", and an absent key is missing."""

    def __init__(self, stored: Stored, options: ReadOptions) -> None:
        self._decimal, self._title = options.decimal, stored.title
        self._values: dict[str, list[Any]] = {}
        self._numbers: list[int] = []
        with stored.text() as stream:
            is_array = stream.read(2**12).lstrip().startswith("[")
        self._unit = "record" if is_array else "line"
        with stored.text() as stream:
            if is_array:
                self._add_one_by_one(enumerate(_parse(stream.read(), 1, stored.title), 1))
            else:
                self._add_lines(stream)
        if not self._values:
            raise InputError(f"There is no table in {stored.title}: it is empty.")
        self.header = list(self._values)

    def _add_lines(self, stream: TextIO) -> None:
        first = 1
        while lines := list(islice(stream, _LINES_AT_ONCE)):
            if columns := _flat_columns(lines):
                self._add(columns, range(first, first + len(lines)))
            else:
                filled = ((number, line.rstrip()) for number, line in enumerate(lines, first) if line.strip())
                self._add_one_by_one((number, _parse(line, number, self._title)) for number, line in filled)
            first += len(lines)

    def _add_one_by_one(self, records: Iterable[tuple[int, Any]]) -> None:
        for number, record in records:
            if not isinstance(record, dict):
                place = f"{self._unit.capitalize()} {number} of {self._title}"
                raise InputError(f'{place} is not an object such as {{"y": 1}}.')
            self._add({name: [value] for name, value in _flattened(record, "")}, [number])

    def _add(self, columns: Mapping[str, Sequence[Any]], numbers: Sequence[int]) -> None:
        new = [name for name in columns if name not in self._values]
        require_size(self._title, len(self._numbers), len(self._values) + len(new))
        self._values.update({name: [None] * len(self._numbers) for name in new})
        for name, values in self._values.items():
            values.extend(columns.get(name) or [None] * len(numbers))
        self._numbers.extend(numbers)

    def rows(self) -> Iterator[list[str]]:
        return (list(map(self._text, row)) for row in zip(*self._values.values(), strict=True))

    def place(self, row: int) -> str:
        return f"{self._unit} {self._numbers[row]}"

    def columns(self, wanted: Mapping[int, Wanted]) -> dict[int, Column]:
        return {position: self._column(self._values[self.header[position]], use) for position, use in wanted.items()}

    def _column(self, values: list[Any], use: Wanted) -> Column:
        types = set(map(type, values))
        if types == {float} and (numbers := _fractions(values, use)) is not None:
            return numbers
        return code_rows(zip(map(str if types <= {int, str} else self._text, values)), [0], 1)[0]

    def _text(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else cell_text(value, self._decimal)


def _fractions(values: list[float], use: Wanted) -> Array | None:
    """Scores and measurements as they are, if the way through text could change nothing."""
    if use.as_text or use.role in ("key", "time") or any(map(is_number, use.missing)):
        return None
    numbers = np.array(values)
    return numbers if np.abs(numbers).max() < EXACT_BELOW and (numbers % 1).any() else None


def _flat_columns(lines: list[str]) -> dict[str, Sequence[Any]] | None:
    """The usual case, in one call of the parser: each line has the same keys, and plain values."""
    try:
        records = _PAIRS.decode(f"[{','.join(lines)}]")
        if len(records) != len(lines) or set(map(type, records)) != {tuple}:
            return None
        columns = [tuple(zip(*pairs, strict=True)) for pairs in zip(*records, strict=True)]
    except (ValueError, RecursionError):
        return None
    is_flat = all(len(set(keys)) == 1 and {tuple, list}.isdisjoint(map(type, values)) for keys, values in columns)
    by_name: dict[str, Sequence[Any]] = {keys[0]: values for keys, values in columns}
    return by_name if is_flat and len(by_name) == len(columns) else None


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


def _constant(name: str) -> float | None:
    """NaN is how Python's json module writes a missing number."""
    return None if name == "NaN" else float(name)


_DECODER = json.JSONDecoder(object_pairs_hook=_object, parse_constant=_constant)
_PAIRS = json.JSONDecoder(object_pairs_hook=tuple, parse_constant=_constant)


def _flattened(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        yield from _flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
