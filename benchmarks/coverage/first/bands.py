"""The pointwise band of a ROC curve, on binormal scores whose true curve is known."""

from functools import partial
from itertools import product

import numpy as np
from scipy import special

import heldout
from benchmarks.coverage.cells import coverage, generator
from benchmarks.coverage.first.segments import draw_classes

RATES = (0.05, 0.2, 0.5)
_ROWS_A_GROUP = 10


def band_design(n, prevalence, auc, grouped, seed, repetitions=1000):
    name = f"n={n} prevalence={prevalence} auc={auc} {'grouped' if grouped else 'independent'}"
    rng, shift, found = generator(seed, name), special.ndtri(auc) * np.sqrt(2), []
    size = _ROWS_A_GROUP if grouped else 1
    group = np.arange(n * size) // size
    for _ in range(repetitions):
        truth = draw_classes(rng, [1 - prevalence, prevalence], n, 1)[group]
        noise = (rng.normal(size=n)[group] + rng.normal(size=len(group))) / np.sqrt(2)
        curve = heldout.score(truth, y_score=5 + shift * truth + noise, groups=group if grouped else None).curve("roc")
        found.append([np.interp(RATES, curve.fpr, curve[column]) for column in ("tpr", "tpr_low", "tpr_high")])
    truths = special.ndtr(shift + special.ndtri(RATES))
    return [coverage(name, f"at {rate}", np.array(found)[..., at], truths[at]) for at, rate in enumerate(RATES)]


DESIGNS = [partial(band_design, *design) for design in product((40, 400), (0.5, 0.2), (0.7, 0.95), (False, True))]
