"""A model that picks among candidates inside its training set, and grids of candidates."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from functools import partial
from itertools import product
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from heldout.arrays import Array
from heldout.data.sample import RowOptions
from heldout.errors import InputError, require_choice, unknown
from heldout.fitting.built_in import default_estimator
from heldout.fitting.choosing import Contest
from heldout.fitting.cross_predict import FitOptions, Fitter, final_model
from heldout.fitting.dataset import Dataset, FitRequest
from heldout.fitting.features import as_features
from heldout.fitting.models import BuiltIn, Candidate, common_type, named_models, own_name
from heldout.fitting.nesting import is_pairwise, parts
from heldout.fitting.problem import make_problem
from heldout.fitting.rows import Rows
from heldout.hints import CrossValidation, FeaturesLike, Model, Models, PerRow, Rule
from heldout.metrics.names import MetricLike, default_lead, find_metric
from heldout.plans.splits import ALL_ROWS, Splits

Options = Mapping[str, Collection[object]]


def grid(estimator: Model | str, parameters: Options | Iterable[Options]) -> dict[str, Any]:
    """Make a named model for each combination of parameters.

    Pass the result as the models of `evaluate`, `select` or `Tuned`. The order is kept, with the last parameter
    changing fastest, so list the simplest settings first if you choose with ``rule="one-se"``.

    Parameters
    ----------
    estimator : estimator or str
        A scikit-learn-compatible estimator, which is left as it is, or the name of a built-in model.
    parameters : mapping or list of mappings
        Each parameter's name, with a list of its values. A pipeline's are named as in ``"svc__C"``. Several mappings
        give one grid after another.

    Returns
    -------
    dict
        The unfitted models, under names that show their settings.

    Raises
    ------
    InputError
        If the estimator has no such parameter, or a parameter has no list of values.

    See Also
    --------
    Tuned : Chooses among such models inside each training set.

    Examples
    --------
    >>> from heldout import grid
    >>> from sklearn.linear_model import Ridge
    >>> list(grid(Ridge(), {"alpha": [10, 1]}))
    ['Ridge(alpha=10)', 'Ridge(alpha=1)']
    >>> list(grid("knn", [{"n_neighbors": [15, 5]}, {"weights": ["distance"]}]))
    ['knn(n_neighbors=15)', 'knn(n_neighbors=5)', 'knn(weights=distance)']
    """
    (base,) = named_models(estimator).values()
    models: dict[str, Candidate] = {}
    for options in [parameters] if isinstance(parameters, Mapping) else parameters:
        for name, values in options.items():
            if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
                raise InputError(f"The grid needs a list of values for {name}, but it has {values!r}.")
            if not isinstance(base, BuiltIn) and name not in base.get_params():
                raise unknown("parameter", name, base.get_params())
        for values in product(*options.values()):
            plain = (value.item() if isinstance(value, np.generic) else value for value in values)
            setting = dict(zip(options, plain, strict=True))
            shown = ", ".join(f"{name}={_short(value)}" for name, value in setting.items())
            label = f"{own_name(base)}({shown})"
            if label in models:
                label += f" #{len(models) + 1}"
            if isinstance(base, BuiltIn):
                models[label] = BuiltIn(base.name, base.parameters | setting)
            else:
                models[label] = clone(base).set_params(**clone(setting, safe=False))
    return models


def _short(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return getattr(value, "__name__", " ".join(str(value).split()))


def _has(method: str, tuned: Tuned) -> bool:
    """Before the choice, all candidates must have it. Calibration and ensembles ask at that time."""
    models = [tuned.model_] if hasattr(tuned, "model_") else named_models(tuned.models).values()
    built = (default_estimator(model.name, "classifier") if isinstance(model, BuiltIn) else model for model in models)
    return all(hasattr(estimator, method) for estimator in built)


class Tuned(BaseEstimator):  # type: ignore[misc]
    """A model that cross-validates candidates on its training rows, and refits the winner.

    Evaluating it is nested cross-validation: the choice is made anew in each training set, so the estimate is free
    of its optimism. Under `evaluate` and `select`, groups, time and weights reach its folds by themselves.

    Parameters
    ----------
    models : estimator, str, list or mapping
        The candidates, as `select` takes them. `grid` makes them from lists of parameters.
    metric : str, metric or callable, optional
        What to choose by. By default, the metric that `evaluate` would lead with.
    cv : int, str, plan or splitter, default "auto"
        The plan within the training rows. "auto" is five folds, three above 20,000 rows, or three rolling windows.
    rule : {"best", "one-se"}, default "best"
        "one-se" takes the first candidate within one standard error of the best.
    random_state : int, optional
        Seeds the folds, and the candidates that have no seed. By default it is the fold's seed under `evaluate` and
        `select`, and 0 elsewhere.

    Attributes
    ----------
    chosen_ : str
        The winner's name.
    model_ : estimator
        The winner, fitted to all the training rows.

    See Also
    --------
    select : Chooses a model, and estimates how well the choice will do.

    Examples
    --------
    >>> from heldout import Tuned, evaluate, grid
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> tuned = Tuned(grid("tree", {"max_depth": [1, 3]}))
    >>> tuned.fit(X, y).chosen_
    'tree(max_depth=3)'
    >>> evaluate(tuned, X, y, cv=3).estimate("accuracy").value > 0.9
    True
    """

    def __init__(
        self,
        models: Models,
        metric: MetricLike | None = None,
        cv: CrossValidation = "auto",
        rule: Rule = "best",
        random_state: int | None = None,
    ) -> None:
        self.models = models
        self.metric = metric
        self.cv = cv
        self.rule = rule
        self.random_state = random_state

    def fit(
        self,
        X: FeaturesLike,
        y: ArrayLike,
        sample_weight: PerRow | None = None,
        groups: PerRow | None = None,
        time: PerRow | None = None,
        context: Rows | None = None,
    ) -> Self:
        """Choose a candidate by cross-validation, and fit it to all rows.

        Parameters
        ----------
        X : array-like, table or list of str
            The features.
        y : array-like
            The target.
        sample_weight : array-like, optional
            How much each row counts, in fitting and in choosing.
        groups : array-like, optional
            Each row's group. No group is split between folds.
        time : array-like, optional
            Each row's time. Folds then train only on earlier rows.
        context : object, optional
            How `evaluate` and `select` hand over the last three. Leave it out.

        Returns
        -------
        Tuned
            Itself, with `chosen_` and `model_` set.

        Examples
        --------
        >>> from heldout import Tuned
        >>> X, y = [[row] for row in range(20)], [0.5 * row for row in range(20)]
        >>> Tuned(["baseline", "linear"]).fit(X, y, groups=[row // 2 for row in range(20)]).chosen_
        'linear'
        """
        require_choice("rule", self.rule, get_args(Rule))
        options = FitOptions(self.random_state or 0)
        if context is None:
            request = FitRequest(X, y, RowOptions(sample_weight, groups, time=time))
            models, dataset = make_problem(self.models, request, self.metric)
        else:
            models, dataset = named_models(self.models), Dataset(as_features(X), context.as_sample(y))
            options = FitOptions(options.seed, n_jobs=1, shortcuts=context.shortcuts)
        sample, fitter = dataset.sample, Fitter.of(models, dataset, options)
        subsets, run = fitter.inner(Splits.whole(len(sample)), [ALL_ROWS], self.cv)
        outputs = run.outputs()
        if self.metric is None:
            metric = default_lead(sample.task, outputs, subsets.resampling.design)
        else:
            metric = find_metric(self.metric, sample)
        (self.chosen_,) = Contest.of(subsets, outputs, metric, self.rule).winners()
        self.model_: Any = final_model(self.chosen_, models[self.chosen_], dataset, options)
        return self

    @property
    def classes_(self) -> ArrayLike:
        """The winner's classes, in the order of the columns of its scores."""
        return np.asarray(self.model_.classes_)

    def predict(self, X: FeaturesLike) -> Array:
        """Predict with the winner.

        Parameters
        ----------
        X : array-like, table or list of str
            Features like those that it was fitted to.

        Returns
        -------
        numpy.ndarray
            A class or a number for each row.

        Examples
        --------
        >>> from heldout import Tuned
        >>> X, y = [[row] for row in range(20)], ["low"] * 10 + ["high"] * 10
        >>> tuned = Tuned(["baseline", "tree"]).fit(X, y)
        >>> tuned.predict([[2], [17]]).tolist()
        ['low', 'high']
        """
        return np.asarray(self.model_.predict(X))

    @available_if(partial(_has, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: FeaturesLike) -> Array:
        """Give the winner's probabilities. Before fitting, this exists only if every candidate has it.

        Parameters
        ----------
        X : array-like, table or list of str
            Features like those that it was fitted to.

        Returns
        -------
        numpy.ndarray
            A row for each row of X, and a column for each of `classes_`.

        Examples
        --------
        >>> from heldout import Tuned
        >>> X, y = [[row] for row in range(20)], ["low"] * 10 + ["high"] * 10
        >>> tuned = Tuned(["baseline", "tree"]).fit(X, y)
        >>> tuned.classes_.tolist(), tuned.predict_proba([[2]]).tolist()
        (['high', 'low'], [[0.0, 1.0]])
        """
        return np.asarray(self.model_.predict_proba(X))

    @available_if(partial(_has, "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: FeaturesLike) -> Array:
        """Give the winner's margins. Before fitting, this exists only if every candidate has it.

        Parameters
        ----------
        X : array-like, table or list of str
            Features like those that it was fitted to.

        Returns
        -------
        numpy.ndarray
            A column for each of `classes_` or, with two classes, one value a row that is positive for the second.

        Examples
        --------
        >>> from heldout import Tuned
        >>> X, y = [[row] for row in range(20)], ["low"] * 10 + ["high"] * 10
        >>> tuned = Tuned(["ridge", "svm"]).fit(X, y)
        >>> (tuned.decision_function([[2], [17]]) > 0).tolist()
        [True, False]
        """
        return np.asarray(self.model_.decision_function(X))

    def score(self, X: FeaturesLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Give the winner's own score, whatever `metric` it was chosen by.

        Parameters
        ----------
        X : array-like, table or list of str
            Features like those that it was fitted to.
        y : array-like
            Their true target.
        sample_weight : array-like, optional
            How much each row counts.

        Returns
        -------
        float
            For scikit-learn's models, the accuracy of a classifier or the R² of a regressor.

        Examples
        --------
        >>> from heldout import Tuned
        >>> X, y = [[row] for row in range(20)], ["low"] * 10 + ["high"] * 10
        >>> tuned = Tuned(["baseline", "tree"]).fit(X, y)
        >>> tuned.score([[2], [17]], ["low", "low"])
        0.5
        """
        return float(self.model_.score(X, y, sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = any(map(is_pairwise, parts(self)))
        if hasattr(self, "model_"):
            tags.estimator_type = "classifier" if hasattr(self, "classes_") else "regressor"
        else:
            tags.estimator_type = common_type(named_models(self.models))
        if tags.estimator_type == "classifier":
            tags.classifier_tags = ClassifierTags()
        elif tags.estimator_type == "regressor":
            tags.regressor_tags = RegressorTags()
        return tags
