"""Choose among models, and estimate the winner's score without optimism."""

import ast
from typing import get_args

from heldout.api.fit import select
from heldout.cli import evaluate
from heldout.cli import options as shared
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.output import keep_and_show
from heldout.errors import InputError
from heldout.hints import Model, Rule, SelectionMethod
from heldout.words import quoted
from heldout.writing.atomic import replacing


def add_options(parser: Parser) -> None:
    add = Adder(parser, "choosing")
    add.repeated("--grid NAME:PARAM=V1,V2", "candidates; join parameters with ;", default=[])
    add("--method", default="nested", choices=get_args(SelectionMethod))
    add("--rule", "one-se: the first within a standard error", default="best", choices=get_args(Rule))
    add("--validation SIZE", "with holdout: choose on these rows, not by k-fold", type=shared.size)
    add("--save-model PATH", "write the chosen model, refitted, for joblib.load")
    evaluate.add_options(parser)


def run(options: Options) -> None:
    names_a_model = (options.save or "").lower().endswith((".joblib", ".pkl", ".pickle"))
    if names_a_model and not options.save_model:
        options.save, options.save_model = None, options.save
    table, is_holdout = shared.open_file(options), options.method == "holdout"
    arguments = shared.fitting_arguments(options, table)
    arguments |= {"test_size": options.test} if is_holdout and options.test is not None else {}
    selection = select(
        _candidates(options),
        table,
        shared.target_columns(options, table),
        method=options.method,
        rule=options.rule,
        validation_size=options.validation,
        cv=shared.chosen_plan(options, None if is_holdout else options.test),
        **arguments,
    )
    keep_and_show(options, selection)
    if options.save_model:
        import joblib

        with replacing(options.save_model) as draft:
            joblib.dump(selection.model, draft)


def _candidates(options: Options) -> dict[str, Model | str] | None:
    from heldout.fitting.tuned import grid

    grids: dict[str, dict[str, list[object]]] = {}
    for text in options.grid:
        head, equals, rest = text.partition("=")
        name, _, first = head.rpartition(":")
        settings = [setting.partition("=") for setting in f"{first}={rest}".split(";")]
        if not (name and equals and all(key and values for key, _, values in settings)):
            raise InputError(f"Cannot read the grid {quoted(text)}. Write it like knn:n_neighbors=1,5,15.")
        for key, _, values in settings:
            grids.setdefault(name, {})[key.strip()] = list(map(_value, shared.with_commas(values)))
    named = evaluate.chosen_models(options)
    models: dict[str, Model | str] = {}
    for name in named | grids:
        models |= grid(evaluate.named_model(name), grids[name]) if name in grids else {name: named[name]}
    return models or None


def _value(text: str) -> object:
    words = {"none": None, "true": True, "false": False}
    try:
        return words[text.lower()] if text.lower() in words else ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
