"""Estimate the share of problems found, from a matrix of problems by people."""

from heldout import ux
from heldout.cli.options import Options, Parser, add_level, add_reading, open_file
from heldout.cli.ux.shared import passed, with_commas


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a row for each problem and a column for each person, or a list of who met what")
    add("--people", type=with_commas, metavar="COL,...", help="the columns with marks, where their names do not tell")
    add("--transpose", action="store_true", help="rows are people, and columns are problems")
    add_level(add)
    add_reading(parser)


def analyse(options: Options) -> ux.Result:
    return ux.problems(open_file(options.file, options), **passed(options, "people", "transpose"))
