"""The first phase of a heuristic evaluation: a briefing, and a sheet for each evaluator."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from heldout.errors import InputError
from heldout.files import ReadOptions, replacing
from heldout.files.atomic import make_folder
from heldout.inputs import guarding
from heldout.report.html import as_html
from heldout.ux.inspection import findings
from heldout.ux.inspection.criteria import NIELSEN, Criterion, read_criteria
from heldout.ux.inspection.folder import FINDINGS, HEURISTICS, Folder
from heldout.ux.pages.briefing import brief_document, briefing_page
from heldout.ux.result import Result
from heldout.ux.sheets import Location, distinct_names, file_records, write_sheet
from heldout.words import quoted

_ENOUGH_EVALUATORS = 3


@guarding()
def brief(
    folder: Location,
    evaluators: str | Sequence[str],
    *,
    heuristics: Any = None,
    product: str | None = None,
    tasks: Sequence[str] = (),
) -> Result:
    """Write briefing.html, heuristics.csv and findings-NAME.csv for each evaluator. A sheet that is there is kept.

    `heuristics` is "nielsen", a file or a frame. By default they are the folder's own, or else Nielsen's.
    """
    names, study = distinct_names(evaluators, "evaluators"), Folder(Path(folder), ReadOptions())
    sheets = {name: study.sheet_path(FINDINGS, name) for name in names}
    chosen = None if heuristics is None else read_criteria(heuristics)
    make_folder(folder)
    written = _settle_heuristics(study, chosen)
    present = {owner.casefold(): paths for owner, paths in study.owned(FINDINGS).items()}
    for name, path in sheets.items():
        if name.casefold() not in present:
            write_sheet(path, findings.HEADER, [])
            written.append(path)
    criteria = study.heuristics()
    tasks = [tasks] if isinstance(tasks, str) else tasks
    with replacing(page := study.path / "briefing.html") as draft:
        document = briefing_page(criteria, criteria == read_criteria(NIELSEN), product, tasks)
        draft.write_text(as_html(document), "utf-8", "backslashreplace")
    everyone = list(study.owned(FINDINGS))
    if len(everyone) < _ENOUGH_EVALUATORS:
        study.account.warn("few-evaluators", "One evaluator finds about a third of the problems. Ask three to five.")
    kept = [path for name in names for path in present.get(name.casefold(), [])]
    details = {
        "folder": str(study.path),
        "evaluators": everyone,
        "heuristics": [asdict(one) for one in criteria],
        "files": file_records([page, *written], kept),
    }
    return Result("brief", len(everyone), study.account, brief_document, details=details, csv_rows="files")


def _settle_heuristics(study: Folder, chosen: list[Criterion] | None) -> list[Path]:
    if there := study.named(HEURISTICS):
        if chosen not in (None, study.heuristics()):
            raise InputError(
                f"{quoted(there[0])} holds other heuristics, which findings may cite by number. "
                "Delete it to change them, or use a new folder."
            )
        return []
    path = study.path / f"{HEURISTICS}.csv"
    rows = [(one.code, one.name, one.description) for one in chosen or read_criteria(NIELSEN)]
    write_sheet(path, ("number", "heuristic", "description"), rows)
    return [path]
