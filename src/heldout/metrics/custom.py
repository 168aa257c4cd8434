"""A user's plain function as a metric. It has no tally, so its interval is a bootstrap."""

import warnings
from dataclasses import dataclass
from itertools import product

import numpy as np

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.data.task import Task
from heldout.errors import InputError
from heldout.hints import Label
from heldout.metrics.base import SCORE_NEEDS, IntervalKind, Metric, PairedTest
from heldout.metrics.tallies.entries import Entries, Tallies
from heldout.words import quoted

_MOST_ROWS_WRITTEN_OUT = 100_000_000


@dataclass(frozen=True, kw_only=True)
class CallableMetric(Metric):
    """Calls `formula(y_true, y_pred)` with whatever it needs of the predictions.

    Attributes
    ----------
    takes_positive
        Its pos_label is to be passed.
    takes_truth_second
        As PyTorch's losses do.
    bound_positive
        The pos_label that functools.partial gave it.
    may_need_scores
        It runs on labels and on scores, and nothing says which it is meant for.
    needs_margins
        A decision function's scores, and not probabilities.
    """

    interval: IntervalKind = "bootstrap"
    test: PairedTest = "bootstrap"
    needs_rows: bool = True
    takes_weights: bool
    takes_positive: bool
    requires_weights: bool = False
    takes_truth_second: bool = False
    bound_positive: Label | None = None
    may_need_scores: bool = False
    needs_margins: bool = False

    def unmet_need(self, task: Task, output: Output) -> str | None:
        if self.may_need_scores and output.scores is not None:
            raise InputError(
                f"The metric {quoted(self.name)} runs on labels and on scores, with different results. Say which it "
                'reads: heldout.metric(function, needs="labels"), or "scores" or "probabilities".'
            )
        if self.needs_margins and output.are_probabilities:
            return (
                "it reads a decision function, and these scores are probabilities; "
                'heldout.metric(function, needs="scores") passes them all the same'
            )
        return super().unmet_need(task, output)

    def values(self, tallies: Tallies) -> Array:
        """A resample may lack a class, which is no fault of the function, so a failure there gives NaN."""
        assert isinstance(tallies, Entries)
        weights, test_sets = tallies.full_weight, tallies.by_test_set()
        is_strict = weights.ndim == 1
        with warnings.catch_warnings(action=None if is_strict else "ignore"):
            pairs = product(np.atleast_2d(weights), test_sets)
            values = [self._call(tallies, *self._written_out(rows, weight[rows]), is_strict) for weight, rows in pairs]
        return np.reshape(values, (*weights.shape[:-1], tallies.n_test_sets))

    def replicates(self, tallies: Tallies, rows: int, total: int, rng: np.random.Generator) -> Array | None:
        """Drawn rows go to the function as they are, without being counted and written out again."""
        if not isinstance(tallies, Entries) or tallies.weight is not None:
            return None
        with warnings.catch_warnings(action="ignore"):
            values = [self._call(tallies, rng.integers(rows, size=rows), None, is_strict=False) for _ in range(total)]
        return np.reshape(values, (total, 1))

    def influence(self, tallies: Tallies, entries: Entries) -> Array:
        name = quoted(self.name)
        raise InputError(f"{name} is a plain function, so only the bootstrap and permutations apply to it.")

    def remark(self, tallies: Tallies, test_sets: slice) -> str | None:
        if self.needs == "scores" and isinstance(tallies, Entries) and tallies.fold is not None:
            return "scores of different fits are pooled, which can bias a ranking metric; roc_auc avoids that"
        return None

    def _written_out(self, rows: Array, weight: Array) -> tuple[Array, Array | None]:
        """Weights that are counts become copies of the rows."""
        counts = weight.round()
        are_counts = np.array_equal(weight, counts) or np.allclose(weight, counts, rtol=1e-12, atol=0)
        if are_counts and counts.sum() <= max(2 * len(rows), 0 if self.takes_weights else _MOST_ROWS_WRITTEN_OUT):
            return np.repeat(rows, counts.astype(np.intp)), None
        if not self.takes_weights:
            raise InputError(
                f"These rows have weights or large counts, so {quoted(self.name)} needs a sample_weight parameter."
            )
        return rows, weight

    def _call(self, entries: Entries, rows: Array, weight: Array | None, is_strict: bool) -> float:
        options: dict[str, object] = {}
        if weight is not None or self.requires_weights:
            options["sample_weight"] = np.ones(len(rows)) if weight is None else weight
        if not len(rows):
            return np.nan
        if self.takes_positive and entries.task.positive is not None:
            options["pos_label"] = entries.task.decoded(np.array(entries.task.positive)).item()
        truth, output = self._arguments(entries, rows)
        arguments = (output, truth) if self.takes_truth_second else (truth, output)
        try:
            return float(self.formula(*arguments, **options))
        except Exception as error:
            if not is_strict:
                return np.nan
            reason = f"{type(error).__name__}: {error}"
            raise InputError(f"The metric {quoted(self.name)} failed: {reason}") from error

    def _arguments(self, entries: Entries, rows: Array) -> tuple[Array, Array]:
        """Columns of scores go in the classes' sorted order, as scikit-learn's functions expect.

        A single column stands for the positive class, so a function that is not told which that is gets 0 and 1.
        """
        task, truth = entries.task, entries.truth[rows]
        if self.needs not in SCORE_NEEDS:
            return task.decoded(truth), task.decoded(np.asarray(entries.predicted)[rows])
        scores = np.asarray(entries.scores)[rows]
        if task.positive is None:
            return task.decoded(truth), scores[:, np.argsort(task.classes)]
        if self.takes_positive or self.bound_positive is not None:
            return task.decoded(truth), scores
        return (truth == task.positive).astype(int), scores
