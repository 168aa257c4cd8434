"""Event logs, against counts by hand and by pandas."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

from heldout import InputError, ux

START = pd.Timestamp("2026-03-01")


def log(journeys, unit="min"):
    """Each person's events, as (time, name)."""
    rows = [(who, START + pd.Timedelta(at, unit), name) for who, events in journeys.items() for at, name in events]
    return pd.DataFrame(rows, columns=["participant", "timestamp", "event"])


@pytest.fixture(scope="module")
def random_log():
    random = np.random.default_rng(0)
    who = np.repeat(np.arange(40), random.geometric(0.08, 40))
    moments = START + pd.to_timedelta(random.choice(14 * 24 * 60, len(who), replace=False), "min")
    kinds = random.choice(list("abc"), len(who))
    return pd.DataFrame({"user_id": who, "timestamp": moments, "event": kinds, "value": random.normal(who)})


def test_a_funnel_counts_people_and_steps_in_order():
    data = log({"P1": enumerate("axbac"), "P2": enumerate("cbaa"), "P3": enumerate("bc")})
    result = ux.field(data[::-1], funnel="A,b,c")
    assert [one["funnel_depth"] for one in result.to_dict()["participants"]] == [3, 1, 0]
    assert [one["people"] for one in result.to_dict()["funnel"]] == [2, 1, 1]
    assert (result.estimate("conversion").value, result.estimate("funnel", segment="a").value) == (0.5, 2 / 3)


def test_steps_with_one_timestamp_are_in_order_but_one_event_is_one_step():
    data = log({"P1": [(0, "a"), (0, "b")], "P2": [(0, "a"), (1, "a")]})
    assert [one["people"] for one in ux.field(data, funnel="b,a").to_dict()["funnel"]] == [1, 1]
    assert [one["people"] for one in ux.field(data, funnel="a,a").to_dict()["funnel"]] == [2, 1]


def test_retention_counts_only_people_observed_long_enough():
    days = {"P1": [0, 1, 7], "P2": [0, 1], "P3": [0, 9], "P4": [1], "P5": [8, 9], "P6": [9]}
    data = log({who: [(day, "open") for day in active] for who, active in days.items()}, "D")
    result = ux.field(data, retention=[1, 7, 30])
    counts = [(one["eligible"], one["on"], one["on_or_after"]) for one in result.to_dict()["retention"]]
    assert counts == [(5, 3, 4), (4, 1, 2), (0, 0, 0)]
    assert result.estimate("retention", segment="day 7").value == 0.25
    assert ux.field(data, retention=7, end="2026-03-31").estimate("retention").n == 6


def test_sessions_and_days():
    data = log({"P1": [(0, "a"), (20, "a"), (50, "a"), (81, "a"), (23 * 60, "a")]})
    [person] = ux.field(data).to_dict()["participants"]
    assert [person[key] for key in ("events", "active_days", "sessions", "session_minutes")] == [5, 1, 3, 50 / 3]
    assert ux.field(data, utc_offset=9).estimate("active_days").value == 2


def test_intervals_are_over_people(random_log):
    result, people = ux.field(random_log), random_log.groupby("user_id")
    wanted = {
        "events": people.size(),
        "value": people.value.mean(),
        "active_days": people.timestamp.agg(lambda t: t.dt.date.nunique()),
    }
    for metric, values in wanted.items():
        found = result.estimate(metric)
        assert (found.low, found.high, found.n) == pytest.approx(
            (*stats.ttest_1samp(values, 0).confidence_interval(), 40)
        )


def test_conditions_are_compared_by_person(random_log):
    data = random_log.assign(condition=np.where(random_log.user_id % 2, "new", "old"))
    counts = data.groupby(["condition", "user_id"]).size()
    want = stats.ttest_ind(counts["new"], counts["old"], equal_var=False)
    assert ux.field(data).compare("new", "old", "events").p_value == pytest.approx(want.pvalue)


@pytest.mark.parametrize(
    "spelled",
    [
        lambda t: t.dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        lambda t: (t + pd.Timedelta(hours=9)).dt.strftime("%Y-%m-%d %H:%M+09:00"),
        lambda t: t.dt.strftime("%m/%d/%Y %I:%M %p"),
        lambda t: (t - pd.Timestamp(0)) // pd.Timedelta(1, "s"),
        lambda t: (t - pd.Timestamp(0)) // pd.Timedelta(1, "ms"),
        lambda t: (t - pd.Timestamp("1899-12-30")) / pd.Timedelta(1, "D"),
    ],
)
def test_timestamps_in_each_spelling(random_log, tmp_path, spelled):
    data = random_log.assign(timestamp=spelled(random_log.timestamp))
    data.to_csv(tmp_path / "log.csv", index=False)
    want = ux.field(random_log, retention=1).table().value
    for source in (data, pl.from_pandas(data), tmp_path / "log.csv"):
        assert ux.field(source, retention=1).table().value.tolist() == pytest.approx(want.tolist(), abs=1e-5)


def test_blank_rows_are_reported_and_addresses_hidden(cli):
    Path("e.csv").write_text(
        "user,time,event\na@example.org,2026-01-01,x\n,2026-01-01,y\n192.0.2.1,2026-01-02,x\nb,,x\n"
    )
    out = cli("ux field e.csv --format json")[1]
    assert [rows["places"] for rows in json.loads(out)["left_out"]] == [["line 3"], ["line 5"]]
    assert (json.loads(out)["n"], "example.org" in out, "192.0.2" in out) == (2, False, False)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"funnel": "a,bb"}, 'no event "bb"'),
        ({"funnel": "a"}, "two or more"),
        ({"retention": [0]}, "from 1"),
        ({"end": "soon"}, "not a date"),
    ],
)
def test_bad_options(random_log, options, message):
    with pytest.raises(InputError, match=message):
        ux.field(random_log, **options)


def test_numbers_that_are_no_unix_times_are_asked_about():
    data = {"participant": ["P1", "P1"], "timestamp": [0, 90], "event": ["a", "b"]}
    with pytest.raises(InputError, match="--time-unit"):
        ux.field(data)
    assert ux.field(data, time_unit="s").estimate("session_minutes").value == 1.5


def test_case_is_folded_in_events_but_asked_about_in_ids(cli):
    Path("e.csv").write_text("user,time,event\naB,2026-01-01,Open\nAb,2026-01-01,open\n")
    assert "--case" in cli("ux field e.csv")[2]
    assert ux.field(pd.read_csv("e.csv")).estimate("reach", segment="Open").value == 1
    Path("e.csv").write_text("user,time,event\nP1,2026-01-01,Open\nP2,2026-01-01,open\n")
    assert ux.field("e.csv").estimate("reach", segment="Open").value == 1


def test_several_groups_make_one_key():
    log = {"participant": list("abcdefgh"), "timestamp": ["2026-01-01"] * 8, "event": ["open"] * 8}
    log |= {"site": list("nnnnssss"), "team": [1, 1, 2, 2] * 2}
    assert ux.field(log, group=["site", "team"]).estimate("events").n == 4
