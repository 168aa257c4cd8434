"""Write a cognitive walkthrough's answer sheet or, given answers, show where users would fail."""

from heldout import ux
from heldout.cli.options import Options, Parser, add_level, add_reading, open_file
from heldout.cli.ux.shared import passed


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="steps (task, step, action), or one or more filled answer sheets")
    add("--evaluators", metavar="A,B,C", help="give each of them rows on the answer sheet")
    add("--out", metavar="PATH", help="where the answer sheet goes (default: FILE-answers.csv)")
    add("--questions", metavar="FILE", help="your own questions, in place of the four")
    add_level(add)
    add_reading(parser)


def analyse(options: Options) -> ux.Result:
    tables = [open_file(path, options) for path in options.files]
    return ux.walkthrough(tables, **passed(options, "evaluators", "out", "questions"))
