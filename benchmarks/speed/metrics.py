"""Races of every registered metric as a plain function: small and large, weighted and not, on each kind of truth.

A metric that `metric_peers.PEERS` does not list stops the benchmark.
"""

from functools import partial
from itertools import product

import numpy as np

from benchmarks.speed.metric_peers import PEERS
from benchmarks.speed.race import Race
from benchmarks.speed.samples import ManyClasses, Numbers, TwoClasses
from heldout import metrics
from heldout.metrics.names import FAMILIES, REGISTRY, named_metric

SIZES = {TwoClasses: (1000, 3_000_000), Numbers: (1000, 3_000_000), ManyClasses: (1000, 300_000)}
OF_FAMILIES = {
    "f{}": ("fbeta", "beta", 2),
    "top_{}_accuracy": ("top_k_accuracy", "k", 3),
    "ece_{}": ("ece", "n_bins", 10),
    "net_benefit_{}": ("net_benefit", "threshold", 0.2),
    "recall_at_specificity_{}": ("recall_at_specificity", "specificity", 0.9),
    "specificity_at_recall_{}": ("specificity_at_recall", "recall", 0.9),
    "partial_auc_{}": ("partial_auc", "max_fpr", 0.1),
    "pinball_{}": ("pinball", "quantile", 0.9),
}


def functions():
    """By name. A family has one member, and other spellings of a family have none."""
    found = {name: getattr(metrics, name) for name in REGISTRY}
    for pattern in FAMILIES:
        function, keyword, number = OF_FAMILIES[pattern.replace("sensitivity", "recall")]
        if "sensitivity" not in pattern:
            found.pop(function, None)
            found[pattern.format(number)] = partial(getattr(metrics, function), **{keyword: number})
    return found


def race(name, function, sample):
    reads_scores = named_metric(name).needs in ("scores", "probabilities")

    def ours():
        return function(sample.truth, sample.scores if reads_scores else sample.predicted, sample_weight=sample.weight)

    peers = {
        peer.name: partial(peer.call, sample)
        for peer in PEERS[type(sample)][name]
        if peer.takes_weights or not sample.is_weighted
    }
    work = f"{name}, {sample.rows:,} {'weighted ' * sample.is_weighted}{sample.noun}"
    return Race(work, ours, peers, partial(np.testing.assert_allclose, rtol=1e-6, atol=1e-8))


def races(shape):
    named = functions()
    if unlisted := [name for name in named if not any(name in of_kind for of_kind in PEERS.values())]:
        raise LookupError(f"Name the peers of {', '.join(unlisted)} in metric_peers.py.")
    for kind, sizes in SIZES.items():
        for rows, is_weighted in product(sizes, (False, True)):
            sample = kind(shape.rows(rows), shape, is_weighted)
            yield from (race(name, named[name], sample) for name in PEERS[kind])
