"""Plan a study: balanced orders, the precision to expect, and which method suits."""

from heldout import ux
from heldout.cli.options import Options, Parser, add_level
from heldout.cli.ux.shared import passed


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--conditions", metavar="A,B,C", help="the designs to compare")
    add("--participants", type=int, default=12, metavar="N", help="in all (default: 12)")
    add("--tasks", metavar="A,B,C", help="tasks whose order is balanced too")
    add("--between", action="store_true", help="each participant meets only one condition")
    add("--sus-sd", type=float, default=20, metavar="SD", help="the expected standard deviation of SUS (default: 20)")
    add("--log-time-sd", type=float, default=0.6, metavar="SD", help="and that of log times (default: 0.6)")
    add("--out", metavar="PATH", help='write a sheet to fill in for "heldout ux tasks"')
    add_level(add)


def analyse(options: Options) -> ux.Result:
    return ux.plan(**passed(options, "conditions", "participants", "tasks", "between", "sus_sd", "log_time_sd", "out"))
