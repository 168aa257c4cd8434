import gzip
import json

import pytest

from heldout import read
from heldout.errors import InputError
from heldout.files import limits, records

SPARSE = "@relation r\n" + "".join(f"@attribute a{n} numeric\n" for n in range(11_000)) + "@data\n" + "{}\n" * 11_000
KEYS = [{f"key {n}": 1} for n in range(20_000)]
HUGE = {
    "a line": (b"y,p\n1,0\n" + b"," * 2**23, "bytes in a line"),
    "columns": (b"," * 10**6, "1,000,000 columns"),
    "JSON Lines": ("\n".join(map(json.dumps, KEYS)).encode(), "100,000,000 cells"),
    "JSON": (json.dumps(KEYS).encode(), "100,000,000 cells"),
    "ARFF": (SPARSE.encode(), "100,000,000 cells"),
}


@pytest.mark.parametrize("kind", HUGE)
def test_a_small_file_with_a_huge_table_is_refused(saved, monkeypatch, kind):
    monkeypatch.setitem(limits.MOST, "bytes in a line", 2**22)
    content, message = HUGE[kind]
    with pytest.raises(InputError, match=message):
        read(saved(gzip.compress(content), "data"))


def test_json_is_refused_before_it_is_parsed(saved, monkeypatch):
    monkeypatch.setitem(limits.MOST, "cells", 100)
    monkeypatch.delattr(records, "_DECODER")
    with pytest.raises(InputError, match="100 cells"):
        read(saved(json.dumps([{"y": [0] * 200}]), "data"))
