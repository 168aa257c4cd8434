"""After the evaluation period: one problem list, and blank rating sheets."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from heldout.errors import InputError
from heldout.files import ReadOptions
from heldout.hints import FilePath, Json
from heldout.inputs import guarding
from heldout.ux.criteria import named_in
from heldout.ux.inspection.findings import Finding, fingerprints
from heldout.ux.inspection.folder import PROBLEMS, RATINGS, Folder
from heldout.ux.inspection.listing import HEADER, Listing, grouped, open_suggestions, read_listing
from heldout.ux.inspection.ratings import write_blank_ratings
from heldout.ux.inspection.similarity import suggest
from heldout.ux.pages.briefing import MERGE
from heldout.ux.reading.account import Account
from heldout.ux.reading.columns import plain_name
from heldout.ux.reading.privacy import evaluator_codes
from heldout.ux.result import Result
from heldout.ux.sheets import file_records, write_sheet
from heldout.words import counted, joined, listing, quoted

_MOST_NAMED = 5


@guarding()
def merge(folder: FilePath, *, reading: ReadOptions | None = None) -> Result:
    """Gather the findings of a heuristic evaluation in one problem list, and write blank rating sheets.

    The files are problems.csv and ratings-NAME.csv. Findings with similar titles are suggested as duplicates, but
    nothing is merged until a person fills in `same_as` in problems.csv: "yes" or "no" to the suggestion, another
    problem's number, or "drop". Call it again once that is done, or when findings come late. It keeps all that people
    have filled in.

    Parameters
    ----------
    folder : path
        The folder with the filled findings-NAME sheets, as CSV files or workbooks.
    reading : heldout.files.ReadOptions, optional
        How to read files whose contents leave doubt. It takes the options of `heldout.read`.

    Returns
    -------
    Result
        With the tables "problems", "suggestions" (likely duplicates that await an answer), "evaluators" and "files".

    Raises
    ------
    InputError
        If no sheet has a finding yet, or a cell cannot be read.

    See Also
    --------
    brief : Writes the sheets of findings.
    debrief : The next step, once the problems are rated.

    Examples
    --------
    >>> from heldout import ux
    >>> merged = ux.merge("examples/ux/inspection")
    >>> merged.table("evaluators")
      evaluator  findings
    0        E1         5
    1        E2         6
    2        E3         5
    >>> merged.table("suggestions")[["problem", "suggested", "suggested_title"]].head(2)
      problem suggested                   suggested_title
    0       6         1  No sign that a search is running
    1       7         3  Renew button is hidden in a menu
    """
    study = Folder(Path(folder), reading or ReadOptions())
    idle, findings = study.findings()
    if not findings:
        raise InputError(f"No sheet in {quoted(folder)} has any findings yet. Fill in the findings-NAME sheets first.")
    if idle:
        study.account.warn("empty-sheets", f"There are no findings yet from {listing(idle)}.")
    _warn_of_strange_heuristics(study, findings)
    counts = Counter(one.evaluator for one in findings)
    evaluators = [*counts, *idle]
    for name in evaluators:
        study.sheet_path(RATINGS, name)  # refuses a bad name before anything is written
    added = _extend_list(study, read_listing(study), findings)
    problems = read_listing(Folder(study.path, study.reading))
    assert problems is not None
    written, kept = write_blank_ratings(study, evaluators, problems.entries)
    (written if added else kept).insert(0, problems.path)
    details = _details(problems, dict(zip(evaluator_codes(evaluators, study.account), evaluators, strict=True)), counts)
    details |= {"folder": str(study.path), "files": file_records(written, kept)}
    return Result("merge", len(evaluators), study.account, MERGE, details=details, csv_rows="problems")


def _details(problems: Listing, evaluators: dict[str, str], counts: Counter[str]) -> Json:
    return {
        "findings": counts.total(),
        "evaluators": [{"evaluator": code, "findings": counts[name]} for code, name in evaluators.items()],
        "problems": [
            {"problem": number, "title": members[0].finding.title, "findings": len(members)}
            for number, members in grouped(problems.entries).items()
        ],
        "suggestions": [
            {"problem": a.number, "title": a.finding.title, "suggested": b.number, "suggested_title": b.finding.title}
            for a, b in open_suggestions(problems.entries)
        ],
    }


def _warn_of_strange_heuristics(study: Folder, findings: list[Finding]) -> None:
    heuristics = study.heuristics()
    strange = {cell: named_in(cell, heuristics)[1] for cell in {one.heuristic for one in findings}}
    if citing := [one for one in findings if strange[one.heuristic]]:
        examples = joined(f"{quoted(strange[one.heuristic][0])} on {one.place()}" for one in citing[:_MOST_NAMED])
        study.account.warn(
            "unknown-heuristic",
            f"The briefing has no heuristic like that in {counted(len(citing), 'finding')}: {examples}. "
            "Each is kept as written. Put the number in the problem list to count it with the others.",
        )


def unlisted(problems: Listing | None, findings: list[Finding]) -> dict[str, Finding]:
    """The findings that the list lacks, by fingerprint."""
    entries = problems.entries if problems else []
    listed = {entry.fingerprint for entry in entries} | set(fingerprints([entry.finding for entry in entries]))
    return {code: one for code, one in zip(fingerprints(findings), findings, strict=True) if code not in listed}


def _extend_list(study: Folder, problems: Listing | None, findings: list[Finding]) -> bool:
    """Adds the new findings under the rows that are there, and says whether there were any."""
    new, entries = unlisted(problems, findings), problems.entries if problems else []
    if problems:
        _warn_of_withdrawn(study.account, problems, findings)
    if not new:
        return False
    if problems and problems.path.suffix != ".csv":
        raise InputError(f"Cannot add {counted(len(new), 'new finding')} to {quoted(problems.path)}. Save it as CSV.")
    last = max((int(entry.number) for entry in entries if entry.number.isdecimal()), default=0)
    numbers = [*(entry.number for entry in entries), *map(str, range(last + 1, last + 1 + len(new)))]
    every = [*(entry.finding for entry in entries), *new.values()]
    earlier = {one.later: one.earlier for one in suggest([f.title for f in every], [f.location for f in every])}
    header = problems.sheet.names if problems else list(HEADER)
    rows: list[Sequence[object]] = list(zip(*map(problems.sheet.cells, header), strict=True)) if problems else []
    for at, (code, one) in enumerate(new.items(), len(entries)):
        cells = vars(one) | {
            "problem": numbers[at],
            "finding": code,
            "severity": f"{one.severity:g}".replace("nan", ""),
        }
        if at in earlier:
            cells |= {"suggested": numbers[earlier[at]], "suggested_title": every[earlier[at]].title}
        rows.append([cells.get(plain_name(name).replace(" ", "_"), "") for name in header])
    write_sheet(problems.path if problems else study.path / f"{PROBLEMS}.csv", header, rows, is_update=True)
    return True


def _warn_of_withdrawn(account: Account, problems: Listing, findings: list[Finding]) -> None:
    current = {"", *fingerprints(findings)}
    if gone := [entry.number for entry in problems.entries if entry.problem and entry.fingerprint not in current]:
        account.warn(
            "withdrawn-findings",
            f"The list has findings that were since reworded or removed on their sheets: {listing(gone)}. "
            'Under same_as, write the number of the new wording, or "drop".',
        )
