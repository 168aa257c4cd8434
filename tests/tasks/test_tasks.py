"""What each task tells the rest of heldout."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as sk
from sklearn.dummy import DummyClassifier, DummyRegressor

from heldout.analysis.checks import CHECKS
from heldout.data.task import TASKS, task_providing
from heldout.metrics.names import named_metric
from heldout.report.plots.kinds import PLOTS
from heldout.tasks.classification import Binary, Classification, Multiclass
from heldout.tasks.regression import Regression

BINARY, MULTICLASS = Binary(("no", "yes"), 1), Multiclass(("a", "b", "c"))
WEIGHT = np.array([9.0, 1, 1, 1, 2, 1])
X = np.zeros((6, 1))


def instances(kind):
    """A task of classes settles its kind by their number."""
    if not issubclass(kind, Classification):
        return [kind()]
    return [kind.of(task.classes, task.positive) for task in (BINARY, MULTICLASS) if isinstance(task, kind)]


@pytest.mark.parametrize("name", TASKS)
def test_all_that_a_task_names_exists_and_suits_it(name):
    assert instances(TASKS[name])
    for task in instances(TASKS[name]):
        metrics = {*task.default_metrics, *task.lead_metrics(True), *task.lead_metrics(False)}
        for lead, value, has_pairs in product(tuple(metrics), [0.7, np.nan, None], [True, False]):
            metrics.update(task.skill_metrics(lead, lambda _, value=value: value, has_pairs))
        assert {named_metric(metric, task).needs for metric in metrics} <= set(task.provides)
        if task.fit_metric is not None:
            assert named_metric(task.fit_metric, task).needs in task.provides
            assert named_metric(task.fit_metric, task).bounds[1] == 1
        assert set(task.checks) <= set(CHECKS)
        assert set(task.plots) <= set(PLOTS)


@pytest.mark.parametrize("weight", [None, WEIGHT], ids=["plain", "weighted"])
@pytest.mark.parametrize("task", [BINARY, Binary(("no", "yes"), 0), MULTICLASS])
def test_the_baseline_for_classes_is_scikit_learns_dummy(task, weight):
    truth = np.array([0, 1, 1, 1, 2, 2]).clip(max=len(task.classes) - 1)
    dummy, output = DummyClassifier().fit(X, truth, weight), task.constant_output(task.summarise(truth, weight), 6)
    assert list(output.predicted) == list(dummy.predict(X))
    assert output.scores == approx(dummy.predict_proba(X)[:, slice(None) if task.positive is None else task.positive])
    assert task.chance(truth) == approx(sk.balanced_accuracy_score(truth, dummy.predict(X)))


@pytest.mark.parametrize("weight", [None, WEIGHT], ids=["plain", "weighted"])
def test_the_baseline_for_numbers_is_scikit_learns_dummy(weight):
    task, truth = Regression(), np.arange(6.0) ** 2
    predicted = DummyRegressor().fit(X, truth, weight).predict(X)
    assert task.constant_output(task.summarise(truth, weight), 6).predicted == approx(predicted)
    assert task.chance(truth) == approx(sk.r2_score(truth, predicted, sample_weight=weight))


@pytest.mark.parametrize(
    ("task", "has_pairs", "auc", "lead", "skill"),
    [
        (BINARY, True, 0.7, "roc_auc", ("roc_auc",)),
        (BINARY, True, np.nan, "roc_auc", ("balanced_accuracy",)),
        (BINARY, True, None, "roc_auc", ("balanced_accuracy", "roc_auc")),
        (BINARY, False, 0.7, "balanced_accuracy", ("balanced_accuracy", "roc_auc")),
        (MULTICLASS, True, 0.7, "balanced_accuracy", ("balanced_accuracy", "roc_auc")),
        (Regression(), True, None, "rmse", ("rmse", "mae")),
    ],
)
def test_the_auc_leads_only_for_two_classes_whose_scores_compare(task, has_pairs, auc, lead, skill):
    assert task.lead_metrics(has_pairs)[0] == lead
    assert task.skill_metrics(lead, lambda _: auc, has_pairs) == skill


def test_a_metrics_needs_imply_the_task():
    assert [task_providing(needs) for needs in ("labels", "scores", "numbers")] == [Classification] * 2 + [Regression]


def test_classes_are_named_as_the_user_wrote_them():
    assert list(MULTICLASS.decoded(np.array([2, 0]))) == ["c", "a"]
    assert Binary(("no", "yes"), 0).headline('"ill"') == 'Predicting "ill": "no" or "yes"'
