"""The section that lists the checks."""

from collections.abc import Sequence

from heldout.analysis.checks import run_checks
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.report.document import Bullets, Section


def checks_section(study: Study, checks: Sequence[Check] | None = None) -> Section:
    """`checks` replaces the study's own."""
    checks = run_checks(study) if checks is None else checks
    return Section("Checks", [Bullets(list(map(str, checks)))] if checks else [], is_warning=True)


def clean_checks(study: Study, checks: Sequence[Check] | None = None) -> dict[str, str]:
    """A fact for the first screen, if there is nothing to list."""
    if run_checks(study) if checks is None else checks:
        return {}
    limit = " Leaks cannot be seen from predictions alone." if study.resampling.plan.is_given else ""
    return {"Checks": f"Nothing was found that would mislead.{limit}"}


def cautions(study: Study, checks: Sequence[Check] | None = None) -> list[str]:
    """What was done unasked about dependent rows, and the checks. `checks` replaces the study's own."""
    checks = run_checks(study) if checks is None else checks
    return [*study.resampling.plan.dependence, *map(str, checks)]
