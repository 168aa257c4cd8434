"""TREC's files of judgements and runs."""

import gzip
import json

import pytest
from pytest import approx

QRELS = "1 0 a 1\n1 0 b 0\n1 0 c 2\n1 0 lost 1\n2 0 a 1\n3 0 a 1\n"
RUN = "1 Q0 a 1 2.0 r\n1 Q0 b 2 2.0 r\n1 Q0 c 3 3.0 r\n2 Q0 a 1 -1 r\n2 Q0 new 2 1e3 r\n9 Q0 a 1 1 r\n"
MAP = [(1 / 1 + 2 / 3) / 3, 1 / 2]  # the orders are c, b, a and new, a


@pytest.fixture
def scored(cli, saved):
    def run(qrels=QRELS, *runs, options=""):
        paths = [saved(one, f"run{at}.txt").name for at, one in enumerate(runs or [RUN])]
        return cli(f"score {' '.join(paths)} --qrels {saved(qrels, 'qrels.txt')} --metric map --format json {options}")

    return run


@pytest.mark.parametrize(
    "written",
    [
        str,
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", " \t  ").replace("\n", " \r\n\n"),
        lambda text: text.replace("\n", "\r\n").rstrip(),
        lambda text: "\n" + text,
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["spaces", "tabs", "padded", "windows", "blank first", "bom", "utf-16", "packed"],
)
def test_scores_order_the_documents_and_ids_break_ties(written, scored):
    code, out, error = scored(written(QRELS), written(RUN))
    assert code == 0, error
    assert (json.loads(out)["estimates"][0]["value"], json.loads(out)["n"]) == (approx(sum(MAP) / 2), 2)
    assert all(f"Left out 1 query {why}" in out for why in ("without judgements", "that no run has"))


def test_beirs_judgements(scored):
    _, out, _ = scored("query-id\tcorpus-id\tscore\n" + QRELS.replace(" 0 ", " ").replace(" ", "\t"))
    assert json.loads(out)["estimates"][0]["value"] == approx(sum(MAP) / 2)


def test_a_run_scores_0_on_a_query_that_only_another_has(scored):
    _, out, _ = scored(QRELS, RUN, "3 Q0 a 1 1 r\n")
    found = {row["model"]: row["value"] for row in json.loads(out)["estimates"]}
    assert found == approx({"run0": sum(MAP) / 3, "run1": 1 / 3})
    assert "no document for 2 queries" in out


@pytest.mark.parametrize(
    ("qrels", "run", "cause"),
    [
        (RUN, QRELS, "not in TREC's format"),
        (QRELS, "", "run0.txt"),
        (QRELS, RUN + "2 Q0 b 3", "Line 7 of"),
        (QRELS, RUN + "2 Q0 b 3 1 r more\n", "Line 7 of"),
        (QRELS, RUN.replace("3.0", "nan"), "no number for its score"),
        (QRELS, RUN.replace("2.0", "None", 1), "no number for its score"),
        (QRELS.replace("c 2", "c good"), RUN, "no number for its grade"),
        (QRELS, RUN + "1 Q0 b 4 0 r\n", '"b" twice'),
        (QRELS + "1 0 a 0\n", RUN, '"a" twice'),
        ("q1 0 a 1\n", RUN, "No query of the runs has judgements"),
        ("1 0 a 0\n", RUN, "grade above 0"),
        ("query-id\tcorpus-id\tscore\n", RUN, "qrels.txt"),
    ],
    ids=lambda given: given if "\n" not in given else "",
)
def test_damaged_files(qrels, run, cause, scored):
    code, _, message = scored(qrels, run)
    assert (code, cause in message) == (2, True), message


def test_options_that_name_columns_are_refused(scored):
    code, _, message = scored(options="--by topic")
    assert (code, "--by" in message) == (2, True)
