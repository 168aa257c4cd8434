"""Run a heuristic evaluation: brief the evaluators, merge their findings, and debrief."""

from pathlib import Path

from heldout import ux
from heldout.cli.options import Adder, Options, Parser, add_level, add_reading, passed, read_options
from heldout.cli.ux.shared import add_command
from heldout.errors import InputError
from heldout.words import quoted

_OWN_LIST = "or a file with a name and a description for each"


def add_phases(parser: Parser) -> None:
    create = parser.add_subparsers(title="phases", metavar="PHASE", required=True).add_parser
    add = Adder(add_command(create, "brief", _brief.__doc__, _brief))
    add("folder DIR", "the study's folder, which is made if need be")
    add("--evaluators A,B,C", "their codes", required=True)
    add("--heuristics nielsen|FILE", f"Nielsen's ten (the default), {_OWN_LIST}")
    add("--product NAME", "what is evaluated")
    add.repeated("--task TEXT", "something for evaluators to try; repeatable", default=[])

    merge = add_command(create, "merge", _merge.__doc__, _merge)
    merge.add_argument("folder", metavar="DIR", help="the folder with the filled sheets")
    add_reading(merge)

    debrief = add_command(create, "debrief", _debrief.__doc__, _debrief)
    add = Adder(debrief)
    add("file DIR|FILE", "a merged folder, or a table of findings or of problems")
    add("--heuristics nielsen|FILE", f"what the findings cite: nielsen, {_OWN_LIST}")
    add_level(add)
    add_reading(debrief)


def _brief(options: Options) -> ux.Result:
    """Write a briefing page, and a sheet for each evaluator."""
    _keep_sheets_safe(options.folder, options.report)
    return ux.brief(
        options.folder, options.evaluators, heuristics=options.heuristics, product=options.product, tasks=options.task
    )


def _merge(options: Options) -> ux.Result:
    """Make one problem list of the findings, and blank rating sheets."""
    _keep_sheets_safe(options.folder, options.report)
    return ux.merge(options.folder, reading=read_options(options))


def _debrief(options: Options) -> ux.Result:
    """Rank the problems, with agreement, disputes and the share found."""
    _keep_sheets_safe(options.file, options.report)
    return ux.debrief(options.file, reading=read_options(options), **passed(options, "heuristics"))


def _keep_sheets_safe(folder: str, report: str | None) -> None:
    path = Path(report or "").resolve()
    if path.suffix.lower() == ".csv" and path.parent == Path(folder).resolve():
        raise InputError(
            f"The report {quoted(report)} could replace a sheet, or be read as one. Put it in another folder."
        )
