"""A model that picks among candidates inside its training set."""

from __future__ import annotations

from typing import Self, get_args

from numpy.typing import ArrayLike

from heldout.data.sample import RowOptions
from heldout.errors import require_choice
from heldout.fitting.dataset import Dataset, FitRequest
from heldout.fitting.features import as_features
from heldout.fitting.final import final_model
from heldout.fitting.fitter import Choosing, Fitter, Run
from heldout.fitting.models import Candidates, named_models
from heldout.fitting.options import FitOptions
from heldout.fitting.params import FitParams
from heldout.fitting.problem import make_problem
from heldout.fitting.rows import Rows
from heldout.fitting.wrapper import Wrapper, given
from heldout.hints import CrossValidation, FeaturesLike, Models, PerRow, Racing, Rule
from heldout.metrics.names import MetricLike
from heldout.plans.splits import ALL_ROWS, Splits


class Tuned(Wrapper):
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
        The plan within the training rows. As a model of its own in `evaluate` or `select`, "auto" takes the other
        outer folds, or the earlier windows, so that folds share their fits. Elsewhere it is five folds, three above
        20,000 rows, or three rolling windows.
    rule : {"best", "one-se"}, default "best"
        "one-se" takes the first candidate within one standard error of the best.
    random_state : int, optional
        Seeds the folds, and the candidates that have no seed. By default it is the fold's seed under `evaluate` and
        `select`, and 0 elsewhere.
    race : bool or "auto", default "auto"
        Whether to stop fitting the candidates that can no longer win, as in `select`.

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

    race: Racing = "auto"  # for those that 0.1.0 saved

    def __init__(
        self,
        models: Models,
        metric: MetricLike | None = None,
        cv: CrossValidation = "auto",
        rule: Rule = "best",
        random_state: int | None = None,
        race: Racing = "auto",
    ) -> None:
        self.models = models
        self.metric = metric
        self.cv = cv
        self.rule = rule
        self.random_state = random_state
        self.race = race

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
        **params : object
            Keywords for each candidate's `fit`. Those with a value a row are cut to each fold.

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
            request = FitRequest(X, y, RowOptions(sample_weight, groups, time=time), params=params)
            models, dataset = make_problem(self.models, request, self.metric)
        else:
            params |= given(sample_weight=sample_weight, groups=groups, time=time)
            models, sample = named_models(self.models), context.as_sample(y)
            dataset = Dataset(as_features(X), sample, params=dict.fromkeys(models, FitParams.of(params, len(sample))))
            options = FitOptions(options.seed, n_jobs=1, shortcuts=context.shortcuts)
        winner = None if context is None else context.winner
        fitter = Fitter.of(models if winner is None else {winner: models[winner]}, dataset, options)
        whole = Splits.whole(len(dataset.sample))
        run = Run(fitter, fitter.job(whole), [ALL_ROWS], self.cv)
        self.chosen_ = winner or run.winners([ALL_ROWS], Choosing(self.metric, self.rule, self.race)).by_fold[ALL_ROWS]
        self.model_ = final_model(fitter, self.chosen_, whole).model
        return self

    def _candidates(self) -> Candidates:
        return named_models(self.models)
