"""Numbers as people write them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from heldout.arrays import Array

EXACT_BELOW = 2**53
"""Floats hold every whole number below this."""
_BATCH = 256


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|[1-9]\d?(?:[{thousands}]\d\d)+[{thousands}]\d{{3}}"
    digits = rf"(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[+-]?(?:(?:{digits})(?:e[+-]?\d+)?|inf|infinity)", re.IGNORECASE | re.ASCII)


_PATTERNS = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_NOT_PLAIN = re.compile(r"[^0-9eE.+-]")
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_DECIMAL_COMMA = re.compile(r"\s*-?(?:0,\d+|[\d.]*\d,(?:\d\d?|\d{4,}))\s*")
_WITH_UNIT = re.compile(r"[-(]?[$€£¥₩₹] ?-?\d[\d.,]*\)?|-?\d[\d.,]*(?: ?[%$€£°]\w?| [^\W\d]{1,5}(?:/\w+)?|[kcm]?[gm])")


def parse_numbers(texts: Sequence[str], decimal: str) -> Array:
    """Each text's value under this decimal mark, or NaN if it is not a number."""
    values = np.empty(len(texts))
    # In batches, so that one odd cell does not send millions of plain ones the slow way.
    for start in range(0, len(texts), _BATCH):
        values[start : start + _BATCH] = _parse_batch(texts[start : start + _BATCH], decimal)
    return values


def _parse_batch(texts: Sequence[str], decimal: str) -> list[float]:
    if decimal == "." and not _NOT_PLAIN.search("".join(texts)):
        with suppress(ValueError):
            return list(map(float, texts))
    return [float(plain(text, decimal) or "nan") for text in texts]


def plain(text: str, decimal: str) -> str | None:
    """The number in Python's spelling, or None if the text is not one."""
    if not text.isascii():
        # Only widths and spaces are evened out: NFKC on the whole text would make 102 of 10².
        text = "".join(unicodedata.normalize("NFKC", c) if c.isspace() or c >= "\uff00" else c for c in text)
        text = text.replace("−", "-")
    return text.translate(_TO_PLAIN[decimal]) if _PATTERNS[decimal].fullmatch(text) else None


def is_number(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    return any(plain(text.strip(), decimal) for decimal in _PATTERNS)


def is_plain_integer(text: str) -> bool:
    """Whether a 64-bit integer would print as exactly this text."""
    return bool(_PLAIN_INTEGER.fullmatch(text)) and abs(int(text)) < 2**63


def has_unit(text: str) -> bool:
    """Whether the text is an amount such as "12 kg", "45%" or "$5"."""
    return bool(_WITH_UNIT.fullmatch(text))


def shows_decimal_comma(texts: Iterable[str]) -> bool:
    """Whether any text is a number whose comma cannot be between thousands."""
    return any("," in text and _DECIMAL_COMMA.fullmatch(text) for text in texts)


def whole_if_possible(values: Array) -> Array:
    """Floats as integers if that loses nothing."""
    # The first few values mostly settle it, which saves two copies of a long column.
    for part in (values[:100], values):
        if not ((np.abs(part) < EXACT_BELOW) & (part == np.floor(part))).all():
            return values
    return values.astype(np.int64)
