"""What a user can say about a file where its contents leave room for doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from heldout.errors import InputError, require_choice
from heldout.words import quoted


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file, as `heldout.read` explains. With None, the reader goes by the contents, or asks."""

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
        try:
            b"a".decode(self.encoding or "utf-8", "replace")
        except (LookupError, ValueError):
            raise InputError(f"There is no encoding {quoted(self.encoding)}. Try utf-8 or cp1252.") from None
        for name in ("na_values", "as_text"):
            if (texts := getattr(self, name)) is not None:  # a lone "NA" does not mean "N" and "A"
                object.__setattr__(self, name, (texts,) if isinstance(texts, str) else tuple(map(str, texts)))
