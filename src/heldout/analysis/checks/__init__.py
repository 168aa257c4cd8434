"""Checks that catch a misleading evaluation. They run when first asked for."""

import warnings
from contextlib import suppress

from heldout.analysis.checks import values  # noqa: F401 - importing registers its checks
from heldout.analysis.checks.results import CHECKS
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.errors import LeakWarning, NeedsRowsError


def run_checks(study: Study) -> list[Check]:
    """Leaks come first, as they put every number in doubt. Then come those that the task names."""

    def run() -> list[Check]:
        checks = training_checks(study)
        for name in study.task.checks:
            with suppress(NeedsRowsError):
                checks += CHECKS[name](study)
        return checks

    return list(study.memo(run_checks, run))


def training_checks(study: Study) -> list[Check]:
    """Those that need the features or the models. A saved result has neither, so it stores these."""
    if (training := study.training) is None:
        return list(study.provenance.checks)
    from heldout.analysis.checks.overfitting import overfitting  # this imports scikit-learn

    return leak_checks(study) + study.memo(overfitting, lambda: list(overfitting(study, training)))


def leak_checks(study: Study) -> list[Check]:
    """Those that found a way for the answers to reach the models, which flatters them all."""
    if (training := study.training) is None:
        return [check for check in study.provenance.checks if check.code not in ("overfitting", "mixed-rows")]
    from heldout.analysis.checks.leaks import find_leaks  # this imports scikit-learn

    return study.memo(leak_checks, lambda: find_leaks(training))


def warn_of_leaks(study: Study) -> None:
    """For methods that hand out bare numbers. The warning names the line that called such a method."""
    for check in leak_checks(study):
        warnings.warn(str(check), LeakWarning, stacklevel=3)
