"""Scores Parquet files on a Dask cluster of this machine's cores: python -m benchmarks.partitions [MILLIONS_OF_ROWS]

It takes a tenth of the rows first, to show the growth. A billion rows take 8 GB of disk.
"""

import resource
import sys
import tempfile
from pathlib import Path

import dask.dataframe as dd
from distributed import Client

import heldout
from benchmarks.speed.race import once
from benchmarks.tables import predictions, written

MILLIONS_A_FILE = 4


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10


def scored(paths):
    result = heldout.score("y", y_score="score", data=dd.read_parquet(paths))
    result.table()
    return result.estimate("roc_auc")


def main(millions):
    print("| Rows | Time | Peak memory of a worker | AUC (true: 0.83333) | Its note |\n|---:|---:|---:|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.parquet") for number in range(millions // MILLIONS_A_FILE)]
        for number, path in enumerate(files):
            written(predictions, path, MILLIONS_A_FILE * 10**6, number)
        for paths in (files[: len(files) // 10], files):
            with Client(threads_per_worker=1, dashboard_address=None) as client:
                auc, seconds = once(lambda paths=paths: scored(paths))
                megabytes = max(client.run(peak_megabytes).values())
            ends = f"{auc.value:.5f} ({auc.low:.5f} to {auc.high:.5f})"
            print(f"| {auc.n:,} | {seconds:.0f} s | {megabytes:,.0f} MB | {ends} | {auc.note} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
