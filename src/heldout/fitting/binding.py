"""Hands a training set's weights, groups and time order to whatever inside a model needs them.

One level is bound at a time. An estimator gets its own folds and weights, and its parts are replaced by stand-ins,
which come back here with the rows that they are given.
"""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from heldout.arrays import Array, count_rows
from heldout.data.columns import is_pandas
from heldout.errors import InputError
from heldout.fitting import nesting
from heldout.fitting.features import FeatureData, Labels, take_rows
from heldout.fitting.nesting import Estimator, Passing, is_a, is_sampler, is_search, with_parts_replaced
from heldout.fitting.rows import XY, Rows, after_sampling, located
from heldout.fitting.stand_in import POSITIONS, Blank, StandIn, step_aside
from heldout.fitting.weights import draws_by_weight, reweighs, takes_weights
from heldout.plans.choice import is_automatic
from heldout.words import quoted

_IF_INDEPENDENT = "If the rows are independent, pass independent=True (--independent), and no groups or time."
_WITH_POSITIONS = (Passing.KEYWORD, Passing.ROUTING)
_Settings = dict[str, object]


class WeightedPipeline(Pipeline):  # type: ignore[misc]
    """Saved models of heldout 0.1 name this class, and could not be loaded without it."""


def fit_bound(
    estimator: Estimator, X: FeatureData, y: Labels, rows: Rows | None, method: str = "fit", **keywords: object
) -> Any:
    """Calls `fit`, or a method like it. Afterwards the estimator has the parameters that it came with."""
    if rows is None:
        return getattr(estimator, method)(X, y, **keywords)
    if rows.weight is not None and not takes_weights(estimator):
        rows = replace(rows, weight=None)
    if is_a(estimator, "TargetEncoder") and method == "fit_transform" and rows.are_related:
        return _cross_encoded(estimator, X, np.asarray(y), rows)
    folds, earliest = _fold_settings(estimator, rows)
    with _set_for_now(estimator, folds | _default_parts(estimator)):
        if nesting.takes_context(estimator):
            return estimator.fit(X, y, context=rows, **keywords)
        passing = nesting.passing(estimator)
        owner = _Owner(passing, reweighs(estimator), type(estimator).__name__, rows, earliest)
        if passing is Passing.UNKNOWN or earliest is not None:
            owner.data = X, y  # only here, or workers would be sent it for nothing
        scoring = {} if rows.weight is None else _scoring_of_inner_search(estimator)
        stand_ins = _put_stand_ins(estimator, owner)
        changes, passed = _handed_over(estimator, owner, stand_ins)
        is_routed = bool(stand_ins) and passing is Passing.ROUTING
        with _set_for_now(estimator, scoring | changes), config_context(enable_metadata_routing=is_routed):
            result = getattr(estimator, method)(X, y, **keywords, **passed)
    owner.is_over = True
    del owner.rows, owner.data  # an unknown estimator may keep copies of the stand-ins
    for held in nesting.contents([stand_ins, vars(estimator)]) if stand_ins else ():
        step_aside(held)
    return result


def fit_transformed(step: Estimator, X: FeatureData, y: Labels, rows: Rows | None) -> Any:
    """Fits a pipeline's step as the pipeline would, and gives what it hands to the next."""
    if hasattr(step, "fit_transform"):
        return fit_bound(step, X, y, rows, "fit_transform")
    return fit_bound(step, X, y, rows).transform(X)


@dataclass
class _Owner:
    """One estimator's fit, as the stand-ins for its parts see it.

    In a pipeline, `rows` are as the last sampler left them.
    """

    passing: Passing
    reweighs: bool
    name: str
    rows: Rows
    earliest: Array | None
    data: XY = ([], None)
    is_over: bool = False

    def fit_part(
        self, parameter: str, stand_in: StandIn, method: str, X: FeatureData, y: Labels = None, **keywords: object
    ) -> object:
        part = stand_in.stood_for
        if self.is_over:
            return getattr(part, method)(X, y, **keywords)
        if self.earliest is not None and count_rows(X) == 0:
            stand_in.stood_for = Blank(len(np.unique(np.asarray(self.data[1]))))
            self._release(stand_in)
            return None
        positions = keywords.pop(POSITIONS, None)
        weight = keywords.pop("sample_weight", None)
        rows = self._traced(part, X, y) if positions is None else self.rows[np.asarray(positions)]
        is_from_params = weight is not None and rows.weight is None and self.earliest is None
        if self.reweighs or is_from_params:
            rows = replace(rows, weight=None if weight is None else np.asarray(weight, float))
        if self.earliest is not None and parameter == "final_estimator":
            later = np.delete(np.arange(len(rows)), self.earliest)
            X, y, rows = take_rows(X, later), take_rows(np.asarray(y), later), rows[later]
        result = fit_bound(part, X, y, rows, method, **keywords)
        if method == "fit_resample" and self.passing is Passing.ALL_ROWS:
            self.rows = after_sampling(part, rows, (X, y), result)
        self._release(stand_in)
        return result

    def _release(self, stand_in: StandIn) -> None:
        if self.passing is not Passing.UNKNOWN:  # or it may fit the part again
            step_aside(stand_in)

    def _traced(self, part: Estimator, X: FeatureData, y: Labels) -> Rows:
        if self.passing is not Passing.UNKNOWN and count_rows(X) == len(self.rows):
            return self.rows
        if not self.rows.are_related or not nesting.has_inner_folds(part):
            return self.rows.unknown(count_rows(X))
        if self.passing is Passing.UNKNOWN and (rows := located(self.rows, self.data, (X, y))):
            return rows
        raise InputError(
            f"{self.name} does not tell which rows it gives to {type(part).__name__}, whose folds therefore cannot "
            f"keep groups whole or time in order. Move the cross-validation outside {self.name}. {_IF_INDEPENDENT}"
        )


def _put_stand_ins(estimator: Estimator, owner: _Owner) -> list[StandIn]:
    """A grid's candidates get none. They are bound once the search has put them in place."""
    parts = nesting.refitted_parts(estimator)
    needy = [id(part) for part in parts if _needs_binding(part, estimator, owner)]
    if not needy and owner.earliest is None:
        return []
    stand_ins = []
    replaces_all = owner.passing in _WITH_POSITIONS or is_search(estimator)

    def stand_in_for(parameter: str, part: Estimator) -> Estimator:
        if not (replaces_all or id(part) in needy or is_sampler(part)):
            return part
        asks = _asks_for_weights(part, estimator, owner)
        stand_ins.append(StandIn(part, partial(owner.fit_part, parameter), asks))
        return stand_ins[-1]

    for name, value in nesting.settings(estimator).items():
        is_of_target = name == "transformer" and is_a(estimator, "TransformedTargetRegressor")
        if name not in nesting.GRIDS and not is_of_target and nesting.estimators_in(value):
            setattr(estimator, name, with_parts_replaced(value, partial(stand_in_for, name)))
    return stand_ins


def _needs_binding(part: Estimator, estimator: Estimator, owner: _Owner) -> bool:
    if owner.rows.are_related and nesting.has_inner_folds(part):
        return True
    if owner.rows.weight is not None and takes_weights(part) and not draws_by_weight(estimator):
        gets_them_anyway = owner.reweighs and nesting.fit_names_weights(part)
        if not gets_them_anyway:
            return True
    return any(map(nesting.takes_context, nesting.walk(part)))


def _asks_for_weights(part: Estimator, estimator: Estimator, owner: _Owner) -> bool:
    """Bagging gives its draws as weights to a member that asks, and as copies of rows to one that does not."""
    if not is_a(estimator, *nesting.BAGGING) or not takes_weights(part):
        return False
    must = owner.rows.weight is not None and not draws_by_weight(estimator)
    return must or nesting.fit_names_weights(part)


def _handed_over(estimator: Estimator, owner: _Owner, stand_ins: list[StandIn]) -> tuple[_Settings, _Settings]:
    """The parameters to set, and the keywords for `fit`. It gets weights only if it has a use for them itself."""
    rows = owner.rows
    changes: _Settings = {}
    passed: _Settings = {}
    if stand_ins and owner.passing in _WITH_POSITIONS:
        passed[POSITIONS] = np.arange(len(rows))
    if is_a(estimator, "Pipeline") and any(map(is_sampler, stand_ins)):
        changes["memory"] = None  # a cached sampler would not report its rows
    if owner.earliest is not None and is_a(estimator, nesting.CALIBRATION):
        weight = np.ones(len(rows)) if rows.weight is None else np.array(rows.weight, float)
        weight[owner.earliest] = 0
        passed["sample_weight"] = weight
    elif rows.weight is not None:
        if owner.reweighs or owner.passing is Passing.KEYWORD:
            passed["sample_weight"] = rows.weight
        elif scorer := _weighted_scorer(estimator):
            changes["scoring"], passed["sample_weight"] = scorer, rows.weight
    return changes, passed


def _cross_encoded(encoder: Estimator, X: FeatureData, y: Array, rows: Rows) -> object:
    """Fits the encoder to all rows, and encodes each fold's test rows from its training rows alone.

    scikit-learn's TargetEncoder takes no folds before 1.9, and none in time order.
    Rows that no fold tests, which are the earliest, get the target's mean, as an unseen category does.
    """
    folds = rows.folds(encoder.cv, test_all=True)
    encoder.fit(X, y)
    like = encoder.transform(X)
    if encoder.target_type_ == "continuous":
        targets = [np.ravel(y).astype(np.float64)]
    else:  # a feature turns into one column for each
        classes = encoder.classes_[-1:] if encoder.target_type_ == "binary" else encoder.classes_
        targets = [(np.ravel(y) == label).astype(np.float64) for label in classes]
    encoded = np.empty(like.shape)
    of_numbers = clone(encoder).set_params(target_type="continuous").set_output(transform="default")
    for position, target in enumerate(targets):
        columns = encoded[:, position :: len(targets)]
        columns[:] = target.mean()
        for train, test in folds:
            of_numbers.fit(take_rows(X, train), target[train])
            columns[test] = of_numbers.transform(take_rows(X, test))
    if isinstance(like, np.ndarray):
        return encoded
    if is_pandas(like):
        return type(like)(encoded, index=like.index, columns=like.columns)
    return type(like)(encoded, schema=like.columns, orient="row")


def require_respectful_folds(name: str, estimator: Estimator) -> None:
    """For rows with groups or a time. The first of these takes only a number of folds, and the other hides its rows."""
    for part in nesting.walk(estimator):
        if is_a(part, "InstanceHardnessThreshold", "IterativeImputer") and nesting.has_inner_folds(part):
            raise InputError(
                f"In the model {quoted(name)}, {type(part).__name__} makes folds that cannot keep groups whole or "
                f"time in order. Use a step without inner cross-validation. {_IF_INDEPENDENT}"
            )


@contextmanager
def _set_for_now(estimator: Estimator, changes: _Settings) -> Iterator[None]:
    before = {name: getattr(estimator, name) for name in changes}
    for name, value in changes.items():
        setattr(estimator, name, value)
    yield
    for name, value in before.items():
        setattr(estimator, name, value)


def _fold_settings(estimator: Estimator, rows: Rows) -> tuple[_Settings, Array | None]:
    """Its folds and, if it needs every row tested, the earliest rows, which time order leaves nothing to train for."""
    splits_by_itself = is_a(estimator, "TargetEncoder", "EarlyStopped")
    if not rows.are_related or not nesting.splits_its_rows(estimator) or splits_by_itself:
        return {}, None
    if is_a(estimator, "Tuned") and is_automatic(estimator.cv) and not rows.has_blends:
        return {}, None
    calibrates_once = is_a(estimator, nesting.CALIBRATION) and not estimator.ensemble
    test_all = is_a(estimator, *nesting.STACKING) or calibrates_once
    folds = rows.folds(estimator.cv, test_all=test_all)
    if is_a(estimator, "RidgeCV", "RidgeClassifierCV"):  # the other two need leave-one-out
        return {"cv": folds, "store_cv_results": False, "alpha_per_target": False}, None
    earliest = np.setdiff1d(np.arange(len(rows)), np.concatenate([test for _, test in folds]))
    if test_all and len(earliest):
        return {"cv": [(earliest[:0], earliest), *folds]}, earliest
    return {"cv": folds}, None


def _default_parts(estimator: Estimator) -> _Settings:
    """The parts that scikit-learn documents for None, which need binding as any other would."""
    if is_a(estimator, *nesting.STACKING) and estimator.final_estimator is None:
        final = LogisticRegression() if is_classifier(estimator) else RidgeCV()
        return {"final_estimator": final}
    if is_a(estimator, "TransformedTargetRegressor") and estimator.regressor is None:
        return {"regressor": LinearRegression()}
    if is_a(estimator, nesting.CALIBRATION) and estimator.estimator is None:
        return {"estimator": LinearSVC(random_state=0)}
    return {}


def _scoring_of_inner_search(search: Estimator) -> _Settings:
    """A search calls its estimator's `score` by default, and that of another search takes no weights."""
    if is_search(search) and getattr(search, "scoring", "") is None:
        for inner in filter(is_search, map(nesting.final_step, nesting.parts(search))):
            is_one_scorer = isinstance(inner.scoring, str) or callable(inner.scoring)
            return {"scoring": inner.scoring if is_one_scorer else _default_scoring(inner)}
    return {}


def _default_scoring(estimator: Estimator) -> str:
    return "accuracy" if is_classifier(estimator.estimator) else "r2"


def _weighted_scorer(estimator: Estimator) -> object:
    """Its scorer, asking the routing for weights. None if it has no such scorer."""
    if not is_a(estimator, *nesting.ROUTED_SCORING):
        return None
    scorer = copy.deepcopy(get_scorer(estimator.scoring or _default_scoring(estimator)))
    if not getattr(scorer, "_accept_sample_weight", lambda: False)():
        return None
    with config_context(enable_metadata_routing=True):
        return scorer.set_score_request(sample_weight=True)
