"""The account of an analysis: which column was taken for what, what was left out, and what looks doubtful."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from heldout.arrays import Array
from heldout.check import Check
from heldout.words import counted

# Finding a row's line means reading the file up to it, so a long file has fewer of its rows named.
_MOST_ROWS_TO_PASS = 2_000_000


@dataclass(frozen=True)
class LeftOut:
    reason: str
    count: int
    places: list[str]

    def text(self, most: int | None = None) -> str:
        return f"{self.reason}: {rows_text(self.count, self.places[:most])}."


def places_of(rows: Array, place: Callable[[int], str]) -> list[str]:
    affordable = max(1, int(np.searchsorted(np.cumsum(rows), _MOST_ROWS_TO_PASS)))
    return [place(row) for row in rows[:affordable].tolist()]


def rows_text(count: int, places: list[str]) -> str:
    """Such as "5 rows (line 3, line 8 and 3 more)"."""
    others = f" and {count - len(places):,} more" if count > len(places) else ""
    return f"{counted(count, 'row')} ({', '.join(places)}{others})"


@dataclass
class Account:
    columns: dict[str, str | list[str]] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    scales: dict[str, tuple[float, float]] = field(default_factory=dict)  # of answers, where not the usual ones

    def leave_out(self, rows: Array, reason: str, place: Callable[[int], str]) -> None:
        """Record the rows of a mask, if there are any."""
        if rows.any():
            self.left_out.append(LeftOut(reason, int(rows.sum()), places_of(np.flatnonzero(rows), place)))

    def warn(self, code: str, message: str) -> None:
        self.checks.append(Check(code, message))
