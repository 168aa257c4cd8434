"""The rows on which a model did worst."""

from contextlib import suppress

import numpy as np

from heldout.analysis.study import Study
from heldout.analysis.tables import prediction_columns
from heldout.arrays import Array, first_rows, ratio, spread_to
from heldout.data.table import Coded, Column, by_code
from heldout.errors import InputError
from heldout.hints import Json
from heldout.inference.linearized import RowsLinearized
from heldout.metrics.base import Metric
from heldout.metrics.mean_kind import MeanMetric
from heldout.metrics.sums_kind import SumsMetric
from heldout.metrics.tallies.entries import SeveralTotals
from heldout.plans.base import require_count

_OF_ENTRIES = ("model", "repeat", "fold", "run")


def row_losses(study: Study, model: str) -> list[Metric]:
    able = list(study.able_metrics(model, study.task.row_losses)) or [study.lead]
    if not able[0].has_standard_error or not isinstance(able[0].best, str):
        raise InputError(f"{able[0].name} has no loss for a single row. Put another metric first.")
    return able


def worst_rows(study: Study, model: str, n: int, *, with_columns: bool = True) -> Json:
    """As columns. A row that was tested several times has its mean loss, and the prediction that is nearest to it."""
    require_count("n", n, 1)
    if study.source.predictions is None or study.provenance.from_matrices:
        raise study.lacks_rows("Listing the worst rows")
    sample, row = study.predictions.sample, study.subsets_of(model).row
    losses = [_loss_of_entries(study.linearize(metric, model).from_rows) for metric in row_losses(study, model)]
    times_tested = np.bincount(row, minlength=len(sample))
    means = [ratio(np.bincount(row, loss, len(sample)), times_tested) for loss in losses]
    counted = np.flatnonzero(times_tested if sample.weight is None else times_tested * sample.weight)
    rows = counted[np.lexsort([-mean[counted] for mean in reversed(means)])[:n]]
    entries = np.flatnonzero(np.isin(row, rows))
    with np.errstate(invalid="ignore"):  # a loss may be infinite
        entries = entries[np.argsort(np.abs(losses[0][entries] - means[0][row[entries]]), kind="stable")]
    entries = entries[first_rows(row[entries], len(sample))[rows]]
    own = prediction_columns(study, model, entries)
    columns = {"row": own["row"], "loss": means[0][rows]}
    columns |= {name: values for name, values in own.items() if name not in _OF_ENTRIES and values is not None}
    others = {}
    with suppress(InputError):  # they only help to recognise the rows
        others = study.columns(None) if with_columns and study.columns else {}
    return columns | {_unused(name, columns): _plain(column[rows]) for name, column in others.items()}


def _loss_of_entries(stat: RowsLinearized) -> Array:
    """For a metric that is best high, how far each falls short of its upper bound, or else of 0."""
    metric, entries = stat.metric, stat.entries
    is_mean = isinstance(metric, MeanMetric) or (isinstance(metric, SumsMetric) and len(metric.terms) == 1)
    if is_mean and not isinstance(metric.terms[0], SeveralTotals):
        values = entries.term_values(metric.terms[0])
    else:  # its pseudo-value, which for a mean is its own value
        means, weights = (spread_to(entries.test_set, of) for of in (metric.values(entries), entries.total_weight))
        values = np.nan_to_num(means + stat.influence * weights).round(6) + 0.0
    return values if metric.best == "low" else np.nan_to_num(metric.bounds[1], posinf=0) - values


def _unused(name: str, taken: Json) -> str:
    return _unused(f"{name}_", taken) if name in taken else name


def _plain(column: Column) -> Array:
    return by_code(column.levels, column.codes, None, object) if isinstance(column, Coded) else column
