"""Prints a result in the format that was asked for, and writes the files that were."""

import sys

from heldout.cli.diagnosing import Result, diagnosed
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.terminal import print_result, tell
from heldout.report.views import Views
from heldout.words import printable


def add_output(parser: Parser, *, saves: bool = False, report_flags: str = "--report") -> None:
    add = Adder(parser, "output")
    formats = ("text", "json", "flat", "csv", "markdown")
    add("--format", "of what goes to stdout; flat is JSON of names and numbers only", default="text", choices=formats)
    add.switch("--all", "print every table and note, and not only a screenful")
    add(f"{report_flags} PATH", "write a report: .html, .docx, .tex, .md, .csv, .json or .txt", dest="report")
    if saves:
        add("--save PATH", 'keep the predictions and settings, for "heldout report"')


def keep_and_show(options: Options, result: Result, views: Views | None = None) -> None:
    """A diagnosis or a file that fails must not cost the result."""
    try:
        result = result if views else diagnosed(options, result)
    finally:
        try:
            if options.save:
                result.save(options.save)
        finally:
            show(options, views or result.views)


def show(options: Options, views: Views) -> None:
    printed = views.rendered("full text" if options.all and options.format == "text" else options.format)
    if options.format == "csv" and sys.stdout.isatty():  # control characters steer a terminal
        printed = "\n".join(map(printable, printed.split("\n")))
    if options.format in {"csv", "json", "flat"}:  # programs read these, so warn people beside them
        tell(views.cautions())
    try:
        if options.report:
            views.write(options.report)
    finally:  # a report that cannot be written must not cost the result
        print_result(printed)
