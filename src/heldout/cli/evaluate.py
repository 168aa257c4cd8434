"""Fit models on a table, and measure them on held-out rows."""

import importlib
import os
import sys

from heldout.api.fit import evaluate
from heldout.cli import options as shared
from heldout.cli.options import Options, Parser
from heldout.cli.output import add_output, keep_and_show
from heldout.errors import InputError
from heldout.hints import Model
from heldout.inputs import note_input
from heldout.words import quoted


def add_options(parser: Parser) -> None:
    parser.add_argument("file", help=shared.TABLE)
    shared.add_measuring(parser)
    shared.add_fitting(parser)
    add_output(parser, saves=True)
    shared.add_reading(parser)


def run(options: Options) -> None:
    table, plan = shared.open_file(options), shared.chosen_plan(options, options.test)
    models, arguments = chosen_models(options), shared.fitting_arguments(options, table)
    keep_and_show(options, evaluate(models or None, table, shared.target_columns(options, table), cv=plan, **arguments))


def chosen_models(options: Options) -> dict[str, Model | str]:
    return {name: named_model(name) for name in shared.with_commas(*options.model or [])}


def named_model(path: str) -> Model | str:
    """A built-in model's name, or what module:object names. A class or a function is called."""
    if ":" not in path:
        return path
    module, _, name = path.partition(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        imported = importlib.import_module(module.removesuffix(".py"))
        if imported.__file__:
            note_input(imported.__file__)
        model: Model = getattr(imported, name)
        is_factory = isinstance(model, type) or not hasattr(model, "fit")
        return model() if callable(model) and is_factory else model
    except Exception as error:
        raise InputError(f"Cannot load the model {quoted(path)}: {type(error).__name__}: {error}") from error
