"""Times heldout against its fastest peers, and prints the worst ratios first: python -m benchmarks.speed"""

import argparse
import importlib
import os
import sys
from dataclasses import dataclass

import numpy as np

from benchmarks.speed.race import run, times

FAMILIES = ("metrics", "scoring", "items", "validating", "tuning", "diagnosing", "commands")
MEAN_AIM, LEAST_AIM = 2.5, 0.7


@dataclass(frozen=True)
class Shape:
    """How the data of every race differs from the first set. Scores that are rounded to `decimals` have ties."""

    seed: int = 0
    row_factor: float = 1
    column_factor: float = 1
    prevalence: float = 0.3
    separation: float = 1.5
    decimals: int | None = None

    @property
    def is_first(self):
        return self == Shape()

    def rows(self, first):
        return round(first * self.row_factor)

    def columns(self, first):
        return round(first * self.column_factor)


SHAPES = {
    "first": Shape(),
    "second": Shape(2027, 0.4, 1.6, 0.05, 1.1, decimals=4),
    "third": Shape(77, 1.4, 0.7, 0.4, 2.0),
}


def summary(name, results):
    ratios = np.array([result.ratio for result in results if result.peer])
    mean = np.exp(np.log(ratios).mean())
    counts = (np.count_nonzero(among) for among in (ratios >= 2, ratios < 1, ratios < LEAST_AIM))
    print(f"| {name} | {len(ratios)} | {times(mean)} | {times(ratios.min())} | {' | '.join(map(str, counts))} |")
    return mean >= MEAN_AIM and ratios.min() >= LEAST_AIM


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=FAMILIES, help=f"of {', '.join(FAMILIES)}")
    parser.add_argument("--shapes", choices=SHAPES, default="first")
    parser.add_argument("--only", nargs="*", default=[""], help="run only the rows whose name holds one of these texts")
    options = parser.parse_args()
    os.environ["RUST_MIN_STACK"] = str(2**28)  # or the bootstrap of rapidstats overflows its threads' stacks
    by_family = {}
    for family in options.families:
        for race in importlib.import_module(f"benchmarks.speed.{family}").races(SHAPES[options.shapes]):
            if any(text in race.work for text in options.only):
                by_family.setdefault(family, []).append(result := run(race))
                print(result, file=sys.stderr, flush=True)
    results = [result for of_family in by_family.values() for result in of_family]
    print("| Work | heldout | Fastest peer | Its time | Ratio |\n|---|---:|---|---:|---:|")
    print(*sorted(results, key=lambda result: result.ratio if result.peer else np.inf), sep="\n")
    print(f"\n| Family | Races | Geometric mean | Least | 2x or more | Under 1x | Under {LEAST_AIM}x |")
    print("|---|" + "---:|" * 6)
    for family, of_family in by_family.items():
        summary(family, of_family)
    return 0 if summary("All", results) else 1


if __name__ == "__main__":
    sys.exit(main())
