"""The largest of some ensembles that differ only in size holds all the smaller ones."""

import copy
from collections.abc import Sequence
from functools import partial
from numbers import Integral
from types import SimpleNamespace
from typing import Any

from heldout.fitting.models import is_plain
from heldout.fitting.nesting import Estimator
from heldout.fitting.recoding import Recoded

ENSEMBLE = "the largest ensemble serving the smaller"
_FORESTS = {"RandomForestClassifier", "RandomForestRegressor", "ExtraTreesClassifier", "ExtraTreesRegressor"}
_BOOSTERS = {"GradientBoostingClassifier", "GradientBoostingRegressor"}
_BINNED = {"HistGradientBoostingClassifier", "HistGradientBoostingRegressor"}
_LIGHTGBM, _XGBOOST = {"LGBMClassifier", "LGBMRegressor"}, {"XGBClassifier", "XGBRegressor"}
# Under these, later trees change earlier ones, or something other than the size ends the fit. LightGBM's are prefixes.
_LIGHTGBM_UNSAFE = (
    "boost",
    "max_iter",
    "nrounds",
    "n_iter",
    "num_boost_round",
    "num_iteration",
    "num_round",
    "num_tree",
    "early_stop",
)
_XGBOOST_UNSAFE = ("booster", "callbacks", "early_stopping_rounds", "process_type")


def size_parameter(model: Estimator) -> str | None:
    """Its name, if this is an ensemble whose first members are the same whatever its size."""
    name = "max_iter" if is_plain(model, _BINNED) else "n_estimators"
    if is_plain(model, _LIGHTGBM, "lightgbm"):
        others = model.get_params().keys() - {"boosting_type"}
        is_nested = model.boosting_type in ("gbdt", "goss") and not any(
            key.startswith(_LIGHTGBM_UNSAFE) for key in others
        )
    elif is_plain(model, _XGBOOST, "xgboost"):
        is_nested = all(model.get_params().get(key) in (None, "gbtree") for key in _XGBOOST_UNSAFE)
    else:
        is_nested = is_plain(model, _FORESTS | _BOOSTERS | _BINNED)
    return name if is_nested and isinstance(size := getattr(model, name), Integral) and int(size) > 0 else None


def ensemble_size(model: Estimator) -> int:
    return int(model.max_iter if is_plain(model, _BINNED) else model.n_estimators)


def smaller_ones(largest: Estimator, sizes: Sequence[int], X: object) -> list[Any]:
    """For each size, something that predicts X as the ensemble of that size would. The largest holds them all."""
    if isinstance(largest, Recoded):
        return [Recoded.already_fitted(model, largest.classes_) for model in smaller_ones(largest.estimator, sizes, X)]
    if is_plain(largest, _LIGHTGBM, "lightgbm"):
        return [_with_keywords(largest, num_iteration=size) for size in sizes]
    if is_plain(largest, _XGBOOST, "xgboost"):
        return [_with_keywords(largest, iteration_range=(0, size)) for size in sizes]
    if is_plain(largest, _FORESTS):
        forests = [copy.copy(largest).set_params(n_estimators=wanted) for wanted in sizes]
        for forest in forests:
            forest.estimators_ = largest.estimators_[: forest.n_estimators]
        return forests
    stages: list[dict[str, object]] = [{"classes_": getattr(largest, "classes_", None)} for _ in sizes]
    for method in ("predict", "predict_proba"):
        for done, output in enumerate(getattr(largest, f"staged_{method}", lambda X: ())(X), 1):
            # Early stopping may come before a size is reached, as it would in that size's own fit.
            kept = output.copy()
            for stage, wanted in zip(stages, sizes, strict=True):
                if done <= wanted:
                    stage[method] = lambda X, kept=kept: kept
    return [SimpleNamespace(**stage) for stage in stages]


def _with_keywords(model: Estimator, **keywords: object) -> Estimator:
    """A shallow copy that always predicts with these."""
    limited = copy.copy(model)
    for method in {"predict", "predict_proba"} & set(dir(model)):
        setattr(limited, method, partial(getattr(model, method), **keywords))
    return limited
