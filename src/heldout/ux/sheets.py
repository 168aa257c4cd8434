"""Writes the sheets that people fill in."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from heldout.errors import InputError
from heldout.report.data import is_formula
from heldout.words import quoted
from heldout.writing.atomic import replacing


def write_sheet(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], *, is_update: bool = False
) -> None:
    """With a byte order mark, without which Excel garbles what is not ASCII."""
    with (
        replacing(path, is_update=is_update) as draft,
        draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as out,
    ):
        csv.writer(out).writerows([_guarded(cell) for cell in row] for row in (header, *rows))


def _guarded(cell: object) -> object:
    """Reading takes one apostrophe off a formula, so a text that already has some gets one more."""
    return f"'{cell}" if is_formula(str(cell).lstrip("'")) else cell


def file_records(written: Sequence[Path], kept: Sequence[Path]) -> list[dict[str, str]]:
    actions = dict.fromkeys(written, "written") | dict.fromkeys(kept, "kept")
    return [{"path": str(path), "action": action} for path, action in actions.items()]


def write_new_sheet(path: Path, header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[dict[str, str]]:
    """A file that is there with other contents is an error, as it may hold someone's work."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"Sheets are written as CSV, so {quoted(path)} must end in .csv.")
    if not path.is_file():
        write_sheet(path, header, rows)
        return file_records([path], [])
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as there:
        if list(csv.reader(there)) == [[str(_guarded(cell)) for cell in row] for row in (header, *rows)]:
            return file_records([], [path])
    raise InputError(f"{quoted(path)} is there already, and may be filled in. Move it, or name another with --out.")


def distinct_names(names: str | Iterable[object], what: str) -> list[str]:
    """From a list, or from one text with commas."""
    given = [str(name).strip() for name in (names.split(",") if isinstance(names, str) else names)]
    folded = [name.casefold() for name in given]
    if not given or not all(given):
        raise InputError(f"One of the {what} has no name. List them as in A,B,C.")
    if twice := [name for at, name in enumerate(given) if folded.index(folded[at]) < at]:
        raise InputError(f"The {what} list {quoted(twice[0])} twice. Give each a name of its own.")
    return given
