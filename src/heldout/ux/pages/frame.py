"""What stands around every usability document: its opening, its checks, and the account of what was read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from heldout.estimate import Estimate
from heldout.report.advice import advice
from heldout.report.document import Bullets, Document, KeyNumber, Section, TableBlock, percent
from heldout.report.opening import file_names
from heldout.report.page import folded_last
from heldout.report.summary import MORE
from heldout.ux.pages.common import ROWS_IN_A_TERMINAL, one_line
from heldout.ux.reading.account import Account
from heldout.ux.result import Result
from heldout.words import listing, quoted

_MOST_KEY_NUMBERS = 4
_SHORT_LIST = 120  # letters


@dataclass(frozen=True)
class Opening:
    """`answer` has paragraphs, and `data` says how much was read."""

    title: str
    answer: Sequence[str]
    steps: Sequence[str]
    data: str = ""
    facts: Mapping[str, str] = field(default_factory=dict)
    key_numbers: Sequence[KeyNumber] = ()


def files_section(result: Result) -> Section:
    files = [f"{one['action']}: {one['path']}" for one in result.details["files"]]
    return Section("Files", [Bullets(files)] if files else [])


def framed(result: Result, opening: Opening, sections: Sequence[Section], full: bool) -> Document:
    """A terminal leaves out the sections that a page folds, but for the account."""
    account = result.account
    warnings = Section("Checks", [Bullets(list(map(str, account.checks)))] if account.checks else [], is_warning=True)
    if full:
        parts = folded_last([warnings, *sections, result.pages.methods(result).section, *_account(account, full)])
    else:
        parts = [*(one for one in sections if not one.is_folded), warnings, *_account(account, full)]
        parts += [MORE] if any(one.is_folded and one.blocks for one in sections) else []
    facts = {"Data": ": ".join(filter(None, [file_names(tuple(account.files)), opening.data])), **opening.facts}
    tables = [block for section in parts for block in section.blocks if isinstance(block, TableBlock)]
    for level in {one.level for table in tables for row in table.rows for one in row if isinstance(one, Estimate)}:
        facts["Brackets"] = f"{percent(level)} confidence intervals"
    lead = [*filter(None, opening.answer), *([advice(opening.steps, account.checks)] if opening.steps else [])]
    facts = {heading: text for heading, text in facts.items() if text}
    shown = [part for part in parts if part.blocks]
    return Document(opening.title, lead, shown, facts, opening.key_numbers[:_MOST_KEY_NUMBERS])


def _account(account: Account, full: bool) -> list[Section]:
    left_out = [rows.text(None if full else ROWS_IN_A_TERMINAL) for rows in account.left_out]
    taken = [f"{role}: {_names(names, full)}" for role, names in account.columns.items()]
    unused = [f"not used: {_names(account.unused, full)}"] if account.unused else []
    lists = {"Left out": left_out, "Columns": taken + unused, "Notes": account.notes}
    return [Section(name, [Bullets(items)], is_folded=name != "Left out") for name, items in lists.items() if items]


def _names(names: str | Sequence[str], full: bool) -> str:
    if isinstance(names, str):
        return quoted(names)
    is_short = sum(map(len, names)) < _SHORT_LIST
    return listing(map(one_line, names), len(names) if full or is_short else 2)
