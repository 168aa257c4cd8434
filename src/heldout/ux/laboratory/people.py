"""The columns that say who a row is about, and under which condition."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array
from heldout.data.table import Coded
from heldout.ux.design import StudyDesign, crossed, find_design, in_natural_order, one_level
from heldout.ux.reading import columns
from heldout.ux.reading.privacy import refuse_addresses
from heldout.ux.reading.sheet import Sheet
from heldout.words import quoted


@dataclass(frozen=True)
class People:
    ids: Coded
    design: StudyDesign
    tasks: Coded | None
    sessions: Coded | None

    def occasions(self) -> list[Array]:
        """The keys that tell one sitting of one person from another."""
        return [self.design.person, self.design.conditions.codes, *([self.sessions.codes] if self.sessions else [])]

    def attempts(self) -> list[Array]:
        return [*self.occasions(), *([self.tasks.codes] if self.tasks else [])]


@dataclass(frozen=True)
class Named:
    """The columns that a user named. None is found by its name, except the group."""

    by: str | None
    group: str | None
    session: str | None
    task: str | None


def read_people(sheet: Sheet, ids: Coded, named: Named, paired: bool | None) -> People:
    conditions = _shown_keys(sheet, sheet.find("condition", columns.CONDITION, named.by, "--by"))
    tasks = _shown_keys(sheet, sheet.find("task", columns.TASK, named.task, "--task"))
    sessions = _shown_keys(sheet, sheet.find("session", columns.SESSION, named.session, "--session"))
    group = sheet.find("group", (), named.group)
    groups = None if group is None else sheet.keys(group)
    design = find_design(ids, conditions or one_level(len(sheet)), groups, paired, sheet.account)
    return People(ids, design, tasks, sessions)


def _shown_keys(sheet: Sheet, name: str | None) -> Coded | None:
    if name is None:
        return None
    keys = sheet.keys(name)
    refuse_addresses(name, keys.levels)
    return in_natural_order(keys)


def warn_of_groups(sheet: Sheet, design: StudyDesign) -> None:
    """A spare column, such as a team or a site, whose values each lie in one condition and hold many people."""
    n_conditions = len(design.conditions.levels)
    if design.unit == "group" or n_conditions < 2:
        return
    for name in sheet.free():
        spare = sheet.texts(name)
        n_levels = len(spare.levels)
        if spare.codes.min() < 0 or not 2 * n_conditions <= n_levels <= design.n_people / 3:
            continue
        is_nested = crossed(spare.codes, design.conditions.codes).max() + 1 == n_levels
        if is_nested and crossed(spare.codes, design.person).max() + 1 == design.n_people:
            sheet.account.warn(
                "possible-group",
                f"Each of the {n_levels} values of column {quoted(name)} belongs to one condition only. If they are "
                f"teams, sites or the like, the comparison is far too sure of itself: pass --group {quoted(name)}.",
            )


def once_per_sitting(sheet: Sheet, name: str, people: People) -> Array:
    """A ready-made SUS score, which exports repeat on each of a person's rows."""
    advice = "Correct it, or leave it blank."
    scores = sheet.values(name, lambda _: np.nan, "a SUS score", advice)
    sheet.refuse(name, (scores < 0) | (scores > 100), "is not a SUS score from 0 to 100", advice)
    sitting, given = crossed(*people.occasions()), np.flatnonzero(~np.isnan(scores))
    _, first = np.unique(np.column_stack([sitting, scores])[given], axis=0, return_index=True)
    kept = np.isin(np.arange(len(scores)), given[first])
    if people.tasks is None:
        sheet.refuse_repeats(people.occasions(), "participant", "Remove one, or name the condition with --by.")
    sheet.refuse_repeats([sitting], f"participant with different scores in {quoted(name)}", "Correct one.", kept)
    sheet.leave_out(~np.isin(sitting, sitting[kept]), "No SUS score, so left out of SUS")
    if (odd := kept & (scores % 2.5 > 0)).any():
        message = f"SUS scores are multiples of 2.5, but not in {sheet.where(odd)}. Check how they were computed."
        sheet.account.warn("sus-off-grid", message)
    return np.where(kept, scores, np.nan)
