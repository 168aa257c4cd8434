"""Analyse a log of events: measures of each participant, funnels and retention."""

import argparse

from heldout import ux
from heldout.cli.options import Options, Parser, add_level, add_reading, open_file
from heldout.cli.ux.shared import add_columns, add_design, passed, with_commas
from heldout.ux.logs.events import TIME_UNITS

_COLUMNS = ("participant", "timestamp", "event", "value")


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table with one row for each event")
    add("--funnel", metavar="A,B,C", help="events that lead to a goal, in order")
    add("--retention", type=_days, metavar="1,7", help="days after each person's first")
    add("--end", metavar="DATE", help="the last day of observation (default: that of the last event)")
    add("--session-gap", type=float, default=30, metavar="MINUTES", help="a longer pause ends a session (default: 30)")
    add("--utc-offset", type=float, default=0, metavar="HOURS", help="the zone whose midnight ends a day (default: 0)")
    add("--time-unit", choices=TIME_UNITS, help="of timestamps that are numbers")
    add_level(add)
    add_design(parser)
    add_columns(parser, *_COLUMNS)
    add_reading(parser)


def _days(text: str) -> list[int]:
    if not all(day.isdecimal() for day in with_commas(text)):
        raise argparse.ArgumentTypeError("write whole days, such as 1,7")
    return list(map(int, with_commas(text)))


def analyse(options: Options) -> ux.Result:
    names = ("funnel", "retention", "end", "session_gap", "utc_offset", "time_unit", "by", "group", "paired", *_COLUMNS)
    return ux.field(open_file(options.file, options), **passed(options, *names))
