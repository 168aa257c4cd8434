import gzip
import io
import os
import subprocess
import sys
import threading

import numpy as np
import pytest

from heldout.errors import InputError
from heldout.files import open_table, storage

CLEAN = "y,score\ncat,0.5\ndog,0.25\n"
ROLES = {"y": "label", "score": "number"}
EXPECTED = {"y": ["cat", "dog"], "score": [0.5, 0.25]}

FORMS = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Results\n\n" + CLEAN,
    "title with crlf": ("\n\nResults\n\n\n" + CLEAN).replace("\n", "\r\n"),
    "padded title": "Results,\n,\n" + CLEAN,
    "title on two lines": '"Results\nof May"\n' + CLEAN,
    "title with a quote": 'The 5" disks\n' + CLEAN,
    "export details": "Exported,May\nBy,Ann\n\ny,score,n\ncat,0.5,1\ndog,0.25,2\n",
    "group names": "truth,,model,\nn,y,score,m\n1,cat,0.5,1\n2,dog,0.25,2\n",
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank lines": CLEAN.replace("\n", "\n\n"),
    "line of spaces": CLEAN.replace("5\n", "5\n  \n"),
    "bare separators": CLEAN + ",\n , \n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "spaces": ' Y , Score\n"cat", "0.5"\n dog , 0.25 \n',
    "spaces around quotes": 'y,score\n "cat",0.5\n"dog" , "0.25" \n',
    "quotes inside cells": 'y,score,n\ncat,0.5,5" disk\ndog,0.25,3" disk\n',
    "all in quotes": '\ufeff"y","score"\r\n"cat","0.5"\r\n"",""\r\n"dog","0.25",""\r\n',
    "a start like zlib's": "x^2,y,score\n1,cat,0.5\n4,dog,0.25\n",
    "index column": ",y,score\n0,cat,0.5\n1,dog,0.25\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_table(saved, values, form):
    assert values(saved(FORMS[form]), ROLES) == EXPECTED


@pytest.mark.parametrize("odd", [' "cat",0.5', '"cat" ,0.5', "cat,0.5,", "\ncat,0.5", ' , \n"cat",0.5\r'])
def test_size_changes_nothing(saved, values, odd):
    found = values(saved(CLEAN + "dog,0.25\n" * 300_000 + f"{odd}\ndog,0.25"), ROLES)
    assert (len(found["y"]), found["y"][-2:], found["score"][-2:]) == (300_004, *EXPECTED.values())


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [("cp949", ["정상입니다", "불량입니다", "확인 필요"]), ("cp1252", ["légère", "sévère", "très élevée"])],
)
def test_legacy_encodings(saved, values, encoding, labels):
    path = saved("\n".join(["y", *labels * 5]).encode(encoding))
    assert values(path, {"y": "label"}) == values(path, {"y": "label"}, encoding=encoding) == {"y": labels * 5}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN + "cow\n", {}, "Line 4 .* has 1 cell"),
        (CLEAN + "cow\ncow,0,5\n", {}, "Line 4 .* has 1 cell"),
        (CLEAN + '"co,w"\n', {}, "Line 4 .* has 1 cell"),
        (CLEAN + "cow,0,5\n", {}, "Line 4 .* has 3 cells"),
        (CLEAN + "cow,1\n" * 500 + "cow,0,5\n", {}, "Line 504 .* has 3 cells"),
        (CLEAN + "cow,1\n" * 500 + "cow", {}, "Line 504 .* has 1 cell"),
        (CLEAN + "cow,1\n" * 500 + '"cow,1\ncow,1\n', {}, "line 504 .* quote"),
        ("y,score,n\ncat,1,a\nTotal,1,\n", {}, "line 3 .* totals"),
        (CLEAN + "Total,0.75\n", {}, "line 4 .* totals"),
        ("y,score\n", {}, "no rows"),
        ("", {}, "empty"),
        ("1,0.5\n0,0.25\n", {}, "--header-line 1"),
        ("y,score,y\n1,2,3\n", {}, "Columns 1 and 3"),
        ("y,scores\n1,2\n", {}, 'Did you mean "scores"'),
        (CLEAN.encode() + b"caf\xe9,1\n", {"encoding": "utf-8"}, "line 4.*--encoding"),
        ((CLEAN + "cow,1\n" * 50_000).encode() + b"caf\xe9,1\n", {}, "line 50004.*--encoding"),
        (CLEAN, {"encoding": "utf-9"}, "no encoding"),
        (gzip.compress(CLEAN.encode())[:-9], {}, "Cannot read"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_files_are_refused(saved, values, content, options, message):
    with pytest.raises(InputError, match=message):
        values(saved(content), ROLES, **options)


def test_layout_options(saved, values):
    path = saved("made by Ann\nsome notes\ny   score\ncat 0.5\ndog 0.25\n")
    assert values(path, ROLES, separator=" ", header_line=3) == EXPECTED


def test_a_separator_of_two_bytes(saved, values):
    assert values(saved('y¦score\n"a¦b"¦0,5\n'), {"y": "label"}, separator="¦") == {"y": ["a¦b"]}


def test_a_class_may_be_called_total(saved, values):
    assert values(saved("y,score\n" + "partial,1\n" * 300 + "total,2\ntotal,3\n"), ROLES)["y"][-2:] == ["total"] * 2


def test_a_row_with_only_other_cells_stays(saved, values):
    assert values(saved("y,score,n\n,,1\n,,\ncat,1,2\n"), ROLES) == {"y": [None, "cat"], "score": [None, 1]}


def test_an_unnamed_column_costs_no_row(saved):
    assert open_table(saved("a,b,\nx,y,z\nu,v,w\n")).names == ("a", "b", "column 3")


def test_names_that_differ_by_case(saved, values):
    path = saved("age,Age\n1,2\n")
    assert values(path, {"Age": "number", "age": "number"}) == {"Age": [2], "age": [1]}
    with pytest.raises(InputError, match="exactly"):
        open_table(path).resolve("AGE")


def test_cells_and_lines_are_as_written(saved):
    table = open_table(saved('Title\n id;note\n007;"two\nlines"\n\n1,50; NA\n'))
    assert table.source.header == [" id", "note"]
    assert [list(cells) for cells in table.texts()] == [["007", "1,50"], ["two\nlines", " NA"]]
    assert table.source.separator == ";"
    assert table.locate(1).startswith("line 6 of ")


@pytest.mark.parametrize("name", ["a[1].csv", "a?.csv", "a*.csv", "it's.csv", "plain.csv.gz", "a\\[1].csv"])
def test_paths_are_literal(saved, values, name):
    saved("y,score\nwrong,1\n", "a1.csv")
    assert values(saved(CLEAN, name), ROLES) == EXPECTED


def test_paths_that_are_not_files(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match="Cannot read"):
            open_table(path)


def test_standard_input(values, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMS["gzip"])))
    assert values("-", ROLES) == EXPECTED


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_named_pipe(tmp_path, values):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[CLEAN], daemon=True).start()
    assert values(pipe, ROLES) == EXPECTED


def test_gzip_limit(saved, monkeypatch):
    monkeypatch.setattr(storage, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        open_table(saved(gzip.compress(b"0" * 10**6)))


@pytest.mark.parametrize(("rows", "width"), [(300_000, 1), (3000, 70)])
def test_large_files_keep_every_value_in_order(saved, values, rows, width):
    rng = np.random.default_rng(0)
    data = {f"x{n}": rng.random(rows).tolist() for n in range(width)}
    data["y"] = sorted(rng.choice(["cat", "dog"], rows).tolist())
    data["key"] = [f"user {n}" for n in rng.integers(5_000, size=rows)]
    lines = [data, *zip(*data.values(), strict=True)]
    path = saved("Title\n\n" + "".join(",".join(map(str, line)) + "\n" for line in lines))
    assert values(path, dict.fromkeys(data, "feature") | {"y": "label", "key": "key"}) == data


def test_ids_in_a_frame_need_no_polars():
    script = (
        "import sys, heldout;"
        "heldout.split({'code': [f'P{n:04}' for n in range(200)], 'x': [n * 37 % 101 for n in range(200)]});"
        "print('polars' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"False"


def test_scoring_columns_need_no_heavy_library(saved):
    script = (
        "import sys; from heldout.files import open_table;"
        "[open_table(path).read({'y': 'label', 'score': 'number'}) for path in sys.argv[1:]];"
        "print(*{'pandas', 'pyarrow', 'scipy.stats', 'scipy.special', 'sklearn'} & set(sys.modules))"
    )
    polars = pytest.importorskip("polars")
    small, large = saved(CLEAN), saved(CLEAN + "cow,0.125\n" * 300_000, "large.csv")
    polars.read_csv(small).write_parquet(parquet := small.with_suffix(".parquet"))
    assert subprocess.check_output([sys.executable, "-c", script, small, large, parquet]).strip() == b""
