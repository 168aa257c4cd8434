"""Rank models over several data sets, with Friedman's test and Nemenyi's comparisons."""

from heldout.api.rank import rank
from heldout.cli import options as shared
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.output import add_output, show


def add_options(parser: Parser) -> None:
    add = Adder(parser)
    add("file", "a table with one row for each data set and one column for each model")
    add.switch("--lower-is-better", "the scores are errors")
    shared.add_level(add)
    add_output(parser)
    shared.add_reading(parser)


def run(options: Options) -> None:
    table, is_high = shared.open_file(options), not options.lower_is_better
    ranking = rank(table, higher_is_better=is_high, confidence_level=options.level)
    show(options, ranking.views)
