import json
import os
from collections import Counter
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import heldout
from heldout import read
from heldout.errors import InputError
from heldout.files import limits, open_table

LONG_ID = 1234567890123456789


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        made = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = made.create_sheet(name)
            for row in rows:
                sheet.append(row)
        made.save(path := tmp_path / "data.xlsx")
        return path

    return save


@pytest.fixture
def reference():
    if "HELDOUT_REFERENCE" not in os.environ:
        pytest.skip("HELDOUT_REFERENCE is not set")
    return Path(os.environ["HELDOUT_REFERENCE"]) / "models"


def test_read_gives_what_pandas_gives_for_a_clean_file(saved):
    path = saved("n,x,city,day\n1,0.5,Oslo,2024-01-31\n2,,,2024-02-01\n")
    expected = pd.read_csv(path, parse_dates=["day"]).astype({"day": "datetime64[us]"})
    pd.testing.assert_frame_equal(read(path), expected)


def test_parquet_keeps_its_types(tmp_path, values):
    stored = {
        "x": [1.0, None],
        "X": [True, False],
        "id": [LONG_ID, None],
        "count": [3, None],
        "nested": [{"a": 1}, None],
        "zip": ["01234", "99999"],
        "flag": [True, None],
        "price": [Decimal("1.25"), None],
        "day": [date(2024, 1, 31), None],
        "moment": [datetime(2024, 1, 31, 12, tzinfo=UTC), None],
    }
    pq.write_table(pa.table(stored), path := tmp_path / "no suffix [1]")
    assert values(path, dict.fromkeys(stored, "feature")) == stored | {
        "id": [str(LONG_ID), None],
        "nested": ["{'a': 1}", None],
        "flag": ["true", None],
        "day": [datetime(2024, 1, 31), None],
        "moment": [datetime(2024, 1, 31, 12), None],
    }
    assert [cells[1] for cells in open_table(path).texts()[:3]] == [None, "false", None]
    with pytest.raises(InputError, match='"true" on row 1 of'):
        values(path, {"flag": "number"})


def test_workbook_with_title_margin_and_notes(book, values):
    rows = [["Results"], [], ["y", "score", "day"], [1, 1.234, date(2024, 1, 31)], [], ["0", "0,5", "2024-02-01"]]
    path = book(Notes=[["Read me"]], Data=[[None, *row] for row in rows])
    assert values(path, {"y": "label", "score": "number", "day": "time"}, decimal=",") == {
        "y": [1, 0],
        "score": [1.234, 0.5],
        "day": [datetime(2024, 1, 31), datetime(2024, 2, 1)],
    }
    assert open_table(path).names == ("y", "score", "day")
    assert open_table(path).locate(1).startswith('row 6 of sheet "Data" of ')


def test_workbook_with_two_tables_asks(book):
    path = book(May=[["a", "b"], [1, 2]], June=[["a", "b"], [3, 4]])
    with pytest.raises(InputError, match="--sheet"):
        read(path)
    with pytest.raises(InputError, match='Did you mean "June"'):
        read(path, sheet="Juni")
    assert read(path, sheet="june")["a"].tolist() == read(path, sheet=3)["a"].tolist() == [3]


def test_workbook_with_late_surprises(book, values):
    path = book(Data=[["a", "b", "c"], *[[1, 1, 1]] * 29_999, [0.5, "oops", "#DIV/0!"]])
    table = open_table(path)
    assert table.read({"a": "label"})["a"][-1] == 0.5
    for name in "bc":
        with pytest.raises(InputError, match="row 30001"):
            table.read({name: "feature"})


def test_decimal_commas_pasted_into_a_workbook_cast_doubt(book):
    with pytest.raises(InputError, match="--decimal"):
        read(book(Data=[["a", "b"], ["0,5", "2.456"]]))


def test_workbook_limits(book, monkeypatch):
    with pytest.raises(InputError, match="limit"):
        read(book(Data=[["a"], *[[]] * 20_000, {"XFD": 1}]))
    monkeypatch.setitem(limits.MOST, "unpacked bytes", 100)
    with pytest.raises(InputError, match="100 unpacked bytes"):
        read(book(Data=[["a"], [1]]))


@pytest.mark.parametrize("as_array", [False, True])
def test_json(saved, values, as_array):
    records = [{"id": LONG_ID, "y": True}, {"y": False, "id": 7, "p": {"cat": 0.25}}]
    text = json.dumps(records, indent=1) if as_array else "\n\n".join(map(json.dumps, records))
    path = saved(text, "data")
    assert values(path, {"id": "key", "y": "label", "p.cat": "number"}) == {
        "id": [LONG_ID, 7],
        "y": ["true", "false"],
        "p.cat": [None, 0.25],
    }
    assert open_table(path).locate(1).startswith("record 2" if as_array else "line 3")


ARFF = """% A comment
@RELATION r
@attribute\tx integer
@attribute 'the class' {no,yes}
@attribute grade {1,2}
@attribute day date "yyyy-MM-dd"
@data
{0 2.5, 3 2024-01-31}
% Another
?,yes,2,?
"""


def test_arff(saved, values):
    path = saved(ARFF, "data")
    assert values(path, dict.fromkeys(["x", "the class", "grade", "day"], "feature")) == {
        "x": [2.5, None],
        "the class": ["no", "yes"],
        "grade": ["1", "2"],
        "day": [datetime(2024, 1, 31), None],
    }
    assert open_table(path).locate(1).startswith("line 10 of")


def test_arff_as_its_format_says(saved, values):
    header = '@relation r\n@attribute n integer % a count\n@attribute day date "yy-MM-dd"\n@attribute y {a,b}\n@data\n'
    path = saved(f"{header}{2**53 + 1}\t23-12-30\ta % first\n2, 24-01-02, b, {{5}}\n")
    expected = {"n": [2**53 + 1, 2], "day": [datetime(2023, 12, 30), datetime(2024, 1, 2)], "y": ["a", "b"]}
    assert values(path, dict.fromkeys(expected, "feature")) == expected
    assert heldout.score("y", ["a", "a"], data=path).estimate("accuracy").value == pytest.approx(1 / 6)


def test_lists_of_one_item_are_their_items(saved, values):
    path = saved('{"p": ["3"], "q": [["a"]], "r": [1]}\n{"p": ["4"], "q": [["b"]], "r": [1, 2]}\n', "data")
    assert values(path, dict.fromkeys("pqr", "feature")) == {"p": [3, 4], "q": ["a", "b"], "r": ["[1]", "[1, 2]"]}


def test_an_infinite_feature_is_located(saved):
    path = saved("x,y\n1,\ninf,1\n" + "".join(f"{n / 7},{n % 2}\n" for n in range(40)))
    with pytest.raises(InputError, match=r'"x" is infinite in 1 row \(line 3 of'):
        heldout.evaluate("logistic", path, "y", missing="drop", independent=True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"a": 1}\n{"a": \n', "Line 2 .* not valid JSON"),
        ("a.jsonl", '{"a": 1}\n3\n', "Line 2 .* not an object"),
        ("a.jsonl", '{"a": 1, "a": 2}\n', '"a" twice'),
        ("a.json", '{"a": {"0": 1, "1": 2}, "b": [3, 4]}', 'orient="records"'),
        ("a.json", "[]", "empty"),
        ("a.json", '[{"a": 1},\n{"a": 2}', "not valid JSON"),
        ("a.arff", ARFF + "1,5%,1,?\n", "Line 11 .* 5%"),
        ("a.arff", ARFF + "1,no\n", "Line 11"),
        ("a.arff", "", "not valid ARFF"),
        ("a.parquet", "a,b\n1,2\n", "as Parquet"),
        ("a.xlsx", b"PK\x03\x04 cut short", "as a workbook"),
    ],
)
def test_damaged_files(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content, name))


@pytest.mark.parametrize("name", ["labor", "soybean_sparse", "vote", "weather.nominal"])
def test_arff_agrees_with_weka(reference, name):
    case = next(c for c in json.loads((reference / "expected.json").read_text()) if c["id"] == f"arff-{name}")
    frame = read(reference / case["file"])
    numeric = frame.select_dtypes("number")
    found = Counter(f"count:{column}={value}" for column in frame for value in frame[column].dropna())
    found = dict(found) | {
        "rows": len(frame),
        "attributes": frame.shape[1],
        "nominal_attributes": frame.shape[1] - numeric.shape[1],
        "numeric_attributes": numeric.shape[1],
        "missing_cells": frame.isna().sum().sum(),
        "sum_of_numeric_cells": numeric.sum().sum(),
    }
    assert {key: found[key] for key in case["expected"]} == pytest.approx(case["expected"])


def test_json_lines_whose_keys_change_after_many_lines(saved, values):
    lines = ['{"y": 1, "p": 0.5}'] * 450 + ["", '{"p": 0.25, "y": 0, "extra": {"a": 2}}'] + ['{"y": 0}'] * 400
    path = saved("\n".join(lines), "data.jsonl")
    assert values(path, {"y": "label", "p": "number", "extra.a": "number"}) == {
        "y": [1] * 450 + [0] * 401,
        "p": [0.5] * 450 + [0.25] + [None] * 400,
        "extra.a": [None] * 450 + [2] + [None] * 400,
    }
    assert open_table(path).locate(850).startswith("line 852 ")
