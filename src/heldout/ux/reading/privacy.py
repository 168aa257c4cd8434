"""Keeps people's names and addresses out of results."""

import re
from collections.abc import Sequence

from heldout.errors import InputError
from heldout.ux.reading.account import Account
from heldout.words import quoted

_ADDRESS = re.compile(r"[^\s@]@[^\s@]+\.\w|\b\d{1,3}(?:\.\d{1,3}){3}\b|[0-9a-f]{0,4}::|(?:[0-9a-f]{1,4}:){7}", re.I)
_CODE = re.compile(r".{1,2}|.*\d.*", re.DOTALL)


def has_address(texts: Sequence[str]) -> bool:
    return bool(_ADDRESS.search(" ".join(texts)))


def participant_codes(ids: Sequence[str], account: Account) -> list[str]:
    """The ids if they are codes. A text without a digit may be a name."""
    is_safe = all(map(_CODE.fullmatch, ids)) and not has_address(ids)
    return list(ids) if is_safe else _numbered(len(ids), "P", "Participants' ids may be names or addresses", account)


def evaluator_codes(names: Sequence[str], account: Account) -> list[str]:
    """The team's own labels, which the debriefing needs, unless they are addresses."""
    return _numbered(len(names), "E", "Evaluators are named by address", account) if has_address(names) else list(names)


def _numbered(count: int, letter: str, why: str, account: Account) -> list[str]:
    account.notes.append(f"{why}, so they are shown as {letter}1, {letter}2 and so on.")
    return [f"{letter}{number}" for number in range(1, count + 1)]


def refuse_addresses(column: str, levels: Sequence[str]) -> None:
    """For a column whose values would head the rows of a report. A version such as 1.2.0.4 is no address."""
    if has_address([level for level in levels if "@" in level or re.search(r"\bip", column, re.I)]):
        raise InputError(f"Column {quoted(column)} holds addresses, which stay out of reports. Replace them by codes.")
