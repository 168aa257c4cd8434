"""Small pieces of wording that messages and reports share."""

import re
import unicodedata
from collections.abc import Iterable

_LONGEST_QUOTE = 80
_DIRECTION_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(value: object) -> str:
    """The value as text with control characters escaped, so that it cannot steer a terminal."""
    text = str(value)
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if _is_control(char) else char for char in text)


def _is_control(char: str) -> bool:
    return unicodedata.category(char) in {"Cc", "Cs", "Zl", "Zp"} or char in _DIRECTION_CONTROLS


def quoted(value: object) -> str:
    """A user's name or value in double quotes, cut short if it is very long."""
    text = printable(value)
    return f'"{text}"' if len(text) <= _LONGEST_QUOTE else f'"{text[:_LONGEST_QUOTE]}…"'


def joined(phrases: Iterable[str], conjunction: str = "and") -> str:
    """The phrases as "a, b and c"."""
    *rest, last = list(phrases) or [""]
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def listing(values: Iterable[object], most: int = 6) -> str:
    """The first few values, quoted and joined, and the number of the others."""
    items = list(values)
    others = [f"{len(items) - most:,} more"] if len(items) > most else []
    return joined([*map(quoted, items[:most]), *others])


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """The count with its noun: "1 row", "3 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[0].upper() + text[1:]


def name_words(name: str) -> list[str]:
    """A column's name as lower-case words and numbers, however they are joined: "patientID_2" is patient, id, 2."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"(?:(?<![^\W_])-)?\d+(?:\.\d+)?|[^\W\d_]+", spaced.casefold())
