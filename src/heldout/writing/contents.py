"""Tells a user's table or manuscript from an earlier output, so that a slip in a name costs no data."""

import zipfile
import zlib
from pathlib import Path

MAKER = "heldout"
_BINARY_TABLES = frozenset({".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".ods", ".arff", ".gz", ".feather", ".arrow"})
_BINARY_TABLES |= {".npy", ".npz", ".dta", ".sav", ".zsav"}
_TEXT_TABLES = frozenset({".csv", ".tsv", ".txt"})
_BYTES_READ = 2**20


def holds_data(path: Path, own_header: str | None) -> bool:
    """Whether the file is a table, and no report or saved result. `own_header` is that of the CSV to be written."""
    suffix = path.suffix.lower()
    if not path.is_file() or suffix not in {*_BINARY_TABLES, *_TEXT_TABLES, ".json", ".jsonl", ".ndjson"}:
        return False
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return "index.json" not in archive.namelist()
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        start = stream.read(_BYTES_READ)
    if suffix in _BINARY_TABLES:
        return bool(start)
    if suffix not in _TEXT_TABLES:
        return start.lstrip().startswith(("[", "{")) and not start.startswith('{\n "format": ')
    header, *rows = start.splitlines()[:3] or [""]
    if suffix == ".txt":
        return bool(rows) and any({line.count(mark) for line in rows} == {header.count(mark)} != {0} for mark in "\t,;")
    return bool(rows) and header != own_header and ",value,low,high," not in header


def signed_tex(source: str) -> str:
    """Its first line shows later whether the rest was edited."""
    return f"% Written by {MAKER} ({zlib.crc32(source.encode()):08x}).\n{source}\n"


def holds_writing(path: Path) -> bool:
    """Whether the file is a manuscript or a figure, and not just as heldout wrote it."""
    suffix = path.suffix.lower()
    if suffix not in (".tex", ".docx", ".pdf") or not path.is_file() or not path.stat().st_size:
        return False
    if suffix == ".tex":
        text = path.read_text("utf-8", "replace")
        return text != signed_tex(text.partition("\n")[2].removesuffix("\n"))
    if suffix == ".pdf":
        return f"/Creator ({MAKER})".encode() not in path.read_bytes()
    try:
        with zipfile.ZipFile(path) as archive:  # a word processor signs what it saves with its user's name
            return f"lastModifiedBy>{MAKER}<".encode() not in archive.read("docProps/core.xml")
    except (zipfile.BadZipFile, zlib.error, KeyError):
        return True
