"""Boosting that stops once rows from its own training set no longer improve."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array
from heldout.data.sample import RowOptions
from heldout.errors import InputError
from heldout.fitting.binding import fit_bound, fit_transformed
from heldout.fitting.boosters import Part, most_rounds, stopper_of
from heldout.fitting.dataset import Dataset, FitRequest
from heldout.fitting.features import as_features, take_rows
from heldout.fitting.models import BuiltIn, Candidates, make_learner, named_models
from heldout.fitting.nesting import Estimator, final_step, is_a, is_estimator, is_sampler
from heldout.fitting.params import FitParams
from heldout.fitting.problem import make_problem
from heldout.fitting.recoding import Recoded
from heldout.fitting.rows import Rows, after_sampling
from heldout.fitting.wrapper import Wrapper, given
from heldout.hints import FeaturesLike, Model, PerRow
from heldout.plans.base import require_count, require_size

_ROUNDS_OF_THE_BUILT_IN = 2000


class EarlyStopped(Wrapper):
    """Boosting that sets some of its training rows aside, and adds trees until its loss on them stops falling.

    Under `evaluate` and `select`, those rows are whole groups, or the latest in time, and never test rows. Give the
    model more trees than it will need. It is not refitted to the rows that were set aside.

    Parameters
    ----------
    model : estimator or str
        A LightGBM, XGBoost, CatBoost or histogram gradient boosting estimator, a pipeline that ends in one, or the
        built-in "boosting", which then gets up to 2,000 rounds. A pipeline's earlier steps are fitted without the
        validation rows, and a sampler leaves those as they are.
    validation_size : float or int, default 0.15
        The share or number of training rows to set aside.
    patience : int, default 20
        How many rounds may pass without a gain.
    random_state : int, optional
        Seeds the split. By default it is the fold's seed under `evaluate` and `select`, and 0 elsewhere.

    Attributes
    ----------
    model_ : estimator
        The fitted model.
    n_rounds_ : int
        The boosting rounds that it predicts with: those up to the best one or, for histogram boosting, all that ran.

    Examples
    --------
    >>> import heldout
    >>> from sklearn.ensemble import HistGradientBoostingClassifier
    >>> model = heldout.EarlyStopped(HistGradientBoostingClassifier(max_iter=5000), patience=5)
    >>> result = heldout.evaluate(model, "examples/sonar.csv", "Class", cv=3)
    >>> result.fit().n_rounds_ < 500
    True
    """

    def __init__(
        self, model: Model | str, validation_size: float = 0.15, patience: int = 20, random_state: int | None = None
    ) -> None:
        self.model = model
        self.validation_size = validation_size
        self.patience = patience
        self.random_state = random_state

    def fit(
        self,
        X: FeaturesLike,
        y: ArrayLike,
        sample_weight: PerRow | None = None,
        groups: PerRow | None = None,
        time: PerRow | None = None,
        context: Rows | None = None,
        **params: object,
    ) -> Self:
        """Set the validation rows aside, and fit to the others.

        Parameters
        ----------
        X : array-like, table or list of str
            The features.
        y : array-like
            The target.
        sample_weight : array-like, optional
            How much each row counts, in fitting and in the validation loss.
        groups : array-like, optional
            Each row's group. No group is split.
        time : array-like, optional
            Each row's time. The latest rows then validate.
        context : object, optional
            How `evaluate` and `select` hand over the last three. Leave it out.
        **params : object
            Keywords for the booster's own `fit`, such as `eval_metric`. Values by row are split with the rows.

        Returns
        -------
        EarlyStopped
            Itself, with `model_` and `n_rounds_` set.

        Examples
        --------
        >>> import heldout
        >>> X, y = [[row] for row in range(200)], [row // 100 for row in range(200)]
        >>> heldout.EarlyStopped("boosting").fit(X, y, groups=[row // 4 for row in range(200)]).predict([[9]]).tolist()
        [0]
        """
        require_size("validation_size", self.validation_size)
        require_count("patience", self.patience, 1)
        ((name, model),) = self._candidates().items()
        if context is None:
            request = FitRequest(X, y, RowOptions(sample_weight, groups, time=time))
            _, dataset = make_problem(self.model, request, None)
            weight = dataset.sample.weight
            context = Rows.of(dataset.sample, None if weight is None else weight / weight.mean(), 0, shortcuts=True)
        else:
            params |= given(sample_weight=sample_weight, groups=groups, time=time)
            dataset = Dataset(as_features(X), context.as_sample(y))
        rows = replace(context, seed=self.random_state or 0)
        learner = make_learner(name, model, dataset, for_new_data=True)
        estimator = learner.fresh(rows.seed)
        stop = stopper_of(booster := final_step(estimator))
        classes, codes = np.unique(learner.y, return_inverse=True) if learner.needs_codes else (None, learner.y)
        fitting, validation = self._parts(rows, dataset, codes, params)
        fitting, validation = _through_earlier_steps(estimator, fitting, validation)
        self.n_rounds_ = stop(booster, fitting, validation, self.patience)
        if self.n_rounds_ >= most_rounds(booster):
            warnings.warn(f"It was still improving after its {self.n_rounds_:,} rounds. Allow it more.", stacklevel=2)
        self.model_ = estimator if classes is None else Recoded.already_fitted(estimator, classes)
        return self

    def _parts(self, rows: Rows, dataset: Dataset, y: Array, params: dict[str, object]) -> tuple[Part, Part]:
        share = self.validation_size / len(rows) if self.validation_size >= 1 else float(self.validation_size)
        if share >= 1:
            raise InputError(
                f"validation_size is {self.validation_size:,}, but there are only {len(rows):,} training rows"
            )
        ((train, validation),) = rows.folds(share)
        if dataset.sample.task.is_categorical:  # a class must be learnt before it can be validated
            is_new = ~np.isin(y[validation], y[train])
            train, validation = np.union1d(train, validation[is_new]), validation[~is_new]
        if not len(validation):
            raise InputError("the validation rows hold none of the classes of the other training rows")
        keywords = FitParams.of({name.rpartition("__")[2]: value for name, value in params.items()}, len(rows))
        first, second = (
            Part(take_rows(dataset.X, part), y[part], rows[part], keywords.for_rows(part))
            for part in (train, validation)
        )
        return first, second

    def _candidates(self) -> Candidates:
        ((name, model),) = named_models([self.model]).items()
        if isinstance(model, BuiltIn) and model.name == "boosting":
            model = replace(model, parameters={"max_iter": _ROUNDS_OF_THE_BUILT_IN} | model.parameters)
        return {name: model}


def _through_earlier_steps(estimator: Estimator, fitting: Part, validation: Part) -> tuple[Part, Part]:
    """Fits a pipeline's steps before the last, and gives what reaches the last."""
    if not is_a(estimator, "Pipeline"):
        return fitting, validation
    *earlier, last = (step for _, step in estimator.steps)
    for step in filter(is_estimator, earlier):
        if is_sampler(step):
            fitting = _resampled(step, fitting)
            continue
        fitting = replace(fitting, X=fit_transformed(step, fitting.X, fitting.y, fitting.rows))
        validation = replace(validation, X=step.transform(validation.X))
    return _through_earlier_steps(last, fitting, validation)


def _resampled(sampler: Estimator, part: Part) -> Part:
    if FitParams.of(part.params, len(part.y)).per_row:
        raise InputError(f"params with a value a row cannot follow the rows that {type(sampler).__name__} makes")
    X, y = fit_bound(sampler, part.X, part.y, part.rows, "fit_resample")
    return replace(part, X=X, y=y, rows=after_sampling(sampler, part.rows, (part.X, part.y), (X, y)))
