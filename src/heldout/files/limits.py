"""How large an input may be. A small file can describe a huge table, so each limit is checked before parsing."""

import zipfile

import numpy as np

from heldout.errors import InputError
from heldout.files.storage import Stored

MOST_CELLS = 100_000_000
MOST_COLUMNS = 1_000_000
MOST_LINE_BYTES = 2**26
MOST_UNZIPPED_BYTES = 2**31


def require_at_most(
    most: int, found: int, unit: str, stored: Stored, advice: str = "Save it as CSV or Parquet"
) -> None:
    if found > most:
        raise InputError(f"{stored.title} is past the limit of {most:,} {unit} for its format. {advice}.")


def require_few_cells(stored: Stored, cells: int) -> None:
    require_at_most(MOST_CELLS, cells, "cells, empty ones included,", stored, "Remove stray cells, or save it as CSV")


def require_few_commas(stored: Stored) -> None:
    """In JSON and ARFF a comma or a line end follows each cell, and counting those takes no memory."""
    counts = (np.count_nonzero(np.frombuffer(block, np.uint8) == mark) for block in stored.blocks() for mark in b",\n")
    require_few_cells(stored, sum(map(int, counts)))


def require_short_lines(stored: Stored) -> None:
    data, start = stored.mapped(), 0
    while (end := start + MOST_LINE_BYTES) < len(data):
        after = data.rfind(b"\n", start, end + 1) + 1 or data.rfind(b"\r", start, end + 1) + 1
        require_at_most(MOST_LINE_BYTES, 0 if after else len(data), "bytes in a line", stored, "Check its line ends")
        start = after


def require_small_zip(stored: Stored) -> None:
    if zipfile.is_zipfile(stored.path):
        with zipfile.ZipFile(stored.path) as archive:
            size = sum(part.file_size for part in archive.infolist())
        require_at_most(MOST_UNZIPPED_BYTES, size, "unpacked bytes", stored)
