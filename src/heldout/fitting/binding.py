"""Hands a training set's weights, groups and time order to whatever inside a model needs them.

One level is bound at a time. An estimator gets its own folds and weights, and its parts are replaced by stand-ins,
which come back here with the rows that they are given.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.pipeline import Pipeline

from heldout.arrays import Array, count_rows
from heldout.errors import InputError
from heldout.fitting import inner_settings, nesting
from heldout.fitting.features import FeatureData, Labels, take_rows
from heldout.fitting.inner_settings import IF_INDEPENDENT, set_for_now
from heldout.fitting.nesting import BAGGING, CALIBRATION, Estimator, Passing, is_a, is_sampler
from heldout.fitting.rows import Rows
from heldout.fitting.stand_in import POSITIONS, Blank, StandIn, step_aside
from heldout.fitting.target_encoding import cross_encoded
from heldout.fitting.tracing import XY, after_sampling, located
from heldout.fitting.weights import draws_by_weight, reweighs, takes_weights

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
        return cross_encoded(estimator, X, np.asarray(y), rows.folds(estimator.cv, test_all=True))
    folds, earliest = inner_settings.fold_settings(estimator, rows)
    with set_for_now(estimator, folds | inner_settings.default_parts(estimator)):
        if is_a(estimator, "Tuned"):
            return estimator.fit(X, y, context=rows)
        owner = _Owner(nesting.passing(estimator), reweighs(estimator), type(estimator).__name__, rows, earliest)
        if owner.passing is Passing.UNKNOWN or earliest is not None:  # else workers would be sent it for nothing
            owner.data = X, y
        scoring = {} if rows.weight is None else inner_settings.scoring_of_inner_search(estimator)
        stand_ins = _put_stand_ins(estimator, owner)
        changes, passed = _handed_over(estimator, owner, stand_ins)
        is_routed = bool(stand_ins) and owner.passing is Passing.ROUTING
        with set_for_now(estimator, scoring | changes), config_context(enable_metadata_routing=is_routed):
            result = getattr(estimator, method)(X, y, **keywords, **passed)
    owner.finish()
    for held in nesting.contents([stand_ins, vars(estimator)]) if stand_ins else ():
        step_aside(held)
    return result


@dataclass
class _Owner:
    """One estimator's fit, as the stand-ins for its parts see it."""

    passing: Passing
    reweighs: bool
    name: str
    rows: Rows  # in a pipeline, as the last sampler left them
    earliest: Array | None
    data: XY = ([], None)
    is_over: bool = False

    def finish(self) -> None:
        """An unknown estimator may keep copies of the stand-ins, which must not keep the data."""
        self.is_over = True
        del self.rows, self.data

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
        positions, weight = keywords.pop(POSITIONS, None), keywords.pop("sample_weight", None)
        rows = self._traced(part, X, y) if positions is None else self.rows[np.asarray(positions)]
        if self.reweighs:
            rows = replace(rows, weight=None if weight is None else np.asarray(weight, dtype=np.float64))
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
            f"keep groups whole or time in order. Move the cross-validation outside {self.name}. {IF_INDEPENDENT}"
        )


def _put_stand_ins(estimator: Estimator, owner: _Owner) -> list[StandIn]:
    """A grid's candidates get none. They are bound once the search has put them in place."""
    needy = [id(part) for part in nesting.refitted_parts(estimator) if _needs_binding(part, estimator, owner)]
    if not needy and owner.earliest is None:
        return []
    stand_ins = []
    replaces_all = owner.passing in _WITH_POSITIONS or nesting.is_search(estimator)

    def stand_in_for(parameter: str, part: Estimator) -> Estimator:
        if not (replaces_all or id(part) in needy or is_sampler(part)):
            return part
        stand_ins.append(StandIn(part, partial(owner.fit_part, parameter), _asks_for_weights(part, estimator, owner)))
        return stand_ins[-1]

    for name, value in nesting.settings(estimator).items():
        is_of_target = name == "transformer" and is_a(estimator, "TransformedTargetRegressor")
        if name not in nesting.GRIDS and not is_of_target and nesting.estimators_in(value):
            setattr(estimator, name, nesting.with_parts_replaced(value, partial(stand_in_for, name)))
    return stand_ins


def _needs_binding(part: Estimator, estimator: Estimator, owner: _Owner) -> bool:
    if owner.rows.are_related and nesting.has_inner_folds(part):
        return True
    if owner.rows.weight is not None and takes_weights(part) and not draws_by_weight(estimator):
        gets_them_anyway = owner.reweighs and nesting.fit_names_weights(part)
        if not gets_them_anyway:
            return True
    return any(is_a(inner, "Tuned") for inner in nesting.walk(part))


def _asks_for_weights(part: Estimator, estimator: Estimator, owner: _Owner) -> bool:
    """Bagging gives its draws as weights to a member that asks, and as copies of rows to one that does not."""
    if not is_a(estimator, *BAGGING) or not takes_weights(part):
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
    if owner.earliest is not None and is_a(estimator, CALIBRATION):
        is_earliest = np.isin(np.arange(len(rows)), owner.earliest)
        passed["sample_weight"] = np.where(is_earliest, 0.0, 1.0 if rows.weight is None else rows.weight)
    elif rows.weight is not None:
        if owner.reweighs or owner.passing is Passing.KEYWORD:
            passed["sample_weight"] = rows.weight
        elif scorer := inner_settings.weighted_scorer(estimator):
            changes["scoring"], passed["sample_weight"] = scorer, rows.weight
    return changes, passed
