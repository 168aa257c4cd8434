"""Usability evaluation: inspections, laboratory studies, questionnaires and field logs."""

from heldout.ux.inspection.brief import brief
from heldout.ux.inspection.debrief import debrief
from heldout.ux.inspection.merge import merge
from heldout.ux.inspection.problems import problems
from heldout.ux.inspection.walkthrough import walkthrough
from heldout.ux.laboratory.plan import plan
from heldout.ux.laboratory.survey import survey
from heldout.ux.laboratory.tasks import tasks
from heldout.ux.logs.field import field
from heldout.ux.result import Result

__all__ = ["Result", "brief", "debrief", "field", "merge", "plan", "problems", "survey", "tasks", "walkthrough"]
