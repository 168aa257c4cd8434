"""The section that lists the checks."""

from collections.abc import Sequence

from heldout.analysis.checks import run_checks
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.report.document import Bullets, Paragraph, Section


def checks_section(study: Study, found: Sequence[Check] | None = None, *, even_if_none: bool = False) -> Section:
    """`found` replaces the study's own."""
    if found := run_checks(study) if found is None else found:
        return Section("Checks", [Bullets([str(check) for check in found])], is_warning=True)
    unseen = " Leaks cannot be seen from predictions alone." if study.resampling.train_sizes is None else ""
    return Section(
        "Checks", [Paragraph(f"No check found anything that would mislead.{unseen}")] if even_if_none else []
    )


def cautions(study: Study, found: Sequence[Check] | None = None) -> list[str]:
    """What was done unasked about dependent rows, and the checks. `found` replaces the study's own."""
    checks = run_checks(study) if found is None else found
    return [*study.resampling.plan.dependence, *map(str, checks)]
