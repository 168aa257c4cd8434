"""Whatever the bytes, the reader gives a table or an InputError. Set HELDOUT_FUZZ_CASES for a longer run."""

import csv
import io
import os
import random

import pytest

from heldout.errors import InputError
from heldout.files import ReadOptions, open_table
from heldout.files.joining import unique_ids

CASES = int(os.environ.get("HELDOUT_FUZZ_CASES", "150"))
SOUND = {
    "a.csv": 'Title\n\nid,y,x,day\na1,cat,0.5,2024-01-31\n"a,2",dog,NA,31 Jan 24 2:05 pm\na3,"c""t","1,234.5",\n',
    "b.csv": "id;y;x\r\n007;1;0,5\r\n7;0;(1.234,5)\r\n;;\r\nTotal;1;\r\n",
    "a.jsonl": '{"id": 1, "y": ["a"], "p": {"cat": 0.5}}\n{"id": "\\ud800", "y": [null], "p": NaN}\n',
    "a.json": '[{"id": 12345678901234567890, "y": true, "at": "2024-01-31T10:00:00Z"},\n {"y": [1, {"a": 2}]}]',
    "a.arff": "% c\n@relation r\n@attribute x integer\n@attribute 'a b' {no,5%}\n"
    '@attribute d date "yy-MM-dd"\n@data\n1\tno\t23-12-30 % c\n{0 2.5, 1 5%, 2 24-01-01}, {5}\n',
}
PIECES = [
    *"\"',;\t|\n\r {}[]%@:?\\-+.eE0\0\ufeff\x1f\x85\u2028é²−",
    '""',
    "1e999",
    "nan",
    "9" * 30,
    "x^",
    "Total",
    "%d",
]
OPTIONS = [{}] * 6 + [{"decimal": ","}, {"na_values": ["1", "a"]}, {"case": "fold"}, {"date_order": "mdy"}]
OPTIONS += [{"separator": mark} for mark in " é\\]^.-\0"] + [{"header_line": line} for line in (2, 3, 5, 99)]
OPTIONS += [{"encoding": name} for name in ("utf-16", "cp949", "utf-7", "hex", "idna")]


def damaged(text, rng):
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        at, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        put = rng.choice([rng.choice(PIECES), rng.choice(PIECES), text[other : other + 12], ""])
        text = text[:at] + put + text[at + rng.choice([0, 0, 1, 5, 40]) :]
    data = bytearray(text.encode())
    if data and rng.random() < 0.1:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def outcomes(path, options):
    """For each way of reading, how many rows it gave."""
    try:
        table = open_table(path, ReadOptions(**options))
        yield len(cells := table.texts()[0])
        for row in range(len(cells)):
            table.locate(row)
    except InputError:
        return
    for name in table.names[:4]:
        for role in ("label", "key", "number", "time", "feature", "id"):
            try:
                yield len(unique_ids(table, name) if role == "id" else table.read({name: role})[name])
            except InputError:
                continue


@pytest.mark.parametrize("name", SOUND)
def test_damaged_text_is_read_or_refused(saved, name):
    rng = random.Random(name)
    for _ in range(CASES // len(SOUND)):
        content, options = damaged(SOUND[name], rng), rng.choice(OPTIONS)
        try:
            lengths = set(outcomes(saved(content, name), options))
        except BaseException as error:
            error.add_note(f"From {content!r} with {options}")
            raise
        assert len(lengths) <= 1, (content, options)


def test_cells_are_those_that_the_csv_module_wrote(saved):
    rng = random.Random(0)
    for _ in range(CASES // 2):
        width, separator = rng.randint(1, 4), rng.choice(",;\t|")
        pieces = rng.choice([["a", "1", ""], ["a", '"', separator, "\n", "\r\n", " ", "é"]])
        rows = [["".join(rng.choices(pieces, k=rng.randint(0, 3))) for _ in range(width)] for _ in range(8)]
        text, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(text, delimiter=separator, quoting=quoting).writerows([list("wxyz")[:width], *rows])
        table = open_table(saved(text.getvalue()), ReadOptions(separator=separator, header_line=1))
        found = [list(row) for row in zip(*(cells.fill_null("") for cells in table.texts()), strict=True)]
        assert found == [row for row in rows if "".join(row).strip()], text.getvalue()
