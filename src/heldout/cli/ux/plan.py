"""Plan a study: balanced orders, the precision to expect, and which method suits."""

from heldout import ux
from heldout.cli.options import Adder, Options, Parser, add_level, passed


def add_options(parser: Parser) -> None:
    add = Adder(parser)
    add("--conditions A,B,C", "the designs to compare")
    add("--participants N", "in all (default: 12)", type=int, default=12)
    add("--tasks A,B,C", "tasks whose order is balanced too")
    add.switch("--between", "each participant meets only one condition")
    add("--sus-sd SD", "the expected standard deviation of SUS (default: 20)", type=float, default=20)
    add("--log-time-sd SD", "and that of log times (default: 0.6)", type=float, default=0.6)
    add("--out PATH", 'write a sheet to fill in for "heldout ux tasks"')
    add_level(add)


def analyse(options: Options) -> ux.Result:
    return ux.plan(**passed(options, "conditions", "participants", "tasks", "between", "sus_sd", "log_time_sd", "out"))
