"""Eight real studies, read as they are, against values that other tools computed."""

import json

import pytest
from reference_files import USABILITY, needs_reference

from heldout import ux

pytestmark = needs_reference


@pytest.fixture(scope="module")
def expected():
    return json.loads((USABILITY / "expected.json").read_text())


def same(found, value, ends, digits=1e-5):
    assert (found.value, found.low, found.high) == pytest.approx((value, *ends), rel=digits)


def codes(result):
    return {check.code: check.message for check in result.checks}


def test_sus_from_labels_under_worded_headers(expected):
    want, result = expected["f_sus_vr"], ux.survey(USABILITY / "sus_vr_labels.csv")
    same(result.estimate("sus"), want["mean"], want["ci"])
    assert result.estimate("sus_alpha").value == pytest.approx(want["cronbach"])
    data = result.to_dict()
    assert [row["sus"] for row in data["scores"][:3]] == want["first"]
    assert [data["grades"][0][key] for key in ("grade", "low", "high")] == ["C+", "C", "B+"]


def test_tlx_with_columns_in_another_order(expected):
    want, result = expected["f_tlx"], ux.survey(USABILITY / "tlx_vr.csv")
    same(result.estimate("tlx"), want["mean"], want["ci"])
    for name, mean in want["sub"].items():
        assert result.estimate(f"tlx_{name.removesuffix('Demand').lower()}").value == pytest.approx(mean)
    assert "1 row (line 3)" in codes(result)["reversed-performance"]


def test_paired_sus(expected):
    want, result = expected["f_sus_ai"], ux.survey(USABILITY / "sus_ai_assistant_paired.csv", paired=True)
    for name in ("current", "assistant"):
        same(result.estimate("sus", name), want[name]["mean"], want[name]["ci"])
        assert result.estimate("sus_alpha", name).value == pytest.approx(want["cronbach"][name])
    found = result.compare("assistant", "current", "sus")
    same(found.difference, want["diff"]["mean"], want["diff"]["ci"])
    assert found.p_value == pytest.approx(want["p"])
    assert "reversed-answers" in codes(result)


def same_discovery(result, want):
    counts = result.to_dict()["discovery"]
    assert [counts[key] for key in ("problems", "people", "seen_once")] == [want["D"], want["n"], want["f1"]]
    assert (counts["raw_rate"], counts["raw_share_found"]) == pytest.approx((want["p"], want["raw_share"]))
    assert {"share": 0.9, "people": want["n90"]} in counts["people_needed"]
    names = {"discovery_rate": "adj", "share_found": "share", "problems_total": "total", "any_two_agreement": "any2"}
    for metric, key in names.items():
        assert result.estimate(metric).value == pytest.approx(want[key])
    assert result.estimate("problems_total").high > want["chao2"]


@pytest.mark.parametrize(
    ("name", "single", "average"),
    [("tourism_2021", (0.5041, 0.7139), (0.8026, 0.9089)), ("shop_2023", (0.2351, 0.5933), (0.5515, 0.8537))],
)
def test_debrief(expected, name, single, average):
    want, result = expected[f"f_heuristic_{name}"], ux.debrief(USABILITY / f"heuristic_{name}.csv")
    same_discovery(result, want)
    same(result.estimate("icc_2_1"), want["icc"]["2"], single, 3e-4)
    same(result.estimate("icc_2_k"), want["icc"]["2k"], average, 3e-4)
    assert result.estimate("krippendorff_ordinal").value == pytest.approx(want["alpha_ord"])
    assert result.estimate("krippendorff_interval").value == pytest.approx(want["alpha_int"])
    concordance = result.estimate("kendall_w")
    assert (concordance.value, concordance.n) == pytest.approx((want["kendall"]["W"], want["complete"]))
    data = result.to_dict()
    assert [one["found"] for one in data["evaluators"]] == want["per_evaluator"]
    assert sum(one["severity"] >= 3 for one in data["problems"]) == want["ge3"]
    assert sum(not one["heuristics"] for one in data["problems"]) == want["no_heuristic"]
    assert sum(len(one["heuristics"]) > 1 for one in data["problems"]) == want["multi"]
    assert ("sheet-mean" in codes(result)) == bool(want["sheet_mean_wrong"])
    for number, (_, mean) in want["sheet_mean_wrong"].items():
        assert next(one["severity"] for one in data["problems"] if one["problem"] == number) == pytest.approx(mean)


def test_problem_matrix(expected):
    result = ux.problems(USABILITY / "problems_lewis_145x15.csv")
    same_discovery(result, expected["f_lewis"])
    assert result.to_dict()["unused_columns"] == ["Impact"]


def test_repeated_sessions_count_people(expected):
    result = ux.tasks(USABILITY / "tasks_infusion_pump.csv", paired=True)
    first = expected["f_pump_s1_t3"]
    for name in ("Braun", "New"):
        want = expected[f"f_pump_{name}"]["by_participant"]
        same(result.estimate("completion", name), want["mean"], want["ci"])
        same(result.estimate("completion", name, segment=3, session=1), first[name]["k"] / 25, first[name]["ci"])
        same(result.estimate("time", name, segment=3, session=1), first[name]["time"]["gm"], first[name]["time"]["ci"])
    want, found = expected["f_pump_diff"], result.compare("New", "Braun", "completion")
    same(found.difference, want["mean"], want["ci"])
    assert found.p_value == pytest.approx(want["p"], rel=1e-5)
    found = result.compare("New", "Braun", "completion", segment=3, session=1)
    same(found.difference, 4 / 25, first["mc"]["ci"])
    assert found.p_value == pytest.approx(first["mc"]["midp"])


def test_time_ratio_of_all_attempts(expected):
    result = ux.tasks(USABILITY / "tasks_infusion_pump.csv", paired=True, all_times=True)
    want = expected["f_pump_time_ratio_all_attempts"]
    same(result.compare("New", "Braun", "time").difference, want["gm"], want["ci"])


def test_missing_times_and_repeated_scores(expected):
    want, path = expected["f_cue8"], USABILITY / "tasks_cue8.csv"
    result = ux.tasks(path)
    same(result.estimate("time", segment=1), want["task1"]["gm"], want["task1"]["ci"])
    assert [len(rows["places"]) for rows in result.to_dict()["left_out"][:2]] == [want["missing"], want["zero"]]
    for found in (result, ux.survey(path)):
        same(found.estimate("sus"), want["sus"]["mean"], want["sus"]["ci"])
        assert f"{want['sus_offgrid']} rows" in codes(found)["sus-off-grid"]


@pytest.mark.parametrize(("group", "key"), [(None, "by_person"), ("team", "by_team")])
def test_teams_are_the_unit(expected, group, key):
    want, result = expected["f_cue8"][key], ux.tasks(USABILITY / "tasks_cue8.csv", by="mode", group=group)
    found = result.compare("moderated", "remote", "time")
    same(found.difference, want["ratio"], want["ci"])
    assert (found.p_value, found.difference.n) == pytest.approx((want["p"], want["n"]), rel=1e-5)
    assert ("possible-group" in codes(result)) == (group is None)
