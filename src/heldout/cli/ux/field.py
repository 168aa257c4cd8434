"""Analyse a log of events: measures of each participant, funnels and retention."""

import argparse

from heldout import ux
from heldout.cli.options import Adder, Options, Parser, open_file, with_commas
from heldout.cli.ux.shared import add_study, study_arguments
from heldout.ux.logs.events import TIME_UNITS

_COLUMNS = ("participant", "timestamp", "event", "value")


def add_options(parser: Parser) -> None:
    add = Adder(parser)
    add("file FILE", "a table with one row for each event")
    add("--funnel A,B,C", "events that lead to a goal, in order")
    add("--retention 1,7", "days after each person's first", type=_days, action="extend")
    add("--end DATE", "the last day of observation (default: that of the last event)")
    add("--session-gap MINUTES", "a longer pause ends a session (default: 30)", type=float, default=30)
    add("--utc-offset HOURS", "the zone whose midnight ends a day (default: 0)", type=float, default=0)
    add("--time-unit", "of timestamps that are numbers", choices=TIME_UNITS)
    add_study(parser, _COLUMNS, has_blocks=False)


def _days(text: str) -> list[int]:
    if not all(day.isdecimal() for day in with_commas(text)):
        raise argparse.ArgumentTypeError("write whole days, such as 1,7")
    return list(map(int, with_commas(text)))


def analyse(options: Options) -> ux.Result:
    names = ("funnel", "retention", "end", "session_gap", "utc_offset", "time_unit", *_COLUMNS)
    table = open_file(options)
    return ux.field(table, **study_arguments(options, table, *names))
