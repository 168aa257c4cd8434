"""What the reader takes for granted about Polars, where its documentation is silent or brief."""

import os
import subprocess
import sys
from datetime import date, datetime

import polars as pl
import pytest

TEXTS = {"a": pl.String, "b": pl.String}


def scanned(content, schema, **settings):
    return pl.scan_csv(content, has_header=False, schema=schema, **settings).collect(engine="streaming").rows()


def test_each_line_is_a_row_whatever_its_width():
    rows = scanned(b'a,b\n\n1\n1,2,3\r\n"x\r\ny",""\n\n', TEXTS, truncate_ragged_lines=True)
    assert rows == [("a", "b"), (None, None), ("1", None), ("1", "2"), ("x\r\ny", ""), (None, None)]


def test_a_line_feed_as_separator_gives_whole_lines():
    rows = scanned(b'\xef\xbb\xbfa,"b\r\n\nc\rd\n', {"line": pl.String}, separator="\n", quote_char=None)
    assert rows == [('a,"b',), (None,), ("c\rd",)]


def test_skipped_lines_are_not_parsed():
    assert scanned(b'5" disks\n\na,b\n', TEXTS, skip_lines=2) == [("a", "b")]


def test_only_a_whole_cell_is_a_float():
    cells = ["1_0", "+-1", "0x10", "1e", "1.5x", "1 2", "-", "10²", "+.5e1", "0.1"]
    expected = [None] * 8 + [5.0, 0.1]
    assert [x for (x,) in scanned("\n".join(cells).encode(), {"x": pl.Float64}, ignore_errors=True)] == expected
    assert pl.Series(cells).cast(pl.Float64, strict=False).to_list() == expected


def test_a_hash_depends_on_the_text_alone():
    long = "an id that is too long to be held in place"
    scanned_hashes = pl.scan_csv(f"id\nb\n{long}\n".encode()).select(pl.all().hash(1)).collect(engine="streaming")
    assert scanned_hashes["id"].to_list() == pl.Series([long, "b"]).hash(1).to_list()[::-1]


def test_dropping_a_zone_gives_utc():
    noon = pl.Series([datetime(2024, 1, 31, 12)]).dt.replace_time_zone("Asia/Tokyo")
    assert noon.cast(pl.Datetime("us")).item() == datetime(2024, 1, 31, 3)


def test_a_format_takes_short_names_and_no_spaces_but_nothing_more():
    parsed = pl.Series(["31jan2024", "31 january 2024", "31 jan 2024 x"]).str.to_date("%d %B %Y", strict=False)
    assert parsed.to_list() == [date(2024, 1, 31), date(2024, 1, 31), None]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork")
def test_a_forked_process_gets_an_error_where_polars_would_hang(saved):
    script = "import heldout, os, sys; heldout.read(sys.argv[1]); os.wait() if os.fork() else heldout.read(sys.argv[1])"
    done = subprocess.run([sys.executable, "-c", script, saved("y\n1\n")], capture_output=True, text=True, timeout=60)
    assert 'get_context("spawn")' in done.stderr
