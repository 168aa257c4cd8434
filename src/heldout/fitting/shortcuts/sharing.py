"""Fits what several models have in common once a fold: pipeline steps, a neighbour query, an ensemble."""

import copy
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from types import SimpleNamespace
from typing import Any

import joblib
import numpy as np
from sklearn.pipeline import Pipeline

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.fitting.binding import fit_bound
from heldout.fitting.features import FeatureData, float_matrix, take_rows
from heldout.fitting.job import FoldResult, Job, fit_fold
from heldout.fitting.models import Learner, is_plain
from heldout.fitting.nesting import Estimator
from heldout.fitting.predict import predict
from heldout.fitting.rows import Rows
from heldout.fitting.shortcuts.base import suits
from heldout.fitting.shortcuts.neighbours import NEIGHBOURS, in_one_fold

ENSEMBLE = "the largest ensemble serving the smaller"
_FORESTS = {"RandomForestClassifier", "RandomForestRegressor", "ExtraTreesClassifier", "ExtraTreesRegressor"}
_BOOSTERS = {"GradientBoostingClassifier", "GradientBoostingRegressor"}
_BINNED = {"HistGradientBoostingClassifier", "HistGradientBoostingRegressor"}
_SIZES = dict.fromkeys(_FORESTS | _BOOSTERS, "n_estimators") | dict.fromkeys(_BINNED, "max_iter")
PREFIX = "shared pipeline steps"
_Steps = dict[str, list[Estimator]]


def _steps(estimator: Estimator) -> list[Estimator]:
    if type(estimator) is not Pipeline:
        return [estimator]
    return [step for _, step in estimator.steps if not isinstance(step, str | None)]


def _kinship(step: Estimator, *later: Estimator) -> tuple[str, Hashable]:
    """The shortcut by which models can share their next step, and a key that is equal for those that can."""
    if later:
        return PREFIX, _digest(step)
    if NEIGHBOURS.accepts(step):
        return NEIGHBOURS.name, None
    if is_plain(step, _SIZES):
        name = _SIZES[type(step).__name__]
        if isinstance(size := getattr(step, name), Integral) and int(size) > 0:
            return ENSEMBLE, _digest(copy.copy(step).set_params(**{name: 1}))
    return "", id(step)


def _digest(step: Estimator) -> str:
    try:
        return str(joblib.hash(step))
    except Exception:  # it cannot be pickled, as when it holds a lambda
        return repr([type(step), *((name, id(value)) for name, value in vars(step).items())])


@dataclass(frozen=True)
class Branch:
    """Models that are alike up to and including one step."""

    shortcut: str
    steps: dict[str, Estimator]  # that step of each model, unfitted
    branches: list["Branch"]

    def shortcuts(self, name: str) -> Iterator[str]:
        if name in self.steps and len(self.steps) > 1:
            yield self.shortcut
            for branch in self.branches:
                yield from branch.shortcuts(name)


def _branches(steps: _Steps) -> Iterator[Branch]:
    kin: dict[tuple[str, Hashable], list[str]] = defaultdict(list)
    for name in steps:
        kin[_kinship(*steps[name])].append(name)
    for (shortcut, _), names in kin.items():
        later = {name: steps[name][1:] for name in names if shortcut == PREFIX}
        yield Branch(shortcut, {name: steps[name][0] for name in names}, list(_branches(later)))


def families(job: Job) -> Iterator[Job]:
    """The job's learners, as one job for each family and one for each learner that has nothing to share."""
    alike: dict[Hashable, _Steps] = defaultdict(dict)
    for learner in job.learners:
        key: Hashable = id(learner.X), learner.fits_codes, job.sample.weight is None or learner.takes_weights
        if learner.has_inner_folds or learner.needs_codes or learner.unchecked or learner.is_pairwise:
            key = learner.name
        alike[key][learner.name] = _steps(learner.estimator)
    for steps in alike.values():
        for root in _branches(steps):
            members = job.only(root.steps)
            yield Family(**vars(members), root=root) if len(root.steps) > 1 else members


@dataclass(frozen=True)
class _Fold:
    """One fold's data as it reaches some step."""

    result: FoldResult
    train: FeatureData
    test: FeatureData
    rows: Array
    context: Rows | None
    depth: int = 0  # how many steps it has passed


@dataclass(frozen=True, eq=False)
class Family(Job):
    """Learners on the same X and y, whose first step is shared. The root may name more, which are then skipped."""

    root: Branch = field(kw_only=True)

    def shortcuts_used(self) -> dict[str, list[str]]:
        return {name: list(dict.fromkeys(self.root.shortcuts(name))) for name in self.names}

    def fill(self, result: FoldResult) -> None:
        first, fold = self.learners[0], result.fold
        rows = self.splits.train(fold)
        with self.blaming(first, fold):
            context = self.context(first, fold, rows)
        train, test = take_rows(first.X, rows), take_rows(first.X, self.splits.test(fold))
        self._grow(self.root, _Fold(result, train, test, rows, context))

    def _grow(self, branch: Branch, data: _Fold) -> None:
        members = [learner for learner in self.learners if learner.name in branch.steps]
        if not members:
            return
        if branch.shortcut == PREFIX:
            data = self._transformed(members[0], data)
            state = np.random.get_state()  # noqa: NPY002
            for later in branch.branches:
                np.random.set_state(state)  # noqa: NPY002 - as if its model were fitted alone
                train, test = copy.deepcopy((data.train, data.test))  # a step may work in place
                self._grow(later, replace(data, train=train, test=test))
        elif branch.shortcut == ENSEMBLE and len(members) > 1:
            sizes = [ensemble_size(branch.steps[learner.name]) for learner in members]
            largest = self._fitted(members[np.argmax(sizes)], data)
            models = _smaller_ones(largest, sizes, data.test)
            for learner, model in zip(members, models, strict=True):
                self._predict(learner, model, data)
        else:
            served = self._by_one_query(branch, data)
            for learner in members:
                if learner.name in served:
                    data.result.outputs[learner.name] = served[learner.name]
                else:
                    self._predict(learner, self._fitted(learner, data), data)

    def _by_one_query(self, branch: Branch, data: _Fold) -> dict[str, Output]:
        models = branch.steps
        if branch.shortcut != NEIGHBOURS.name or len(models) < 2:
            return {}
        train, test = float_matrix(data.train), float_matrix(data.test)
        if train is None or test is None or not all(suits(model, self.sample) for model in models.values()):
            return {}
        return in_one_fold(models, train, self.sample.truth[data.rows], test, self.sample.task)

    def _transformed(self, learner: Learner, data: _Fold) -> _Fold:
        with self.blaming(learner, data.result.fold):
            step, inputs = self._fresh(learner, data), (data.train, learner.y[data.rows], data.context)
            if hasattr(step, "fit_transform"):
                train = fit_bound(step, *inputs, "fit_transform")
            else:
                train = fit_bound(step, *inputs).transform(data.train)
            return replace(data, train=train, test=step.transform(data.test), depth=data.depth + 1)

    def _fresh(self, learner: Learner, data: _Fold) -> Estimator:
        return _steps(learner.fresh(self.seed_of(data.result.fold)))[data.depth]

    def _fitted(self, learner: Learner, data: _Fold) -> Estimator:
        """Its last step, which may be all of it."""
        with self.blaming(learner, data.result.fold):
            if data.depth == 0:
                return _steps(fit_fold(self, learner, data.result.fold).model)[0]
            model = self._fresh(learner, data)
            fit_bound(model, data.train, learner.y[data.rows], data.context)
            return model

    def _predict(self, learner: Learner, model: Estimator, data: _Fold) -> None:
        fold = data.result.fold
        with self.blaming(learner, fold):
            output = predict(model, learner, data.test, len(self.splits.test(fold)))
        data.result.outputs[learner.name] = output


def ensemble_size(model: Estimator) -> int:
    return int(getattr(model, _SIZES[type(model).__name__]))


def _smaller_ones(largest: Estimator, sizes: Sequence[int], X: object) -> list[Any]:
    """For each size, something that predicts X as the ensemble of that size would. The largest holds them all."""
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
