"""The Selection: what `select` returns."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from heldout.analysis.checks import warn_of_leaks
from heldout.analysis.saving import save_study
from heldout.analysis.selection import SelectionStudy
from heldout.arrays import Array
from heldout.check import Check
from heldout.errors import InputError, require_choice
from heldout.estimate import Estimate
from heldout.hints import DiagnosisPart, FeatureSets, FeaturesLike, FilePath, GapScale
from heldout.inputs import guarding
from heldout.metrics.names import MetricLike
from heldout.report.methods import selection_methods
from heldout.report.plots.kinds import drawn
from heldout.report.selection import fits_sentence, selection_forest, selection_verdict, selection_views
from heldout.report.views import Views
from heldout.results.base import Reported
from heldout.results.evaluation import Evaluation
from heldout.words import quoted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from sklearn.base import BaseEstimator


@dataclass(frozen=True, repr=False)
class Selection(Reported):
    """The model to use, and what it will really score.

    `select` returns it: do not construct one. Print it for a summary.

    Attributes
    ----------
    chosen : str
        The winner's name.
    model : estimator
        The winner, refitted to all rows or, with the method "holdout", to all but the test rows. Give its
        `predict` the feature columns only, or use `Selection.predict`.
    threshold : float or None
        The score from which `model` calls a row positive, if `select` was given a threshold or a rule.
    n_fits : int
        The fits of candidates on outer and inner folds, before any exact shortcut.
    n_fits_saved : int
        How many more it would have taken to fit every candidate anew on every inner fold.
    estimate : Estimate
        The winner's score, free of the optimism of having been picked. Report this one.
    naive : Estimate
        The winner's own score among the candidates, which is optimistic.
    candidates : Evaluation
        Every candidate on the same splits.
    wins : dict of str to int
        How often each candidate won, across outer folds or bootstrap resamples. "holdout" has a single win.
    evaluation : Evaluation or None
        The predictions behind `estimate`, for other metrics and curves. None with the method "bbc".
    metric : str
        The name of the metric that the choice was made by.
    method : {"nested", "holdout", "bbc"}
        Where `estimate` comes from.
    rule : {"best", "one-se"}
        How the winner was picked.
    checks : list of Check
        What may mislead in this selection.

    Notes
    -----
    `views` is heldout's own, and is not stable: it may change in any release.

    Examples
    --------
    >>> import heldout
    >>> selection = heldout.select(["baseline", "lda"], "examples/sonar.csv", "Class", cv=3)
    >>> selection.chosen, selection.metric, selection.wins
    ('lda', 'roc_auc', {'baseline': 0, 'lda': 3})
    >>> print(selection.estimate)
    0.806 (95% CI 0.695 to 0.890)
    """

    chosen: str
    model: BaseEstimator
    threshold: float | None
    n_fits: int
    n_fits_saved: int
    candidates: Evaluation
    wins: dict[str, int]
    evaluation: Evaluation | None
    metric: str
    method: str
    rule: str
    _study: SelectionStudy

    @property
    def estimate(self) -> Estimate:
        """The winner's score on `metric`, free of the optimism of having been picked. Report this one.

        It warns with `LeakWarning` if a check found that the answers may have reached the models.
        """
        warn_of_leaks(self._study.candidates)
        return self._study.estimate

    @property
    def naive(self) -> Estimate:
        """The winner's own score among the candidates. It is optimistic, and only for contrast with `estimate`."""
        warn_of_leaks(self._study.candidates)
        return self._study.naive

    @property
    def checks(self) -> list[Check]:
        """Leaks, which flatter every candidate, and what may mislead in the honest estimates."""
        return self._study.checks

    def predict(self, table: FeaturesLike) -> Array:
        """Predict new rows with `model`, and so with its threshold.

        Parameters
        ----------
        table : table, path or array-like
            A table or a file that has the feature columns, in any order and beside any others. If `X` had no column
            names, rows in the same form as `X`.

        Returns
        -------
        numpy.ndarray
            A class or a number for each row.

        Raises
        ------
        InputError
            If a feature is absent, or is of another kind than in the training rows.

        Examples
        --------
        >>> import heldout
        >>> selection = heldout.select("lda", "examples/penguins.csv", "species", cv=3)
        >>> selection.predict("examples/penguins.csv")[:2].tolist()
        ['Adelie', 'Adelie']
        """
        return self._study.choice.training.predicted(self.model.predict, table)

    def predict_proba(self, table: FeaturesLike) -> Array:
        """Give the probabilities that `model` has for new rows.

        Parameters
        ----------
        table : table, path or array-like
            As for `predict`.

        Returns
        -------
        numpy.ndarray
            A row for each row, and a column for each of `model.classes_`.

        Raises
        ------
        InputError
            If the model gives no probabilities, or a feature is absent or of another kind.

        Examples
        --------
        >>> import heldout
        >>> selection = heldout.select("lda", "examples/penguins.csv", "species", cv=3)
        >>> selection.predict_proba("examples/penguins.csv").shape
        (344, 3)
        """
        if not hasattr(self.model, "predict_proba"):
            raise InputError(f"The chosen model, {quoted(self.chosen)}, gives no probabilities.")
        return self._study.choice.training.predicted(self.model.predict_proba, table)

    def diagnose(
        self,
        metric: MetricLike | None = None,
        *,
        parts: DiagnosisPart | Sequence[DiagnosisPart] | None = None,
        scale: GapScale = "difference",
        features: FeatureSets | None = None,
        columns: str | Sequence[str] | None = None,
    ) -> Selection:
        """The same selection, with a diagnosis of the chosen model in what it prints, reports and saves.

        The diagnosis is of that model's folds among the `candidates`, so its values share the optimism of `naive`.

        Parameters
        ----------
        metric : str or callable, optional
            By default the one that the choice was made by.
        parts : str or list of str, optional
            As for `Evaluation.diagnose`.
        scale : {"difference", "ratio"}, default "difference"
            That of the gaps between segments.
        features : list or mapping, optional
            As for `Evaluation.importance`.
        columns : str or list of str, optional
            As for `Evaluation.slices`.

        Returns
        -------
        Selection
            With the same choice and model.

        Examples
        --------
        >>> import heldout
        >>> selection = heldout.select(["baseline", "lda"], "examples/penguins.csv", "species", cv=3)
        >>> selection.diagnose(parts="importance").to_dict()["diagnosis"]["model"]
        'lda'
        """
        study = copy.copy(self._study)
        study.candidates = self.candidates.diagnose(
            metric, self.chosen, parts=parts, scale=scale, features=features, columns=columns
        ).study
        with guarding(self._inputs):
            return selection_of(study)

    def methods(self) -> str:
        """A methods paragraph for a paper, written from what really ran.

        Returns
        -------
        str
            The candidates, how the winner was chosen and scored, and the versions of the software.

        Examples
        --------
        >>> import heldout
        >>> selection = heldout.select(["baseline", "lda"], "examples/sonar.csv", "Class", cv=3)
        >>> "nested cross-validation" in selection.methods()
        True
        """
        return str(selection_methods(self._study))

    def plot(self, kind: Literal["forest"] = "forest", *, ax: Axes | None = None) -> Axes:
        """Draw the honest estimate above the candidates' own. `evaluation.plot` has the other kinds.

        Parameters
        ----------
        kind : {"forest"}, default "forest"
            What to draw. There is only this kind.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on. Their `figure` can be saved.

        Examples
        --------
        >>> import heldout
        >>> selection = heldout.select(["baseline", "lda"], "examples/sonar.csv", "Class", cv=3)
        >>> selection.plot().figure.savefig("selection.png")
        """
        require_choice("plot", kind, ["forest"])
        return drawn(selection_forest(self._study), ax)

    def save(self, path: FilePath) -> None:
        """Write the candidates' predictions, with the choice as a note. The fitted model is not in the file.

        `heldout.load` opens it as the `Evaluation` of the candidates. To keep the model, pass `model` to
        `joblib.dump`.

        Parameters
        ----------
        path : str or path-like
            Where to write, such as "selection.heldout".

        Raises
        ------
        InputError
            If the path is one of the result's inputs or holds a table of data.

        Examples
        --------
        >>> import heldout
        >>> selection = heldout.select(["baseline", "lda"], "examples/sonar.csv", "Class", cv=3)
        >>> selection.save("selection.heldout")
        >>> heldout.load("selection.heldout").models
        ['baseline', 'lda']
        """
        with guarding(self._inputs):
            note = f"From a selection: {selection_verdict(self._study)}"
            save_study(self._study.candidates, path, (note, *fits_sentence(self._study)))

    @property
    def views(self) -> Views:
        return selection_views(self._study)


def selection_of(study: SelectionStudy) -> Selection:
    choice, candidates = study.choice, Evaluation(study.candidates)
    honest = None if study.honest is None else Evaluation(study.honest)
    how = (study.candidates.lead.name, choice.method, choice.rule)
    fits = choice.fits.made, choice.fits.saved
    return Selection(
        choice.chosen, choice.final.model, choice.final.threshold, *fits, candidates, choice.wins, honest, *how, study
    )
