"""The leaderboard: its order, and ranges of ranks that hold for all models at once."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

from heldout import measure, score

RNG = np.random.default_rng(0)
VALUES = {f"m{at}": mean + RNG.normal(size=80) for at, mean in enumerate(RNG.permutation(10) / 6)}


@pytest.mark.parametrize(("best", "sign"), [("high", 1), ("low", -1)])
def test_ranges_follow_from_paired_t_tests_with_holms_correction(best, sign):
    pairs = list(combinations(VALUES, 2))
    tests = [stats.ttest_rel(VALUES[a], VALUES[b]) for a, b in pairs]
    is_clear = multipletests([test.pvalue for test in tests], method="holm")[0]
    clear = [p[:: sign if t.statistic > 0 else -sign] for p, t, c in zip(pairs, tests, is_clear, strict=True) if c]
    winners, losers = zip(*clear, strict=True)
    order = sorted(VALUES, key=lambda name: -sign * VALUES[name].mean())
    board = measure(VALUES, best=best, intervals="published").leaderboard()
    assert list(board) == ["model", "value", "low", "high", "rank", "rank_low", "rank_high"]
    assert (list(board.model), list(board["rank"])) == (order, list(range(1, 11)))
    assert list(board.rank_low) == [1 + losers.count(name) for name in order]
    assert list(board.rank_high) == [10 - winners.count(name) for name in order]
    assert list(board.low) == approx([stats.ttest_1samp(VALUES[name], 0).confidence_interval().low for name in order])


def test_equal_models_are_seldom_ranked_apart():
    rng = np.random.default_rng(0)
    boards = [measure(dict(zip("abcdef", rng.normal(size=(6, 30)), strict=True))).leaderboard() for _ in range(60)]
    assert np.mean([board.rank_low.max() > 1 for board in boards]) <= 0.1


def test_equal_values_share_a_rank():
    board = measure({"a": [0.1, 0.2, 0.3], "b": [0.3, 0.2, 0.1], "c": [0.1, 0.2, 0.1]}).leaderboard()
    assert list(board["rank"]) == [1, 1, 3]


def test_one_model_is_first():
    assert measure([1, 0, 1]).leaderboard()[["rank", "rank_low", "rank_high"]].to_numpy().tolist() == [[1, 1, 1]]


def test_models_without_a_value_have_no_rank_and_those_without_the_metric_no_row():
    truth = np.arange(40) % 2
    result = score(truth, {"never": 0 * truth, "right": truth}, y_score={"right": 1.0 * truth})
    board = result.leaderboard("precision")
    assert (list(board.model), list(board["rank"].isna())) == (["right", "never"], [False, True])
    assert list(board.rank_high) == [2, 2]
    assert list(result.leaderboard("roc_auc").model) == ["right"]
    assert list(result.leaderboard("error_rate").model) == ["right", "never"]


def test_the_plot_and_the_json_are_best_first():
    result, order = measure(VALUES), sorted(VALUES, key=lambda name: -VALUES[name].mean())
    assert result.to_dict()["leaderboard"] == result.leaderboard().to_dict("records")
    ax = result.plot("leaderboard", ax=Figure().add_subplot())
    from_the_top = sorted(ax.get_yticklabels(), key=lambda label: -ax.transData.transform(label.get_position())[1])
    assert [label.get_text().split()[0] for label in from_the_top] == order
