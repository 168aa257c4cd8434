"""Permutation importance on held-out rows, for the user's own columns."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice
from numbers import Integral

import numpy as np

from heldout.analysis.diagnosis.refitting import refits_of, saved_diagnosis
from heldout.analysis.findings import Importance
from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.errors import InputError, unknown
from heldout.hints import FeatureSets
from heldout.inference.linearized import linearize
from heldout.inference.permuted import PermutationLoss
from heldout.inference.subsets import Subsets
from heldout.metrics.base import SCORE_NEEDS, Metric
from heldout.plans.base import require_count
from heldout.words import quoted

_MOST_UNASKED_COLUMNS = 1000
_DONORS_A_ROW = {1000: 5, 20_000: 2, math.inf: 1}  # up to so many rows


def importances(
    study: Study,
    metric: Metric,
    model: str,
    features: FeatureSets | None = None,
    n_repeats: int | None = None,
    segment: int | None = None,
) -> list[Importance]:
    """The largest first."""
    options = features, n_repeats, segment
    if all(option is None for option in options) and (saved := saved_diagnosis(study, metric, model).importance):
        return saved
    return study.memo((importances, metric, model, repr(options)), lambda: _permuted(study, metric, model, *options))


def _permuted(
    study: Study, metric: Metric, model: str, features: FeatureSets | None, n_repeats: int | None, segment: int | None
) -> list[Importance]:
    refits = refits_of(study, metric, model)
    from heldout.analysis.diagnosis.associations import close_columns  # this imports SciPy

    dataset, whole = refits.fitter.dataset, refits.subsets
    if not (names := dataset.feature_names) or refits.learner.is_pairwise:
        raise InputError(
            "Importance permutes columns, so it needs features that are a table or a matrix, and no kernel."
        )
    sets, subsets = _column_sets(features, names), whole.cut(segment)
    if n_repeats is not None:
        require_count("n_repeats", n_repeats, 1)
    donors = _donors(subsets, n_repeats or _repeats_needed(subsets), study.settings.seed)
    of_all = np.tile(np.arange(len(whole)), (len(donors), 1))
    chosen = of_all[0].copy() if subsets.chosen is None else subsets.chosen
    of_all[:, chosen] = chosen[donors]
    outputs = refits.permuted(
        list(sets.values()), of_all, "scores" if metric.needs.endswith(SCORE_NEEDS) else "predicted"
    )
    loss = PermutationLoss(linearize(metric, subsets, next(outputs)), donors, study.settings)
    close = close_columns(dataset.named_features if len(names) <= _MOST_UNASKED_COLUMNS else {})
    found = [
        Importance(
            name, loss.estimate(list(islice(outputs, len(donors)))), _stand_ins([names[at] for at in own], close)
        )
        for name, own in sets.items()
    ]
    return sorted(found, key=lambda each: -np.nan_to_num(each.loss.value, nan=-np.inf))


def _column_sets(features: FeatureSets | None, names: list[str]) -> dict[str, list[int]]:
    """The positions of each set's columns."""
    if features is None and len(names) > _MOST_UNASKED_COLUMNS:
        raise InputError(f"{len(names):,} columns are too many to permute. Name some, or sets of them, in features=.")
    if features is None:
        return {name: [at] for at, name in enumerate(names)}
    if isinstance(features, Mapping):
        sets = {str(name): _positions(columns, names) for name, columns in features.items()}
    else:
        sets = {names[at]: [at] for at in _positions(features, names)}
    if not sets or not all(sets.values()):
        raise InputError("features, and each set in it, must name at least one column.")
    return sets


def _positions(columns: str | int | Sequence[str | int], names: list[str]) -> list[int]:
    """A whole number is a position, unless a column has it for a name."""
    position_of, positions = {name: at for at, name in enumerate(names)}, []
    for column in columns if np.iterable(columns) and not isinstance(columns, str) else [columns]:
        if isinstance(column, list | tuple | Mapping):
            raise InputError(f'Give a set of columns a name, as in features={{"size": {quoted(column)[1:-1]}}}.')
        if str(column) in position_of:
            positions.append(position_of[str(column)])
        elif isinstance(column, Integral) and 0 <= int(column) < len(names):
            positions.append(int(column))
        else:
            raise unknown("feature", column, names)
    return list(dict.fromkeys(positions))


def _repeats_needed(subsets: Subsets) -> int:
    """The plan's own repeats count, and many rows need fewer. The interval allows for however many there are."""
    wanted = next(donors for rows, donors in _DONORS_A_ROW.items() if subsets.sampling.n_rows[0] <= rows)
    return math.ceil(wanted / subsets.n_repeats)


def _donors(subsets: Subsets, n_repeats: int, seed: int) -> Array:
    """Entries change places within a repeat. A fold may hold one group or season, where a column hardly varies."""
    repeat, rng = subsets.resampling.repeat, np.random.default_rng([seed, len(subsets)])
    pool = np.zeros(len(subsets), np.intp) if repeat is None else repeat
    donors = np.empty((n_repeats, len(subsets)), np.intp)
    for members in np.split(np.argsort(pool, kind="stable"), np.cumsum(np.bincount(pool))[:-1]):
        donors[:, members] = rng.permuted(np.tile(members, (n_repeats, 1)), axis=1)
    return donors


def _stand_ins(own: list[str], close: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    pairs = (pair for name in own for pair in close.get(name, {}).items() if pair[0] not in own)
    closest = dict(sorted(pairs, key=lambda pair: pair[1]))
    return dict(sorted(closest.items(), key=lambda pair: -pair[1]))
