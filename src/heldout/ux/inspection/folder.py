"""The folder that holds a heuristic evaluation's sheets."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from heldout.errors import InputError
from heldout.files import ReadOptions, open_table
from heldout.files.storage import Stored
from heldout.files.texts import tidy
from heldout.ux.criteria import NIELSEN, Criterion, read_criteria
from heldout.ux.inspection import findings as written
from heldout.ux.inspection.findings import Finding
from heldout.ux.reading.account import Account
from heldout.ux.reading.columns import EVALUATOR
from heldout.ux.reading.sheet import Sheet
from heldout.words import listing, quoted

T = TypeVar("T")
FINDINGS, RATINGS, PROBLEMS, HEURISTICS = "findings", "ratings", "problems", "heuristics"
_TABLES = frozenset({".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods"})
_LONGEST_NAME = 60
_OWNED = re.compile(rf"({FINDINGS}|{RATINGS})[-_ ](.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Folder:
    path: Path
    reading: ReadOptions
    account: Account = field(default_factory=Account)

    def sheet(self, path: Path) -> Sheet:
        """A sheet that is still as it was written needs none of the options that its neighbours may."""
        reading = self.reading
        if Stored(path, None).bytes_at(0, len(BOM_UTF8)) == BOM_UTF8:
            reading = replace(reading, encoding=None, separator=None, header_line=None)
        return Sheet(open_table(path, reading), self.account, may_be_empty=True)

    def sheet_path(self, kind: str, evaluator: str) -> Path:
        if not evaluator.isprintable() or len(evaluator) > _LONGEST_NAME or re.search(r'[/\\:*?"<>|]', evaluator):
            raise InputError(
                f"The evaluator {quoted(evaluator)} cannot be part of a file's name. Use a code such as E1."
            )
        return self.path / f"{kind}-{evaluator}.csv"

    def tables(self) -> Iterator[Path]:
        if not self.path.is_dir():
            raise InputError(f'There is no folder {quoted(self.path)}. Start one with "heldout ux heuristic brief".')
        for path in sorted(self.path.iterdir()):
            # An open workbook has a lock file beside it.
            if path.suffix.lower() in _TABLES and not path.name.startswith((".", "~$")):
                yield path

    def owned(self, kind: str) -> dict[str, list[Path]]:
        """Each evaluator's sheets of a kind. There are two where a CSV was saved again as a workbook."""
        spelling: dict[str, str] = {}
        sheets = defaultdict(list)
        for path in self.tables():
            if (match := _OWNED.fullmatch(tidy(path.stem))) and match[1].lower() == kind:
                sheets[spelling.setdefault(match[2].casefold(), match[2])].append(path)
        return dict(sheets)

    def named(self, stem: str) -> list[Path]:
        return [path for path in self.tables() if path.stem.lower() == stem]

    def heuristics(self) -> list[Criterion]:
        return read_criteria(next(iter(self.named(HEURISTICS)), NIELSEN))

    def findings(self) -> tuple[list[str], list[Finding]]:
        """The evaluators whose sheets are blank, and all findings. A folder made by hand may name its sheets freely."""
        others = [path for path in self.tables() if not _OWNED.fullmatch(path.stem)]
        others = [path for path in others if path.stem.lower() not in (PROBLEMS, HEURISTICS)]
        sheets = self.owned(FINDINGS)
        if sheets and others:
            names = listing(path.name for path in others)
            self.account.warn("unread-sheets", f"Did not read {names}. A sheet of findings is named findings-NAME.")
        for path in [] if sheets else others:
            sheets.setdefault(path.stem, []).append(path)
        idle, found = [], []
        for owner, paths in sheets.items():
            versions = {path: rows for path in paths if (rows := self._findings_in(path, owner))}
            found += only_one(versions, [])
            idle += [] if versions else [owner]
        return idle, written.with_known_spelling(found, list(sheets))

    def _findings_in(self, path: Path, owner: str) -> list[Finding]:
        sheet = self.sheet(path)
        title = sheet.need("title", (*written.TITLE, written.PROBLEM[-1]))
        # A sheet that was named freely may be one of several by the evaluator whom it names.
        is_signed = not _OWNED.fullmatch(path.stem) and any(
            all(sheet.cells(name)) for name in sheet.matching(EVALUATOR[0])
        )
        rows = written.read_findings(sheet, title, None if is_signed and len(sheet) else owner)
        if unused := [name for name in sheet.free() if any(sheet.cells(name))]:
            self.account.warn("unread-columns", f"Did not read {listing(unused)} in {sheet.title}.")
        return rows


def only_one(versions: dict[Path, T], otherwise: T) -> T:
    """What the filled one of a sheet's files holds."""
    if len({repr(contents) for contents in versions.values()}) > 1:
        raise InputError(f"{listing(versions)} are both filled in, and differ. Keep one in the folder.")
    return next(iter(versions.values()), otherwise)
