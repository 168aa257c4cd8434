"""Writes made-up tables."""

import numpy as np
import polars as pl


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
    return table.with_columns(y=1 * (table["x0"].to_numpy() + rng.normal(size=rows) > 0))


def items(rng, rows, _):
    half = pl.DataFrame({"item": pl.Series(np.arange(rows // 2)).cast(str).str.pad_start(9, "q")})
    return pl.concat(half.with_columns(model=pl.lit(name), score=rng.random(len(half)).round(3)) for name in "AB")


def benchmark_table(rng, rows, columns):
    scores = {f"model{at}": rng.beta(8 + at, 3, rows) for at in range(columns)}
    return pl.DataFrame({"data": [f"set {at}" for at in range(rows)], **scores})


def attempts(rng, rows, _):
    who, task = np.divmod(np.arange(rows), 5)
    return pl.DataFrame(
        {
            "participant": who,
            "task": task,
            "success": rng.binomial(1, 0.8, rows),
            "time": rng.lognormal(4, 0.5, rows).round(),
        }
    )


def answers(rng, rows, _):
    liking = rng.normal(3.5, 0.7, rows)
    ratings = [np.clip(rng.normal(liking, 0.7), 1, 5).round().astype(int) for _ in range(10)]
    return pl.DataFrame({f"sus_{at + 1}": 6 - rating if at % 2 else rating for at, rating in enumerate(ratings)})


def events(rng, rows, _):
    moments = np.datetime64("2026-01-01", "ms") + np.sort(rng.choice(10**7, rows, replace=False)) * 1000
    names = rng.choice(["open", "search", "buy"], rows, p=[0.5, 0.45, 0.05])
    return pl.DataFrame({"participant": rng.integers(rows // 20, size=rows), "timestamp": moments, "event": names})


def written(kind, path, rows, seed=0, columns=0):
    table = kind(np.random.default_rng([seed, 1]), rows, columns)
    (table.write_parquet if str(path).endswith(".parquet") else table.write_csv)(path)
    return path
