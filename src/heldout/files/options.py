"""What a user can say about a file where its contents leave room for doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from heldout.errors import InputError, require_choice
from heldout.words import quoted


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None means "not said": the reader then goes by the contents, or asks.

    sheet        a workbook's sheet, by name or by position from 1
    encoding     a text file's encoding
    case         whether labels and keys that differ only by case are distinct ("keep") or the same ("fold")
    na_values    exactly the texts that mean missing, besides the empty cell
    date_order   whether 01/02/2024 has the day first ("dmy") or the month ("mdy")
    decimal      the decimal mark
    separator    the character between cells, or "tab"
    header_line  the line, from 1, that holds the column names
    as_text      columns that stay text although they look like numbers or dates
    """

    sheet: str | int | None = None
    encoding: str | None = None
    case: Literal["keep", "fold"] | None = None
    na_values: Sequence[str] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    decimal: Literal[".", ","] | None = None
    separator: str | None = None
    header_line: int | None = None
    as_text: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, choices in {"case": ("keep", "fold"), "date_order": ("dmy", "mdy"), "decimal": ".,"}.items():
            if getattr(self, name) is not None:
                require_choice(f"{name} setting", getattr(self, name), choices)
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f'{quoted(self.separator)} cannot be a separator. Pass one character, or "tab".')
        if self.header_line is not None and self.header_line < 1:
            raise InputError(f"Lines are counted from 1, so the header line cannot be {self.header_line}.")
        if self.na_values is not None:
            object.__setattr__(self, "na_values", _texts(self.na_values))
        object.__setattr__(self, "as_text", _texts(self.as_text or ()))


def _texts(given: Sequence[str]) -> tuple[str, ...]:
    # A lone string is a sequence too, but "NA" does not mean "N" and "A".
    return (given,) if isinstance(given, str) else tuple(map(str, given))
