"""The section that lists the checks."""

from heldout.evaluation.checks import run_checks
from heldout.evaluation.study import Study
from heldout.report.document import Bullets, Section


def checks_section(study: Study) -> Section:
    """Empty if no check found anything."""
    found = run_checks(study)
    return Section("Checks", [Bullets([f"{check.code}: {check.message}" for check in found])] if found else [])
