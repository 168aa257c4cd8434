"""Scores up to 200 million rows of Parquet, which take 2 GB of disk: python -m benchmarks.partitions"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import measured
from benchmarks.tables import predictions, written

ROWS_A_FILE = 10_000_000


if __name__ == "__main__":
    print("| Rows | Time | Peak memory | AUC (true: 0.83333) | Its note |\n|---:|---:|---:|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for count in (2, 5, 10, 20):
            for number in range(len(list(Path(folder).iterdir())), count):
                written(predictions, Path(folder, f"{number:02}.parquet"), ROWS_A_FILE, number)
            command = [
                sys.executable,
                "-m",
                "heldout",
                "score",
                f"{folder}/*.parquet",
                "--target",
                "y",
                "--score",
                "score",
            ]
            printed, seconds, megabytes = measured([*command, "--format", "json"])
            auc = next(one for one in json.loads(printed)["estimates"] if one["metric"] == "roc_auc")
            ends = f"{auc['value']:.5f} ({auc['low']:.5f} to {auc['high']:.5f})"
            print(
                f"| {count * ROWS_A_FILE:,} | {seconds:.0f} s | {megabytes:,.0f} MB | {ends} | {auc['note']} |",
                flush=True,
            )
