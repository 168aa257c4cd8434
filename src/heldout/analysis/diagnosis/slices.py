"""Weak slices: searched for on half of the units, and tested on the other half, which the search never saw."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from heldout.analysis.diagnosis.conditions import binning
from heldout.analysis.diagnosis.segments import intervals_of
from heldout.analysis.diagnosis.slice_search import FEWEST_ROWS, SliceSearch
from heldout.analysis.findings import Slice, Slices
from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.data.sample import Sample
from heldout.data.table import Column
from heldout.errors import InputError, require_choice
from heldout.estimate import Estimate
from heldout.inference.differences import holm
from heldout.inference.estimates import estimates
from heldout.inference.gaps import gaps_between
from heldout.inference.linearized import RowsLinearized, linearize
from heldout.inference.published import unfit_design
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.words import counted

_TIME_BLOCKS = 20
_FEWEST_GROUPS = 4
_USUAL_HARM = 0.99  # beyond this quantile, one row could make a slice


def slice_metric(study: Study, model: str) -> Metric:
    """What slices are judged by if no metric is given."""
    own = () if study.has_chosen_metrics and study.lead.has_good_end else study.task.slice_metrics
    return next(study.able_metrics(model, own), study.lead)


def weak_slices(study: Study, metric: Metric, model: str, names: Sequence[str] | None = None) -> Slices:
    """`names` has the columns to search, if not all."""
    saved = study.diagnosis if study.columns is None and names is None else None
    if saved and saved.slices and (saved.model, saved.slices.metric) == (model, metric.name):
        return saved.slices
    columns = _columns(study, names)
    metric.require_good_end()
    stat = study.linearize(metric, model).from_rows
    if study.settings.is_published and (design := unfit_design(stat)):
        raise InputError(f'No published method fits {design}, so no slice can be confirmed. Use intervals="auto".')
    sample = stat.subsets.sample
    searching = _searching_copies(sample, study.design.follows_time, study.settings.seed)
    confirming = Confirming(stat, _all_copies(sample) - searching, study)
    rows, harm, copies = _harm(stat if metric.has_standard_error else _stand_in(study, model), searching)
    if min(copies.sum(), confirming.n_rows) < 2 * FEWEST_ROWS:
        raise InputError(f"Too few rows bear on {metric.name} to search half of them for slices, and test on the rest.")
    search = SliceSearch(
        [binning(name, column, rows, harm, copies) for name, column in columns.items()], rows, harm, copies
    )
    candidates = list(search.candidates())
    masks = [candidate.holds() for candidate in candidates]
    p_values = [confirming.p_value(mask, masks[:at]) for at, mask in enumerate(masks)]
    tested, found = _all_copies(sample) * _is_tested(stat.subsets), []
    for candidate, mask, p_adjusted in zip(candidates, masks, holm(np.array(p_values)).tolist(), strict=True):
        if p_adjusted < 1 - study.level:
            found.append(Slice(candidate.words, int(tested @ mask), *confirming.estimates(mask), p_adjusted))
    return Slices(metric.name, found, len(columns), confirming.n_rows)


def _columns(study: Study, names: Sequence[str] | None) -> Mapping[str, Column]:
    if study.source.predictions is None:
        raise study.lacks_rows("The search for slices")
    if study.columns is None:
        raise InputError(
            "Slices need the rows' other columns, and this result holds only predictions. Run evaluate or score again. "
            "A saved result keeps the slices that diagnose() (--diagnose) found."
        )
    columns, sample = study.columns(names), study.predictions.sample
    if sample.segments is not None and not _has_segment_columns(sample, columns):
        columns[sample.segmented_by or "segment"] = sample.segments
    if not columns:
        raise InputError("There are no columns to describe a slice by. Give the features, or data=, as a table.")
    for name in names or ():
        require_choice("column to slice by", name, columns)
    return {name: columns[name] for name in names or columns}


def _has_segment_columns(sample: Sample, columns: Mapping[str, Column]) -> bool:
    """Crossed segments are named as in "sex=f, site=north"."""
    assert sample.segments is not None
    return (sample.segmented_by or str(sample.segments.levels[0]).partition("=")[0]) in columns


def _all_copies(sample: Sample) -> Array:
    return np.ones(len(sample)) if sample.count is None else sample.count


def _is_tested(subsets: Subsets) -> Array:
    return np.bincount(subsets.row, minlength=len(subsets.sample)) > 0


def _searching_copies(sample: Sample, follows_time: bool, seed: int) -> Array:
    """How many of each row's copies the search may see. Groups, and stretches of time, stay whole."""
    rng = np.random.default_rng([seed, len(sample)])  # not the stream that dealt the folds
    if sample.groups is not None:
        codes, n_groups = sample.groups.codes, len(sample.groups.levels)
        if n_groups < _FEWEST_GROUPS:
            raise InputError(
                f"With only {counted(n_groups, 'group')}, no slice can be found on some and tested on others."
            )
        return np.asarray(_all_copies(sample) * (rng.permutation(n_groups) % 2)[codes])
    if sample.time is not None or follows_time:
        time = np.arange(len(sample)) if sample.time is None else sample.time
        return np.asarray(_all_copies(sample) * (time * min(_TIME_BLOCKS, time.max() + 1) // (time.max() + 1) % 2))
    if sample.count is not None:
        return 1.0 * rng.binomial(sample.count.astype(np.int64), 0.5)
    return 1.0 * (rng.permutation(len(sample)) % 2)


def _stand_in(study: Study, model: str) -> RowsLinearized:
    """A plain function gives no row's influence, so the task's own metric guides the search."""
    usual = (*study.task.slice_metrics, *study.task.usual_metrics({}))
    return study.linearize(next(study.able_metrics(model, usual)), model).from_rows


def _harm(stat: RowsLinearized, copies: Array) -> tuple[Array, Array, Array]:
    """The searching rows that bear on the metric, how far each drags it down, and their copies."""
    half = _with_copies(stat.subsets, copies)
    half = half.of_entries(np.flatnonzero(copies[half.row]))
    own, size = linearize(stat.metric, half, stat.output), len(copies)
    bears = own.metric.bearing(own.entries)
    weight = own.entries.full_weight if bears is None else own.entries.full_weight * bears
    rows = np.flatnonzero(np.bincount(half.row, weight, size))
    harm = np.bincount(half.row, own.entries.weighted(-own.metric.utility(own.influence)), size)[rows] / copies[rows]
    if (harm > 0).any():
        harm = np.minimum(harm, np.quantile(harm[harm > 0], _USUAL_HARM))
    return rows, harm * copies[rows], copies[rows]


def _with_copies(subsets: Subsets, copies: Array) -> Subsets:
    return subsets if subsets.sample.count is None else replace(subsets, sample=replace(subsets.sample, count=copies))


class Confirming:
    """The half that the search does not see."""

    def __init__(self, stat: RowsLinearized, copies: Array, study: Study) -> None:
        self._stat, self._settings = stat, study.settings
        self._subsets, self._is_confirming = _with_copies(stat.subsets, copies), copies > 0
        self.n_rows = int(copies @ _is_tested(stat.subsets))

    def estimates(self, is_inside: Array) -> tuple[Estimate, Estimate]:
        """Inside the slice, and outside."""
        inside, outside = estimates(self._halves(is_inside, self._is_confirming), self._settings)
        return inside, outside

    def p_value(self, is_inside: Array, earlier: Sequence[Array]) -> float:
        """It must also hold outside the earlier slices, or sharing their rows would be enough to confirm it."""
        of_all = self._p_among(is_inside, self._is_confirming)
        if not earlier:
            return of_all
        return max(of_all, self._p_among(is_inside, self._is_confirming & ~np.any(earlier, axis=0)))

    def _p_among(self, is_inside: Array, is_counted: Array) -> float:
        """Two-sided, so that noise is confirmed at most half as often as the level allows. 1 if it is not weaker."""
        if not (is_inside & is_counted)[self._subsets.row].any():
            return 1.0
        stat = self._halves(is_inside, is_counted)
        own = intervals_of(estimates(stat, self._settings))
        gap = gaps_between(stat, own, (np.array([0]), np.array([1])), "difference", self._settings)
        return float(gap.p_value[0]) if stat.metric.utility(gap.value[0]) < 0 and gap.p_value[0] >= 0 else 1.0

    def _halves(self, is_inside: Array, is_counted: Array) -> RowsLinearized:
        row = self._subsets.row
        chosen = np.flatnonzero(is_counted[row])
        subsets = self._subsets.of_entries(chosen, (~is_inside[row[chosen]]).astype(np.intp), 2)
        return linearize(self._stat.metric, subsets, self._stat.output)
