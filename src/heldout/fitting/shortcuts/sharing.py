"""Fits what several models have in common once a fold: pipeline steps, a neighbour query, an ensemble."""

import copy
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import joblib
import numpy as np
from sklearn.pipeline import Pipeline

from heldout.arrays import Array
from heldout.data.output import Output, concatenated
from heldout.fitting.binding import fit_bound, fit_transformed
from heldout.fitting.costs import is_quick_step
from heldout.fitting.features import FeatureData, float_matrix, take_rows
from heldout.fitting.job import FoldResult, Job, fit_fold
from heldout.fitting.models import Learner
from heldout.fitting.nesting import Estimator, walk
from heldout.fitting.predict import predict
from heldout.fitting.recoding import Recoded
from heldout.fitting.rows import Rows
from heldout.fitting.shortcuts.base import suits
from heldout.fitting.shortcuts.ensembles import ENSEMBLE, ensemble_size, size_parameter, smaller_ones
from heldout.fitting.shortcuts.neighbours import NEIGHBOURS, in_one_fold

PREFIX = "shared pipeline steps"
_Steps = dict[str, list[Estimator]]


def _steps(estimator: Estimator) -> list[Estimator]:
    if type(estimator) is not Pipeline:
        return [estimator]
    return [step for _, step in estimator.steps if not isinstance(step, str | None)]


def _alone(model: Estimator) -> Estimator:
    """Out of a pipeline that has no other step."""
    if isinstance(model, Recoded):
        return Recoded.already_fitted(_alone(model.estimator), model.classes_)
    return _steps(model)[0]


def _kinship(step: Estimator, *later: Estimator) -> tuple[str, Hashable]:
    """The shortcut by which models can share their next step, and a key that is equal for those that can."""
    if later:
        return PREFIX, _digest(step)
    if NEIGHBOURS.accepts(step):
        return NEIGHBOURS.name, None
    if name := size_parameter(step):
        return ENSEMBLE, _digest(copy.deepcopy(step).set_params(**{name: 1}))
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

    @property
    def is_quick(self) -> bool:
        """Whether the step is a transformer that costs little."""
        return self.shortcut == PREFIX and all(map(is_quick_step, walk(next(iter(self.steps.values())))))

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
        is_weighted = job.sample.weight is None or learner.takes_weights
        key: Hashable = id(learner.X), learner.fits_codes, learner.needs_codes, is_weighted
        if learner.has_inner_folds or learner.unchecked or learner.is_pairwise or learner.params or learner.is_fixed:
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
    tests: list[FeatureData]  # each part of the test rows
    rows: Array
    context: Rows | None
    depth: int = 0  # how many steps it has passed


@dataclass(frozen=True, eq=False)
class Family(Job):
    """Learners on the same X and y, whose first step is shared. The root may name more, which are then skipped."""

    root: Branch = field(kw_only=True)

    def shortcuts_used(self) -> dict[str, list[str]]:
        return {name: list(dict.fromkeys(self.root.shortcuts(name))) for name in self.names}

    def pieces(self, count: int) -> list[Self]:
        """Only quick steps are worth fitting again."""
        branch = self.root
        while len(branch.branches) == 1 and branch.is_quick:
            (branch,) = branch.branches
        if not branch.is_quick:
            return [self]
        groups = [names for later in branch.branches if (names := [name for name in self.names if name in later.steps])]
        return [
            self.only([name for names in groups[at::count] for name in names]) for at in range(min(count, len(groups)))
        ]

    def fill(self, result: FoldResult) -> None:
        first, fold = self.learners[0], result.fold
        rows = self.splits.train(fold)
        with self.blaming(first, fold):
            context = self.context(first, fold, rows)
        train, *tests = (take_rows(first.X, part) for part in [rows, *self.splits.test_parts(fold)])
        self._grow(self.root, _Fold(result, train, tests, rows, context))

    def _grow(self, branch: Branch, data: _Fold) -> None:
        members = [learner for learner in self.learners if learner.name in branch.steps]
        if not (names := [learner.name for learner in members]):
            return
        if branch.shortcut == PREFIX:
            with data.result.noting(*names):
                data = self._transformed(members[0], data)
            state = np.random.get_state()  # noqa: NPY002
            for later in branch.branches:
                np.random.set_state(state)  # noqa: NPY002 - as if its model were fitted alone
                train, tests = copy.deepcopy((data.train, data.tests))  # a step may work in place
                self._grow(later, replace(data, train=train, tests=tests))
        elif branch.shortcut == ENSEMBLE and len(members) > 1:
            sizes = [ensemble_size(branch.steps[learner.name]) for learner in members]
            with data.result.noting(*names):
                largest = self._fitted(members[np.argmax(sizes)], data)
                by_part = [smaller_ones(largest, sizes, test) for test in data.tests]
            for learner, *models in zip(members, *by_part, strict=True):
                self._predict(learner, models, data)
        else:
            served = self._by_one_query(branch, data)
            for learner in members:
                if learner.name in served:
                    data.result.outputs[learner.name] = served[learner.name]
                else:
                    with data.result.noting(learner.name):
                        model = self._fitted(learner, data)
                    self._predict(learner, [model] * len(data.tests), data)

    def _by_one_query(self, branch: Branch, data: _Fold) -> dict[str, Output]:
        models = branch.steps
        if branch.shortcut != NEIGHBOURS.name or len(models) < 2:
            return {}
        matrices = [matrix for matrix in map(float_matrix, [data.train, *data.tests]) if matrix is not None]
        if len(matrices) <= len(data.tests) or not all(suits(model, self.sample) for model in models.values()):
            return {}
        train, *tests = matrices
        return in_one_fold(models, train, self.sample.truth[data.rows], np.vstack(tests), self.sample.task)

    def _transformed(self, learner: Learner, data: _Fold) -> _Fold:
        with self.blaming(learner, data.result.fold):
            step, y = self._fresh(learner, data), learner.y[data.rows]
            y = np.unique(y, return_inverse=True)[1] if learner.needs_codes else y
            train = fit_transformed(step, data.train, y, data.context)
            return replace(data, train=train, tests=list(map(step.transform, data.tests)), depth=data.depth + 1)

    def _fresh(self, learner: Learner, data: _Fold) -> Estimator:
        return _steps(learner.fresh(self.seed_of(data.result.fold)))[data.depth]

    def _fitted(self, learner: Learner, data: _Fold) -> Estimator:
        """Its last step, which may be all of it."""
        with self.blaming(learner, data.result.fold):
            if data.depth == 0:
                return _alone(fit_fold(self, learner, data.result.fold).model)
            model = self._fresh(learner, data)
            model = Recoded(model) if learner.needs_codes else model
            fit_bound(model, data.train, learner.y[data.rows], data.context)
            return model

    def _predict(self, learner: Learner, models: Sequence[Estimator], data: _Fold) -> None:
        """With a model for each part of the test rows."""
        fold = data.result.fold
        parts = zip(models, data.tests, self.splits.test_parts(fold), strict=True)
        with self.blaming(learner, fold), data.result.noting(learner.name):
            outputs = [predict(model, learner, X, len(rows)) for model, X, rows in parts]
        data.result.outputs[learner.name] = concatenated(outputs)
