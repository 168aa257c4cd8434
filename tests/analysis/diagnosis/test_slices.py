"""Weak slices, and the worst rows."""

import re

import numpy as np
import pandas as pd
import polars as pl
import pytest

import heldout

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def table(n=4000, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "shop": rng.choice(list("PQRS"), n),
            "age": rng.integers(20, 90, n),
            "bmi": np.where(rng.random(n) < 0.1, np.nan, rng.normal(26, 4, n)).astype(np.float32),
            "rooms": rng.integers(1, 7, n),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365 * 24, size=n), "h"),
            "member": rng.random(n) < 0.2,
            "street": np.char.add("s", rng.integers(60, size=n).astype(str)),
            "y": rng.integers(2, size=n),
        }
    )


def with_errors(rows, is_weak, rate=0.6):
    is_wrong = np.random.default_rng(1).random(len(rows)) < np.where(is_weak, rate, 0.08)
    return rows.assign(said=np.where(is_wrong, 1 - rows.y, rows.y))


def selected(rows, words):
    """What a reader would make of the words."""
    query = re.sub(r"(\w+) is empty", r"\1 != \1", words.replace("≤", "<=").replace(" = ", " == "))
    return rows.eval(re.sub(r"\d{4}-\d\d-\d\d|\b[P-S]\b|s\d+", r"'\g<0>'", query))


@pytest.mark.parametrize(
    "planted",
    [
        "shop = R and age > 61",
        "bmi is empty",
        "bmi ≤ 21",
        "rooms = 3",
        "40 < age ≤ 50",
        "day > 2024-11-20",
        "street = s7",
        "rooms ≤ 2 and member = True",
    ],
)
def test_a_planted_slice_is_found_and_its_words_say_which_rows(planted):
    rows = table()
    rows = with_errors(rows, is_weak := selected(rows, planted))
    first = heldout.score("y", "said", data=rows).slices().iloc[0]
    found = selected(rows, first.slice)
    assert first.n == found.sum() and (found & is_weak).sum() > 0.75 * (found | is_weak).sum()
    assert first.low < (rows.y == rows.said)[found].mean() < first.high < first.rest


def test_two_slices_are_both_found_and_nothing_that_only_overlaps_them():
    rows = table(8000)
    rows = with_errors(rows, (rows.shop == "P") | (rows.rooms == 3))
    assert set(heldout.score("y", "said", data=rows).slices().slice) == {"shop = P", "rooms = 3"}


def test_errors_that_come_in_whole_groups_make_no_slice_of_the_groups_own_columns():
    def has_slice(seed, groups):
        people = with_errors(table(60, seed), np.arange(60) < 30).reset_index()
        rows = people.loc[people.index.repeat(40)].reset_index(drop=True)
        result = heldout.score("y", "said", data=rows, groups=groups, independent=True, random_state=seed)
        return len(result.slices(columns=["shop", "age", "bmi"])) > 0

    assert sum(has_slice(seed, "index") for seed in range(20)) <= 2
    assert sum(has_slice(seed, None) for seed in range(5)) == 5


ROWS = with_errors(table(), table().shop == "R")


def test_every_kind_of_table_gives_the_same(tmp_path):
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    tables = [ROWS, pl.from_pandas(ROWS), {name: ROWS[name].to_numpy() for name in ROWS}, tmp_path / "rows.csv"]
    first, *others = (heldout.score("y", "said", data=data).slices() for data in tables)
    assert first.slice.tolist() == ["shop = R"] and all(other.equals(first) for other in others)


def test_later_changes_to_the_table_change_nothing_or_are_refused(tmp_path):
    rows, columns = ROWS.copy(), {name: ROWS[name].to_numpy().copy() for name in ROWS}
    rows.to_csv(path := tmp_path / "rows.csv", index=False)
    *in_memory, of_file = (heldout.score("y", "said", data=data) for data in (rows, columns, path))
    rows.loc[:, "shop"] = columns["shop"][:] = "P"
    rows[:-1].to_csv(path, index=False)
    assert [result.slices().slice[0] for result in in_memory] == ["shop = R"] * 2
    with pytest.raises(heldout.InputError, match="has changed"):
        of_file.slices()


def test_dropped_rows_counts_weights_and_time():
    gappy = ROWS.assign(y=ROWS.y.where(np.arange(4000) % 3 > 0))
    assert (
        heldout.score("y", "said", data=gappy, missing="drop").slices().n[0]
        == (gappy.dropna(subset="y").shop == "R").sum()
    )
    counted = ROWS.value_counts(["shop", "y", "said"]).reset_index()
    assert heldout.score("y", "said", data=counted, count="count").slices().n.tolist() == [(ROWS.shop == "R").sum()]
    assert heldout.score("y", "said", data=ROWS, sample_weight=1.0 * (ROWS.shop != "R")).slices().empty
    assert heldout.score("y", "said", data=ROWS, time="day").slices().slice[0] == "shop = R"


def test_in_a_long_table_only_the_items_own_columns_serve():
    right = 1 * (ROWS.y == ROWS.said)
    one = ROWS[["shop"]].assign(item=np.arange(4000), right=right, verdict=right, model="one")
    long = pd.concat([one.assign(model="other", right=1, verdict=1)[::-1], one], ignore_index=True)
    result = heldout.measure("right", data=long, model="model", item="item")
    assert result.slices(model="one").slice.tolist() == ["shop = R"] and result.slices(model="other").empty


@pytest.mark.parametrize("plan", [{"cv": "2x3"}, {"cv": heldout.Bootstrap(10)}, {"test": slice(2000)}])
def test_after_fitting_a_dropped_column_serves_too(plan):
    rows = ROWS[["shop", "said", "y", "rooms"]]
    if "test" in plan:
        rows, plan = rows[2000:], {"test": rows[plan["test"]]}
    result = heldout.evaluate("logistic", rows, "y", drop="shop", independent=True, **plan)
    assert result.slices().slice[0] == "shop = R"
    worst = result.worst(30)
    assert worst.shop.tolist() == ROWS.shop[worst.row].tolist()


def test_a_plain_function_and_other_metrics():
    result = heldout.score("y", "said", data=ROWS[:1000])
    for metric in ("recall", "error_rate", "mcc", lambda y_true, y_pred: np.mean(y_true == y_pred)):
        assert result.slices(metric).slice[0] == "shop = R"


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (lambda: heldout.score(ROWS.y, ROWS.said), "no columns"),
        (lambda: heldout.score("y", "said", data=ROWS[:30]), "Too few rows"),
        (lambda: heldout.score("y", "said", data=ROWS, groups="member"), "only 2 groups"),
        (lambda: heldout.from_confusion([[50, 9], [8, 40]]), "only predictions"),
    ],
)
def test_what_cannot_be_searched(result, message):
    with pytest.raises(heldout.InputError, match=message):
        result().slices()


def test_the_worst_rows_have_the_largest_log_loss_and_keep_their_row_numbers():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"y": rng.integers(2, size=50), "p": rng.random(50), "loss": list("ab") * 25})
    rows.loc[3, "p"] = np.nan
    expected = (-np.log(rows.p.where(rows.y == 1, 1 - rows.p))).nlargest(5)
    worst = heldout.score("y", y_score="p", data=rows, missing="drop").worst(5)
    assert worst.row.tolist() == expected.index.tolist() and worst.loss_.tolist() == rows.loss[worst.row].tolist()
    np.testing.assert_allclose(worst.loss, expected)


def test_the_worst_rows_of_other_outputs():
    assert heldout.score([1, 0, 1, 0], [1, 1, 1, 0]).worst(1).row.tolist() == [1]
    assert heldout.score([1, 0, 1, 0, 1, 0], y_score=[9, 2, -5, 3, 8, 1]).worst(1).row.tolist() == [2]
    assert heldout.measure([3.0, 9.0, 5.0], best="low").worst().row.tolist() == [1, 2, 0]
    assert heldout.measure([3.0, 9.0, 5.0], sample_weight=[0, 1, 2]).worst().row.tolist() == [2, 1]
    assert heldout.score([[1, 1], [0, 1], [1, 0]], [[1, 1], [1, 0], [1, 1]]).worst().loss.tolist() == [1, 0.5, 0]


def test_a_column_that_is_unclear_in_a_file_is_a_question_and_not_passed_over(cli):
    ROWS.assign(street=["S7", *ROWS.street[1:]]).to_csv("rows.csv", index=False)
    command = "score rows.csv --target y --pred said --diagnose-only slices"
    assert "--case" in cli(command)[2]
    assert "shop = R" in cli(f"{command} --slice-by shop,age")[1]
    assert "shop = R" in cli(f"{command} --case fold")[1]


@pytest.mark.parametrize("seed", range(4))
def test_each_p_value_is_borne_out_by_the_numbers_beside_it(seed):
    rows = table(seed=seed)
    rate = np.where(rows.shop == "R", 0.6, 0.2)
    rows = with_errors(rows, (rows.shop == "R") | (rows.rooms == 1), rate)
    found = heldout.score("y", "said", data=rows).slices()
    assert len(found) and (found.high < found.rest).all()
