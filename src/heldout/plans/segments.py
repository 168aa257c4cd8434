"""Leaves out one segment, such as a site, at a time."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from heldout.arrays import Array, is_constant_within
from heldout.data.resampling import KFOLD
from heldout.errors import InputError
from heldout.plans.base import Plan
from heldout.plans.splits import Splits
from heldout.plans.units import Units


@dataclass(frozen=True)
class LeaveSegmentOut(Plan):
    """Test each segment of `by`, such as a site, with a model that was fitted to the other segments.

    Rows, or the groups within a segment, stay the units of its interval. A group that lies in several segments is
    not trained on while one of those is tested. `Evaluation.pooled` then says what to expect of a new segment.
    A column whose values are the segments is not a feature, unless a model picks it by name or position.

    Parameters
    ----------
    random_state : int, optional
        It has no effect on the splits, as nothing in them is random.

    Examples
    --------
    >>> import heldout
    >>> plan = heldout.LeaveSegmentOut()  # or "segments"
    >>> heldout.evaluate("lda", "examples/penguins.csv", "sex", by="species", cv=plan, missing="drop").plan["n_folds"]
    3
    """

    name = "segments"

    def _splits(self, units: Units, rng: np.random.Generator) -> tuple[Splits, str]:
        if units.segment is None or not units.segment.any():
            raise InputError("Leaving one segment out needs two or more segments. Name their column with by= (--by).")
        segment = units.segment.astype(np.intp)
        n_segments = int(segment.max()) + 1
        splits = Splits.of_partitions(KFOLD, [segment], n_segments)
        if units.group is not None and not is_constant_within(segment, units.group):
            splits = replace(splits, training_rows=partial(_rows_of_other_groups, segment, units.group))
            if not all(len(train) for train, _ in splits):
                raise InputError("Every group has rows in one of the segments, which leaves none to train on for it.")
        return splits, f"cross-validation that leaves out each of {n_segments:,} segments in turn"


def _rows_of_other_groups(segment: Array, group: Array, fold: int) -> Array:
    return np.flatnonzero(~np.isin(group, group[segment == fold]))
