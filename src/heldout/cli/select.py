"""Choose among models, and estimate the winner's score without optimism."""

from argparse import BooleanOptionalAction
from typing import get_args

from heldout.api.select import select
from heldout.cli import fitting
from heldout.cli import options as shared
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.output import keep_and_show
from heldout.errors import InputError
from heldout.files.table import FileTable
from heldout.hints import Rule, SelectionMethod
from heldout.report.data import as_csv
from heldout.report.views import write_text
from heldout.results.selection import Selection
from heldout.words import quoted


def add_options(parser: Parser) -> None:
    add = Adder(parser, "choosing")
    add.repeated("--grid NAME:PARAM=V1,V2", "candidates; join parameters with ;", default=[])
    add("--method", "default: nested, or holdout with --test-file", choices=get_args(SelectionMethod))
    add("--rule", "one-se: the first within a standard error", default="best", choices=get_args(Rule))
    add("--validation SIZE", "with holdout: choose on these rows, not by k-fold", type=shared.size)
    add(
        "--race",
        "stop fitting candidates that cannot win (default: if fits are costly)",
        action=BooleanOptionalAction,
        default="auto",
    )
    add("--predict FILE", "new rows for the chosen model to predict")
    add("--out PATH", "where to write their predictions, as CSV", dest="predictions")
    fitting.add_options(parser)


def run(options: Options) -> None:
    names_a_model = (options.save or "").lower().endswith((".joblib", ".pkl", ".pickle"))
    if names_a_model and not options.save_model:
        options.save, options.save_model = None, options.save
    if bool(options.predict) != bool(options.predictions):
        raise InputError("--predict names the new rows, and --out the file for their predictions. Pass both.")
    new_rows = options.predict and shared.open_file(options, options.predict)
    table, is_holdout = shared.open_file(options), options.method == "holdout"
    arguments = fitting.arguments(options, table)
    arguments |= {"test_size": options.test} if is_holdout and options.test is not None else {}
    selection = select(
        fitting.completed(options, _candidates(options)),
        table,
        shared.target_columns(options, table),
        method=options.method,
        rule=options.rule,
        race=options.race,
        validation_size=options.validation,
        cv=fitting.chosen_plan(options, None if is_holdout else options.test),
        **arguments,
    )
    keep_and_show(options, selection)
    if options.save_model:
        fitting.save_model(selection.model, options.save_model)
    if new_rows:
        _write_predictions(selection, new_rows, options.predictions)


def _write_predictions(selection: Selection, table: FileTable, path: str) -> None:
    """A line for each row of the file, in its order."""
    columns = {"prediction": selection.predict(table).tolist()}
    if hasattr(selection.model, "predict_proba") and selection.candidates.classes:
        by_class = zip(selection.model.classes_, selection.predict_proba(table).T.tolist(), strict=True)
        columns |= {f"probability_{label}": values for label, values in by_class}
    write_text(
        path,
        as_csv([dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]).removesuffix(
            "\n"
        ),
    )


def _candidates(options: Options) -> fitting.Models:
    from heldout.fitting.grid import grid

    grids: dict[str, dict[str, list[object]]] = {}
    for text in options.grid:
        head, equals, rest = text.partition("=")
        name, _, first = head.rpartition(":")
        settings = [setting.partition("=") for setting in f"{first}={rest}".split(";")]
        if not (name and equals and all(key and values for key, _, values in settings)):
            raise InputError(f"Cannot read the grid {quoted(text)}. Write it like knn:n_neighbors=1,5,15.")
        for key, _, values in settings:
            grids.setdefault(name, {})[key.strip()] = list(map(fitting.literal, shared.with_commas(values)))
    named = fitting.named_models(options)
    models: fitting.Models = {}
    for name in named | grids:
        models |= grid(fitting.named_model(name), grids[name]) if name in grids else {name: named[name]}
    return models
