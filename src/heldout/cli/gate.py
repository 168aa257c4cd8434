"""Pass or fail a model's predictions in a CI pipeline. Exits with 0, 1 or, if inconclusive, 3."""

from functools import partial

from heldout.analysis.comparisons import checked_margin
from heldout.analysis.gate import Condition, decide
from heldout.api.score import NEVER_GUESS
from heldout.cli.options import Adder, Options, Parser, with_commas
from heldout.cli.output import keep_and_show
from heldout.cli.score import add_prediction_options, scoring
from heldout.errors import InputError
from heldout.metrics.names import named_metric
from heldout.report.gate import gate_views
from heldout.words import listing

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}
_NEW, _OLD = "new", "old"


def add_options(parser: Parser) -> None:
    parser.add_argument("file", metavar="NEW", help="the predictions of the model to release")
    add = Adder(parser, "conditions")
    add.repeated("--require BOUND", "such as 'recall>=0.8'; repeatable", default=[])
    add("--baseline OLD", "the old model's predictions; the new one must not be worse on any --metric")
    add("--margin", "how much worse than the baseline is still acceptable (default: 0)", type=float)
    add_prediction_options(parser)


def run(options: Options) -> int:
    if not options.require and not options.baseline:
        raise InputError("There is nothing to check. Pass --require, --baseline or both.")
    if options.margin is not None and not options.baseline:
        raise InputError("--margin is the distance from a baseline. Pass --baseline too.")
    margin = checked_margin(options.margin or 0.0)
    conditions = [Condition.parse(text) for text in options.require]
    named = [named_metric(name) for name in with_commas(*options.metric or [])]
    paths = [options.file, *filter(None, [options.baseline])]
    scored = partial(scoring(paths, options, [_NEW, _OLD]), pos_label=options.positive or NEVER_GUESS)
    result, by = scored(), scored.keywords["by"]
    study = result.study
    if len(study.models) > len(paths):
        raise InputError(f"A gate judges one model, but there are {listing(study.models)}. Name one set of columns.")
    if options.baseline:
        metrics = named or [study.lead]
        conditions += [Condition.not_worse(metric, _OLD, margin) for metric in metrics]
    # Crossed segments may each be too small to show a failure that one column's segments show.
    by_column = [scored(by=column).study for column in by] if isinstance(by, list) else []
    decision = decide(study, study.models[0], conditions, by_column)
    keep_and_show(options, result, gate_views(study, decision))
    return EXIT_CODES[decision.outcome]
