"""Scores many simulated test sets. A `draw(rng)` gives one test set, as a dict of arguments of `heldout.score`."""

import numpy as np
import pandas as pd

import heldout
from benchmarks.coverage import cells
from benchmarks.coverage.first.varied import truths

REPETITIONS = 2000
SEGMENTS_A_CALL = 250
LEAST_POOLED_SETS, LEAST_POOLED_ROWS = 1000, 500_000


def _joined(parts):
    if isinstance(parts[0], dict):
        return {key: _joined([part[key] for part in parts]) for key in parts[0]}
    return np.concatenate(parts)


def population(draw, rng):
    """So many fresh test sets, pooled, that a truth's own error is at most about 3% of an estimate's."""
    first = draw(rng)
    count = max(LEAST_POOLED_SETS, LEAST_POOLED_ROWS // len(first["y_true"]))
    return _joined([draw(rng) for _ in range(count)])


def evaluations(draw, metrics, rng, repetitions):
    """Each repetition is a segment, which is far quicker than a call of its own."""
    for start in range(0, repetitions, SEGMENTS_A_CALL):
        test_sets = [draw(rng) for _ in range(min(SEGMENTS_A_CALL, repetitions - start))]
        rows = _joined(test_sets)
        repetition = np.repeat(np.arange(len(test_sets)), [len(test_set["y_true"]) for test_set in test_sets])
        if "groups" in rows:
            rows["groups"] = repetition * (rows["groups"].max() + 1) + rows["groups"]
        yield heldout.score(**rows, by=repetition, metrics=dict(zip(metrics, metrics, strict=True)))


def estimates(draw, metrics, rng, repetitions):
    return pd.concat(result.table("segment") for result in evaluations(draw, metrics, rng, repetitions))


def ends(table, metric):
    return table.loc[table["metric"] == metric, ["value", "low", "high"]]


def notes(table, metric):
    return table.loc[table["metric"] == metric, "note"]


def coverage(name, draw, metrics, seed, repetitions=REPETITIONS):
    """Coverage on test sets from `draw`, of the value on a very large fresh sample."""
    rng = cells.generator(seed, name)
    fresh = population(draw, rng)
    table = estimates(draw, metrics, rng, repetitions)
    return [cells.coverage(name, metric, ends(table, metric), truths.of_rows(metric, fresh)) for metric in metrics]
