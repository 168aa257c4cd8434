"""Who met which condition, and what counts as one independent unit."""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from heldout.arrays import Array
from heldout.data.table import Coded
from heldout.errors import InputError
from heldout.ux.keys import crossed
from heldout.ux.reading.account import Account
from heldout.words import counted, listing, quoted

_MOST_CONDITIONS = 30
_ASK = "Pass --paired if the same id is the same person, or --unpaired if it is not."


@dataclass(frozen=True)
class StudyDesign:
    """`person` and the conditions' codes have a value for each row, and `unit_of` for each person."""

    person: Array
    unit_of: Array
    conditions: Coded
    paired: frozenset[tuple[int, int]]
    unit: str

    @property
    def n_people(self) -> int:
        return len(self.unit_of)


def find_design(
    ids: Coded,
    conditions: Coded,
    groups: Coded | None,
    paired: bool | None,
    account: Account,
    *,
    share_rows: bool = False,
) -> StudyDesign:
    """Ids that recur across conditions are the same people, unless `paired` is False.

    With `share_rows`, the conditions stood side by side in the table, so their ids cannot be separate counts.
    """
    if len(conditions.levels) > _MOST_CONDITIONS:
        raise InputError(
            f"There are {len(conditions.levels):,} conditions, and at most {_MOST_CONDITIONS} are compared. "
            "Name the column that holds the condition with --by."
        )
    apart = [] if groups is None else [groups.codes]
    person = crossed(ids.codes, *apart, *([conditions.codes] if paired is False else []))
    unit = person if groups is None else crossed(groups.codes)
    unit_of = np.zeros(person.max() + 1, np.intp)
    unit_of[person] = unit
    members = [np.unique(unit[conditions.codes == code]) for code in range(len(conditions.levels))]
    pairs = set()
    for a, b in combinations(range(len(members)), 2):
        shared = len(np.intersect1d(members[a], members[b], assume_unique=True))
        if shared and paired is None and groups is None:
            _refuse_ambiguous(ids, conditions, (a, b), shared, share_rows)
        if shared and paired is not False:
            pairs.add((a, b))
    if paired and not pairs:
        raise InputError("--paired needs the same participants in two conditions, but no id recurs. Check --by.")
    design = StudyDesign(person, unit_of, conditions, frozenset(pairs), "participant" if groups is None else "group")
    _describe(design, members, account)
    return design


def _refuse_ambiguous(ids: Coded, conditions: Coded, pair: tuple[int, int], shared: int, share_rows: bool) -> None:
    a, b = ([str(ids.levels[code]) for code in np.unique(ids.codes[conditions.codes == side])] for side in pair)
    names = listing(conditions.levels[side] for side in pair)
    # P1 to P12 in both is how a paired study is written down. Bare numbers, or P1 to P9 beside them, may be a count.
    may_be_counts = not share_rows and min(len(a), len(b)) > 1 and _count_from_one(a) and _count_from_one(b)
    if may_be_counts and (len(a) != len(b) or a[0].isdigit()):
        raise InputError(f"The ids count from 1 in both {names}, so they may or may not be the same people. {_ASK}")
    if 2 * shared < min(len(a), len(b)):
        raise InputError(
            f"Only {counted(shared, 'id')} of {len(a) + len(b) - shared:,} can be found in both {names}. "
            "Correct the ids, or pass --paired to compare only those people, or --unpaired to take them as different."
        )


def _count_from_one(ids: list[str]) -> bool:
    numbers = [re.fullmatch(r"\D*(\d{1,9})", one) for one in ids]
    return sorted(int(number[1]) if number else 0 for number in numbers) == list(range(1, len(ids) + 1))


def _describe(design: StudyDesign, members: list[Array], account: Account) -> None:
    units = f"{design.unit}s"
    if design.unit == "group":
        n_groups = counted(design.unit_of.max() + 1, "group")
        account.notes.append(f"Intervals and tests count the {n_groups}, each as the mean of its participants.")
    if len(members) > 1:
        same = f"The same {units} recur across conditions, so their comparisons are paired."
        account.notes.append(same if design.paired else f"The conditions have different {units}: tests are unpaired.")
    lone = [name for name, units_in in zip(design.conditions.levels, members, strict=True) if len(units_in) == 1]
    if lone and len(members) > 1:
        account.warn("lone-condition", f"Only one {design.unit} met {listing(lone)}. Check the spelling.")
    for a, b in sorted(design.paired):
        if alone := len(np.setxor1d(members[a], members[b], assume_unique=True)):
            first, second = (quoted(design.conditions.levels[side]) for side in (a, b))
            account.warn(
                "incomplete-pairs",
                f"{counted(alone, design.unit)} met only one of {first} and {second}. They count in the estimates, "
                "but not in the paired comparison.",
            )
