"""Telling the formats apart. Contents count as well as names, because a pipe has no name."""

import re

from heldout.files.delimited import Delimited
from heldout.files.options import ReadOptions
from heldout.files.source import Source
from heldout.files.storage import Stored

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_ARFF_START = re.compile(r"(?:[ \t]*(?:%[^\r\n]*)?[\r\n])*[ \t]*@relation\s", re.IGNORECASE)


def open_source(stored: Stored, options: ReadOptions) -> Source:
    """The reader for the file's format. Only that format's library is imported."""
    signature = stored.start(5)
    if signature == b"PAR1\x15" or stored.suffix == ".parquet":
        from heldout.files.parquet import Parquet

        return Parquet(stored, options)
    if signature.startswith(_WORKBOOK_SIGNATURES):
        from heldout.files.workbook import read_sheet

        return read_sheet(stored, options)
    with stored.text() as stream:
        start = stream.read(2**16)
    if _JSON_START.match(start) or stored.suffix in (".json", ".jsonl", ".ndjson"):
        from heldout.files.records import Records

        return Records(stored, options)
    if _ARFF_START.match(start) or stored.suffix == ".arff":
        from heldout.files.weka import read_arff

        return read_arff(stored, options)
    return Delimited(stored, options)
