"""The rules that every cell and every family must keep."""

import numpy as np

LEAST_COVERAGE, MOST_FALSE_WINNERS = 93, 6
WIDEST_CELL, WIDEST_MEDIAN = 1.6, 1.15
LEAST_COVERED_OR_FLAGGED, MOST_FALSE_FLAGS = 90, 5
LEAST_SHARE_OF_POWER = 0.9
LEAST_FOUND = 90


def _two_errors(percent, trials):
    return 2 * np.sqrt(percent * (100 - percent) / trials)


def misleads(outcome):
    """Whether the cell is wrong too often."""
    rate, trials = outcome.rate, outcome.trials
    return {
        "coverage": rate < LEAST_COVERAGE - _two_errors(LEAST_COVERAGE, trials),
        "false winners": rate > MOST_FALSE_WINNERS + _two_errors(MOST_FALSE_WINNERS, trials),
        "covered or flagged": rate < LEAST_COVERED_OR_FLAGGED,
        "false flags": rate >= MOST_FALSE_FLAGS,
        "found": rate < LEAST_FOUND,
        "power": False,
        "control": False,
    }[outcome.kind]


def fails(outcome):
    is_weak = outcome.rate < LEAST_SHARE_OF_POWER * outcome.rival
    return misleads(outcome) or outcome.width > WIDEST_CELL or is_weak


def median_width(outcomes):
    widths = [outcome.width for outcome in outcomes if not np.isnan(outcome.width)]
    return float(np.median(widths)) if widths else np.nan


def family_holds(outcomes):
    return not any(map(fails, outcomes)) and not median_width(outcomes) > WIDEST_MEDIAN
