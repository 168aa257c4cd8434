"""Fits what several models have in common once a fold: pipeline steps, a neighbour query, an ensemble."""

import copy
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import joblib
import numpy as np
from sklearn.pipeline import Pipeline

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.fitting.features import float_matrix, take_rows
from heldout.fitting.fit import fit_step, training_rows
from heldout.fitting.job import Job
from heldout.fitting.models import Learner
from heldout.fitting.predict import predict
from heldout.fitting.rows import Rows
from heldout.fitting.shortcuts import ensembles, neighbours

PREFIX = "shared pipeline steps"


def _steps(estimator: Any) -> list[Any]:
    if type(estimator) is not Pipeline:
        return [estimator]
    return [step for _, step in estimator.steps if step is not None and not isinstance(step, str)]


def _kinship(steps: Sequence[Any]) -> tuple[str, Hashable]:
    """The shortcut by which models can share their next step, and a key that is equal for those that can."""
    step, *later = steps
    if not later and neighbours.accepts(step):
        return neighbours.NAME, None
    sized = None if later else ensembles.size_parameter(step)
    if later or sized:
        try:
            return PREFIX if later else ensembles.NAME, joblib.hash(
                copy.copy(step).set_params(**{sized: 1}) if sized else step
            )
        except Exception:  # a step that cannot be pickled, such as one that holds a lambda
            return PREFIX if later else "", repr(
                [type(step), *((name, id(value)) for name, value in vars(step).items())]
            )
    return "", id(step)


@dataclass(frozen=True)
class Branch:
    """Models that are alike up to and including one step."""

    shortcut: str
    members: list[int]
    branches: list["Branch"]

    def shortcuts(self, member: int) -> Iterator[str]:
        if member in self.members and len(self.members) > 1:
            yield self.shortcut
            yield from (name for branch in self.branches for name in branch.shortcuts(member))


def _branches(steps: dict[int, list[Any]]) -> list[Branch]:
    kin: dict[tuple[str, Hashable], list[int]] = defaultdict(list)
    for member, own in steps.items():
        kin[_kinship(own)].append(member)
    return [
        Branch(name, members, _branches({member: steps[member][1:] for member in members}) if name == PREFIX else [])
        for (name, _), members in kin.items()
    ]


def families(job: Job) -> list[Job]:
    """The job's learners, as one job for each family and one for each learner that has nothing to share."""
    alike: dict[Hashable, dict[int, list[Any]]] = defaultdict(dict)
    for member, learner in enumerate(job.learners):
        estimator = learner.estimator
        alone = learner.has_inner_folds or learner.needs_codes or learner.unchecked or learner.is_pairwise
        weighted = job.sample.weight is not None and learner.takes_weights
        alike[member if alone else (id(learner.X), learner.fits_codes, weighted)][member] = _steps(estimator)
    jobs: list[Job] = []
    for branch in (branch for steps in alike.values() for branch in _branches(steps)):
        own = {**vars(job), "learners": [job.learners[member] for member in branch.members]}
        (root,) = _branches({member: _steps(learner.estimator) for member, learner in enumerate(own["learners"])})
        jobs.append(Family(**own, root=root) if len(branch.members) > 1 else Job(**own))
    return jobs


@dataclass(frozen=True)
class _Fold:
    """One fold's data as it reaches some step."""

    number: int
    depth: int  # how many steps it has passed
    train: Any
    test: Any
    rows: Array
    known: Rows | None


@dataclass(frozen=True, eq=False)
class Family(Job):
    """Learners on the same X and y, whose first step is shared."""

    root: Branch = field(kw_only=True)

    def shortcuts_used(self) -> dict[str, list[str]]:
        return {
            learner.name: list(dict.fromkeys(self.root.shortcuts(member)))
            for member, learner in enumerate(self.learners)
        }

    def outputs(self, fold: int) -> dict[str, Output]:
        first, train = self.learners[0], self.splits.train(fold)
        with self.blaming(first, fold):
            known = training_rows(first, self.sample, train, self.seed_of(fold), self.shortcuts)
        data = _Fold(fold, 0, take_rows(first.X, train), take_rows(first.X, self.splits.test(fold)), train, known)
        return {self.learners[member].name: output for member, output in self._grow(self.root, data)}

    def _grow(self, branch: Branch, data: _Fold) -> Iterator[tuple[int, Output]]:
        members, first = branch.members, self.learners[branch.members[0]]
        models = [_steps(self.learners[member].estimator)[data.depth] for member in members]
        if branch.shortcut == PREFIX:
            with self.blaming(first, data.number):
                step = self._fresh(members[0], data)
                train = _fit_transform(step, data.train, first.y[data.rows], data.known)
                test = step.transform(data.test)
            state = np.random.get_state()  # noqa: NPY002
            for later in branch.branches:
                np.random.set_state(state)  # noqa: NPY002 - as if this branch's model had been fitted alone
                own_train, own_test = copy.deepcopy((train, test))  # a step may work in place
                yield from self._grow(later, replace(data, depth=data.depth + 1, train=own_train, test=own_test))
        elif branch.shortcut == ensembles.NAME and len(members) > 1:
            sizes = [ensembles.size(model) for model in models]
            largest = self._fitted(members[int(np.argmax(sizes))], data)
            smaller = ensembles.smaller_ones(largest, sizes, data.test)
            yield from (
                (member, self._predicted(member, model, data)) for member, model in zip(members, smaller, strict=True)
            )
        else:
            found: Sequence[Output | None] = [None] * len(members)
            train, test = (float_matrix(data.train), float_matrix(data.test)) if len(members) > 1 else (None, None)
            if branch.shortcut == neighbours.NAME and train is not None and test is not None:
                found = neighbours.in_one_fold(models, train, self.sample.truth[data.rows], test, self.sample.task)
            for member, output in zip(members, found, strict=True):
                yield member, output or self._predicted(member, self._fitted(member, data), data)

    def _fresh(self, member: int, data: _Fold) -> Any:
        return _steps(self.learners[member].fresh(self.seed_of(data.number)))[data.depth]

    def _fitted(self, member: int, data: _Fold) -> Any:
        learner, model = self.learners[member], self._fresh(member, data)
        with self.blaming(learner, data.number):
            fit_step(model, data.train, learner.y[data.rows], data.known)
        return model

    def _predicted(self, member: int, fitted: Any, data: _Fold) -> Output:
        learner: Learner = self.learners[member]
        with self.blaming(learner, data.number):
            return predict(fitted, learner, data.test, len(self.splits.test(data.number)), self.sample.task)


def _fit_transform(step: Any, X: Any, y: Array, known: Rows | None) -> Any:
    if hasattr(step, "fit_transform"):
        return fit_step(step, X, y, known, "fit_transform")
    return fit_step(step, X, y, known).transform(X)
