"""`EarlyStopped` stops as each library does, on rows of the training set that keep groups and time."""

import pickle

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from imblearn.over_sampling import RandomOverSampler
from imblearn.pipeline import make_pipeline as with_sampler
from lightgbm import LGBMClassifier, LGBMRegressor
from pytest import approx
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OrdinalEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor

from heldout import Bootstrap, EarlyStopped, FitError, InputError, KFold, Rolling, Tuned, evaluate, grid, select

N = 300
FEATURES, Y = make_classification(N, 5, flip_y=0.2, random_state=0)
ROWS = np.arange(N)
X, GROUPS = np.column_stack([FEATURES, ROWS]), ROWS // 5
QUIET_CAT = {"iterations": 400, "depth": 2, "learning_rate": 0.3, "verbose": 0, "allow_writing_files": False}
CLASSIFIERS = [
    LGBMClassifier(n_estimators=400, verbose=-1, n_jobs=1),
    XGBClassifier(n_estimators=400, n_jobs=1),
    CatBoostClassifier(**QUIET_CAT),
    HistGradientBoostingClassifier(max_iter=400),
    "boosting",
]
REGRESSORS = [
    LGBMRegressor(n_estimators=400, verbose=-1, n_jobs=1),
    XGBRegressor(n_estimators=400, n_jobs=1),
    CatBoostRegressor(**QUIET_CAT),
    HistGradientBoostingRegressor(max_iter=400),
]
SEEN = []


def kind(model):
    return type(model).__name__


class Watched(HistGradientBoostingClassifier):
    def fit(self, X, y, sample_weight=None, X_val=None, y_val=None, sample_weight_val=None, mark=None):
        self.rows_ = X[:, -1].astype(int), X_val[:, -1].astype(int)
        SEEN.append({"fit": self.rows_[0], "watched": self.rows_[1], "mark": mark, "asked": []})
        SEEN[-1] |= {"weights": sample_weight, "their weights": sample_weight_val}
        self.seen_ = SEEN[-1]
        return super().fit(X, y, X_val=X_val, y_val=y_val)

    def predict_proba(self, X):
        self.seen_["asked"] += X[:, -1].astype(int).tolist()
        return super().predict_proba(X)


def watched(**settings):
    SEEN.clear()
    return EarlyStopped(Watched(max_iter=2), **settings)


@pytest.mark.parametrize("model", CLASSIFIERS, ids=kind)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_each_library_stops_with_text_labels_and_weights(model, n_classes):
    labels = np.array(["no", "yes", "maybe"])[np.where((FEATURES[:, 0] > 1) & (n_classes > 2), 2, Y)]
    result = evaluate(EarlyStopped(model, patience=3), FEATURES, labels, cv=2, sample_weight=1 + ROWS % 3, n_jobs=1)
    assert result.estimate("roc_auc").low > 0.6
    assert not result.notes
    assert "stopped after 3 rounds without gain on 15% of its training rows" in result.methods()
    fitted = pickle.loads(pickle.dumps(result.fit()))
    assert 1 <= fitted.n_rounds_ < 90
    assert np.mean(fitted.predict(FEATURES).ravel() == labels) > 0.7


@pytest.mark.parametrize("model", REGRESSORS, ids=kind)
def test_each_library_stops_on_numbers(model):
    result = evaluate(EarlyStopped(model, patience=3), FEATURES, FEATURES[:, 0] + Y, cv=2, groups=GROUPS, n_jobs=1)
    assert result.estimate("r2").value > 0.5
    assert result.fit().n_rounds_ < 200


@pytest.mark.parametrize("model", CLASSIFIERS[:2], ids=kind)
def test_it_keeps_the_round_that_is_best_on_the_latest_rows(model):
    stopped = EarlyStopped(model, validation_size=60, patience=10).fit(FEATURES, Y, time=ROWS)
    sizes = range(1, stopped.n_rounds_ + 11)
    fits = [clone(model).set_params(n_estimators=size).fit(FEATURES[:240], Y[:240]) for size in sizes]
    best = np.argmin([log_loss(Y[240:], fit.predict_proba(FEATURES[240:])) for fit in fits])
    assert stopped.n_rounds_ == best + 1
    assert stopped.predict_proba(FEATURES) == approx(fits[best].predict_proba(FEATURES))


WRAPPINGS = {
    "alone": lambda model: model,
    "in a pipeline": lambda model: make_pipeline(FunctionTransformer(), model),
    "around a pipeline": lambda model: EarlyStopped(make_pipeline(FunctionTransformer(), model.model)),
    "tuned": lambda model: Tuned(grid(model, {"model__max_depth": [1, 2]})),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("threshold", [None, "f1"])
@pytest.mark.parametrize("cv", [KFold(4), Bootstrap(2, "oob"), Rolling(2)], ids=repr)
def test_validation_rows_are_never_test_rows_or_their_groups(cv, threshold, wrapping):
    evaluate(WRAPPINGS[wrapping](watched()), X, Y, cv=cv, groups=GROUPS, threshold=threshold, n_jobs=1)
    held_out = [seen for seen in SEEN if len(seen["asked"]) < N]  # a bootstrap also measures the apparent error
    assert len(held_out) >= max(2, len(SEEN) - 1)
    for seen in held_out:
        fitted, validated, asked = seen["fit"], seen["watched"], np.array(seen["asked"])
        assert 0.03 < len(validated) / len(fitted) < 0.5
        if isinstance(cv, Rolling):
            assert fitted.max() < validated.min() <= validated.max() < asked.min()
        else:
            parts = [set(GROUPS[rows]) for rows in (fitted, validated, asked)]
            assert sum(map(len, parts)) == len(set.union(*parts))


def test_copies_in_a_bootstrap_sample_stay_on_one_side():
    evaluate(watched(), X, Y, cv=Bootstrap(2, "oob"), n_jobs=1)
    assert [set(seen["fit"]) & set(seen["watched"]) for seen in SEEN] == [set()] * 3


def test_a_samplers_copies_are_never_validated_against_their_originals():
    y, sampler = (ROWS % 5 == 0) * 1, RandomOverSampler()
    evaluate(with_sampler(sampler, watched()), X, y, cv=2, n_jobs=1)
    assert [set(seen["fit"]) & set(seen["watched"]) for seen in SEEN] == [set()] * 2
    evaluate(EarlyStopped(with_sampler(sampler, watched().model)), X, y, cv=2, n_jobs=1)
    for seen in SEEN:
        assert not set(seen["fit"]) & set(seen["watched"])
        assert (y[seen["fit"]].mean(), y[seen["watched"]].mean()) == approx((0.5, 0.2), abs=0.03)


def test_running_out_of_rounds_is_noted():
    slow = EarlyStopped(LGBMClassifier(n_estimators=5, learning_rate=0.01, verbose=-1, n_jobs=1))
    assert "still improving after its 5 rounds" in evaluate(slow, FEATURES, Y, cv=2).notes[0]


def test_weights_and_params_follow_their_rows():
    evaluate(watched(), X, Y, cv=2, sample_weight=1.0 + ROWS, params={"mark": -ROWS}, n_jobs=1)
    for seen in SEEN:
        scales = np.append(seen["weights"] / (1 + seen["fit"]), seen["their weights"] / (1 + seen["watched"]))
        assert scales == approx(scales[0])
        assert seen["mark"].tolist() == (-seen["fit"]).tolist()


def test_earlier_steps_are_fitted_without_the_validation_rows():
    model = EarlyStopped(make_pipeline(StandardScaler(), LGBMClassifier(verbose=-1, n_jobs=1)), 0.2).fit(
        X, Y, time=ROWS
    )
    assert model.model_[0].mean_[-1] == ROWS[:240].mean()


@pytest.mark.parametrize(
    "model",
    [
        LGBMClassifier(verbose=-1, n_jobs=1),
        XGBClassifier(enable_categorical=True),
        CatBoostClassifier(cat_features=["colour"], **QUIET_CAT),
        make_pipeline(OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), XGBClassifier()),
    ],
    ids=kind,
)
def test_categories(model):
    table = pd.DataFrame({"colour": pd.Categorical(np.where(Y ^ (ROWS % 9 == 0), "red", "blue")), "y": Y})
    assert select(EarlyStopped(model, patience=3), table, "y", cv=2, independent=True).estimate.value > 0.8


def test_it_is_a_scikit_learn_model():
    assert cross_val_score(EarlyStopped(CLASSIFIERS[0]), FEATURES, Y, cv=2, scoring="roc_auc").min() > 0.7


def test_a_class_with_one_group_is_learnt_and_not_validated():
    y = np.where(ROWS >= N - 5, 2, Y)
    assert EarlyStopped(CLASSIFIERS[0]).fit(FEATURES, y, time=ROWS).classes_.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (EarlyStopped("forest"), "takes LightGBM.*not RandomForestClassifier"),
        (EarlyStopped("boosting", patience=0), "patience must be"),
        (EarlyStopped("boosting", validation_size=1.5), "validation_size must be"),
        (EarlyStopped("boosting", validation_size=200), "only 150 training rows"),
    ],
)
def test_mistakes_are_named(model, message):
    with pytest.raises((InputError, FitError), match=message):
        evaluate(model, FEATURES, Y, cv=2)


def test_the_command(cli, example_folder):
    command = "evaluate examples/penguins.csv --target species --cv 2 --format markdown --early-stop"
    assert "stopped after 4 rounds" in cli(f"{command} --model boosting,lda --patience 4")[1]
    assert "needs a boosting model" in cli(f"{command} --model lda")[2]


@pytest.mark.parametrize("wrapping", ["alone", "tuned"])
def test_weights_in_params_reach_the_booster(wrapping):
    evaluate(WRAPPINGS[wrapping](watched()), X, Y, cv=4, params={"sample_weight": 1.0 + ROWS}, n_jobs=1)
    assert all(np.array_equal(seen["weights"], 1 + seen["fit"]) for seen in SEEN)
    assert all(np.array_equal(seen["their weights"], 1 + seen["watched"]) for seen in SEEN)
