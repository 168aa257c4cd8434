"""Finds the shortcuts that apply to a job, and checks each against a real refit."""

import copy
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from heldout.data.output import Output
from heldout.errors import FitError
from heldout.fitting.features import float_matrix, take_rows
from heldout.fitting.job import Job, run_folds
from heldout.fitting.models import Learner
from heldout.fitting.native_pools import native_threads
from heldout.fitting.nesting import final_step, is_a
from heldout.fitting.predict import agree
from heldout.fitting.shortcuts.base import FoldedMatrix, Served, Shortcut, behind_scaler, suits
from heldout.fitting.shortcuts.discriminant import DISCRIMINANT
from heldout.fitting.shortcuts.ensembles import ENSEMBLE, ensemble_size
from heldout.fitting.shortcuts.forests import LEAN_FOREST, with_lean_forest
from heldout.fitting.shortcuts.lasso import LASSO
from heldout.fitting.shortcuts.least_squares import LEAST_SQUARES
from heldout.fitting.shortcuts.logistic import LOGISTIC
from heldout.fitting.shortcuts.moments import BASELINE, NAIVE_BAYES
from heldout.fitting.shortcuts.neighbours import NEIGHBOURS
from heldout.fitting.shortcuts.sharing import PREFIX, Family, families
from heldout.fitting.weights import takes_weights
from heldout.plans.splits import ALL_ROWS, Splits

WHOLE_PLAN_SHORTCUTS = (LEAST_SQUARES, LASSO, DISCRIMINANT, NAIVE_BAYES, LOGISTIC, NEIGHBOURS, BASELINE)
_FEWEST_FOLDS = 2
_MOST_VALUES_TO_CHECK_IN_FULL = 200_000
_ROWS_TO_CHECK, _TREES_TO_CHECK = 200, 3


@dataclass
class Work:
    """What is left to fit, and what shortcuts have already answered."""

    jobs: list[Job] = field(default_factory=list)
    served: dict[str, Output] = field(default_factory=dict)
    shortcuts: dict[str, list[str]] = field(default_factory=dict)


def plan_work(job: Job) -> Work:
    if not job.shortcuts or job.needs_every_fit or len(job.splits) < _FEWEST_FOLDS:
        return Work(_apart(job))
    work = Work()
    for find in (_serve_whole_plans, _serve_fixed_models, _grow_lean_forests, _share_within_folds):
        planned = {name for each in work.jobs for name in each.names}
        find(job.only(set(job.names) - planned), work)
    return work


def _apparent(job: Job) -> list[int]:
    return [ALL_ROWS] if job.folds[-1] == ALL_ROWS else []


def _serve_whole_plans(job: Job, work: Work) -> None:
    is_tested = job.splits.test_sizes > 0
    for (shortcut, *_), learners in _recognised(job).items():
        answers = _checked(shortcut, replace(job, learners=learners))
        for learner, served in zip(learners, answers, strict=False):
            if not served.unsure.all():
                work.served[learner.name] = served.output
                work.shortcuts[learner.name] = [shortcut.name]
                refits = _apparent(job) + np.flatnonzero(served.unsure & is_tested).tolist()
                work.jobs.append(replace(job, learners=[learner], folds=refits))


def _serve_fixed_models(job: Job, work: Work) -> None:
    """Each predicts all rows once."""
    for alone in _apart(job):
        if alone.learners[0].is_fixed:
            ((name, output),) = run_folds(alone, [ALL_ROWS])[0].outputs.items()
            work.served[name] = output[job.splits.test_rows]
            work.jobs.append(replace(alone, folds=_apparent(job)))


def _grow_lean_forests(job: Job, work: Work) -> None:
    for alone in _apart(job.only(set(job.names) - _sharing_an_ensemble(job))):
        if lean := _with_lean_forest(alone):
            work.jobs.append(lean)
            work.shortcuts[lean.names[0]] = [LEAN_FOREST]


def _share_within_folds(job: Job, work: Work) -> None:
    for family in families(job) if len(job.learners) > 1 else [job]:
        if isinstance(family, Family) and _family_agrees(family):
            work.jobs.append(family)
            work.shortcuts |= family.shortcuts_used()
        else:
            work.jobs += _apart(job.only(family.names))


def _sharing_an_ensemble(job: Job) -> set[str]:
    forests = job.only({learner.name for learner in job.learners if is_a(final_step(learner.estimator), "BaseForest")})
    used = (family.shortcuts_used() for family in families(forests) if isinstance(family, Family))
    return {name for shortcuts in used for name in shortcuts if ENSEMBLE in shortcuts[name]}


def _with_lean_forest(job: Job) -> Job | None:
    """If its learner is a forest, of which a few trees on a few rows come out the same."""
    (learner,) = job.learners
    if (lean := with_lean_forest(learner, job.sample)) is None:
        return None
    few = replace(learner, estimator=copy.deepcopy(learner.estimator))
    final_step(few.estimator).set_params(n_estimators=_TREES_TO_CHECK)
    trials = (_on_few_rows(job, [each]) for each in (few, with_lean_forest(few, job.sample) or few))
    with suppress(FitError):
        if agree(*(run_folds(trial, [0])[0].outputs[learner.name] for trial in trials)):
            return replace(job, learners=[lean])
    return None


def _apart(job: Job) -> list[Job]:
    return [replace(job, learners=[learner]) for learner in job.learners]


def _recognised(job: Job) -> dict[tuple[Shortcut, bool, int], list[Learner]]:
    """The learners that one call of a shortcut can serve."""
    learners = defaultdict(list)
    for learner in job.learners:
        model, scaled = behind_scaler(learner.estimator)
        for shortcut in WHOLE_PLAN_SHORTCUTS:
            if shortcut.accepts(model) and suits(model, job.sample) and not (learner.is_pairwise or learner.params):
                learners[shortcut, scaled, id(learner.X)].append(learner)
    return learners


def _served(shortcut: Shortcut, job: Job) -> list[Served]:
    first, sample = job.learners[0], job.sample
    model, scaled = behind_scaler(first.estimator)
    weight = sample.weight if sample.weight is not None and takes_weights(model) else None
    # Degenerate folds give infinities on the way, and are marked unsure.
    with native_threads(job.n_values, len(job.splits)), np.errstate(all="ignore"):
        reads_features = scaled or shortcut is not BASELINE
        X = float_matrix(first.X, finite=False) if reads_features else np.empty((len(sample), 0))
        if X is not None:
            data = FoldedMatrix(X, sample.task, sample.truth, weight, job.splits, scaled)
            with suppress(np.linalg.LinAlgError):
                if np.isfinite(data.centre).all():
                    return shortcut.serve(data, [final_step(learner.estimator) for learner in job.learners])
    return []


def _checked(shortcut: Shortcut, job: Job) -> list[Served]:
    """All of its answers, if the first that holds any matches a refit."""
    answers = _served(shortcut, job)
    for learner, served in zip(job.learners, answers, strict=False):
        if served.unsure.all():
            continue
        refit = replace(job, learners=[learner])
        if job.n_values > _MOST_VALUES_TO_CHECK_IN_FULL:
            small = _on_few_rows(job, [learner])
            if (trial := _served(shortcut, small)) and not trial[0].unsure.all():
                refit, served = small, trial[0]
        return answers if _matches_refit(refit, served) else []
    return []


def _matches_refit(job: Job, served: Served) -> bool:
    fold = int((~served.unsure & (job.splits.test_sizes > 0)).argmax())
    with suppress(FitError):
        (real,) = run_folds(job, [fold])[0].outputs.values()
        return agree(real, served.output[job.splits.entries(fold)])
    return False


def _on_few_rows(job: Job, learners: Sequence[Learner]) -> Job:
    """Some of the job's learners on a sample of the rows, where a refit costs next to nothing."""
    shape = getattr(job.learners[0].X, "shape", (0, 0))
    count = min(len(job.sample), _ROWS_TO_CHECK + min(shape[-1], 1000))
    rows = np.random.default_rng(0).choice(len(job.sample), count, replace=False)
    X = take_rows(job.learners[0].X, rows)
    learners = [replace(learner, X=X, y=learner.y[rows]) for learner in learners]
    n_folds = min(5, count) if job.splits.design.has_pairs else count
    splits = Splits.of_partitions(job.splits.design, [np.arange(count) % n_folds], n_folds)
    return Job(learners, job.sample[rows], splits, [0], job.seed, count * shape[-1])


def _family_agrees(family: Family) -> bool:
    """Shared steps make the very calls that a refit makes. Anything else is tried on the two cheapest members."""
    used = family.shortcuts_used()
    for name in {name for names in used.values() for name in names} - {PREFIX}:
        members = [learner for learner in family.learners if name in used[learner.name]]
        if name == ENSEMBLE:
            members.sort(key=lambda learner: ensemble_size(final_step(learner.estimator)))
        small, first = _on_few_rows(family, members[:2]), members[0].name
        with suppress(FitError):  # if the sample is too small for it, the real folds will tell
            (real,) = run_folds(small.only([first]), [0])
            (shared,) = run_folds(next(families(small)), [0])
            if not agree(real.outputs[first], shared.outputs[first]):
                return False
    return True
