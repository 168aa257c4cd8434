"""Telling the formats apart. Contents count as well as names, because a pipe has no name."""

import re

from heldout.errors import InputError
from heldout.files import columnar, limits, records, weka
from heldout.files.delimited import Delimited
from heldout.files.options import ReadOptions
from heldout.files.source import Source, reading_as
from heldout.files.storage import Stored

_BINARY = {
    "Parquet": (rb"PAR1\x15", columnar.read_parquet),
    "Feather": (rb"ARROW1\0|\xff{4}..\0\0", columnar.read_feather),
    "NumPy arrays": (rb"\x93NUMPY|PK\x03\x04.{26}[^\0]{1,200}?\.npy", columnar.read_numpy),
    "a Stata or SPSS file": (rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01|\$FL[23]", columnar.read_labelled),
}
_REFUSED = {
    rb"\x80[\x02-\x05]": "a Python pickle, which can run code when it is opened. Save the table as Parquet or CSV",
    rb"RD[XAB][23]\n|X\n\0\0\0": "R's own data file. In R, save the table with write.csv()",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "packed with bzip2, xz or Zstandard. Unpack it, or in R use write.csv()",
    rb"FEA1": "in version 1 of Feather. Save it in version 2, or as Parquet",
}
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_ARFF_START = re.compile(r"(?:[ \t]*+(?:%[^\r\n]*+)?[\r\n])*+[ \t]*@relation\s", re.IGNORECASE)


def open_source(stored: Stored, options: ReadOptions) -> Source:
    """The reader for the file's format."""
    signature = stored.bytes_at(0, 256)
    for start, what in _REFUSED.items():
        if re.match(start, signature):
            raise InputError(f"Cannot read {stored.title}. It is {what}.")
    for kind, (start, read) in _BINARY.items():
        if re.match(start, signature, re.DOTALL) or (kind, stored.suffix) == ("Parquet", ".parquet"):
            with reading_as(kind, stored):
                return read(stored)
    if signature.startswith(WORKBOOK_STARTS):
        from heldout.files.workbook import read_sheet

        return read_sheet(stored, options)
    with stored.text() as stream:
        text = stream.read(2**16)
    is_json = _JSON_START.match(text) or stored.suffix in (".json", ".jsonl", ".ndjson")
    if not (is_json or _ARFF_START.match(text) or stored.suffix == ".arff"):
        return Delimited(stored, options)
    n_commas, n_lines = stored.count(b",", b"\n")
    limits.require_few("cells", n_commas, stored)
    return (records.read_records if is_json else weka.read_arff)(stored, options, n_lines)
