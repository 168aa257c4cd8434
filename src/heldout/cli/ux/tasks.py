"""Analyse a laboratory study: completion, time and errors by task and condition."""

from heldout import ux
from heldout.cli.options import Options, Parser, add_level, add_reading, open_file
from heldout.cli.ux.shared import add_columns, add_design, passed, scale_ends, with_commas
from heldout.ux.reading.durations import TIME_UNITS

_COLUMNS = ("participant", "task", "success", "time", "errors", "seq")


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table with one row for each attempt")
    add("--session", metavar="COL", help="what tells a person's repeated attempts apart")
    add("--all-times", action="store_true", help="count the times of failed attempts too")
    add("--success-values", type=with_commas, metavar="A,B", help="the outcomes that count as success; others fail")
    add("--time-unit", choices=TIME_UNITS, help="of plain numbers, or how 1:05:00 was typed")
    add("--scale", type=scale_ends, metavar="LOW-HIGH", help="the ends of the SEQ's scale (default: 1-7)")
    add_level(add)
    add_design(parser)
    add_columns(parser, *_COLUMNS)
    add_reading(parser)


def analyse(options: Options) -> ux.Result:
    names = ("by", "group", "paired", "session", "all_times", "success_values", "time_unit", "scale", *_COLUMNS)
    return ux.tasks(open_file(options.file, options), **passed(options, *names))
