"""A task that is declared in one place works in every part of heldout."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

import heldout
from heldout import InputError
from heldout.data.output import Output
from heldout.data.task import Coding, Task
from heldout.metrics.plain import of_labels, of_numbers
from heldout.metrics.sums_kind import SumsMetric
from heldout.tasks.classification import Classification

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 3))
TRUTH = np.exp(X[:, :2] + RNG.normal(size=(120, 2)) / 3)
GOOD, POOR = (TRUTH * RNG.lognormal(sigma=noise, size=TRUTH.shape) for noise in (0.2, 0.6))
TABLE = pd.DataFrame(np.hstack([TRUTH, GOOD, POOR]), columns=["u", "v", "good_u", "good_v", "poor_u", "poor_v"])
TABLE = TABLE.assign(site=np.arange(120) // 6, weight=RNG.uniform(0.5, 2, 120))
MODELS = {"good": ["good_u", "good_v"], "poor": ["poor_u", "poor_v"]}


def squared_distance(entries):
    return ((entries.truth - entries.predicted) ** 2).sum(axis=1)


@pytest.fixture(autouse=True)
def points(example_folder):
    @of_numbers(SumsMetric(terms=(squared_distance,), needs="points", best="low", interval="loss", squares_errors=True))
    def squared_miss(mean):
        return mean

    class Points(Task, name="points"):
        noun, provides, default_metrics, has_several_columns = "points", ("points",), ("squared_miss",), True

        @classmethod
        def code_predictions(cls, inputs):
            outputs = {name: Output(inputs.numbers(model.predicted)) for name, model in inputs.models.items()}
            return Coding(cls(), inputs.numbers(inputs.truth), outputs)

        code_target = code_predictions

        def summarise(self, truth, weight):  # no plain mean, which partitions would have at hand
            return super().summarise(np.log(truth), weight)

        def constant_output(self, summary, size):
            return super().constant_output(np.exp(summary), size)


def scored(data=TABLE, **options):
    return heldout.score(["u", "v"], MODELS, data=data, task="points", **options)


def test_its_values_and_paired_test_are_right():
    losses = [((TRUTH - predicted) ** 2).sum(axis=1) for predicted in (GOOD, POOR)]
    assert scored().estimate("squared_miss", "good").value == approx(2 * sk.mean_squared_error(TRUTH, GOOD))
    assert scored().compare("good", "poor").p_value == approx(stats.ttest_rel(*losses).pvalue)


def test_it_is_reported_saved_and_loaded():
    result = scored(groups="site", sample_weight="weight")
    result.report("report.html")
    result.save("saved")
    assert heldout.load("saved").to_dict() == result.to_dict()
    assert str(result).startswith('Predicting "u" and "v": points')
    assert "120 weighted rows in 20 groups" in str(result)
    assert "in a points task" in result.methods()
    assert result.predictions.y_true[0] == list(TRUTH[0])


def test_partitions_give_what_one_table_gives():
    for number, rows in enumerate([slice(25), slice(25, None)]):
        TABLE[rows].to_csv(f"part{number}.csv", index=False)
    whole, parts = (scored(data, groups="site", sample_weight="weight") for data in (TABLE, "part*.csv"))
    pd.testing.assert_frame_equal(parts.table(), whole.table())
    baseline = stats.gmean(TRUTH, weights=TABLE[["weight"]].to_numpy())
    expected = np.average(((TRUTH - baseline) ** 2).sum(axis=1), weights=TABLE.weight)
    assert parts.study.linearize(parts.study.lead, None).value == approx([expected])


def test_the_command_line_takes_lists_of_columns(cli):
    TABLE.to_csv("data.csv", index=False)
    _, printed, _ = cli("score data.csv --task points --target u,v --pred good_u,good_v --format json")
    assert json.loads(printed)["estimates"][0]["value"] == approx(2 * sk.mean_squared_error(TRUTH, GOOD))


def test_models_are_fitted_for_it():
    result = heldout.evaluate(LinearRegression(), X, TRUTH, task="points", cv=KFold(3))
    predicted = cross_val_predict(LinearRegression(), X, TRUTH, cv=KFold(3))
    assert result.estimate("squared_miss").value == approx(2 * sk.mean_squared_error(TRUTH, predicted))
    assert str(result).startswith("Predicting points")


def test_columns_with_the_truths_names_are_matched_by_name():
    assert heldout.score(TABLE[["u", "v"]], TABLE[["v", "u"]], task="points").estimate("squared_miss").value == 0
    with pytest.raises(InputError, match="y_pred has 3 columns, but y_true has 2"):
        heldout.score(TRUTH, X, task="points")


def test_a_plain_function_must_say_what_is_best():
    with pytest.raises(InputError, match="Say what is best"):
        scored().estimate(sk.mean_absolute_error, "good")
    declared = heldout.metric(sk.mean_absolute_error, best="low")
    assert scored().estimate(declared, "good", n_resamples=20).value == approx(sk.mean_absolute_error(TRUTH, GOOD))


def is_far(entries):
    return 1.0 * (np.abs(entries.truth - entries.predicted.astype(int)) > 1)


@pytest.fixture
def ordinal():
    @of_labels(SumsMetric(terms=(is_far,), needs="grades", best="low", bounds=(0, 1), interval="proportion"))
    def far_misses(mean):
        return mean

    class Ordinal(Classification, name="ordinal"):
        provides, default_metrics = (*Classification.provides, "grades"), ("far_misses", "recall")

        @classmethod
        def of(cls, classes, positive):
            return cls(classes, positive)


GRADES, GUESSES = np.random.default_rng(1).integers(4, size=(2, 80))


def test_a_share_of_its_own_gets_wilsons_interval(ordinal):
    result = heldout.score(GRADES, GUESSES, metrics=["far_misses", "accuracy"])  # only this task provides both
    expected = stats.binomtest(int((abs(GRADES - GUESSES) > 1).sum()), 80).proportion_ci(method="wilson")
    estimate = result.estimate("far_misses")
    assert (estimate.low, estimate.high) == approx(tuple(expected))


def test_a_metric_of_its_own_is_not_given_for_one_class_or_without_labels(ordinal):
    with pytest.raises(InputError, match="takes no label"):
        heldout.score(GRADES, GUESSES, task="ordinal").estimate("far_misses", label=1)
    with pytest.raises(InputError, match="needs labels"):
        heldout.score(GRADES % 2, y_score=GUESSES * 50.0, task="ordinal", metrics=["far_misses"])


@pytest.mark.parametrize("option", [{"y_score": "good_u"}, {"threshold": 0.3}])
def test_it_refuses_scores_unless_it_provides_them(option):
    with pytest.raises(InputError, match="Points has no scores or threshold"):
        heldout.score(["u", "v"], MODELS["good"], data=TABLE, task="points", **option)
