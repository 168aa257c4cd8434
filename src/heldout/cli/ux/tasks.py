"""Analyse a laboratory study: completion, time and errors by task and condition."""

from heldout import ux
from heldout.cli.options import Adder, Options, Parser, open_file, with_commas
from heldout.cli.ux.shared import add_study, named_scale, study_arguments
from heldout.ux.reading.durations import TIME_UNITS

_COLUMNS = ("participant", "task", "session", "success", "time", "errors", "seq")


def add_options(parser: Parser) -> None:
    add = Adder(parser)
    add("file FILE", "a table with one row for each attempt, or for each person")
    add.switch("--all-times", "count the times of failed attempts too")
    add("--success-values A,B", "the outcomes that count as success; others fail", type=with_commas, action="extend")
    add("--time-unit", "of plain numbers, or how 1:05:00 was typed", choices=TIME_UNITS)
    add("--scale LOW-HIGH", "the ends of the SEQ's scale (default: 1-7)", type=named_scale)
    add_study(parser, _COLUMNS)


def analyse(options: Options) -> ux.Result:
    table, names = open_file(options), ("conditions", "all_times", "success_values", "time_unit", *_COLUMNS)
    scale = options.scale and {options.scale[0] or "seq": options.scale[1]}
    return ux.tasks(table, scale=scale, **study_arguments(options, table, *names))
