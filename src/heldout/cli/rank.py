"""Rank models over several data sets, with Friedman's test and Nemenyi's comparisons."""

from heldout.api import rank
from heldout.cli import options as shared
from heldout.cli.options import Options, Parser
from heldout.cli.output import add_output, show


def add_options(parser: Parser) -> None:
    parser.add_argument("file", help="a table with one row for each data set and one column for each model")
    parser.add_argument("--lower-is-better", action="store_true", help="the scores are errors")
    shared.add_level(parser.add_argument)
    add_output(parser)
    shared.add_reading(parser)


def run(options: Options) -> int:
    table = shared.open_file(options.file, options)
    ranking = rank(table, higher_is_better=not options.lower_is_better, confidence_level=options.level)
    show(options, ranking.views)
    return 0
