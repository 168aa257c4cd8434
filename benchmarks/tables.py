"""Writes made-up tables: python -m benchmarks.tables KIND PATH ROWS SEED COLUMNS"""

import sys

import numpy as np
import polars as pl

from benchmarks.processes import measured


def predictions(rng, rows, _):
    """A positive's score is the higher of two uniform draws and a negative's the lower, so the true AUC is 5/6."""
    y = np.random.default_rng(rows).random(rows) < 0.3  # the same in each model's file
    draws = rng.random((2, rows))
    return pl.DataFrame({"y": y.astype(int), "score": np.where(y, draws.max(axis=0), draws.min(axis=0))})


def predictions_by_id(rng, rows, _):
    ids = pl.format("case-{}", pl.int_range(rows) * 7919 + 10**9)
    return predictions(rng, rows, _).select(ids.alias("id"), pl.all())[rng.permutation(rows)]


def features(rng, rows, columns):
    table = pl.DataFrame({f"x{number}": rng.normal(size=rows).round(5) for number in range(columns - 1)})
    return table.with_columns(y=rng.integers(2, size=rows))


def written(kind, path, rows, seed=0, columns=0):
    """In a process of its own, because a child's peak memory starts from its parent's."""
    measured([sys.executable, "-m", "benchmarks.tables", kind.__name__, path, rows, seed, columns])
    return path


if __name__ == "__main__":
    kind, path, rows, seed, columns = sys.argv[1:]
    table = globals()[kind](np.random.default_rng([int(seed), 1]), int(rows), int(columns))
    (table.write_parquet if path.endswith(".parquet") else table.write_csv)(path)
