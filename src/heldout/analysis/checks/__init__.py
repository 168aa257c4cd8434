"""Checks that catch a misleading evaluation. They run when first asked for."""

import warnings
from contextlib import suppress

from heldout.analysis.checks import calibration, results
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.errors import LeakWarning, NeedsRowsError

_OF_RESULTS = (
    results.accuracy_paradox,
    results.reversed_score,
    results.no_better_than_baseline,
    calibration.miscalibrated,
    results.too_few_rows,
    results.heavy_tails,
)


def run_checks(study: Study) -> list[Check]:
    """Leaks come first, as they put every number in doubt."""

    def run() -> list[Check]:
        found = source_checks(study)
        for check in _OF_RESULTS:
            with suppress(NeedsRowsError):
                found = [*found, *check(study)]
        return found

    return list(study.remembered("checks", run))


def source_checks(study: Study) -> list[Check]:
    """Those that need the features or the models. A saved result has neither, so it stores these."""
    source = study.predictions.source
    if source is None:
        return list(study.predictions.stored_checks)
    from heldout.analysis.checks.overfitting import overfitting  # this imports scikit-learn

    return study.remembered("source checks", lambda: [*leak_checks(study), *overfitting(study, source)])


def leak_checks(study: Study) -> list[Check]:
    """Those that found a way for the answers to reach the models, which flatters them all."""
    source = study.predictions.source
    if source is None:
        return [check for check in study.predictions.stored_checks if check.code != "overfitting"]
    from heldout.analysis.checks import leaks  # this imports scikit-learn

    checks = (leaks.target_leak, leaks.duplicate_rows, leaks.time_order)
    return study.remembered("leak checks", lambda: [found for check in checks for found in check(study, source)])


def warn_of_leaks(study: Study) -> None:
    """For methods that hand out bare numbers. The warning names the line that called such a method."""
    for check in leak_checks(study):
        warnings.warn(str(check), LeakWarning, stacklevel=3)
