"""The section that lists the checks."""

from collections.abc import Sequence

from heldout.analysis.checks import run_checks
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.report.document import Bullets, Paragraph, Section


def checks_section(study: Study, checks: Sequence[Check] | None = None, *, even_if_none: bool = False) -> Section:
    """`checks` replaces the study's own."""
    if checks := run_checks(study) if checks is None else checks:
        return Section("Checks", [Bullets(list(map(str, checks)))], is_warning=True)
    text = "No check found anything that would mislead."
    if study.resampling.train_sizes is None:
        text += " Leaks cannot be seen from predictions alone."
    return Section("Checks", [Paragraph(text)] if even_if_none else [])


def cautions(study: Study, checks: Sequence[Check] | None = None) -> list[str]:
    """What was done unasked about dependent rows, and the checks. `checks` replaces the study's own."""
    checks = run_checks(study) if checks is None else checks
    return [*study.resampling.plan.dependence, *map(str, checks)]
