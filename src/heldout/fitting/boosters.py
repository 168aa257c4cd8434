"""How each boosting library is given validation rows and a patience."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.fitting.features import FeatureData
from heldout.fitting.models import BuiltIn, named_models
from heldout.fitting.nesting import Estimator, final_step, is_a
from heldout.fitting.rows import Rows


@dataclass(frozen=True)
class Part:
    """The rows to fit on, or those to validate on, with the user's keywords for them."""

    X: FeatureData
    y: Array
    rows: Rows
    params: dict[str, Any]

    @property
    def keywords(self) -> dict[str, Any]:
        return self.params if self.rows.weight is None else self.params | {"sample_weight": self.rows.weight}

    def named(self, **names: str) -> dict[str, Any]:
        """Those of its keywords that it has, under the library's names for a validation set's."""
        return {names[name]: value for name, value in self.keywords.items() if name in names}


def _lightgbm(model: Estimator, fitting: Part, validation: Part, patience: int) -> int:
    watched = validation.named(sample_weight="eval_sample_weight", init_score="eval_init_score")
    keywords = fitting.keywords | {name: [values] for name, values in watched.items()}
    keywords["eval_set"] = [(validation.X, validation.y)]
    stopping = import_module("lightgbm").early_stopping(patience, first_metric_only=True, verbose=False)
    with warnings.catch_warnings():  # LightGBM 4.7 recommends eval_y, whose labels it then fails to encode
        warnings.filterwarnings("ignore", ".*'eval_set' is deprecated")
        model.fit(fitting.X, fitting.y, **keywords | {"callbacks": [*keywords.get("callbacks", ()), stopping]})
    return int(model.best_iteration_ or model.n_iter_)


def _xgboost(model: Estimator, fitting: Part, validation: Part, patience: int) -> int:
    watched = validation.named(sample_weight="sample_weight_eval_set", base_margin="base_margin_eval_set")
    keywords = {"verbose": False} | fitting.keywords | {name: [values] for name, values in watched.items()}
    model.set_params(early_stopping_rounds=patience)
    model.fit(fitting.X, fitting.y, eval_set=[(validation.X, validation.y)], **keywords)
    return int(model.best_iteration) + 1


def _catboost(model: Estimator, fitting: Part, validation: Part, patience: int) -> int:
    settings = model.get_params() | validation.keywords
    kinds = {name: settings.get(name) for name in ("cat_features", "text_features", "embedding_features")}
    watched = validation.named(sample_weight="weight", baseline="baseline")
    pool = import_module("catboost").Pool(validation.X, validation.y, **kinds, **watched)
    model.fit(fitting.X, fitting.y, eval_set=pool, early_stopping_rounds=patience, **fitting.keywords)
    return int(model.tree_count_)


def _histograms(model: Estimator, fitting: Part, validation: Part, patience: int) -> int:
    watched = validation.named(sample_weight="sample_weight_val")
    model.set_params(early_stopping=True, n_iter_no_change=patience)
    model.fit(fitting.X, fitting.y, X_val=validation.X, y_val=validation.y, **fitting.keywords, **watched)
    return int(model.n_iter_)


_Stopper = Callable[[Estimator, Part, Part, int], int]
"""Fits a booster with a patience, and gives the number of its rounds."""
_STOPPERS: dict[str, _Stopper] = {
    "LGBMModel": _lightgbm,
    "XGBModel": _xgboost,
    "CatBoost": _catboost,
    "BaseHistGradientBoosting": _histograms,
}


def most_rounds(booster: Estimator) -> int:
    settings = booster.get_params()
    usual = 1000 if is_a(booster, "CatBoost") else 100
    names = ("iterations", "num_iterations", "num_boost_round", "num_trees", "max_iter", "n_estimators")
    return int(next(filter(None, map(settings.get, names)), usual))


def can_stop_early(model: object) -> bool:
    (candidate,) = named_models([model]).values()
    return candidate.name == "boosting" if isinstance(candidate, BuiltIn) else is_a(final_step(candidate), *_STOPPERS)


def stopper_of(booster: Estimator) -> _Stopper:
    for kind, stopper in _STOPPERS.items():
        if is_a(booster, kind):
            return stopper
    raise InputError(
        f"EarlyStopped takes LightGBM, XGBoost, CatBoost or histogram gradient boosting, not {type(booster).__name__}"
    )
