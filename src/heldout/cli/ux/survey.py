"""Score SUS, UMUX-Lite, SEQ and raw NASA-TLX from a survey's export."""

from heldout import ux
from heldout.cli.options import Adder, Options, Parser, open_file, with_commas
from heldout.cli.ux.shared import add_study, named_scale, study_arguments
from heldout.errors import InputError
from heldout.ux.instruments import INSTRUMENTS

_COLUMNS = ("participant", "task", "session")


def add_options(parser: Parser) -> None:
    add = Adder(parser)
    add("file FILE", "a table with one row for each response, or for each person")
    add("--instrument NAME", f"score only this one: {', '.join(INSTRUMENTS)}")
    add.repeated("--items COL,...", "one instrument's columns, in the order of its items, or a range such as 11-20")
    add.repeated("--scale [NAME=]LOW-HIGH", "such as tlx=1-21; repeatable", type=named_scale)
    add("--labels A,B,...", "the answers' wording, from lowest to highest", type=with_commas, action="extend")
    add.switch("--all-positive", "the SUS items are all worded positively, or already reversed")
    add_study(parser, _COLUMNS)


def analyse(options: Options) -> ux.Result:
    table, scales = open_file(options), dict(options.scale or [])
    if "" in scales and len(options.scale) > 1:
        raise InputError("With several scales, name the questionnaire of each, as in --scale tlx=1-21.")
    names = ("conditions", "items", "instrument", "labels", "all_positive", *_COLUMNS)
    return ux.survey(table, scale=scales.get("") or scales, **study_arguments(options, table, *names))
