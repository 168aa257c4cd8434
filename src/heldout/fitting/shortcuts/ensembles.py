"""The largest of several ensembles that differ only in size holds all the smaller ones."""

import copy
from collections.abc import Sequence
from numbers import Integral
from types import SimpleNamespace
from typing import Any

from heldout.fitting.models import is_plain
from heldout.fitting.nesting import Estimator

NAME = "the largest ensemble serving the smaller"
_FORESTS = {"RandomForestClassifier", "RandomForestRegressor", "ExtraTreesClassifier", "ExtraTreesRegressor"}
_SIZE_PARAMETERS = {
    **dict.fromkeys(_FORESTS, "n_estimators"),
    **dict.fromkeys(["GradientBoostingClassifier", "GradientBoostingRegressor"], "n_estimators"),
    **dict.fromkeys(["HistGradientBoostingClassifier", "HistGradientBoostingRegressor"], "max_iter"),
}


def size_parameter(model: Estimator) -> str | None:
    name = _SIZE_PARAMETERS[type(model).__name__] if is_plain(model, _SIZE_PARAMETERS) else None
    return name if name and isinstance(size := getattr(model, name), Integral) and int(size) > 0 else None


def size(model: Estimator) -> int:
    return int(getattr(model, _SIZE_PARAMETERS[type(model).__name__]))


def smaller_ones(largest: Estimator, sizes: Sequence[int], X: object) -> list[Any]:
    """For each size, something that predicts X as the ensemble of that size would."""
    if is_plain(largest, _FORESTS):
        forests = [copy.copy(largest).set_params(n_estimators=wanted) for wanted in sizes]
        for forest in forests:
            forest.estimators_ = largest.estimators_[: forest.n_estimators]
        return forests
    stages: list[dict[str, object]] = [{"classes_": getattr(largest, "classes_", None)} for _ in sizes]
    for method in ("predict", "predict_proba"):
        for done, output in enumerate(getattr(largest, f"staged_{method}", lambda X: ())(X), 1):
            # Early stopping may end the stages before a size is reached, as it would in that size's own fit.
            kept = output.copy()
            for stage in (stage for stage, wanted in zip(stages, sizes, strict=True) if done <= wanted):
                stage[method] = lambda X, kept=kept: kept
    return [SimpleNamespace(**stage) for stage in stages]
