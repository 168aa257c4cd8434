"""The methods of an Evaluation that say why: where a model fails, and what would help."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from heldout.analysis.checks import warn_of_leaks
from heldout.analysis.diagnosis.importance import importances
from heldout.analysis.diagnosis.learning import learning_curve
from heldout.analysis.diagnosis.parts import diagnosed, diagnosis_request
from heldout.analysis.diagnosis.segments import pooled, segment_gaps
from heldout.analysis.diagnosis.slices import slice_metric, weak_slices
from heldout.analysis.diagnosis.worst import worst_rows
from heldout.analysis.study import Study
from heldout.hints import DiagnosisPart, FeatureSets, GapScale, Label
from heldout.inputs import guarding
from heldout.metrics.base import Metric
from heldout.metrics.names import MetricLike
from heldout.report.diagnosis import SLICE_COLUMNS, curve_records, importance_records, slice_records
from heldout.report.diagnosis_words import learning_sentence
from heldout.results.base import Reported
from heldout.results.frames import frame
from heldout.segment_estimates import Gap, Pooled

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Diagnosing(Reported):
    study: Study

    def gap(
        self,
        metric: MetricLike | None,
        a: Label,
        b: Label,
        model: str | None = None,
        scale: GapScale = "difference",
        *,
        label: Label | None = None,
    ) -> Gap:
        """Segment a against segment b, with an interval and a test that allow for groups that lie in both.

        The p-value is not adjusted for other gaps. For all pairs, use `gaps`.

        Parameters
        ----------
        metric : str, callable or None
            A name such as "recall" or "selection_rate", or a function of the truth and the predictions. None is the
            leading metric.
        a : str, int or float
            The segment that the verdict is about: one of those that `by` made.
        b : str, int or float
            The segment that it is compared with.
        model : str, optional
            The model's name. It may be left out if there is only one.
        scale : {"difference", "ratio"}, default "difference"
            "ratio" gives a over b, for a metric that is never negative.
        label : str, int or float, optional
            A class to measure against the rest, as in `estimate`.

        Returns
        -------
        Gap
            A `Comparison`, whose `difference` is a minus b, or a over b.

        Raises
        ------
        InputError
            If there are no segments, a name is unknown, or the predictions cannot give the metric.

        Examples
        --------
        >>> import heldout
        >>> sex = ["f"] * 100 + ["m"] * 100
        >>> result = heldout.score([1, 0] * 100, [1] * 30 + [0] * 70 + [1] * 60 + [0] * 40, by=sex)
        >>> print(result.gap("selection_rate", "f", "m", scale="ratio").difference)
        0.500 (95% CI 0.355 to 0.696)
        """
        study, (measure, name) = self.study, self._asked(metric, model)
        warn_of_leaks(study)
        pair = study.segment_named(a), study.segment_named(b)
        return segment_gaps(study, measure, name, scale, pair, study.class_of(measure, label)).gap(0)

    def gaps(
        self,
        metric: MetricLike | None = None,
        model: str | None = None,
        scale: GapScale = "difference",
        *,
        label: Label | None = None,
    ) -> "pd.DataFrame":
        """The gap of each pair of segments, with Holm's correction across the table.

        Parameters
        ----------
        metric : str or callable, optional
            A metric's name, or a function of the truth and the predictions. By default the leading metric.
        model : str, optional
            The model's name. It may be left out if there is only one.
        scale : {"difference", "ratio"}, default "difference"
            "ratio" gives a over b, for a metric that is never negative.
        label : str, int or float, optional
            A class to measure against the rest, as in `estimate`.

        Returns
        -------
        pandas.DataFrame
            One row a pair, with the columns a, b, metric, scale, value, low, high, p_value, p_adjusted, method and
            verdict. The verdict is "better" or "worse" only where p_adjusted is significant. The intervals are not
            adjusted.

        Raises
        ------
        InputError
            If there are fewer than two segments or over 2,000, or the predictions cannot give the metric.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.score([1] * 200, [1] * 90 + [0] * 40 + [1] * 70, by=["f"] * 100 + ["m"] * 100)
        >>> result.gaps("recall")[["a", "b", "value", "verdict"]]
           a  b  value verdict
        0  f  m    0.2  better
        """
        study, (measure, name) = self.study, self._asked(metric, model)
        warn_of_leaks(study)
        return frame(segment_gaps(study, measure, name, scale, label=study.class_of(measure, label)).columns)

    def pooled(self, metric: MetricLike | None = None, model: str | None = None) -> Pooled:
        """The value in a typical segment, and the range for a new one, by random effects.

        It suits segments that are a draw from many, such as hospitals. With `cv="segments"`, each is tested by a
        model that never saw it.

        Parameters
        ----------
        metric : str or callable, optional
            A metric's name, or a function of the truth and the predictions. By default the leading metric.
        model : str, optional
            The model's name. It may be left out if there is only one.

        Returns
        -------
        Pooled
            An `Estimate` that also has `tau2`, on its `scale`, and `prediction_low` and `prediction_high`.

        Raises
        ------
        InputError
            If the metric is defined in fewer than two segments, or the predictions cannot give it.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.score("churned", y_score="score", data="examples/churn_new.csv", by="region")
        >>> pooled = result.pooled("accuracy")
        >>> pooled.prediction_low < pooled.low < pooled.value < pooled.high < pooled.prediction_high
        True
        """
        asked = self._asked(metric, model)
        warn_of_leaks(self.study)
        return pooled(self.study, *asked)

    def slices(
        self, metric: MetricLike | None = None, model: str | None = None, *, columns: str | Sequence[str] | None = None
    ) -> "pd.DataFrame":
        """Where the model fails: slices of one or two conditions, in which it does worse than on the other rows.

        They are searched for on half of the rows or groups, and only those that the other half confirms are listed.

        Parameters
        ----------
        metric : str or callable, optional
            A metric's name, or a function of the truth and the predictions. By default the leading metric or, for
            classes when no `metrics` were named, accuracy.
        model : str, optional
            The model's name. It may be left out if there is only one.
        columns : str or list of str, optional
            The columns to search. By default the features with any dropped columns or, after `score` and `measure`,
            the table's other columns, and the segments.

        Returns
        -------
        pandas.DataFrame
            One row a slice, and often none: slice in words, n for its rows, and value, low, high and p_adjusted
            from the n_confirming of them that the search did not see. rest is the value outside it, and metric its
            name.

        Raises
        ------
        InputError
            If there are too few rows or no columns to search, as in a loaded result.

        Examples
        --------
        >>> import heldout
        >>> table = {"shop": ["P", "Q", "R", "S"] * 100, "sold": [1] * 400, "guess": [1, 1, 0, 1] * 100}
        >>> heldout.score("sold", "guess", data=table).slices()[["slice", "n", "value"]]
              slice    n  value
        0  shop = R  100    0.0
        """
        name = self.study.model(model)
        asked = self._asked(slice_metric(self.study, name) if metric is None else metric, name)
        warn_of_leaks(self.study)
        found = weak_slices(self.study, *asked, [columns] if isinstance(columns, str) else columns)
        return frame(slice_records(found), None, SLICE_COLUMNS)

    def worst(self, n: int = 20, model: str | None = None) -> "pd.DataFrame":
        """The rows with the largest loss, which is where wrong labels and odd cases show.

        Parameters
        ----------
        n : int, default 20
            How many rows.
        model : str, optional
            The model's name. It may be left out if there is only one.

        Returns
        -------
        pandas.DataFrame
            The worst first: row, loss, the columns of `predictions`, and the features or the table's other columns
            if they are at hand. The loss is the log loss of probabilities, the error of labels, the absolute error
            of numbers, or else the shortfall in the leading metric. It is a mean over any repeats.

        Raises
        ------
        InputError
            If the result comes from partitions.

        Examples
        --------
        >>> import heldout
        >>> heldout.score([1.5, 2.0, 9.0], [1.0, 2.0, 3.0]).worst(2)
           row  loss  y_true  y_pred
        0    2   6.0     9.0     3.0
        1    0   0.5     1.5     1.0
        """
        return frame(worst_rows(self.study, self.study.model(model), n))

    def importance(
        self,
        metric: MetricLike | None = None,
        model: str | None = None,
        *,
        features: FeatureSets | None = None,
        n_repeats: int | None = None,
        segment: Label | None = None,
    ) -> "pd.DataFrame":
        """What the model relies on: how much worse it does on held-out rows when a column of `X` is shuffled.

        Each fold's model is fitted once more. A column is permuted before any encoding, so it counts whole.

        Parameters
        ----------
        metric : str or callable, optional
            A metric's name, or a function of the truth and the predictions. By default the leading metric.
        model : str, optional
            The model's name. It may be left out if there is only one.
        features : list or mapping, optional
            The columns to permute, by name or position. A mapping from a name to a list permutes those columns
            together, as correlated ones should be. By default each column, with those of an array named x0, x1 and
            so on.
        n_repeats : int, optional
            Permutations in each repeat of the plan. By default five in all, two beyond 1,000 rows and one beyond
            20,000. The interval allows for their number.
        segment : str, int or float, optional
            One of the segments that `by` made, to measure on its rows alone.

        Returns
        -------
        pandas.DataFrame
            The largest first: feature, value, low, high and note. A value above 0 is a loss, whichever way the
            metric runs. The note names correlated columns, which can hide each other.

        Raises
        ------
        InputError
            If the result holds no features and models, as one from `score` or `load`, or `X` has no columns.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.evaluate("ridge", "examples/concrete.csv", "compressive_strength", cv=5)
        >>> result.importance().feature[0]
        'cement'
        >>> result.importance(features={"stone": ["coarse_aggregate", "fine_aggregate"]}).feature.tolist()
        ['stone']
        """
        asked, position = self._asked(metric, model), self.study.segment_position(segment)
        warn_of_leaks(self.study)
        return frame(importance_records(importances(self.study, *asked, features, n_repeats, position)))

    def learning_curve(
        self,
        metric: MetricLike | None = None,
        model: str | None = None,
        *,
        sizes: Sequence[float] | None = None,
        segment: Label | None = None,
    ) -> "pd.DataFrame":
        """Whether more rows would help: the held-out value after fits to parts of each training set.

        Groups stay whole, and classes in proportion. With a time, a part has the latest rows.

        Parameters
        ----------
        metric : str or callable, optional
            A metric's name, or a function of the truth and the predictions. By default the leading metric.
        model : str, optional
            The model's name. It may be left out if there is only one.
        sizes : sequence of float or int, optional
            Shares of each training set, or numbers of rows. By default 0.1, 0.25, 0.5 and 0.75. The whole is always
            the last point.
        segment : str, int or float, optional
            One of the segments that `by` made, to measure on its rows alone.

        Returns
        -------
        pandas.DataFrame
            One row a size: n_train, the mean number of training rows, with value, low and high. Its
            `attrs["verdict"]` is a sentence on whether more rows still help, and `attrs["notes"]` names any size
            that could not be fitted.

        Raises
        ------
        InputError
            If the result holds no features and models, as one from `score` or `load`, or the model is `Fitted`.

        Examples
        --------
        >>> import heldout
        >>> curve = heldout.evaluate("knn", "examples/sonar.csv", "Class", cv=4).learning_curve(sizes=[0.25, 0.5])
        >>> curve.n_train.tolist()
        [39, 78, 156]
        """
        measure, name = self._asked(metric, model)
        warn_of_leaks(self.study)
        curve = learning_curve(self.study, measure, name, sizes, self.study.segment_position(segment))
        table = frame(curve_records(curve))
        table.attrs |= {"verdict": learning_sentence(curve, measure.name), "notes": curve.notes}
        return table

    def diagnose(
        self,
        metric: MetricLike | None = None,
        model: str | None = None,
        *,
        parts: DiagnosisPart | Sequence[DiagnosisPart] | None = None,
        scale: GapScale = "difference",
        features: FeatureSets | None = None,
        columns: str | Sequence[str] | None = None,
    ) -> Self:
        """The same result, with a diagnosis of one model in what it prints, reports and saves.

        Parameters
        ----------
        metric : str or callable, optional
            A metric's name, or a function of the truth and the predictions. By default the leading metric.
        model : str, optional
            The model's name. By default the best, which the output names.
        parts : str or list of str, optional
            Some of "gaps", "pooled", "slices", "worst", "importance" and "learning_curve". By default all that the
            result allows, with the reason for each that it does not, and "pooled" only from five segments.
        scale : {"difference", "ratio"}, default "difference"
            "ratio" gives a over b, for a metric that is never negative.
        features : list or mapping, optional
            As for `importance`.
        columns : str or list of str, optional
            As for `slices`.

        Returns
        -------
        Evaluation
            Each part is a plot and a sentence. `to_dict` has them under "diagnosis".

        Raises
        ------
        InputError
            If a name is unknown, or a part that was named cannot be made.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.evaluate("knn", "examples/concrete.csv", "compressive_strength", cv=5).diagnose()
        >>> result.to_dict()["diagnosis"]["sentences"]["learning_curve"]  # doctest: +ELLIPSIS
        'More training rows should still help: ...'
        """
        request = diagnosis_request(self.study, metric, model, parts, scale, features, columns)
        with guarding(self._inputs):
            return replace(self, study=self.study.with_diagnosis(diagnosed(self.study, request)))

    def _asked(self, metric: MetricLike | None, model: str | None) -> tuple[Metric, str]:
        measure, name = self.study.metric(metric), self.study.model(model)
        self.study.require(measure, name)
        return measure, name
