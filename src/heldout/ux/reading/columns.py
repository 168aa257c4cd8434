"""Finds what each column of a table is for, by its name."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from heldout.arrays import Array
from heldout.data.table import Column, Role
from heldout.errors import InputError, unknown
from heldout.files import ReadOptions, as_table
from heldout.files.table import FileTable
from heldout.files.texts import Texts, settle_case, tidy
from heldout.ux.reading.account import Account, places_of, rows_text
from heldout.words import listing, quoted

_NUMBER = r"(?: (?:id|no|nr|num|number|code))?"
_ID = rf"{_NUMBER}(?: name)?"
_PERSON = "subject|user|person|tester|respondent|visitor|customer"
PARTICIPANT = (
    rf"participants?{_NUMBER}|pid|p id",
    rf"(?:{_PERSON}){_NUMBER}|uid|(?:distinct|user pseudo|anonymous) id",
    r".*\b(?:participant|subject) (?:id|number|code)\b.*",
    rf"(?:participant|{_PERSON}) name",
)
BY_ADDRESS = (r"e ?mail(?: address)?|username",)
_YOUR = r"(?:what is )?(?:your )?"
ROW_ID = (r"id", r"response id")
FIRST_NAME, LAST_NAME = rf"{_YOUR}(?:first|given|fore) ?name", rf"{_YOUR}(?:last|family|sur) ?name"
_WHOLE_NAME = rf"{_YOUR}(?:full )?name(?: (?:and|or|first|second|last|surname|initials?|optional))*"
ANY_ID = (*ROW_ID, *BY_ADDRESS, _WHOLE_NAME, FIRST_NAME, LAST_NAME, rf"{_YOUR}(?:nick ?name|pseudonym)")
CONDITION = (r"conditions?|cond", r"design|variant|treatment|arm", r"version|prototype|interface|system|product")
TASK = (r"tasks?", rf"(?:task|scenario){_ID}")
SESSION = (r"(?:session|trial|round|attempt|repetition)(?: (?:id|no|nr|number))?",)
EVALUATOR = (
    rf"(?:evaluator|reviewer|inspector|rater|expert|analyst){_ID}",
    r"(?:found|reported|seen) by|finders?|evaluators",
)
_ROWS_IN_A_MESSAGE = 5

Typed = str | Sequence[str] | None
"""One or more columns that a user named. None leaves them to be found, and an empty name says that there is none."""


def listed(typed: Typed) -> list[str]:
    return list(filter(None, [typed] if isinstance(typed, str) else typed or []))


def plain_name(name: str) -> str:
    """A name as lower-case words and numbers.

    >>> plain_name(" MentalDemand_01 (0-100)")
    'mental demand 01 0 100'
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


class Columns:
    """A file or a frame, and the account of what is taken from it."""

    def __init__(self, data: object, account: Account | None = None) -> None:
        table = as_table(data)
        if table is None:
            raise InputError(f"Expected a file's path or a table with named columns, but got {type(data).__name__}.")
        self.table = table
        self.is_file = isinstance(table, FileTable)
        self.account = account or Account()
        self.title = table.title if isinstance(table, FileTable) else "the table"
        self.options = table.options if isinstance(table, FileTable) else ReadOptions()
        self.account.files += [path.name for path in table.paths if path.name not in self.account.files]
        uses = Counter(table.names)
        self.names = [name if uses[name] == 1 else f"{name} (column {at})" for at, name in enumerate(table.names, 1)]
        self.wording: dict[str, str] = {}
        self.taken: set[str] = set()

    def place(self, row: int) -> str:
        """Such as "line 18"."""
        return self.locate(row).removesuffix(f" of {self.title}")

    def locate(self, row: int) -> str:
        return self.table.locate(row)

    def where(self, rows: Array) -> str:
        """The rows of a mask, such as "2 rows (line 3, line 8)"."""
        return rows_text(int(rows.sum()), places_of(np.flatnonzero(rows)[:_ROWS_IN_A_MESSAGE], self.place))

    def leave_out(self, rows: Array, reason: str) -> None:
        self.account.leave_out(rows, reason, self.place)

    def resolve(self, typed: str) -> str:
        matches = [name for name in self.names if name == typed]
        matches = matches or [name for name in self.names if plain_name(name) == plain_name(tidy(typed))]
        # A form in two languages has a line for each.
        matches = matches or [name for name in self.names if plain_name(name.partition("\n")[0]) == plain_name(typed)]
        if len(matches) != 1:
            raise InputError(f"Cannot use {self.title}. {unknown('column', typed, self.names)}")
        return matches[0]

    def free(self) -> list[str]:
        return [name for name in self.names if name not in self.taken]

    def matching(self, pattern: str) -> list[str]:
        """The free columns whose plain name, or whose question's wording, is the pattern."""
        return [
            name
            for name in self.free()
            if any(re.fullmatch(pattern, plain_name(text)) for text in (name, self.wording.get(name) or name))
        ]

    def take(self, role: str, names: str | list[str]) -> None:
        self.account.columns[role] = names
        self.taken.update([names] if isinstance(names, str) else names)

    def reserve(self, *typed: Typed) -> None:
        """Keep columns that the user named from being found for another role."""
        self.taken.update(self.resolve(name) for names in typed for name in listed(names))

    def find_all(self, role: str, patterns: Sequence[str], typed: Typed, flag: str | None = None) -> list[str]:
        """As `find`, for a key that the user may make of several columns."""
        if typed is None:
            return listed(self.find(role, patterns, None, flag))
        if names := list(dict.fromkeys(map(self.resolve, listed(typed)))):
            self.take(role, names if len(names) > 1 else names[0])
        return names

    def find(self, role: str, patterns: Sequence[str], typed: str | None = None, flag: str | None = None) -> str | None:
        """The column that the user named, or else the one that fits the earliest pattern. An empty name says none."""
        if typed == "":
            return None
        names = [self.resolve(typed)] if typed is not None else next(filter(None, map(self.matching, patterns)), [])
        if len(names) > 1:
            advice = f"Name one with {flag}" if flag else "Rename all but one"
            raise InputError(f"Columns {listing(names)} of {self.title} could each be the {role}. {advice}.")
        if names:
            self.take(role, names[0])
        return next(iter(names), None)

    def need(self, role: str, patterns: Sequence[str], typed: str | None = None, flag: str | None = None) -> str:
        if (name := self.find(role, patterns, typed, flag)) is None:
            raise self.lacks(f"the {role}", f"Name it with {flag}" if flag else f"Name one {quoted(role)}")
        return name

    def lacks(self, what: str, advice: str) -> InputError:
        return InputError(f"Found no column for {what} in {self.title}, which has {listing(self.names, 12)}. {advice}.")

    def folded(self, written: Texts) -> Texts:
        """Slips of case and spacing make no new value, unless the user says that they do."""
        if self.options.case == "keep":
            return written
        [texts] = settle_case([written], "fold")
        if len(texts.levels) < len(written.levels):
            name = quoted(written.name)
            self.account.notes.append(
                f"In column {name}, values that differ only by case or spacing were taken as one."
            )
        return texts

    def read(self, roles: Mapping[str, Role]) -> dict[str, Column]:
        """Typed columns, with every spelling of a key still apart."""
        table = self.table
        if isinstance(table, FileTable):
            table = FileTable(table.source, replace(self.options, case="keep"))
        return table.read(roles)

    def finished(self) -> Account:
        self.account.unused = self.free()
        return self.account
