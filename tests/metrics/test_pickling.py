import pickle
from pathlib import Path

import pytest
from pytest import approx
from sklearn.datasets import make_classification
from sklearn.metrics import fbeta_score

import heldout

TRUTH, PREDICTED = [1, 1, 1, 0, 0], [1, 0, 0, 1, 0]  # two misses and one false alarm


@pytest.mark.parametrize(("position", "expected"), [(0, 11 / 5), (1, 3 / 5)])
def test_a_model_that_the_first_release_saved_keeps_its_declared_metric(position, expected):
    model = pickle.loads((Path(__file__).parent / "fixtures/tuned-0.1.0.pickle").read_bytes())[position]
    assert heldout.score(TRUTH, PREDICTED).estimate(model.metric).value == approx(expected)
    X, y = make_classification(60, class_sep=3, random_state=0)
    assert (model.fit(X, y).predict(X) == y).mean() > 0.9


@pytest.mark.parametrize("name", ["decorated_price", "decorated_function"])
def test_a_decorated_metric_can_be_pickled_again_and_again(name):
    from metrics import declared

    copy = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(getattr(declared, name)))))
    assert heldout.score(TRUTH, PREDICTED).estimate(copy).value == approx(11 / 5)


def test_a_wrong_call_of_a_plain_function_names_the_argument():
    with pytest.raises(TypeError, match=r"^got an unexpected keyword argument 'zero_division'"):
        heldout.metrics.f1(TRUTH, PREDICTED, zero_division=0)


@pytest.mark.parametrize("name", ["partial_auc_0.00001", "f0.33333333"])
def test_a_number_in_a_name_keeps_all_its_digits(name):
    result = heldout.score(TRUTH, y_score=[0.9, 0.4, 0.3, 0.8, 0.1], metrics=[name])
    assert [one["metric"] for one in result.to_dict()["estimates"]] == [name]


def test_tags_get_the_beta_that_was_given():
    truth, predicted = [[1, 0, 1], [0, 1, 1], [1, 1, 0]], [[1, 0, 0], [1, 1, 0], [0, 1, 0]]
    expected = fbeta_score(truth, predicted, beta=2**0.5, average="micro")
    assert heldout.metrics.fbeta(truth, predicted, beta=2**0.5, average="micro") == approx(expected, rel=1e-12)
