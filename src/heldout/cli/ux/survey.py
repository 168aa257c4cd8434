"""Score SUS, UMUX-Lite, SEQ and raw NASA-TLX from a survey's export."""

from heldout import ux
from heldout.cli.options import Options, Parser, add_level, add_reading, open_file
from heldout.cli.ux.shared import add_columns, add_design, passed, scale_ends, with_commas
from heldout.errors import InputError
from heldout.ux.instruments import INSTRUMENTS

_COLUMNS = ("participant", "task", "session")


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table with one row for each response")
    add("--instrument", metavar="NAME", help=f"score only this one: {', '.join(INSTRUMENTS)}")
    add("--items", action="append", metavar="COL,...", help="one instrument's columns, in the order of its items")
    add("--scale", action="append", type=_scale, metavar="[NAME=]LOW-HIGH", help="such as tlx=1-21; repeatable")
    add("--labels", type=with_commas, metavar="A,B,...", help="the answers' wording, from lowest to highest")
    add("--all-positive", action="store_true", help="the SUS items are all worded positively, or already reversed")
    add_level(add)
    add_design(parser)
    add_columns(parser, *_COLUMNS)
    add_reading(parser)


def _scale(text: str) -> tuple[str, tuple[float, float]]:
    name, _, ends = text.rpartition("=")
    return name, scale_ends(ends)


def analyse(options: Options) -> ux.Result:
    table, scales = open_file(options.file, options), dict(options.scale or [])
    if "" in scales and len(options.scale) > 1:
        raise InputError("With several scales, name the questionnaire of each, as in --scale tlx=1-21.")
    items = [name for text in options.items or [] for name in ([text] if text in table.names else with_commas(text))]
    names = ("by", "group", "paired", "instrument", "labels", "all_positive", *_COLUMNS)
    return ux.survey(table, items=items, scale=scales.get("") or scales, **passed(options, *names))
