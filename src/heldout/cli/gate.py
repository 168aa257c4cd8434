"""Pass or fail a model's predictions or values in a CI pipeline. Exits with 0, 1 or, if inconclusive, 3."""

from functools import partial

from heldout.analysis.comparisons import checked_margin
from heldout.api.gate import NEW, OLD, judge, require_conditions
from heldout.api.score import NEVER_GUESS
from heldout.cli.measure import add_value_options, measuring
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.output import keep_and_show
from heldout.cli.score import add_prediction_options, scoring
from heldout.errors import InputError
from heldout.words import quoted

_OF_VALUES = ("value", "gold", "lower_is_better", "higher_is_better", "bounds")
_OF_PREDICTIONS = ("truth", "query", "fold", "count", "logits", "ignore", "classes", "positive", "threshold")


def add_options(parser: Parser) -> None:
    parser.add_argument("file", metavar="NEW", help="the predictions or values of the model to release")
    add = Adder(parser, "conditions")
    add.repeated("--require BOUND", "such as 'recall>=0.8'; repeatable", default=[])
    add("--baseline OLD", "the old model's file; the new one must not be worse on any --metric, or any --value")
    add.repeated("--margin [METRIC=]SIZE", "how much worse than the baseline is acceptable (default: 0); repeatable")
    add_value_options(parser)
    add_prediction_options(parser)


def run(options: Options) -> int:
    require_conditions(options.require, bool(options.baseline), options.margin is not None)
    margins = dict(map(_margin, options.margin or []))
    paths = [options.file, *filter(None, [options.baseline])]
    if options.model_column:
        raise InputError("A gate takes each model from a file of its own, so leave out --model-column.")
    if options.target or options.qrels or options.pred or options.score or options.proba:
        _refuse(options, _OF_VALUES, "values that are already scored", "predictions")
        evaluate = partial(scoring(paths, options, [NEW, OLD]), pos_label=options.positive or NEVER_GUESS)
    else:
        _refuse(options, _OF_PREDICTIONS, "predictions", "values that are already scored")
        options.item = options.item or (options.id and [options.id])
        evaluate = measuring(paths, options, [NEW, OLD])
    decision = judge(evaluate, options.require, bool(options.baseline), evaluate.keywords["metrics"] or [], margins)
    keep_and_show(options, decision.result, decision.views)
    return decision.exit_code


def _refuse(options: Options, names: tuple[str, ...], theirs: str, judged: str) -> None:
    """A gate must not pass on other terms than were typed."""
    typed = (name for name in names if (given := getattr(options, name)) is not None and given is not False)
    if stray := next(typed, None):
        raise InputError(
            f"--{stray.replace('_', '-')} is for {theirs}, but these are {judged}. "
            "Pass --value for values, or --target for predictions, but not both."
        )


def _margin(text: str) -> tuple[str | None, float]:
    metric, _, size = text.rpartition("=")
    try:
        margin = float(size)
    except ValueError:
        raise InputError(f"Cannot read the margin {quoted(text)}. Write it like 0.01 or recall=0.01.") from None
    return metric.strip() or None, checked_margin(margin)
