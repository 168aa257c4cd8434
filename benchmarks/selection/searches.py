"""Nested selection by heldout and by its peers, all on the same folds. Each gives the winner of every outer fold."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import optuna
from joblib import Parallel, delayed
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, ParameterGrid, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import heldout

BOOSTER = LGBMClassifier(verbose=-1, n_jobs=1, random_state=0)
GRIDS = {
    "12 SVCs": (
        make_pipeline(StandardScaler(), SVC()),
        {"svc__C": [0.1, 1, 10, 100], "svc__gamma": [0.003, 0.03, 0.3]},
    ),
    "6 LightGBMs, of 3 sizes": (BOOSTER, {"n_estimators": [50, 100, 200], "num_leaves": [4, 31]}),
    "6 LightGBMs, of 1 size": (BOOSTER, {"learning_rate": [0.03, 0.1], "num_leaves": [4, 15, 31]}),
}
N_FOLDS = 10


@dataclass
class Problem:
    model: object
    parameters: dict
    X: np.ndarray
    y: np.ndarray
    seed: int
    metric: str = "roc_auc"

    def __post_init__(self):
        self.settings = list(ParameterGrid(self.parameters))
        self.splits = list(heldout.KFold(N_FOLDS, random_state=self.seed).split(self.X, self.y))
        self.fold = np.empty(len(self.y), int)
        for number, (_, test) in enumerate(self.splits):
            self.fold[test] = number

    def fitted(self, position, rows):
        return clone(self.model).set_params(**self.settings[position]).fit(self.X[rows], self.y[rows])


def by_heldout(problem, race="auto"):
    models = heldout.grid(problem.model, problem.parameters)
    options = {"cv": problem.splits, "metric": problem.metric, "independent": True}
    selection = heldout.select(models, problem.X, problem.y, race=race, **options)
    _ = selection.estimate
    return selection


def winners_of(selection):
    """By position, for each outer fold and then for all rows. A fold's shows in whose predictions it has."""
    names, candidates = selection.candidates.models, selection.candidates.predictions
    scores = np.array([candidates.y_score[candidates.model == name] for name in names])
    honest = selection.evaluation.predictions
    differs = scores != honest.y_score.to_numpy()
    by_fold = [differs[:, honest.fold == fold].sum(axis=1).argmin() for fold in range(N_FOLDS)]
    return [*by_fold, names.index(selection.chosen)]


def _nested(search, problem, n_jobs):
    """As `cross_val_score` around a search does it, and then the search on all rows, which gives the model to use."""
    parts = [*problem.splits, (np.arange(len(problem.y)), None)]
    return Parallel(n_jobs)(delayed(_searched)(search, problem, *part) for part in parts)


def _searched(search, problem, train, test):
    position = search(problem, problem.X[train], problem.y[train], PredefinedSplit(problem.fold[train]))
    model = problem.fitted(position, train)
    if test is not None:
        get_scorer(problem.metric)(model, problem.X[test], problem.y[test])
    return position


def _scikit_learn(kind, problem, X, y, folds):
    seeded = {"random_state": 0} if kind is HalvingGridSearchCV else {}
    search = kind(problem.model, problem.parameters, cv=folds, scoring=problem.metric, refit=False, **seeded).fit(X, y)
    return problem.settings.index(search.best_params_)


def _optuna(problem, X, y, folds):
    """Every candidate is a trial, which the median pruner may stop after each fold."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    positions, scorer = list(range(len(problem.settings))), get_scorer(problem.metric)

    def objective(trial):
        model, scores = clone(problem.model), []
        model.set_params(**problem.settings[trial.suggest_categorical("position", positions)])
        for step, (train, test) in enumerate(folds.split()):
            scores.append(scorer(model.fit(X[train], y[train]), X[test], y[test]))
            trial.report(np.mean(scores), step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return np.mean(scores)

    sampler, pruner = optuna.samplers.GridSampler({"position": positions}, seed=0), optuna.pruners.MedianPruner(2, 1)
    study = optuna.create_study(direction="maximize", sampler=sampler, pruner=pruner)
    study.optimize(objective, n_trials=len(positions))
    return study.best_params["position"]


PEERS = {
    "GridSearchCV": partial(_nested, partial(_scikit_learn, GridSearchCV)),
    "HalvingGridSearchCV": partial(_nested, partial(_scikit_learn, HalvingGridSearchCV)),
    "Optuna": partial(_nested, _optuna),
}
