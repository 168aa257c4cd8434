"""What the usability commands' options have in common."""

import argparse
import re
from collections.abc import Callable
from functools import partial

from heldout.cli.options import Adder, Options, Parser, add_level, add_reading
from heldout.cli.output import add_output
from heldout.ux import Result

DESIGN = ("by", "group", "paired")
_Analyse = Callable[[Options], Result]


def add_command(create: Callable[..., Parser], name: str, summary: str | None, analyse: _Analyse) -> Parser:
    parser = create(name, help=summary, description=summary)
    parser.set_defaults(analyse=analyse)
    add_output(parser)
    return parser


def add_study(parser: Parser, roles: tuple[str, ...]) -> None:
    """The options of a command that reads a table of participants: its level, design and columns."""
    add_level(Adder(parser))
    group = parser.add_argument_group("design")
    add = partial(group.add_argument, metavar="COL")
    add("--by", help="the condition (default: a column named like one)")
    add("--group", help="a team or site, whose people are not independent")
    either = partial(group.add_mutually_exclusive_group().add_argument, dest="paired", default=None)
    either("--paired", action="store_true", help="the same id in two conditions is the same person")
    either("--unpaired", action="store_false", help="each condition has its own people")
    columns = Adder(parser, "columns, where their names do not tell")
    for role in roles:
        columns(f"--{role} COL")
    add_reading(parser)


def scale_ends(text: str) -> tuple[float, float]:
    if not (match := re.fullmatch(r"(-?\d+) ?(?:-|\.\.|,|:|to) ?(\d+)", text.strip())):
        raise argparse.ArgumentTypeError("write the lowest and the highest answer, such as 1-5")
    return float(match[1]), float(match[2])
