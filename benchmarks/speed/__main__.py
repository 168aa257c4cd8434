"""Times heldout against its fastest peers, and prints a Markdown table: python -m benchmarks.speed"""

import argparse
import sys
from dataclasses import dataclass

from benchmarks.speed import diagnosing, items, scoring, tuning, validating
from benchmarks.speed.race import run


@dataclass(frozen=True)
class Shape:
    """How the data of every race differs from the first set."""

    seed: int = 0
    row_factor: float = 1
    column_factor: float = 1
    prevalence: float = 0.3
    separation: float = 1.5

    @property
    def is_first(self):
        return self == Shape()

    def rows(self, first):
        return round(first * self.row_factor)

    def columns(self, first):
        return round(first * self.column_factor)


SHAPES = {"first": Shape(), "second": Shape(2027, 1.3, 0.8, 0.12, 1.1), "third": Shape(77, 0.8, 1.2, 0.5, 2.0)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", choices=SHAPES, default="first")
    parser.add_argument("--only", default="", help="run only the rows whose name holds this text")
    options = parser.parse_args()
    print("| Work | heldout | Fastest peer | Its time | Ratio | Target |\n|---|---:|---|---:|---:|---:|")
    all_met = True
    for family in (scoring, items, validating, tuning, diagnosing):
        for race in family.races(SHAPES[options.shapes]):
            if options.only in race.work:
                row, met = run(race)
                print(row, flush=True)
                all_met &= met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
