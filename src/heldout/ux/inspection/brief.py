"""The first phase of a heuristic evaluation: a briefing, and a sheet for each evaluator."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from heldout.errors import InputError
from heldout.files import ReadOptions
from heldout.hints import FilePath, TableLike
from heldout.inputs import guarding
from heldout.report.html import as_html
from heldout.ux.criteria import NIELSEN, Criterion, read_criteria
from heldout.ux.inspection import findings
from heldout.ux.inspection.folder import FINDINGS, HEURISTICS, Folder
from heldout.ux.pages.briefing import BRIEF, briefing_page
from heldout.ux.result import Result
from heldout.ux.sheets import distinct_names, file_records, write_sheet
from heldout.words import quoted
from heldout.writing.atomic import make_folder, replacing

_ENOUGH_EVALUATORS = 3


@guarding()
def brief(
    folder: FilePath,
    evaluators: str | Sequence[str],
    *,
    heuristics: TableLike | Sequence[str] | None = None,
    product: str | None = None,
    tasks: Sequence[str] = (),
) -> Result:
    """Start a heuristic evaluation: write a briefing page, and a sheet of findings for each evaluator.

    The files are briefing.html, heuristics.csv and findings-NAME.csv. A sheet that is already there is kept, so call
    it again to add evaluators.

    Parameters
    ----------
    folder : path
        The study's folder, which is made if need be.
    evaluators : str or sequence of str
        Their codes, as a list or as "E1,E2,E3". Three to five is usual, and fewer bring a warning in `checks`.
    heuristics : "nielsen", path, data frame or list of str, optional
        A table of `name` and `description`, or a list or a .txt file of lines such as "Name: description". By default,
        those that the folder already has, or else Nielsen's ten.
    product : str, optional
        What is evaluated, for the briefing page.
    tasks : sequence of str, default ()
        Things for the evaluators to try, for the briefing page.

    Returns
    -------
    Result
        With the tables "files" (each `path`, and whether it was written or kept) and "heuristics".

    Raises
    ------
    InputError
        If an evaluator's code is empty or repeated, or the folder already holds other heuristics.

    See Also
    --------
    merge : The next step, once the sheets are filled in.

    Examples
    --------
    >>> from heldout import ux
    >>> study = ux.brief("study", ["E1", "E2", "E3"], product="the library app", tasks=["Renew a loan"])
    >>> study.table("files")
                        path   action
    0    study/briefing.html  written
    1   study/heuristics.csv  written
    2  study/findings-E1.csv  written
    3  study/findings-E2.csv  written
    4  study/findings-E3.csv  written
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
    return Result("brief", len(everyone), study.account, BRIEF, details=details, csv_rows="files")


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
