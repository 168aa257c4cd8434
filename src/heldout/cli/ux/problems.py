"""Estimate the share of problems found, from a matrix of problems by people."""

from heldout import ux
from heldout.cli.options import Adder, Options, Parser, add_level, add_reading, open_file, passed, with_commas


def add_options(parser: Parser) -> None:
    add = Adder(parser)
    add("file FILE", "a row for each problem and a column for each person, or a list of who met what")
    add("--people COL,...", "the columns with marks, where their names do not tell", type=with_commas, action="extend")
    add.switch("--transpose", "rows are people, and columns are problems")
    add_level(add)
    add_reading(parser)


def analyse(options: Options) -> ux.Result:
    return ux.problems(open_file(options), **passed(options, "people", "transpose"))
