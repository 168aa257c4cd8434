"""The columns that say who a row is about, and under which condition."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array
from heldout.data.table import Coded
from heldout.errors import InputError, unknown
from heldout.ux.design import StudyDesign, find_design
from heldout.ux.keys import combined, crossed, in_natural_order, one_level, reordered
from heldout.ux.laboratory import identity
from heldout.ux.reading import columns
from heldout.ux.reading.columns import Typed, listed
from heldout.ux.reading.privacy import refuse_addresses
from heldout.ux.reading.sheet import Sheet
from heldout.ux.sheets import distinct_names
from heldout.words import listing, quoted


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
    """The columns that a user named, and their names for the conditions. None is found, except the group."""

    participant: Typed
    by: Typed
    group: Typed
    session: str | None
    task: str | None
    conditions: list[str] | None

    def columns(self) -> tuple[Typed, ...]:
        return self.participant, self.by, self.group, self.session, self.task


def condition_names(given: Typed) -> list[str] | None:
    if given is None:
        return None
    return distinct_names(given, "conditions") if listed(given) else []


def condition_column(sheet: Sheet, named: Named) -> str | None:
    """One that was named, or that would be found and holds several conditions. It is not taken."""
    if named.by is not None:
        return next(iter(listed(named.by)), None)
    found = (name for pattern in columns.CONDITION for name in sheet.matching(pattern))
    return next((name for name in found if len(sheet.answers(name).levels) > 1), None)


def read_people(sheet: Sheet, named: Named, paired: bool | None) -> People:
    ids = identity.read_ids(sheet, named.participant)
    conditions = _conditions(sheet, named)
    tasks = sheet.block_keys("task") or _shown_keys(sheet, sheet.find("task", columns.TASK, named.task, "--task"))
    sessions = _shown_keys(sheet, sheet.find("session", columns.SESSION, named.session, "--session"))
    groups = combined([sheet.keys(name) for name in sheet.find_all("group", (), named.group)])
    occasions = [keys.codes for keys in (conditions, tasks, sessions) if keys]
    if named.participant is None:
        identity.refuse_hidden_people(sheet, ids, occasions)
    if conditions is None and named.by is None:
        keys = [ids.codes, *occasions, *([groups.codes] if groups else [])]
        conditions = _shown_keys(sheet, identity.hidden_condition(sheet, keys))
    conditions, share_rows = conditions or one_level(len(sheet)), any(block.condition for block in sheet.blocks)
    if not (share_rows and named.by):
        conditions = _in_given_order(conditions, named)
    return People(
        ids, find_design(ids, conditions, groups, paired, sheet.account, share_rows=share_rows), tasks, sessions
    )


def _conditions(sheet: Sheet, named: Named) -> Coded | None:
    in_names = sheet.block_keys("condition")
    if in_names and named.by is None and (name := condition_column(sheet, named)):
        raise InputError(
            f"The conditions in {sheet.title} could be {listing(in_names.levels)}, from the columns' names, or the "
            f'values of column {quoted(name)}. Pass --by "" for the first, --by {quoted(name)} for each combination, '
            'or --conditions "" if the names are those of tasks.'
        )
    names = sheet.find_all("condition", () if in_names else columns.CONDITION, named.by, "--by")
    return combined(list(filter(None, [*(_shown_keys(sheet, name) for name in names), in_names])))


def _in_given_order(conditions: Coded, named: Named) -> Coded:
    if not named.conditions:
        return conditions
    code = {level.casefold(): at for at, level in enumerate(conditions.levels)}
    for name in named.conditions:
        if name.casefold() not in code:
            raise unknown("condition", name, conditions.levels)
    first = [code[name.casefold()] for name in named.conditions]
    return reordered(conditions, list(dict.fromkeys([*first, *range(len(conditions.levels))])))


def _shown_keys(sheet: Sheet, name: str | None) -> Coded | None:
    if name is None:
        return None
    keys = sheet.keys(name)
    refuse_addresses(name, keys.levels)
    return in_natural_order(keys)


def refuse_repeats(sheet: Sheet, people: People, what: str, advice: str) -> None:
    """The advice names a column that tells the rows apart, if there is one."""
    if names := identity.telling_apart(sheet, people.attempts()):
        name = quoted(names[0])
        advice = f"Column {name} tells them apart. Pass --by {name} if it is the condition, or --session {name}."
    sheet.refuse_repeats(people.attempts(), what, advice)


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
        refuse_repeats(sheet, people, "participant", "Remove one, or name the condition with --by.")
    sheet.refuse_repeats([sitting], f"participant with different scores in {quoted(name)}", "Correct one.", kept)
    sheet.leave_out(~np.isin(sitting, sitting[kept]), "No SUS score, so left out of SUS")
    if (odd := kept & (scores % 2.5 > 0)).any():
        message = f"SUS scores are multiples of 2.5, but not in {sheet.where(odd)}. Check how they were computed."
        sheet.account.warn("sus-off-grid", message)
    return np.where(kept, scores, np.nan)
