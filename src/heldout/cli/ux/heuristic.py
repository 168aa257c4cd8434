"""Run a heuristic evaluation: brief the evaluators, merge their findings, and debrief."""

from pathlib import Path

from heldout import ux
from heldout.cli.options import Options, Parser, add_level, add_reading, read_options
from heldout.cli.ux.shared import add_command, passed
from heldout.errors import InputError
from heldout.words import quoted

_OWN_LIST = "or a file with a name and a description for each"


def add_phases(parser: Parser) -> None:
    phases = parser.add_subparsers(title="phases", metavar="PHASE", required=True)
    add = add_command(phases, "brief", "Write a briefing page, and a sheet for each evaluator.", _brief).add_argument
    add("folder", metavar="DIR", help="the study's folder, which is made if need be")
    add("--evaluators", required=True, metavar="A,B,C", help="their codes")
    add("--heuristics", metavar="nielsen|FILE", help=f"Nielsen's ten (the default), {_OWN_LIST}")
    add("--product", metavar="NAME", help="what is evaluated")
    add("--task", action="append", default=[], metavar="TEXT", help="something for evaluators to try; repeatable")

    merge = add_command(phases, "merge", "Make one problem list of the findings, and blank rating sheets.", _merge)
    merge.add_argument("folder", metavar="DIR", help="the folder with the filled sheets")
    add_reading(merge)

    debrief = add_command(
        phases, "debrief", "Rank the problems, with agreement, disputes and the share found.", _debrief
    )
    debrief.add_argument("file", metavar="DIR|FILE", help="a merged folder, or a table of findings or of problems")
    debrief.add_argument("--heuristics", metavar="nielsen|FILE", help=f"what the findings cite: nielsen, {_OWN_LIST}")
    add_level(debrief.add_argument)
    add_reading(debrief)


def _brief(options: Options) -> ux.Result:
    _keep_sheets_safe(options.folder, options.report)
    return ux.brief(
        options.folder, options.evaluators, heuristics=options.heuristics, product=options.product, tasks=options.task
    )


def _merge(options: Options) -> ux.Result:
    _keep_sheets_safe(options.folder, options.report)
    return ux.merge(options.folder, reading=read_options(options))


def _debrief(options: Options) -> ux.Result:
    _keep_sheets_safe(options.file, options.report)
    return ux.debrief(options.file, reading=read_options(options), **passed(options, "heuristics"))


def _keep_sheets_safe(folder: str, report: str | None) -> None:
    path = Path(report or "").resolve()
    if path.suffix.lower() == ".csv" and path.parent == Path(folder).resolve():
        raise InputError(
            f"The report {quoted(report)} could replace a sheet, or be read as one. Put it in another folder."
        )
