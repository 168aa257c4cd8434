"""The models that can be asked for by name."""

import importlib
import math
import re
from typing import Any

from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, StandardScaler

from heldout.errors import InputError, unknown
from heldout.fitting.dataset import Dataset
from heldout.fitting.encoding import TableEncoder

BASELINE = "baseline"
# The classifier and the regressor behind each name, imported only when asked for.
CLASSES: dict[str, tuple[str | None, str | None]] = {
    BASELINE: ("dummy.DummyClassifier", "dummy.DummyRegressor"),
    "linear": (None, "linear_model.LinearRegression"),
    "ridge": ("linear_model.RidgeClassifier", "linear_model.Ridge"),
    "logistic": ("linear_model.LogisticRegression", None),
    "lda": ("discriminant_analysis.LinearDiscriminantAnalysis", None),
    "naive-bayes": ("naive_bayes.GaussianNB", None),
    "knn": ("neighbors.KNeighborsClassifier", "neighbors.KNeighborsRegressor"),
    "tree": ("tree.DecisionTreeClassifier", "tree.DecisionTreeRegressor"),
    "forest": ("ensemble.RandomForestClassifier", "ensemble.RandomForestRegressor"),
    "boosting": ("ensemble.HistGradientBoostingClassifier", "ensemble.HistGradientBoostingRegressor"),
    "svm": ("svm.SVC", "svm.SVR"),
}
_SCALE_FREE = frozenset({BASELINE, "tree", "forest", "boosting"})
_DENSE_ONLY = frozenset({"lda", "naive-bayes", "boosting"})
_MOST_COEFFICIENTS_FOR_NEWTON = 600
_LONGEST_DESCRIPTION = 200


class NamedPipeline(Pipeline):  # type: ignore[misc]
    """A built-in model as a user takes it away."""

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The names of the features that the last step was fitted to, in the order of its coefficients.

        `input_features` replaces the names of the table's columns.
        """
        return Pipeline([step for step in self.steps if step[0] != "model"]).get_feature_names_out(input_features)


def implies_classes(name: str) -> bool | None:
    """Whether the name is only a classifier, only a regressor, or both."""
    if name not in CLASSES:
        raise unknown("built-in model", name, CLASSES)
    classifier, regressor = CLASSES[name]
    return None if classifier and regressor else classifier is not None


def classifier(name: str) -> Any:
    """The name's classifier with its defaults, if it has one."""
    path = CLASSES[name][0]
    return path and _imported(path)()


def default_models(dataset: Dataset) -> list[str]:
    """A baseline, a linear model and flexible ones that stay quick at this size."""
    rows, kind = len(dataset.sample), dataset.features.kind
    linear = "logistic" if dataset.sample.task.classes else "ridge"
    if rows < 15:
        return [BASELINE, linear, "forest"]
    if rows <= 2000 or kind in {"sparse", "texts"}:
        return [BASELINE, linear, "knn", "forest"]
    return [BASELINE, linear, "forest", "boosting"] if rows <= 20_000 else [BASELINE, linear, "boosting"]


def built_in(name: str, parameters: dict[str, Any], dataset: Dataset, *, for_new_data: bool = False) -> Any:
    """The estimator for `dataset.features.prepared` or, `for_new_data`, for any table like the user's."""
    kind, has_classes = dataset.features.kind, bool(dataset.sample.task.classes)
    model = _model(name, parameters, dataset, has_classes)
    steps: list[tuple[str, Any]] = []
    if name == BASELINE and not for_new_data:
        return model
    if kind == "texts":
        steps.append(("words", _imported("feature_extraction.text.TfidfVectorizer")(sublinear_tf=True)))
    if kind in {"texts", "sparse"} and name in _DENSE_ONLY:
        steps.append(("dense", FunctionTransformer(_dense, feature_names_out="one-to-one")))
    if kind == "mixed" or (kind == "numbers" and for_new_data):
        steps.append(("encode", TableEncoder()))
    if name not in _SCALE_FREE and kind != "texts":
        steps.append(("scale", MaxAbsScaler() if kind == "sparse" else StandardScaler()))
    if for_new_data and not steps:
        steps.append(("name", FunctionTransformer(feature_names_out="one-to-one")))
    for _, step in steps:
        if hasattr(step, "set_output"):
            step.set_output(transform="default")  # whatever the user's configuration, as frames cannot be sparse
    pipeline = NamedPipeline if for_new_data else Pipeline
    return pipeline([*steps, ("model", model)]) if steps else model


def _model(name: str, parameters: dict[str, Any], dataset: Dataset, has_classes: bool) -> Any:
    path = CLASSES[name][not has_classes]
    if path is None:
        found, instead = ("classes", "logistic") if has_classes else ("numbers", "linear")
        raise InputError(f'The model "{name}" cannot predict {found}. Use "{instead}", or set task=.')
    model = _imported(path)()
    if name == "logistic":
        # Newton's method reaches the optimum itself, in a few steps, where L-BFGS stops somewhere near it.
        small = (
            dataset.features.kind in {"numbers", "mixed"} and _coefficients(dataset) <= _MOST_COEFFICIENTS_FOR_NEWTON
        )
        model.set_params(**({"solver": "newton-cholesky", "tol": 1e-12} if small else {"max_iter": 1000}))
    for parameter in parameters:
        if parameter not in model.get_params():
            raise unknown(f"{name} parameter", parameter, model.get_params())
    model.set_params(**parameters)
    if name == "svm" and not has_classes:  # SVR's defaults assume a target of about unit size
        return _imported("compose.TransformedTargetRegressor")(model, transformer=StandardScaler())
    return model


def _coefficients(dataset: Dataset) -> int:
    prepared, classes = dataset.features.prepared, len(dataset.sample.task.classes)
    columns = prepared.values() if isinstance(prepared, dict) else range(prepared.shape[1])
    width = sum(min(len(getattr(column, "levels", "1")), TableEncoder().most_levels) for column in columns)
    return (width + 1) * (classes if classes > 2 else 1)


def _imported(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(f"sklearn.{module}"), name)


def _dense(matrix: Any) -> Any:
    return matrix.toarray()


def described(estimator: Any) -> str:
    """Any estimator in words for a methods paragraph: its steps, with the settings that are not defaults."""
    if isinstance(estimator, Pipeline):
        return ", then ".join(described(step) for _, step in estimator.steps if hasattr(step, "fit"))
    if isinstance(estimator, TableEncoder):
        return "median imputation and encoding of text"
    if not hasattr(estimator, "get_params"):
        return type(estimator).__name__
    text = re.sub(r" at 0x\w+", "", " ".join(repr(estimator).split())).removesuffix("()")
    if len(text) > _LONGEST_DESCRIPTION:  # XGBoost also prints each setting that is not set
        own = {
            name: value
            for name, value in estimator.get_params(deep=False).items()
            if isinstance(value, str | int | float)
        }
        text = f"{type(estimator).__name__}({', '.join(f'{name}={value!r}' for name, value in own.items())}, …)"
    return text + _penalty(estimator)


def _penalty(estimator: Any) -> str:
    """scikit-learn penalises logistic regression by default, which a statistician would not assume."""
    if type(estimator).__name__ != "LogisticRegression" or not hasattr(estimator, "C"):
        return ""
    penalty = getattr(estimator, "penalty", "deprecated")
    if penalty is None or math.isinf(estimator.C):
        return ""
    if penalty == "deprecated":  # from scikit-learn 1.8, l1_ratio alone decides
        penalty = {None: "l2", 0: "l2", 1: "l1"}.get(estimator.l1_ratio, "elasticnet")
    kind = "elastic net" if penalty == "elasticnet" else penalty.upper()
    return f", a penalised logistic regression ({kind} penalty, C = {estimator.C:g})"
