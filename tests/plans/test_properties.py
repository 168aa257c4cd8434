"""What must hold for every plan."""

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.naive_bayes import GaussianNB

from heldout import Bootstrap, Holdout, InputError, KFold, LeaveOneOut, LeavePairOut, Rolling, evaluate

UNORDERED = [Holdout(), Holdout(0.2, 3), KFold(5), KFold(4, 3), LeaveOneOut(), LeavePairOut(40), Bootstrap(8)]
PLANS = [*UNORDERED, Rolling(3), Rolling(3, gap=4)]


def sample(seed, n=61):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.searchsorted([0.55 * n, 0.85 * n], np.arange(n)))
    return rng.normal(size=(n, 2)) + y[:, None], y, rng.integers(14, size=n)


@pytest.mark.parametrize("plan", PLANS, ids=repr)
@pytest.mark.parametrize("grouped", [False, True])
def test_no_row_is_in_both_train_and_test(plan, grouped):
    for X, y, groups in map(sample, range(5)):
        given = (X, y, groups if grouped else None)
        splits = list(plan.split(*given))
        assert len(splits) == plan.get_n_splits(*given) > 0
        for train, test in splits:
            assert len(train) and len(test) == len(set(test)) > 0
            assert not set(train) & set(test)


@pytest.mark.parametrize("plan", UNORDERED, ids=repr)
def test_groups_stay_whole_and_no_row_is_unused(plan):
    for X, y, groups in map(sample, range(5)):
        for train, test in plan.split(X, y, groups):
            assert not set(groups[train]) & set(groups[test])
            assert set(train) | set(test) == set(range(len(y)))


@pytest.mark.parametrize("plan", [Holdout(), Holdout(0.2, 3), KFold(5), KFold(10, 2)], ids=repr)
def test_each_class_is_within_a_row_of_its_share(plan):
    for seed in range(20):
        X, y, _ = sample(seed, 50 + 7 * seed)
        for _, test in plan.split(X, y):
            share = 1 / plan.n_splits if isinstance(plan, KFold) else len(test) / len(y)
            assert np.abs(np.bincount(y[test], minlength=3) - share * np.bincount(y)).max() <= 1


def test_groups_of_one_class_are_stratified():
    groups = np.repeat(np.arange(30), 4)
    y = (groups < 10) * 1
    assert [np.bincount(y[test]).tolist() for _, test in KFold(5, 3).split(y[:, None], y, groups)] == [[16, 8]] * 15


@pytest.mark.parametrize("grouped", [False, True])
def test_k_fold_tests_each_row_once_a_repeat(grouped):
    X, y, groups = sample(0)
    tests = [test for _, test in KFold(4, 3).split(X, y, groups if grouped else None)]
    repeats = [np.concatenate(tests[first : first + 4]).tolist() for first in (0, 4, 8)]
    assert all(sorted(rows) == list(range(61)) for rows in repeats)
    assert len(set(map(tuple, repeats))) == 3


@pytest.mark.parametrize("gap", [0, 3])
def test_rolling_equals_time_series_split(gap):
    X = sample(0)[0]
    found, want = (
        [(train.tolist(), test.tolist()) for train, test in plan.split(X)]
        for plan in (Rolling(4, gap), model_selection.TimeSeriesSplit(4, gap=gap))
    )
    assert found == want


def test_rolling_never_splits_a_timestamp():
    X, y, time = sample(0, 200)
    rows = evaluate(GaussianNB(), X, y, time=time).predictions
    spans = rows.assign(time=time[rows.row]).groupby("fold").time.agg(["min", "max"])
    assert (spans["min"].to_numpy()[1:] > spans["max"].to_numpy()[:-1]).all()
    assert set(rows.row) == set(np.flatnonzero(time >= spans["min"].min()))


def test_leave_pair_out_tests_every_pair_of_classes():
    y = np.array([0, 1, 0, 0, 1, 0, 1])
    pairs = [frozenset(test) for _, test in LeavePairOut().split(y[:, None], y)]
    assert len(pairs) == 12
    assert set(pairs) == {frozenset({a, b}) for a in np.flatnonzero(y) for b in np.flatnonzero(y == 0)}


@pytest.mark.parametrize("plan", PLANS, ids=repr)
def test_works_as_cv_in_scikit_learn(plan):
    X, y, groups = sample(0)
    found = model_selection.cross_val_score(GaussianNB(), X, y, groups=groups, cv=plan, error_score="raise")
    want = [GaussianNB().fit(X[train], y[train]).score(X[test], y[test]) for train, test in plan.split(X, y, groups)]
    assert found.tolist() == want


def test_given_splits_may_not_cut_a_group():
    X, y, groups = sample(0)
    with pytest.raises(InputError, match="group"):
        evaluate(GaussianNB(), X, y, groups=groups, cv=list(model_selection.KFold(3).split(X)))


@pytest.mark.parametrize(
    ("plan", "options", "n_splits"),
    [
        (Holdout(0.2, 3), ["test_size", "n_repeats", "stratify"], 3),
        (KFold(4, 2), ["n_splits", "n_repeats", "stratify", "shuffle"], 8),
        (Bootstrap(5, "oob"), ["n_repeats", "rule"], 5),
        (Rolling(3), ["n_splits", "gap", "test_size", "max_train_size"], 3),
    ],
    ids=repr,
)
def test_a_plan_reports_its_options_in_order_and_counts_without_data(plan, options, n_splits):
    X, y, _ = sample(0)
    keys = list(evaluate(GaussianNB(), X, y, cv=plan).plan)
    assert keys[: keys.index("description")] == ["name", "random_state", *options]
    assert plan.get_n_splits() == n_splits


@pytest.mark.parametrize("plan", [LeaveOneOut(), LeavePairOut()], ids=repr)
def test_other_plans_need_data_to_count(plan):
    with pytest.raises(InputError, match="Pass X"):
        plan.get_n_splits()
