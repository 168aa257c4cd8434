"""Print or report a saved result again, without refitting."""

from heldout.api.open import load
from heldout.cli.diagnosing import add_diagnosis, diagnosed
from heldout.cli.options import Options, Parser
from heldout.cli.output import add_output, show


def add_options(parser: Parser) -> None:
    parser.add_argument("file", metavar="SAVED", help="a file that --save wrote")
    add_diagnosis(parser)
    add_output(parser, report_flags="-o/--output/--report")


def run(options: Options) -> None:
    show(options, diagnosed(options, load(options.file)).views)
