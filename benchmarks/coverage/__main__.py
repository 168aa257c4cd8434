"""Measures how often intervals cover and tests err: python -m benchmarks.coverage first|second [FAMILY ...]"""

import argparse
import sys
import time

import joblib
import numpy as np

from benchmarks.coverage import rules
from benchmarks.coverage.grids import GRIDS


def described(outcome):
    figures = {"width": outcome.width, "bias": outcome.bias, "corrected t": outcome.rival}
    extras = "".join(f", {name} {value:.3g}" for name, value in figures.items() if not np.isnan(value))
    mark = "FAILS " if rules.fails(outcome) else ""
    return f"- {mark}{outcome.design}: {outcome.metric}: {outcome.kind} {outcome.rate:.1f}{extras}"


def summary(outcomes):
    for kind in dict.fromkeys(outcome.kind for outcome in outcomes):
        rates = [outcome.rate for outcome in outcomes if outcome.kind == kind]
        yield f"{kind}: {len(rates)} cells, from {min(rates):.1f} to {max(rates):.1f}, mean {np.mean(rates):.1f}"
    too_wide = sum(outcome.width > rules.WIDEST_CELL for outcome in outcomes)
    misleading = sum(map(rules.misleads, outcomes))
    yield f"median width {rules.median_width(outcomes):.2f}; {too_wide} too wide; {misleading} wrong too often"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grid", choices=GRIDS)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help="default: all")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--cells", action="store_true", help="print every cell, not only those that fail")
    options = parser.parse_args()
    families = GRIDS[options.grid]
    all_hold = True
    for family in options.families or families:
        start, run = time.monotonic(), joblib.Parallel(options.jobs, batch_size=1)
        found = run(joblib.delayed(design)(options.seed) for design in families[family])
        outcomes = [outcome for of_design in found for outcome in of_design]
        print(f"\n## {family} (seed {options.seed}, {time.monotonic() - start:.0f} s)\n")
        shown = [described(outcome) for outcome in outcomes if options.cells or rules.fails(outcome)]
        print(*summary(outcomes), *shown, sep="\n", flush=True)
        all_hold &= rules.family_holds(outcomes)
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
