"""Training runs as a second source of variance."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from heldout import InputError, measure, score

ITEMS = stats.norm.ppf(np.arange(0.5, 400) / 400)


def long(models):
    """From each model's values by run and item."""
    cells = [np.indices(values.shape).reshape(2, -1) for values in models.values()]
    run, item = np.concatenate(cells, axis=1)
    names = np.repeat(list(models), [values.size for values in models.values()])
    return np.concatenate([values.ravel() for values in models.values()]), {"model": names, "run": run, "item": item}


def measured(models, **options):
    values, keys = long(models)
    return measure(values, **keys, **options)


def half_width(values):
    return stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)


@pytest.mark.parametrize("of_runs", [[0, 0, 0], [0, 0.1], [-3, 0, 1, 2, 5]])
@pytest.mark.parametrize("spread", [1e-4, 1])
def test_the_margins_of_items_and_of_runs_add_as_squares(of_runs, spread):
    found = measured({"a": np.add.outer(of_runs, spread * ITEMS)}).estimate("mean")
    half = np.hypot(half_width(of_runs), half_width(spread * ITEMS))
    assert (found.low, found.high, found.n) == approx((np.mean(of_runs) - half, np.mean(of_runs) + half, 400))


def test_where_runs_are_all_that_varies_the_test_is_welchs():
    a, b = [1, 1.4, 2.2, 1.9], [0.1, 0.5, 0.2, 0.3]
    pair = measured({"a": np.add.outer(a, 1e-4 * ITEMS), "b": np.add.outer(b, 0 * ITEMS)}).compare("a", "b")
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert (pair.difference.low, pair.difference.high) == approx(tuple(welch.confidence_interval()), rel=1e-5)
    assert pair.p_value == approx(welch.pvalue, rel=1e-4)


def test_two_runs_that_agree_by_chance_do_not_borrow_the_others_degrees_of_freedom():
    a, b = np.linspace(1, 2, 9), [0.5, 0.501]
    pair = measured({"a": np.add.outer(a, 1e-4 * ITEMS), "b": np.add.outer(b, 0 * ITEMS)}).compare("a", "b")
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert welch.df > 7
    assert 2 * stats.t.sf(welch.statistic, 2) < pair.p_value < 2 * stats.t.sf(welch.statistic, 1)


def test_a_model_with_one_run_is_taken_as_it_is():
    a = [1, 1.4, 2.2, 1.9]
    pair = measured({"a": np.add.outer(a, 1e-4 * ITEMS), "b": np.zeros((1, 400))}).compare("b", "a")
    assert pair.p_value == approx(stats.ttest_1samp(a, 0).pvalue, rel=1e-4)


def test_noise_that_each_run_has_on_each_item_is_counted_once():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(30, 200))
    noise = np.hstack([noise, -noise])
    of_runs = stats.zscore(rng.normal(size=30), ddof=1) / np.sqrt(400)  # what such noise gives by itself
    found = measured({"a": noise + of_runs[:, None]}).estimate("mean")
    assert (found.high - found.low) / 2 == approx(half_width(noise.ravel()), rel=0.12)


@pytest.mark.parametrize("n_runs", [(5, 2), (1, 3), (3, 3)])
@pytest.mark.parametrize("metric", ["mean", "accuracy", "f1", "roc_auc", "log_loss", "ece", "rmse"])
def test_the_order_of_a_comparison_does_not_matter(n_runs, metric):
    rng, truth = np.random.default_rng(0), np.arange(100) % 2
    skills = {name: rng.normal(1, 0.4, (count, 1)) for name, count in zip("ab", n_runs, strict=True)}
    values, keys = long({n: stats.norm.cdf(s * truth + rng.normal(-0.5, 1, (len(s), 100))) for n, s in skills.items()})
    if metric == "mean":
        result = measure(values, **keys)
    else:
        result = score(
            truth[keys["item"]], **{"y_pred" if metric == "rmse" else "y_score": values}, metrics=metric, **keys
        )
    one, other = result.compare("a", "b"), result.compare("b", "a").reversed()
    numbers = [
        (c.difference.value, c.difference.low, c.difference.high, c.p_value, c.difference.n) for c in (one, other)
    ]
    assert numbers[0] == approx(numbers[1])
    assert one.difference.value == approx(result.estimate(metric, "a").value - result.estimate(metric, "b").value)
    assert one.rows_needed(5 if metric == "log_loss" else 1) == other.rows_needed(5 if metric == "log_loss" else 1)


def test_the_p_value_is_the_level_at_which_the_interval_reaches_0():
    models = {"a": np.add.outer([0.2, 0.3, 0.25], ITEMS), "b": np.add.outer([0, 0.1], 0 * ITEMS)}
    p_value = measured(models).compare("a", "b").p_value
    assert measured(models, confidence_level=1 - p_value).compare("a", "b").difference.low == approx(0, abs=1e-3)


@pytest.mark.parametrize(("n_runs", "least"), [(4, 0.01), (2, 0)])
def test_equal_recipes_are_seldom_told_apart(n_runs, least):
    rng, (n_trials, n) = np.random.default_rng(0), (600, 30)
    models = {
        name: np.repeat(rng.normal(0, 0.3, (count, n_trials)), n, axis=1) + rng.normal(size=(count, n_trials * n))
        for name, count in (("a", 4), ("b", n_runs))
    }
    values, keys = long(models)
    options = {"model": keys["model"], "item": keys["item"], "by": keys["item"] // n}
    with_runs, without = (measure(values, run=run, **options).comparisons(by="segment") for run in (keys["run"], None))
    assert (without.p_value < 0.05).mean() > 0.15
    assert least <= (with_runs.p_value < 0.05).mean() < 0.065


def test_the_interval_stays_within_bounds():
    found = measured({"a": 1 * (np.array([[3], [0]]) > ITEMS)}).estimate("mean")
    assert (found.low, found.high) == (0, 1)


@pytest.mark.parametrize("name", ["wilson", "exact", "bootstrap", "bca", "mcnemar", "permutation"])
def test_methods_that_would_ignore_the_runs_are_refused(name):
    result = measured({"one": 1 * (np.array([[0.3]]) > ITEMS), "two": 1 * (np.array([[1], [0]]) > ITEMS)})
    with pytest.raises(InputError, match="runs"):
        if name in {"mcnemar", "permutation"}:
            result.compare("one", "two", test=name)
        else:
            result.estimate("mean", "two", interval=name)
