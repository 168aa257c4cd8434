"""Measures how often intervals cover and tests err: python -m benchmarks.coverage [FAMILY ...]"""

import argparse
import sys
import time

import joblib

from benchmarks.coverage import bands, comparisons, fixed, plans, selection

FAMILIES = {
    "confusion": (fixed.confusion_cells, fixed.confusion_limits),
    "ranking": (fixed.ranking_cells, fixed.ranking_limits),
    "regression": (fixed.regression_cells, fixed.regression_limits),
    "probability": (fixed.probability_cells, fixed.probability_limits),
    "clustered": (fixed.clustered_cells, fixed.clustered_limits),
    "bands": (bands.band_cells, bands.band_limits),
    "plans": (plans.plan_cells, plans.plan_limits),
    "comparisons": (comparisons.comparison_cells, comparisons.comparison_limits),
    "selection": (selection.selection_cells, selection.selection_limits),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"default: all of {', '.join(FAMILIES)}")
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--cells", action="store_true", help="print every cell too")
    options = parser.parse_args()
    all_hold = True
    for family in options.families or FAMILIES:
        cells, limits = FAMILIES[family]
        start = time.monotonic()
        found = joblib.Parallel(options.jobs, batch_size=1)(joblib.delayed(cell)(options.seed) for cell in cells())
        outcomes = [outcome for cell in found for outcome in cell]
        print(f"\n## {family} (seed {options.seed}, {time.monotonic() - start:.0f} s)\n")
        for outcome in outcomes if options.cells else []:
            extras = ", ".join(f"{name} {value:.3f}" for name, value in outcome.extras.items())
            print(f"- {outcome.rate:5.1f}  {outcome.cell}: {outcome.metric}; {extras}")
        print("\n| Limit | Measured | Required | |\n|---|---:|---|---|")
        for limit in limits(outcomes):
            print(limit, flush=True)
            all_hold &= limit.holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
