"""Analyse a laboratory study: completion, time and errors by task and condition."""

from heldout import ux
from heldout.cli.options import Adder, Options, Parser, open_file, passed, with_commas
from heldout.cli.ux.shared import DESIGN, add_study, scale_ends
from heldout.ux.reading.durations import TIME_UNITS

_COLUMNS = ("participant", "task", "success", "time", "errors", "seq")


def add_options(parser: Parser) -> None:
    add = Adder(parser)
    add("file FILE", "a table with one row for each attempt")
    add("--session COL", "what tells a person's repeated attempts apart")
    add.switch("--all-times", "count the times of failed attempts too")
    add("--success-values A,B", "the outcomes that count as success; others fail", type=with_commas)
    add("--time-unit", "of plain numbers, or how 1:05:00 was typed", choices=TIME_UNITS)
    add("--scale LOW-HIGH", "the ends of the SEQ's scale (default: 1-7)", type=scale_ends)
    add_study(parser, _COLUMNS)


def analyse(options: Options) -> ux.Result:
    names = (*DESIGN, "session", "all_times", "success_values", "time_unit", "scale", *_COLUMNS)
    return ux.tasks(open_file(options), **passed(options, *names))
