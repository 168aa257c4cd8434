"""Prints a result in the format that was asked for, and writes the files that were."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from heldout.cli.diagnosing import Result, diagnosed
from heldout.cli.options import Adder, Options, Parser
from heldout.distributed.patterns import Pattern, is_pattern
from heldout.errors import InputError
from heldout.inputs import note_input
from heldout.report.views import Views, report_format
from heldout.words import printable, quoted
from heldout.writing.atomic import require_no_data, require_no_input

_INPUTS = ("file", "baseline", "truth", "qrels", "test_file", "predict")


def add_output(parser: Parser, *, saves: bool = False, report_flags: str = "--report") -> None:
    add = Adder(parser, "output")
    formats = ("text", "json", "flat", "csv", "markdown")
    add("--format", "of what goes to stdout; flat is JSON of names and numbers only", default="text", choices=formats)
    add.switch("--all", "print every table and note, and not only a screenful")
    add(f"{report_flags} PATH", "write a report: .html, .md, .csv, .json or .txt", dest="report")
    if saves:
        add("--save PATH", 'keep the predictions and settings, for "heldout report"')


def require_writable(options: Options) -> None:
    """Finds a bad output path before the work is done, and never lets one output replace another."""
    typed = vars(options)
    listed = [path for name in ("files", "fitted", "confusion") for path in typed.get(name) or []]
    for source in filter(None, [*listed, *map(typed.get, _INPUTS)]):
        for path in Pattern(source).paths if is_pattern(source) else [source]:
            note_input(path)
    taken = {Path(options.out).resolve()} if typed.get("out") else set()
    for path in filter(None, map(typed.get, ("save", "save_model", "predictions", "report"))):
        place = Path(path).resolve()
        if place.is_dir() or not place.parent.is_dir():
            reason = "it is a folder" if place.is_dir() else "its folder does not exist"
            raise InputError(f"Cannot write {quoted(path)}, as {reason}.")
        require_no_input(path)
        if path not in (typed.get("report"), typed.get("predictions")):  # their own headers are not known yet
            require_no_data(path)
        if place in taken:
            raise InputError(f"Writing {quoted(path)} would replace another output. Choose another name.")
        taken.add(place)
    if typed.get("report"):
        report_format(options.report)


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


def tell(messages: Iterable[str]) -> None:
    for message in messages:
        print(f"heldout: {printable(message)}", file=sys.stderr)


def print_result(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or it recurs at exit
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"Cannot write to standard output. {error.strerror}.") from error
