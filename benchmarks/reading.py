"""Time and peak memory of reading a table, each in a fresh process, beside pandas.

Usage: python -m benchmarks.reading [ROWS]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.processes import measured, written

REPEATS = 3
WIDE_ROWS, WIDE_COLUMNS = 5_000, 2_000
PREDICTIONS = (
    "(random() < 0.3)::INT AS y, random() AS score, ['cat', 'dog', 'bird'][1 + range % 3] AS animal, "
    "'user' || hash(range) % 100000 AS customer"
)


def write(path: Path, columns: str, rows: int) -> Path:
    return written(path, f"SELECT {columns} FROM range({rows})")


def compare(title: str, path: Path, roles: dict[str, str]) -> None:
    ours = f"from heldout.files import open_table; open_table({str(path)!r}).read({roles})"
    call = "read_parquet({!r}, columns={})" if path.suffix == ".parquet" else "read_csv({!r}, usecols={})"
    theirs = f"import pandas; pandas.{call.format(str(path), list(roles))}"
    best = [measured([sys.executable, "-c", script], REPEATS)[1:] for script in (ours, theirs)]
    print(f"| {title} |", *(f"{seconds:.2f} s, {megabytes:,.0f} MB |" for seconds, megabytes in best), flush=True)


def main(rows: int) -> None:
    scored = {"y": "label", "score": "number"}
    features = [f"x{number}" for number in range(WIDE_COLUMNS)]
    print("| Table | heldout | pandas |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compare("CSV, 500 rows, 0/1 label and score", write(folder / "short.csv", PREDICTIONS, 500), scored)
        long = write(folder / "long.csv", PREDICTIONS, rows)
        compare(f"CSV, {rows:,} rows, 0/1 label and score", long, scored)
        compare("The same with a text label", long, {"animal": "label", "score": "number"})
        compare("The same with 100,000 text keys too", long, scored | {"customer": "key"})
        parquet = write(folder / "long.parquet", PREDICTIONS, rows)
        compare(f"Parquet, {rows:,} rows, 0/1 label and score", parquet, scored)
        wide = write(folder / "wide.csv", ", ".join(f"round(random(), 5) AS {x}" for x in features), WIDE_ROWS)
        compare(f"CSV, {WIDE_ROWS:,} rows of {WIDE_COLUMNS:,} features", wide, dict.fromkeys(features, "feature"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
