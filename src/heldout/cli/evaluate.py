"""Fit models on a table, and measure them on held-out rows."""

from heldout.api.evaluate import evaluate
from heldout.cli import fitting
from heldout.cli import options as shared
from heldout.cli.fitting import add_options as add_options
from heldout.cli.options import Options
from heldout.cli.output import keep_and_show
from heldout.errors import InputError


def run(options: Options) -> None:
    table, plan = shared.open_file(options), fitting.chosen_plan(options, options.test)
    arguments = fitting.arguments(options, table)
    named = fitting.named_models(options)
    if options.save_model and len(named) != 1:
        raise InputError("--save-model needs exactly one --model. To choose among several, use heldout select.")
    result = evaluate(
        fitting.completed(options, named), table, shared.target_columns(options, table), cv=plan, **arguments
    )
    keep_and_show(options, result)
    if options.save_model:
        fitting.save_model(result.fit(*named), options.save_model)
