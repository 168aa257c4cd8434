"""Score SUS, UMUX-Lite, SEQ and raw NASA-TLX from a survey's export."""

from heldout import ux
from heldout.cli.options import Adder, Options, Parser, open_file, passed, with_commas
from heldout.cli.ux.shared import DESIGN, add_study, scale_ends
from heldout.errors import InputError
from heldout.ux.instruments import INSTRUMENTS

_COLUMNS = ("participant", "task", "session")


def add_options(parser: Parser) -> None:
    add = Adder(parser)
    add("file FILE", "a table with one row for each response")
    add("--instrument NAME", f"score only this one: {', '.join(INSTRUMENTS)}")
    add.repeated("--items COL,...", "one instrument's columns, in the order of its items")
    add.repeated("--scale [NAME=]LOW-HIGH", "such as tlx=1-21; repeatable", type=_scale)
    add("--labels A,B,...", "the answers' wording, from lowest to highest", type=with_commas)
    add.switch("--all-positive", "the SUS items are all worded positively, or already reversed")
    add_study(parser, _COLUMNS)


def _scale(text: str) -> tuple[str, tuple[float, float]]:
    name, _, ends = text.rpartition("=")
    return name, scale_ends(ends)


def analyse(options: Options) -> ux.Result:
    table, scales = open_file(options), dict(options.scale or [])
    if "" in scales and len(options.scale) > 1:
        raise InputError("With several scales, name the questionnaire of each, as in --scale tlx=1-21.")
    items = [name for text in options.items or [] for name in ([text] if text in table.names else with_commas(text))]
    names = (*DESIGN, "instrument", "labels", "all_positive", *_COLUMNS)
    return ux.survey(table, items=items, scale=scales.get("") or scales, **passed(options, *names))
