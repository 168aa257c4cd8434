"""What the usability commands' options have in common."""

import argparse
import re
from collections.abc import Callable
from typing import Any

from heldout.cli.options import Options, Parser
from heldout.cli.output import add_output
from heldout.ux import Result


def add_command(commands: Any, name: str, summary: str | None, analyse: Callable[[Options], Result]) -> Parser:
    parser: Parser = commands.add_parser(name, help=summary, description=summary)
    parser.set_defaults(analyse=analyse)
    add_output(parser)
    return parser


def add_design(parser: Parser) -> None:
    group = parser.add_argument_group("design")
    group.add_argument("--by", metavar="COL", help="the condition (default: a column named like one)")
    group.add_argument("--group", metavar="COL", help="a team or site, whose people are not independent")
    either = group.add_mutually_exclusive_group().add_argument
    either("--paired", action="store_true", default=None, help="the same id in two conditions is the same person")
    either("--unpaired", dest="paired", action="store_false", default=None, help="each condition has its own people")


def add_columns(parser: Parser, *roles: str) -> None:
    group = parser.add_argument_group("columns, where their names do not tell")
    for role in roles:
        group.add_argument(f"--{role}", metavar="COL")


def passed(options: Options, *names: str) -> dict[str, Any]:
    """The options that the Python function takes under the same names, and the level."""
    return {name: getattr(options, name) for name in names} | {"confidence_level": options.level}


def with_commas(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def scale_ends(text: str) -> tuple[float, float]:
    if not (match := re.fullmatch(r"(-?\d+) ?(?:-|\.\.|,|:|to) ?(\d+)", text.strip())):
        raise argparse.ArgumentTypeError("write the lowest and the highest answer, such as 1-5")
    return float(match[1]), float(match[2])
