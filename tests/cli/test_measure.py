"""``heldout measure``, and the options of long tables in ``heldout score``."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

RNG = np.random.default_rng(0)
LONG = pd.MultiIndex.from_product([["a", "b"], range(3), range(30)], names=["system", "try", "q"]).to_frame(False)
LONG = LONG.assign(ok=RNG.integers(2, size=180), secs=RNG.gamma(9, size=180) + 5 * (LONG.system == "a"))
LONG = LONG.assign(y=LONG.q % 2, w=LONG.q + 1, topic=LONG.q % 3, human=(1 - LONG.ok).where(LONG.q < 12))
WIDE = LONG.pivot_table("secs", "q", "system")
KEYS = "long.csv --model-column system --item q"


@pytest.fixture
def run(cli):
    LONG.to_csv("long.csv", index=False)
    WIDE.to_csv("wide.csv")
    for name, own in LONG.groupby("system"):
        own.drop(columns="system").sample(frac=1, random_state=len(name)).to_csv(f"{name}.csv", index=False)

    def run(command):
        code, out, error = cli(f"{command} --format json")
        assert code == 0, error
        return json.loads(out)

    return run


def values(output):
    return [row["value"] for row in output["estimates"] if row["segment"] is None]


@pytest.mark.parametrize(
    "given", [f"{KEYS} --value secs", "a.csv b.csv --item q --value secs", "wide.csv --wide --value a b"]
)
def test_each_layout(given, run):
    output = run(f"measure {given} --lower-is-better --intervals published")
    (pair,) = output["comparisons"]
    assert (values(output), output["n"]) == (approx(list(WIDE.mean())), 30)
    assert (pair["a"], pair["b"], pair["verdict"]) == ("a", "b", "worse")
    assert pair["p_value"] == approx(stats.ttest_rel(WIDE.a, WIDE.b).pvalue)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--value ok --metric pass@3", lambda own: own.groupby("q").ok.max().mean()),
        ("--value secs --weight w --by topic --bounds secs=0,", lambda own: np.average(own.secs, weights=own.w)),
        ("--value ok --gold human", lambda own: own.human.mean()),  # a judge that is always wrong gets no weight
        ("--value secs --run try --group topic", lambda own: own.secs.mean()),
    ],
)
def test_options(options, expected, run):
    assert values(run(f"measure {KEYS} {options}")) == approx(list(LONG.groupby("system").apply(expected)))


@pytest.mark.parametrize("given", [KEYS, "a.csv b.csv --item q"])
def test_predictions_of_several_runs(given, run):
    output = run(f"score {given} --target y --pred ok --run try --metric accuracy")
    assert (values(output), output["n"]) == (approx(list((LONG.y == LONG.ok).groupby(LONG.system).mean())), 30)


def test_a_saved_result_gives_the_same_report(run):
    first = run(f"measure {KEYS} --value ok secs --lower-is-better secs --run try --save kept.heldout")
    assert run("report kept.heldout") == first


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("long.csv", "--value"),
        ("long.csv --value sec", '"secs"'),
        ("long.csv --value system", "must hold numbers"),
        ("a.csv b.csv --value ok", "--item"),
        ("a.csv a.csv --value ok --item q", "twice"),
        ("a.csv wide.csv --value ok --item q", "wide.csv"),
        ("a.csv --value secs --bounds 0,5", "outside the bounds"),
        ("a.csv --value secs --bounds 5", "Cannot read the bounds"),
        ("a.csv --value ok secs --bounds 0,1 --bounds secs=0,99", "Name the column"),
        ("a.csv --value ok --lower-is-better --higher-is-better", "Name the columns"),
        ("a.csv --value ok --lower-is-better secs --higher-is-better ok", "secs"),
        ("a.csv --value ok --lower-is-better ok --higher-is-better ok", "--higher-is-better"),
        ("a.csv --value ok --gold human --gold y", "one column"),
        ("a.csv --wide --value ok y --gold human", "one --gold column for each"),
        ("a.csv b.csv --value ok --item q --report b.csv", "replace"),
    ],
)
def test_bad_input_exits_with_2_and_its_cause(given, cause, run, cli):
    code, _, message = cli(f"measure {given}")
    assert (code, cause in message) == (2, True), message
