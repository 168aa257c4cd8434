"""Prints a result in the format that was asked for, and writes the files that were."""

import sys
from pathlib import Path
from typing import Any

from heldout.cli.options import Options, Parser
from heldout.errors import InputError
from heldout.evaluation.result import Evaluation
from heldout.files.patterns import Pattern, is_pattern
from heldout.report.views import Views, report_format
from heldout.selection.result import Selection
from heldout.words import printable, quoted


def add_output(parser: Parser, *, saves: bool = False, report_flags: tuple[str, ...] = ("--report",)) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--format", default="text", choices=("text", "json", "csv", "markdown"), help="of what goes to stdout")
    add(*report_flags, dest="report", metavar="PATH", help="write a report: .html, .md, .csv, .json or .txt")
    if saves:
        add("--save", metavar="PATH", help='keep the predictions and settings, for "heldout report"')


def require_writable(options: Options) -> None:
    """Finds a bad output path before the work is done, and never lets an output replace an input or another."""
    given = vars(options)
    inputs: list[Any] = [*given.get("files", []), given.get("file"), given.get("baseline")]
    inputs += [path for source in inputs if is_pattern(source) for path in Pattern(source).paths]
    taken = {Path(source).resolve(): "the input" for source in inputs if source}
    taken |= {Path(options.out).resolve(): "another output"} if given.get("out") else {}
    for path in filter(None, map(given.get, ("save", "save_model", "report"))):
        place = Path(path).resolve()
        if place.is_dir() or not place.parent.is_dir():
            reason = "it is a folder" if place.is_dir() else "its folder does not exist"
            raise InputError(f"Cannot write {quoted(path)}, as {reason}.")
        if place in taken:
            raise InputError(f"Writing {quoted(path)} would replace {taken[place]}. Choose another name.")
        taken[place] = "another output"
    if given.get("report"):
        report_format(options.report)


def keep_and_show(options: Options, result: Evaluation | Selection, views: Views | None = None) -> None:
    try:
        if options.save:
            result.save(options.save)
    finally:
        show(options, views or result._views())


def show(options: Options, views: Views) -> None:
    printed = views.rendered(options.format)
    if options.format == "csv" and sys.stdout.isatty():  # a file keeps control characters, which would steer a terminal
        printed = "\n".join(map(printable, printed.split("\n")))
    try:
        if options.report:
            views.write(options.report)
    finally:  # a report that cannot be written must not cost the result
        print(printed)
