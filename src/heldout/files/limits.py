"""How large an input may be. A small file can describe a huge table, so each limit is checked before parsing."""

import re
import zipfile

from heldout.errors import InputError
from heldout.files.storage import BLOCK_BYTES, Stored

MOST = {"cells": 100_000_000, "columns": 1_000_000, "bytes in a line": 2**26, "unpacked bytes": 2**31}
_ADVICE = {"cells": "Empty cells count too. Remove stray ones, or save it as CSV", "unpacked bytes": "Save it as CSV"}


def require_few(unit: str, found: int, stored: Stored) -> None:
    if found > MOST[unit]:
        advice = _ADVICE.get(unit, "Check that its lines end where its rows do")
        raise InputError(f"{stored.title} is past the limit of {MOST[unit]:,} {unit} for its format. {advice}.")


def require_short_lines(stored: Stored) -> None:
    length = 0
    for start in range(0, stored.path.stat().st_size - BLOCK_BYTES, BLOCK_BYTES):
        has_end = any(re.search(b"[\r\n]", stored.bytes_at(start, size)) for size in (2**12, 2**16, BLOCK_BYTES))
        length = 0 if has_end else length + BLOCK_BYTES
        require_few("bytes in a line", length, stored)


def require_small_zip(stored: Stored) -> None:
    if zipfile.is_zipfile(stored.path):
        with zipfile.ZipFile(stored.path) as archive:
            require_few("unpacked bytes", sum(part.file_size for part in archive.infolist()), stored)
