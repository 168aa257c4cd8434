"""The Evaluation: what `evaluate`, `score` and `from_confusion` return."""

import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, get_args

from heldout.analysis import curves, tables
from heldout.analysis.checks import run_checks, warn_of_leaks
from heldout.analysis.comparisons import (
    COLUMNS,
    checked_margin,
    compare_subsets,
    pair_rows,
)
from heldout.analysis.leaderboard import leaderboard
from heldout.analysis.saving import save_study
from heldout.check import Check
from heldout.errors import InputError, require_choice
from heldout.estimate import Comparison, Estimate
from heldout.hints import FilePath, Json, Label
from heldout.inference.differences import TestName
from heldout.inference.estimates import estimates
from heldout.inference.intervals import IntervalName
from heldout.inference.settings import Settings
from heldout.inputs import guarding
from heldout.metrics.names import MetricLike
from heldout.metrics.rates_kind import at_prevalence
from heldout.plans.base import require_count
from heldout.report.methods import methods_of
from heldout.report.page import evaluation_views
from heldout.report.plots.kinds import PLOTS, drawn
from heldout.report.plots.registry import PlotRequest
from heldout.report.views import Views
from heldout.results.diagnosing import Diagnosing
from heldout.results.frames import frame, stacked

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from sklearn.base import BaseEstimator

PlotName = Literal[
    "confusion",
    "roc",
    "pr",
    "calibration",
    "threshold",
    "net_benefit",
    "predicted",
    "residuals",
    "forest",
    "leaderboard",
    "splits",
    "gap",
    "gaps",
    "pooled",
    "slices",
    "worst",
    "importance",
    "learning_curve",
]


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation(Diagnosing):
    """Held-out predictions, from which any estimate, comparison or curve is computed on demand.

    `evaluate`, `score`, `from_confusion` and `load` return it: do not construct one. Print it for a summary.
    Its methods that give numbers warn with `LeakWarning` if a check found that the answers may have reached the
    models.

    Attributes
    ----------
    task : str
        The kind of problem, such as "binary", "multiclass" or "regression".
    n : int
        The number of rows.
    classes : list
        The classes, in the order of the confusion matrix. It is empty for regression.
    positive : str, int, float or None
        The positive class. None unless there are two classes.
    models : list of str
        The models' names.
    plan : dict
        How rows were held out and, if the plan was chosen automatically, why.
    shortcuts : dict of str to list of str
        For each model that had any, the exact shortcuts that stood in for refitting.
    notes : list of str
        What happened on the way, such as dropped rows or a model's warnings.
    predictions : pandas.DataFrame
        Every held-out prediction.
    checks : list of Check
        What may mislead in this evaluation.

    Notes
    -----
    `study` and `views` are heldout's own, and are not stable: they may change in any release.

    Examples
    --------
    >>> import heldout
    >>> result = heldout.evaluate(["baseline", "lda"], "examples/sonar.csv", "Class", cv=5)
    >>> result.task, result.n, result.classes, result.models
    ('binary', 208, ['M', 'R'], ['baseline', 'lda'])
    >>> print(result.estimate("accuracy", "lda"))
    0.697 (95% CI 0.611 to 0.772)
    >>> result.compare("lda", "baseline").verdict
    'better'
    """

    @property
    def task(self) -> str:
        """The kind of problem, such as "binary", "multiclass" or "regression"."""
        return self.study.task.name

    @property
    def n(self) -> int:
        """The number of rows, without any that were dropped. A row counts once, however often it was tested."""
        return self.study.overview.n_rows

    @property
    def classes(self) -> list[Label]:
        """The classes, in the order of the confusion matrix. Regression has none."""
        return list(self.study.task.classes)

    @property
    def positive(self) -> Label | None:
        """The positive class. None unless there are two classes."""
        return self.study.task.positive_class

    @property
    def models(self) -> list[str]:
        """The models' names, as `estimate`, `compare` and the other methods take them."""
        return list(self.study.models)

    @property
    def plan(self) -> Json:
        """How rows were held out and, if the plan was chosen automatically, why.

        It is a dict of plain data, with the plan's "name", its "description" in words, the "reason" and its
        settings.

        Examples
        --------
        >>> import heldout
        >>> heldout.evaluate("lda", "examples/sonar.csv", "Class", cv=5).plan["description"]
        'stratified 5-fold cross-validation'
        """
        return copy.deepcopy(self.study.resampling.plan.to_dict())

    @property
    def shortcuts(self) -> dict[str, list[str]]:
        """For each model that had any, the exact shortcuts that stood in for refitting."""
        return dict(self.plan.get("shortcuts", {}))

    @property
    def notes(self) -> list[str]:
        """What happened on the way, such as dropped rows or a model's warnings."""
        return list(self.study.provenance.notes)

    def estimate(
        self,
        metric: MetricLike | None,
        model: str | None = None,
        *,
        label: Label | None = None,
        segment: Label | None = None,
        prevalence: float | None = None,
        interval: IntervalName = "auto",
        n_resamples: int = 2000,
    ) -> Estimate:
        """Any metric that the predictions support, with its confidence interval.

        Parameters
        ----------
        metric : str, callable or None
            A name such as "recall", "f2" or "f1_macro" (see `heldout.metrics`), or a function of the truth and
            the predictions. It need not be among those that the result shows. None is the leading metric.
        model : str, optional
            The model's name. It may be left out if there is only one.
        label : str, int or float, optional
            A class to measure against the rest. By default a metric of one class is that of the positive class
            or, beyond two classes, the macro average.
        segment : str, int or float, optional
            One of the segments that `by` made, to measure on its rows alone.
        prevalence : float, optional
            The share of positives where the model is to be used. A metric of labels, such as "ppv" or "npv", is then
            worked out for it from the recall and the specificity. The prevalence counts as known.
        interval : {"auto", "wilson", "exact", "delong", "bootstrap", "bca", "corrected-t", "none"}, default "auto"
            "auto" takes the metric's own interval, which allows for groups, weights and refitting. "wilson" and
            "exact" (Clopper-Pearson), for proportions, and "delong", for the AUC, need one test set of
            independent, equally weighted rows. "bootstrap" (percentile) and "bca" need one test set, and
            "corrected-t" (Nadeau and Bengio) several random folds. "none" gives the value alone.
        n_resamples : int, default 2000
            The number of resamples, if the interval is a bootstrap. At least 20.

        Returns
        -------
        Estimate
            The `value`, its interval from `low` to `high`, and the `method`. What is undefined is NaN, and
            `note` says why.

        Raises
        ------
        InputError
            If a name is unknown, the predictions cannot give the metric, or the interval does not fit the
            design.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.from_confusion([[25, 5, 2], [3, 32, 4], [1, 0, 15]], ["cat", "dog", "fox"])
        >>> print(result.estimate("accuracy"))
        0.828 (95% CI 0.735 to 0.893)
        >>> recall = result.estimate("recall", label="fox", interval="exact")  # 15 of 16
        >>> recall.value, round(recall.low, 3), round(recall.high, 3)
        (0.9375, 0.698, 0.998)
        """
        study = self.study
        measure, name = study.metric(metric), study.model(model)
        measure = measure if prevalence is None else at_prevalence(measure, prevalence)
        position = study.class_of(measure, label)
        study.require(measure, name, position)
        warn_of_leaks(study)
        by, settings = study.segment_position(segment), self._settings(n_resamples)
        if interval == "auto" and settings == study.settings:
            return study.estimates(measure, name, by, position)[0]
        return estimates(study.linearize(measure, name, by, position), settings, interval)[0]

    def compare(
        self,
        a: str,
        b: str,
        metric: MetricLike | None = None,
        *,
        test: TestName = "auto",
        margin: float = 0.0,
        segment: Label | None = None,
        n_resamples: int = 2000,
    ) -> Comparison:
        """Model a minus model b on the same rows, with a paired interval and test.

        The p-value is not adjusted for other comparisons. For several pairs, use `comparisons`.

        Parameters
        ----------
        a : str
            The name of the model that the verdict is about.
        b : str
            The name of the model that it is compared with.
        metric : str or callable, optional
            A metric's name, or a function of the truth and the predictions. By default the leading metric.
        test : {"auto", "mcnemar", "delong", "corrected-t", "permutation"}, default "auto"
            "auto" takes the metric's own paired test, which allows for groups, weights and refitting. "mcnemar"
            (exact, for accuracy, recall and the like) and "delong" (for the AUC of two classes) need one test
            set of independent, equally weighted rows. "permutation" needs one test set, and "corrected-t"
            (Nadeau and Bengio) several random folds.
        margin : float, default 0.0
            The largest difference that does not matter, in the metric's units. If it is above 0 and the whole
            interval lies within ±margin, the verdict is "equivalent".
        segment : str, int or float, optional
            One of the segments that `by` made, to compare on its rows alone.
        n_resamples : int, default 2000
            The number of resamples, if the test is a bootstrap or a permutation test. At least 20.

        Returns
        -------
        Comparison
            The `difference` with its interval, the two-sided `p_value`, and the `verdict` on a: "better",
            "worse", "equivalent" or "inconclusive".

        Raises
        ------
        InputError
            If a name is unknown, either model cannot give the metric, or the test does not fit the design.

        Examples
        --------
        >>> import heldout
        >>> models = {"new": [1, 1, 0, 0, 1] * 20, "old": [1, 0, 0, 0, 1] * 20}
        >>> result = heldout.score([1, 1, 0, 0, 0] * 20, models)
        >>> print(result.compare("new", "old", "accuracy"))
        new is better than old on accuracy: difference 0.200 (95% CI 0.133 to 0.289), p < 0.001
        >>> result.compare("new", "old", "accuracy", margin=0.3).verdict
        'equivalent'
        """
        study = self.study
        measure, a, b = study.metric(metric), study.model(a), study.model(b)
        study.require(measure, a)
        study.require(measure, b)
        warn_of_leaks(study)
        by, margin = study.segment_position(segment), checked_margin(margin)
        return compare_subsets(study, a, b, measure, by, self._settings(n_resamples), test, margin)[0]

    def comparisons(
        self,
        metric: MetricLike | None = None,
        *,
        by: Literal["segment"] | None = None,
        test: TestName = "auto",
        margin: float = 0.0,
        all_pairs: bool = False,
    ) -> "pd.DataFrame":
        """Compare the pairs of models, with Holm's correction across the table.

        Beyond eight models, the table has the best against each other one, and is still corrected for all
        pairs. Models that cannot give the metric are left out.

        Parameters
        ----------
        metric : str or callable, optional
            A metric's name, or a function of the truth and the predictions. By default the leading metric.
        by : {"segment"}, optional
            "segment" compares each pair within each segment. By default, on all rows.
        test : {"auto", "mcnemar", "delong", "corrected-t", "permutation"}, default "auto"
            "auto" takes the metric's own paired test, which allows for groups, weights and refitting. "mcnemar"
            (exact, for accuracy, recall and the like) and "delong" (for the AUC of two classes) need one test
            set of independent, equally weighted rows. "permutation" needs one test set, and "corrected-t"
            (Nadeau and Bengio) several random folds.
        margin : float, default 0.0
            The largest difference that does not matter, in the metric's units. If it is above 0 and the whole
            interval lies within ±margin, the verdict is "equivalent".
        all_pairs : bool, default False
            True lists every pair, however many models there are.

        Returns
        -------
        pandas.DataFrame
            One row a comparison, with the columns a, b, metric, segment, value (a minus b), low, high, p_value,
            p_adjusted, method and verdict. The verdict is "better" or "worse" only where p_adjusted is
            significant. The intervals are not adjusted.

        Raises
        ------
        InputError
            If there is only one model, there are no segments to compare in, or the test does not fit the
            design.

        Examples
        --------
        >>> import heldout
        >>> models = {"new": [1, 1, 0, 0, 1] * 20, "old": [1, 0, 0, 0, 1] * 20}
        >>> result = heldout.score([1, 1, 0, 0, 0] * 20, models)
        >>> result.comparisons("accuracy")[["a", "b", "value", "verdict"]]
             a    b  value verdict
        0  new  old    0.2  better
        """
        require_choice("table of comparisons", by, (None, "segment"))
        if len(self.models) < 2:
            raise InputError(
                "comparisons() compares models with each other, and there is only one. "
                'For its own result in each segment, use table(by="segment").'
            )
        warn_of_leaks(self.study)
        measure, margin = self.study.metric(metric), checked_margin(margin)
        self.study.require_of_any(measure)
        table = pair_rows(self.study, measure, by, test=test, margin=margin, all_pairs=all_pairs)
        return frame([row[: len(COLUMNS)] for row in table], None, COLUMNS)

    def leaderboard(self, metric: MetricLike | None = None) -> "pd.DataFrame":
        """The models, best first, with the ranks that each may really have.

        Parameters
        ----------
        metric : str or callable, optional
            A metric's name, or a function of the truth and the predictions. By default the leading metric. Models
            that cannot give it are left out.

        Returns
        -------
        pandas.DataFrame
            The columns are model, value, low, high, rank, rank_low and rank_high. Rank 1 is the best, and equal
            values share a rank. The ranges come from the paired tests of all pairs, with Holm's correction, so they
            hold for all models at once. Each value's interval is for its model alone.

        Examples
        --------
        >>> import heldout
        >>> right = {"a": [1, 1, 1, 0] * 25, "b": [1, 1, 0, 1] * 24 + [0] * 4, "c": [1, 0, 0, 0] * 25}
        >>> heldout.measure(right).leaderboard()[["model", "value", "rank", "rank_low", "rank_high"]]
          model  value  rank  rank_low  rank_high
        0     a   0.75     1         1          2
        1     b   0.72     2         1          2
        2     c   0.25     3         3          3
        """
        warn_of_leaks(self.study)
        measure = self.study.metric(metric)
        self.study.require_of_any(measure)
        return frame([place.record for place in leaderboard(self.study, measure)])

    def table(self, by: tables.TableBy = None) -> "pd.DataFrame":
        """The estimates of every model on the metrics that the result shows, as a table.

        Parameters
        ----------
        by : {"class", "fold", "group", "run", "segment"}, optional
            Gives an estimate for each of these. "class" has the metrics that a class has for itself, such as
            recall. By default, on all rows.

        Returns
        -------
        pandas.DataFrame
            One row an estimate, with the columns model, metric, label, segment, value, low, high, level,
            method, n and note. A table by fold also has repeat and fold, and one by group or run has that column.

        Raises
        ------
        InputError
            If the result has no classes, folds, groups, runs or segments to divide by.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.score([1, 1, 0, 0], [1, 0, 0, 0], metrics=["accuracy", "recall"])
        >>> result.table()[["metric", "value"]]
             metric  value
        0  accuracy   0.75
        1    recall   0.50
        >>> result.table(by="class")[["metric", "label", "value"]]
           metric  label  value
        0  recall      0    1.0
        1  recall      1    0.5
        """
        warn_of_leaks(self.study)
        return frame(tables.estimate_records(self.study, by))

    def confusion(self, model: str | None = None) -> "pd.DataFrame":
        """The confusion matrix, with the truth as the index and the prediction as the columns.

        Parameters
        ----------
        model : str, optional
            The model's name. It may be left out if there is only one.

        Returns
        -------
        pandas.DataFrame
            Counts, in the order of `classes`. They are means over repeats, and sums of weights if there are
            weights, so they need not be whole.

        Raises
        ------
        InputError
            If the model has no predicted classes, or there are over 10,000 classes.

        Examples
        --------
        >>> import heldout
        >>> heldout.score(["no", "no", "yes", "yes"], ["no", "no", "no", "yes"]).confusion()
        prediction  no  yes
        truth
        no           2    0
        yes          1    1
        """
        warn_of_leaks(self.study)
        counts = tables.confusion_counts(self.study, self.study.model(model))
        matrix = frame(counts, self.classes, self.classes)
        return matrix.rename_axis(index="truth", columns="prediction")

    def curve(self, kind: curves.CurveName, model: str | None = None) -> "pd.DataFrame":
        """The points of a curve, pooled over folds and repeats. `plot` draws them.

        Parameters
        ----------
        kind : {"roc", "pr", "calibration", "smooth_calibration", "threshold", "net_benefit"}
            The curve. Those of calibration and "net_benefit" need probabilities, and the others any scores.
        model : str, optional
            The model's name. By default, every model that has the scores for it.

        Returns
        -------
        pandas.DataFrame
            One row a point. The columns model and label say whose it is: the positive class's or, beyond two
            classes, each class's against the rest. The other columns are, for each kind:

            - "roc": threshold, fpr, tpr, and the pointwise band tpr_low and tpr_high.
            - "pr": threshold, recall and precision.
            - "calibration": bin_low and bin_high of each tenth that has rows, n, the mean predicted
              probability, and the observed share with its interval from low to high.
            - "smooth_calibration": predicted, over the range of the predictions, and the observed share by a
              spline, with its pointwise band from low to high.
            - "threshold": threshold, tp, fp, fn, tn, accuracy, precision, recall, specificity, npv, f1, mcc
              and youden.
            - "net_benefit": threshold, net_benefit, treat_all, treat_none, and the pointwise band low and high.

        Raises
        ------
        InputError
            If the model, or every model, lacks the scores that the curve needs.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.score([1, 1, 0, 0], y_score=[0.9, 0.4, 0.6, 0.1])
        >>> result.curve("roc")[["threshold", "fpr", "tpr"]]
           threshold  fpr  tpr
        0        inf  0.0  0.0
        1        0.9  0.0  0.5
        2        0.6  0.5  0.5
        3        0.4  0.5  1.0
        4        0.1  1.0  1.0
        """
        study, classes, needed = self.study, self.classes, curves.needed_metric(kind)
        models = study.models_with(needed) if model is None else [study.model(model)]
        study.require(needed, (models or study.models)[0])
        warn_of_leaks(study)
        parts = (
            curves.curve_columns(study, kind, name, at) | {"model": name, "label": classes[at]}
            for name in models
            for at in curves.curve_classes(study)
        )
        return stacked(parts, copy=False)

    @property
    def predictions(self) -> "pd.DataFrame":
        """Every held-out prediction, as a pandas frame with one row for each model's prediction of a row.

        The columns are row (its position in the data, from 0), model, repeat, fold, y_true and y_pred. Scores are
        in y_score, or in a column score_<class> for each class. Values from `measure` are in value, or in a column
        value_<metric> for each, and a query has the grades and ranks of its relevant documents. Then come run, item
        or query, group, segment and weight, if there are any. A result from partitions holds no single rows, and
        raises `InputError`.

        Examples
        --------
        >>> import heldout
        >>> heldout.score([1, 0], y_score=[0.9, 0.6]).predictions
           row  model  repeat  fold  y_true  y_pred  y_score
        0    0  model       0     0       1       1      0.9
        1    1  model       0     0       0       1      0.6
        """
        return stacked(tables.prediction_columns(self.study, model) for model in self.study.models)

    @property
    def checks(self) -> list[Check]:
        """What may mislead in this evaluation. Each has a stable `code` and a `message`.

        Examples
        --------
        >>> import heldout
        >>> [check.code for check in heldout.score([1, 1, 0, 0] * 25, [0, 0, 0, 0] * 25).checks]
        ['no-better-than-baseline']
        """
        return run_checks(self.study)

    def fit(self, model: str | None = None) -> "BaseEstimator":
        """Fit one of the models to all rows, to put it to use.

        A threshold, early stopping and tuning are applied as in each fold. A separate test table is left out, and a
        sliding window takes the latest rows. If you take the best of several models, its score here is optimistic:
        `select` gives the one to report.

        Parameters
        ----------
        model : str, optional
            The model's name. It may be left out if there is only one.

        Returns
        -------
        estimator
            Give its `predict` the feature columns only. With a threshold, it is scikit-learn's
            `FixedThresholdClassifier`, which has that as `threshold` and the model itself as `estimator_`.

        Raises
        ------
        InputError
            If the result holds no features and models, as one from `score` or `load`.

        Examples
        --------
        >>> import heldout
        >>> model = heldout.evaluate(["lda", "knn"], "examples/penguins.csv", "species", cv=3).fit("lda")
        >>> model.predict(heldout.read("examples/penguins.csv").head(2)).tolist()
        ['Adelie', 'Adelie']
        """
        if (training := self.study.training) is None:
            raise InputError("This result holds only predictions, and no features or models to fit. Run evaluate.")
        return training.final_model(self.study.model(model)).model

    def methods(self) -> str:
        """The methods for a paper, written from what really ran.

        Returns
        -------
        str
            A paragraph on the data, the models and the plan, one on the intervals, tests and software, and the
            references. It says which methods are heldout's own, and not published.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.evaluate(["lda", "knn"], "examples/sonar.csv", "Class", cv=5)
        >>> print(result.methods())  # doctest: +ELLIPSIS
        We evaluated 2 models ("lda" and "knn") in a binary classification task: to predict "Class" from 60 ...
        """
        return str(methods_of(self.study))

    def plot(
        self,
        kind: PlotName,
        *,
        ax: "Axes | None" = None,
        model: str | None = None,
        label: Label | None = None,
        metric: MetricLike | None = None,
    ) -> "Axes":
        """Draw one figure with Matplotlib.

        Parameters
        ----------
        kind : str
            What to draw:

            - "confusion": counts, shaded by their share of the row.
            - "roc": ROC curves with pointwise bands, and models without scores as points.
            - "pr": precision against recall.
            - "calibration": observed shares in ten bins of probability, with intervals.
            - "threshold": recall, precision, specificity and F1 against the threshold.
            - "net_benefit": the decision curve, beside treating all and treating none.
            - "predicted", "residuals": a regression's errors.
            - "forest": the models' estimates of one metric or, for one model, its metrics.
            - "leaderboard": the models' estimates, best first, with the ranks that each may have.
            - "splits": the training and test rows of the first 20 splits.
            - "gaps" (or "gap"), "pooled", "slices", "worst", "importance", "learning_curve": what the methods of
              those names give or, after `diagnose`, what that found.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default on a new figure.
        model : str, optional
            The one model to show. By default the best, or the best few where the plot has room.
        label : str, int or float, optional
            The class of a curve. By default the positive one or, beyond two classes, the seven hardest.
        metric : str or callable, optional
            The metric of the forest plot or of a diagnosis. By default the leading one, if there are several models.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on. Their `figure` can be saved.

        Raises
        ------
        InputError
            If a name is unknown, or the predictions cannot give this kind of plot.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.score("churned", y_score="score", data="examples/churn_new.csv")
        >>> result.plot("roc").figure.savefig("roc.png")
        """
        require_choice("plot", kind, dict.fromkeys([*get_args(PlotName), *PLOTS]))
        name = None if model is None else self.study.model(model)
        measure = None if metric is None else self.study.metric(metric)
        request = PlotRequest(self.study, name, self.study.class_position(label), measure)
        return drawn(PLOTS[kind](request), ax)

    def save(self, path: FilePath) -> None:
        """Write the predictions and settings to one file, which `heldout.load` opens.

        The file holds each row's truth, predictions, group, segment and weight. It holds no features, models or
        code, so a metric of your own is left out. It is written whole or not at all.

        Parameters
        ----------
        path : str or path-like
            Where to write, such as "result.heldout".

        Raises
        ------
        InputError
            If the path is one of the result's inputs or holds a table of data, or the result comes from
            partitions.

        Examples
        --------
        >>> import heldout
        >>> heldout.score([1, 1, 0, 0], [1, 0, 0, 0]).save("result.heldout")
        >>> heldout.load("result.heldout").estimate("recall").value
        0.5
        """
        with guarding(self._inputs):
            save_study(self.study, path)

    @property
    def views(self) -> Views:
        return evaluation_views(self.study)

    def _settings(self, n_resamples: int) -> Settings:
        require_count("n_resamples", n_resamples, 20)
        return replace(self.study.settings, n_resamples=n_resamples)
