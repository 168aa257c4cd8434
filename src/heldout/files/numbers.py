"""Numbers as people write them."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from heldout.arrays import Array

EXACT_BELOW = 2**53
"""Floats hold every whole number below this."""
# Only widths and spaces are evened out: NFKC on the whole text would make 102 of 10².
_EVENED = {chr(0xFEE0 + ord(sign)): sign for sign in "0123456789+-.,"} | {"−": "-", "’": " ", "'": " "}
_EVENED |= dict.fromkeys("\xa0\u2007\u2009\u202f\u3000", " ")
_MAY_BE_A_NUMBER = re.compile(r"^[^\w\n]*+(?:\d|inf)", re.IGNORECASE | re.MULTILINE)
_DECIMAL_COMMA = re.compile(r"\s*-?(?:0,\d+|[\d.]*\d,(?:\d\d?|\d{4,}))\s*")
WITH_UNIT = re.compile(r"[-(]?[$€£¥₩₹] ?-?\d[\d.,]*\)?|-?\d[\d.,]*(?: ?[%$€£°]\w?| [^\W\d]{1,5}(?:/\w+)?|[kcm]?[gm])")


def parse_numbers(texts: Sequence[str], decimal: str) -> Array:
    """Polars' strict cast, once the marks between thousands are gone. NaN is not a number."""
    if not _MAY_BE_A_NUMBER.search("\n".join(texts)):  # which spares a wide table thousands of calls
        return np.full(len(texts), np.nan)
    other = "," if decimal == "." else "."
    grouped = rf"[1-9]\d{{0,2}}([{other} ]\d{{3}})+|[1-9]\d?([{other}]\d\d)+[{other}]\d{{3}}"
    even = pl.lit(pl.Series(texts, dtype=pl.String)).str.strip_chars().str.replace_many(_EVENED)
    is_sound = even.str.contains(rf"^([^{other} ]*|[+-]?({grouped})([{decimal}]\d*)?)$")
    plain = pl.when(is_sound).then(even.str.replace_many({other: "", " ": "", decimal: "."}))
    return pl.select(plain.cast(pl.Float64, strict=False)).to_series().to_numpy(writable=True)


def are_numbers(texts: Sequence[str]) -> Array:
    """Whether each text is a number under either decimal mark."""
    return np.asarray(~np.isnan(np.fmin(parse_numbers(texts, "."), parse_numbers(texts, ","))))


def exact_integers(texts: Sequence[str] | pl.Series) -> Array | None:
    """The texts as 64-bit integers, if each would print as exactly its text."""
    for part in (pl.Series(texts[:10], dtype=pl.String), pl.Series(texts, dtype=pl.String)):
        integers = part.cast(pl.Int64, strict=False)
        if integers.has_nulls() or not integers.cast(pl.String).equals(part):
            return None
    return integers.to_numpy(writable=True)


def shows_decimal_comma(cells: Sequence[str]) -> bool:
    """Whether any cell is a number whose comma cannot be between thousands."""
    return "," in "".join(cells) and any(map(_DECIMAL_COMMA.fullmatch, cells))


def whole_if_possible(values: Array) -> Array:
    """Floats as integers if that loses nothing."""
    if not max(-values.min(initial=0), values.max(initial=0)) < EXACT_BELOW or (values[:20] % 1).any():
        return values
    return integers if np.array_equal(integers := values.astype(np.int64), values) else values
