"""The models that can be asked for by name."""

import importlib
from collections.abc import Callable, Iterable

from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, StandardScaler

from heldout.arrays import Array
from heldout.data.table import Coded
from heldout.errors import InputError, unknown
from heldout.fitting.dataset import Dataset
from heldout.fitting.encoding import TableEncoder
from heldout.fitting.features import Tabular
from heldout.fitting.nesting import Estimator, is_a

BASELINE = "baseline"


def _both(stem: str) -> dict[str, str]:
    return {"classifier": f"{stem}Classifier", "regressor": f"{stem}Regressor"}


# The classes behind each name, by estimator type. They are imported only when asked for.
CLASSES = {
    BASELINE: _both("dummy.Dummy"),
    "linear": {"regressor": "linear_model.LinearRegression"},
    "ridge": {"classifier": "linear_model.RidgeClassifier", "regressor": "linear_model.Ridge"},
    "logistic": {"classifier": "linear_model.LogisticRegression"},
    "lda": {"classifier": "discriminant_analysis.LinearDiscriminantAnalysis"},
    "naive-bayes": {"classifier": "naive_bayes.GaussianNB"},
    "knn": _both("neighbors.KNeighbors"),
    "tree": _both("tree.DecisionTree"),
    "forest": _both("ensemble.RandomForest"),
    "boosting": _both("ensemble.HistGradientBoosting"),
    "svm": {"classifier": "svm.SVC", "regressor": "svm.SVR"},
}
_DEFAULT_LINEAR = {"classifier": "logistic", "regressor": "ridge"}
_INSTEAD = {"classifier": 'classes. Use "logistic"', "regressor": 'numbers. Use "linear"'}
_SCALE_FREE = frozenset({BASELINE, "tree", "forest", "boosting"})
_DENSE_ONLY = frozenset({"lda", "naive-bayes", "boosting"})
_MOST_COEFFICIENTS_FOR_NEWTON = 600


class NamedPipeline(Pipeline):  # type: ignore[misc]
    """A built-in model as a user takes it away."""

    def get_feature_names_out(self, input_features: Iterable[str] | None = None) -> Array:
        """The names of the features that the last step was fitted to, in the order of its coefficients.

        `input_features` replaces the names of the table's columns.
        """
        before = Pipeline([step for step in self.steps if step[0] != "model"])
        names: Array = before.get_feature_names_out(input_features)
        return names


def default_estimator(name: str, estimator_type: str) -> Estimator | None:
    path = CLASSES[name].get(estimator_type)
    return _imported(path)() if path else None


def default_models(dataset: Dataset) -> list[str]:
    """A baseline, a linear model and flexible ones that stay quick at this size."""
    rows, kind = len(dataset.sample), dataset.prepared[0]
    linear = _DEFAULT_LINEAR[dataset.sample.task.estimator_type]
    if rows < 15:
        return [BASELINE, linear, "forest"]
    if rows <= 2000 or kind in {"sparse", "texts"}:
        return [BASELINE, linear, "knn", "forest"]
    flexible = ["forest", "boosting"] if rows <= 20_000 else ["boosting"]
    return [BASELINE, linear, *flexible]


def built_in(name: str, parameters: dict[str, object], dataset: Dataset, for_new_data: bool) -> Estimator:
    """The estimator for `dataset.prepared` or, `for_new_data`, for any table like the user's."""
    kind, model = dataset.prepared[0], _model(name, parameters, dataset)
    steps = []
    if name == BASELINE and not for_new_data:
        return model
    if kind == "texts":
        vectorizer = _imported("feature_extraction.text.TfidfVectorizer")
        steps.append(("words", vectorizer(sublinear_tf=True)))
    if kind in {"texts", "sparse"} and name in _DENSE_ONLY:
        steps.append(("dense", FunctionTransformer(_dense, feature_names_out="one-to-one")))
    if kind == "mixed" or (kind == "numbers" and for_new_data):
        steps.append(("encode", TableEncoder()))
    if name not in _SCALE_FREE and kind != "texts":
        steps.append(("scale", MaxAbsScaler() if kind == "sparse" else StandardScaler()))
    if for_new_data and not steps:
        steps.append(("name", FunctionTransformer(feature_names_out="one-to-one")))
    for _, step in steps:
        if hasattr(step, "set_output"):  # frames, which the user may have set, cannot be sparse
            step.set_output(transform="default")
    pipeline = NamedPipeline if for_new_data else Pipeline
    return pipeline([*steps, ("model", model)]) if steps else model


def _model(name: str, parameters: dict[str, object], dataset: Dataset) -> Estimator:
    kind = dataset.sample.task.estimator_type
    model = default_estimator(name, kind)
    if model is None:
        raise InputError(f'The model "{name}" cannot predict {_INSTEAD[kind]}, or set task=.')
    if name == "logistic" and _has_few_coefficients(dataset):
        # Newton's method reaches the optimum itself, where L-BFGS stops somewhere near it.
        model.set_params(solver="newton-cholesky", tol=1e-12)
    elif name == "logistic":
        model.set_params(max_iter=1000)
    for parameter in parameters:
        if parameter not in model.get_params():
            raise unknown(f"{name} parameter", parameter, model.get_params())
    model.set_params(**parameters)
    if is_a(model, "SVR"):  # its defaults assume a target of about unit size
        return _imported("compose.TransformedTargetRegressor")(model, transformer=StandardScaler())
    return model


def _has_few_coefficients(dataset: Dataset) -> bool:
    (kind, prepared), classes = dataset.prepared, len(dataset.sample.task.classes)
    if kind in {"sparse", "texts"}:
        return False
    columns = prepared.values() if isinstance(prepared, dict) else range(prepared.shape[1])
    levels = [len(column.levels) if isinstance(column, Coded) else 1 for column in columns]
    width = sum(min(count, TableEncoder().most_levels) for count in levels)
    return (width + 1) * (classes if classes > 2 else 1) <= _MOST_COEFFICIENTS_FOR_NEWTON


def _imported(path: str) -> Callable[..., Estimator]:
    module, _, name = path.rpartition(".")
    kind: type[Estimator] = getattr(importlib.import_module(f"sklearn.{module}"), name)
    return kind


def _dense(matrix: Tabular) -> object:
    return matrix.toarray()
