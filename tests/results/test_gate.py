"""`gate` and ``heldout gate`` on values and on predictions."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from heldout import InputError, gate, measure, score

RNG = np.random.default_rng(0)
NOISE = stats.norm.ppf(np.arange(0.5, 100) / 100) / 10
OLD = pd.DataFrame({"q": range(100), "quality": RNG.normal(5, 1, 100), "latency": RNG.normal(9, 1, 100)})
NEW = OLD.assign(quality=OLD.quality - 0.05 + NOISE, latency=OLD.latency + 1 + NOISE)[::-1]
LOSS = stats.ttest_1samp(NOISE - 0.05, 0).confidence_interval()
CODES = {"pass": 0, "fail": 1, "inconclusive": 3}
BOTH = {"new": NEW, "old": OLD}


@pytest.fixture
def command(cli):
    for name, table in BOTH.items():
        table.to_csv(f"{name}.csv", index=False)
    return lambda options: cli(f"gate new.csv --baseline old.csv --item q {options}")


@pytest.mark.parametrize(
    ("margin", "outcome"),
    [
        (0.001 - LOSS.low, "pass"),
        (-0.001 - LOSS.low, "inconclusive"),
        (0.001 - LOSS.high, "inconclusive"),
        (-0.001 - LOSS.high, "fail"),
    ],
)
def test_the_margin_is_held_against_the_paired_interval(margin, outcome, command):
    for decision in (
        gate(NEW.quality.to_numpy()[::-1], OLD.quality.to_numpy(), margin=margin),
        gate(NEW, OLD, value="quality", item="q", margin=margin),
        gate("new.csv", "old.csv", value="quality", item="q", margin=margin),
        gate(measure("quality", data=BOTH, item="q"), "old", margin=margin),
    ):
        assert (decision.outcome, decision.exit_code, bool(decision)) == (outcome, CODES[outcome], outcome == "pass")
        assert list(decision.conditions.loc[0, ["low", "high"]]) == approx(list(LOSS), rel=1e-4)
    code, out, _ = command(f"--value quality --margin {margin} --format json")
    assert (code, json.loads(out)["gate"]) == (CODES[outcome], outcome)


@pytest.mark.parametrize(("shift", "outcome"), [(-1e-6, "pass"), (1e-6, "inconclusive"), (0.2, "fail")])
def test_a_requirement_is_held_against_the_interval(shift, outcome):
    bound = proportion_confint(80, 100, method="wilson")[0] + shift
    assert gate([1] * 80 + [0] * 20, require=f"mean>={bound}").outcome == outcome


@pytest.mark.parametrize(
    ("margins", "outcomes"),
    [
        ({"quality": 0.1, "latency": 2}, ["pass", "pass"]),
        ({"quality": 0.1, "latency": 0.5}, ["pass", "fail"]),
        ({"latency": 2}, ["fail", "pass"]),
    ],
)
def test_each_column_has_its_own_margin_and_direction(margins, outcomes, command):
    decision = gate(NEW, OLD, value=["quality", "latency"], item="q", best={"latency": "low"}, margin=margins)
    typed = " ".join(f"--margin {name}={size}" for name, size in margins.items())
    code, out, _ = command(f"--value quality latency --lower-is-better latency {typed} --format json")
    assert list(decision.conditions.outcome) == [row["outcome"] for row in json.loads(out)["conditions"]] == outcomes
    assert code == decision.exit_code == ("fail" in outcomes)


def test_a_margin_without_a_name_is_for_the_other_metrics(command):
    assert command("--value quality latency --lower-is-better latency --margin 0.1 --margin latency=2")[0] == 0


def test_the_direction_of_a_cost_must_be_stated(command):
    code, _, message = command("--value latency")
    assert (code, "--lower-is-better" in message) == (2, True)
    assert [command(f"--value latency --{way}-is-better")[0] for way in ("lower", "higher")] == [1, 0]
    with pytest.raises(InputError, match="which way"):
        gate(NEW, OLD, value="latency", item="q")


@pytest.mark.parametrize("name", ["cost_per_item", "timePerToken", "per_token_loss", "tokens per answer"])
def test_a_cost_for_each_unit_is_a_cost(name):
    with pytest.raises(InputError, match="which way"):
        gate(*(table.rename(columns={"latency": name}) for table in (NEW, OLD)), value=name, item="q")


@pytest.mark.parametrize("name", ["tokens_per_second", "requests_per_ms", "wins_per_cost"])
def test_a_throughput_is_no_cost(name):
    assert gate(*(table.rename(columns={"latency": name}) for table in (NEW, OLD)), value=name, item="q").passed


@pytest.mark.parametrize(
    "typed",
    [
        "--target quality --pred latency --lower-is-better",
        "--target quality --pred latency --gold quality",
        "--value quality --threshold 0",
        "--value quality --count q",
    ],
)
def test_no_option_is_ignored(typed, command):
    code, _, message = command(typed)
    assert (code, f"--{typed.split('--')[-1].split()[0]} is for" in message) == (2, True)


def test_a_long_table_takes_no_file_of_the_truth(command):
    code, _, message = command("--target quality --pred latency --truth old.csv")
    assert (code, "Leave out --truth" in message) == (2, True)


@pytest.mark.parametrize(
    ("by", "failing"), [(["kind", "side"], "kind=b"), (("kind", "side"), "kind=b"), (["a", "b"] * 50, "b")]
)
def test_segments_come_from_each_listed_column_or_from_a_value_a_row(by, failing):
    table = pd.DataFrame({"right": [1, 0] * 50, "kind": ["a", "b"] * 50, "side": ["x"] * 50 + ["y"] * 50})
    conditions = gate(table, require="mean>=0.3", value="right", by=by).conditions
    assert failing in list(conditions.segment[conditions.outcome == "fail"])


def test_a_slower_model_does_not_pass_because_a_result_left_the_direction_unsaid():
    with pytest.raises(InputError, match="which way"):
        gate(measure("latency", data=BOTH, item="q"), "old")


def test_a_segment_can_fail_a_model_that_passes_on_the_whole():
    topic = np.where(np.arange(100) % 10, "common", "rare")
    new = OLD.quality + NOISE + np.where(topic == "rare", -1, 1)
    assert gate(new, OLD.quality).passed
    conditions = gate(new, OLD.quality, by=topic).conditions
    assert (list(conditions.outcome), conditions.segment[1]) == (["pass", "fail"], "rare")


TRUTH = np.arange(200) % 2
CAREFUL = pd.DataFrame({"q": range(200), "y": TRUTH, "said": TRUTH})
EAGER = CAREFUL.assign(said=np.where(np.arange(200) < 100, 1, TRUTH))[::-1]


@pytest.mark.parametrize(("margin", "outcome"), [(0.1, "pass"), ({"recall": 0.1, "precision": 0.1}, "fail")])
def test_predictions_in_two_tables(margin, outcome):
    decision = gate(EAGER, CAREFUL, target="y", pred="said", item="q", metrics="recall", margin=margin)
    assert decision.outcome == outcome
    assert list(decision.conditions.value) == approx([0, 100 / 150 - 1][: len(decision.conditions)])


def test_a_margin_for_one_metric_does_not_excuse_the_leading_one():
    result = score("y", "said", data={"new": EAGER, "old": CAREFUL}, item="q")
    assert gate(result, "old").outcome == "fail"
    assert gate(result, "old", margin={"recall": 0.1}).outcome == "fail"


@pytest.mark.parametrize("suffix", ["md", "csv", "json"])
def test_a_decision_writes_its_report(suffix, tmp_path):
    gate(NEW, OLD, value="quality", item="q").report(path := tmp_path / f"gate.{suffix}")
    assert "fail" in path.read_text("utf-8")


THREE = measure({"a": NOISE, "b": NOISE, "c": NOISE})


@pytest.mark.parametrize(
    ("given", "options", "cause"),
    [
        ([NOISE], {}, "nothing to check"),
        ([NOISE], {"require": "mean>0", "margin": 0.1}, "baseline="),
        ([NOISE, NOISE], {"margin": -1}, "0 or more"),
        ([NOISE, NOISE], {"margin": {"recall": 0.1}}, "recall"),
        ([NOISE, NOISE], {"model": "new"}, "result"),
        ([NEW, OLD], {"value": "quality"}, "item="),
        ([NEW, OLD[1:]], {"value": "quality", "item": "q"}, "lacks 1"),
        ([NEW, NOISE], {"value": "quality", "item": "q"}, "baseline"),
        ([NOISE, NOISE], {"value": "quality"}, "value"),
        ([THREE, "a"], {}, "model"),
        ([THREE, "a"], {"model": "a"}, "baseline"),
        ([THREE, "d"], {"model": "a"}, '"d"'),
        ([THREE, NOISE], {}, "name of one of its models"),
        ([THREE, "a"], {"by": "q"}, "already"),
    ],
)
def test_bad_input_is_refused_with_its_cause(given, options, cause):
    with pytest.raises(InputError, match=cause):
        gate(*given, **options)


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--margin lots", "Cannot read the margin"), ("--target q", "not both"), ("--model-column q", "--model-column")],
)
def test_bad_options_exit_with_2(options, cause, command):
    code, _, message = command(f"--value quality {options}")
    assert (code, cause in message) == (2, True), message


def test_the_keywords_of_score_get_directions():
    with pytest.raises(InputError, match="Pass it a result of score"):
        gate("y", y_score="p", data={"y": [0, 1], "p": [0.2, 0.7]}, require="roc_auc>=0.8")
