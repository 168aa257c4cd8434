"""Evaluate usability: heuristic evaluation, walkthroughs, task studies, questionnaires and field logs."""

from heldout.cli.options import Options, Parser
from heldout.cli.output import show
from heldout.cli.ux import field, heuristic, plan, problems, survey, tasks, walkthrough
from heldout.cli.ux.shared import add_command


def add_options(parser: Parser) -> None:
    create = parser.add_subparsers(title="commands", metavar="COMMAND", required=True).add_parser
    heuristic.add_phases(create("heuristic", help=heuristic.__doc__, description=heuristic.__doc__))
    for module in (walkthrough, tasks, survey, field, problems, plan):
        name = module.__name__.rpartition(".")[2]
        module.add_options(add_command(create, name, module.__doc__, module.analyse))


def run(options: Options) -> None:
    show(options, options.analyse(options).views)
