"""What the usability commands' options have in common."""

import argparse
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

from heldout.cli.options import Adder, Options, Parser, add_level, add_reading, passed, with_commas
from heldout.cli.output import add_output
from heldout.files.table import FileTable
from heldout.ux import Result
from heldout.ux.measures import TestName

_Analyse = Callable[[Options], Result]


class _Once(argparse.Action):
    """A second value would replace the first in silence."""

    def __call__(self, parser: Parser, options: Options, value: object, flag: str | None = None) -> None:
        if getattr(options, self.dest) not in (None, value):
            parser.error(f"{flag} takes one column, but was given twice")
        setattr(options, self.dest, value)


def add_command(create: Callable[..., Parser], name: str, summary: str | None, analyse: _Analyse) -> Parser:
    parser = create(name, help=summary, description=summary)
    parser.set_defaults(analyse=analyse)
    add_output(parser)
    return parser


def add_study(parser: Parser, roles: tuple[str, ...], *, has_blocks: bool = True) -> None:
    """The options of a command that reads a table of participants: its level, design and columns."""
    add_level(Adder(parser))
    group = parser.add_argument_group("design")
    add = partial(group.add_argument, metavar="COL", action="append")
    add("--by", help="the condition (default: a column named like one); repeat to cross columns")
    if has_blocks:
        add("--conditions", metavar="A,B", help='in order, and as column names have them; "" if those hold only tasks')
    add("--group", help="a team or site, whose people are not independent; repeat for a key of several columns")
    either = partial(group.add_mutually_exclusive_group().add_argument, dest="paired", default=None)
    either("--paired", action="store_true", help="the same id in two conditions is the same person")
    either("--unpaired", action="store_false", help="each condition has its own people")
    tests = "wilcoxon is the signed-rank test for the same people, and the rank-sum (Mann-Whitney) test for others"
    group.add_argument("--test", default="t", choices=get_args(TestName), help=f"{tests} (default: t)")
    columns = Adder(parser, "columns, where their names do not tell")
    for role in roles:
        columns(f"--{role} COL", action="append" if has_blocks and role == "participant" else _Once)
    add_reading(parser)


def listed_columns(typed: Sequence[str] | None, table: FileTable) -> list[str] | None:
    """From repeated options or from lists with commas, unless the comma is part of a name."""
    if typed is None:
        return None
    return [name for text in typed for name in ([text] if text in table.names else with_commas(text))]


def study_arguments(options: Options, table: FileTable, *names: str) -> dict[str, Any]:
    """The design, and the options that the Python function takes under these names."""
    arguments = passed(options, "by", "group", "paired", "test", *names)
    for name in ("by", "group", "participant", "conditions", "items"):
        if isinstance(arguments.get(name), list):
            arguments[name] = listed_columns(arguments[name], table)
    return arguments


def named_scale(text: str) -> tuple[str, tuple[float, float]]:
    name, _, ends = text.rpartition("=")
    if not (match := re.fullmatch(r"(-?\d+) ?(?:-|\.\.|,|:|to) ?(\d+)", ends.strip())):
        raise argparse.ArgumentTypeError("write the lowest and the highest answer, such as 1-5")
    return name, (float(match[1]), float(match[2]))
