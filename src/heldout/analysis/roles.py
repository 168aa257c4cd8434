"""The part that rows played in each fold, as far as the held-out predictions tell."""

import numpy as np

from heldout.analysis.study import Study
from heldout.arrays import Array, pick
from heldout.plans.rolling import Rolling

ROLES = ("train", "test", "not tested")
_TRAIN, _TEST, _OTHER = range(3)


def row_roles(study: Study, n_folds: int, most_rows: int) -> Array:
    """Positions in ROLES for the first folds, on evenly spaced rows in order of time or else of group."""
    resampling, sample, n = study.resampling, study.predictions.sample, len(study.predictions.sample)
    place, key = np.arange(n), sample.time
    if key is None and sample.groups is not None:
        key = sample.groups.codes
    if key is not None:
        place[np.argsort(key, kind="stable")] = np.arange(n)
    tested = [pick(place, resampling.row)[resampling.fold == fold] for fold in range(n_folds)]
    rare = [rows for rows in tested if len(rows) <= 2]  # which a sample would miss
    spaced = np.linspace(0, n - 1, min(n, most_rows)).round().astype(np.intp)
    shown = np.unique(np.concatenate([spaced, *rare]))
    roles = np.full((n_folds, len(shown)), _OTHER)
    for fold, rows in enumerate(tested):
        trained = n - len(rows) if resampling.train_sizes is None else resampling.train_sizes[fold]
        if resampling.plan.name == Rolling.name:
            roles[fold, shown < trained] = _TRAIN
        elif trained + len(rows) >= n:
            roles[fold] = _TRAIN
        roles[fold, np.isin(shown, rows)] = _TEST
    return roles
