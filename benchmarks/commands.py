"""`heldout score` as a whole process, beside a script that gives no intervals: python -m benchmarks.commands"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import measured
from benchmarks.tables import predictions, written

SCRIPT = """
import sys
import pandas as pd
from sklearn.metrics import f1_score, log_loss, roc_auc_score
table = pd.read_parquet(sys.argv[1]) if sys.argv[1].endswith("parquet") else pd.read_csv(sys.argv[1])
print(roc_auc_score(table.y, table.score), log_loss(table.y, table.score), f1_score(table.y, table.score >= 0.5))
"""


def race(path, rows):
    command = [sys.executable, "-m", "heldout", "score", path, "--target", "y", "--score", "score"]
    runs = 15 if rows < 10**6 else 3
    _, *ours = measured(command, runs)
    printed, *theirs = measured([sys.executable, "-c", SCRIPT, path], runs)
    values = {
        one["metric"]: one["value"] for one in json.loads(measured([*command, "--format", "json"])[0])["estimates"]
    }
    for name, expected in zip(("roc_auc", "log_loss", "f1"), map(float, printed.split()), strict=True):
        if abs(values[name] - expected) > 1e-9:
            sys.exit(f"{name} differs: {values[name]} against {expected}")
    both = (f"{seconds:.2f} s, {megabytes:,.0f} MB" for seconds, megabytes in (ours, theirs))
    print(f"| {rows:,} rows, {path.suffix[1:]} | {' | '.join(both)} | {theirs[0] / ours[0]:.1f}x |", flush=True)


if __name__ == "__main__":
    print("| File | heldout score | pandas and scikit-learn | Ratio |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for rows, suffix in ((500, "csv"), (10_000_000, "csv"), (10_000_000, "parquet")):
            race(written(predictions, Path(folder, f"{rows}.{suffix}"), rows), rows)
