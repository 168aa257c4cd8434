"""Write a cognitive walkthrough's answer sheet or, given answers, show where users would fail."""

from heldout import ux
from heldout.cli.options import Adder, Options, Parser, add_level, add_reading, open_file, passed


def add_options(parser: Parser) -> None:
    add = Adder(parser)
    add("files FILE", "steps (task, step, action), or one or more filled answer sheets", nargs="+")
    add("--evaluators A,B,C", "give each of them rows on the answer sheet")
    add("--out PATH", "where the answer sheet goes (default: FILE-answers.csv)")
    add("--questions FILE", "your own questions, in place of the four")
    add_level(add)
    add_reading(parser)


def analyse(options: Options) -> ux.Result:
    tables = [open_file(options, path) for path in options.files]
    return ux.walkthrough(tables, **passed(options, "evaluators", "out", "questions"))
