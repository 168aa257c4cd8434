"""The options of the commands that fit models, and what they mean to the Python functions."""

import ast
import importlib
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from heldout.cli import options as shared
from heldout.cli.diagnosing import add_diagnosis
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.output import add_output
from heldout.data.frames import to_frame
from heldout.errors import InputError
from heldout.files.table import FileTable
from heldout.hints import CrossValidation, Model
from heldout.inputs import note_input
from heldout.plans.bootstrap import BootstrapRule
from heldout.plans.choice import named_plan
from heldout.plans.rolling import Rolling
from heldout.words import quoted
from heldout.writing.atomic import replacing

_PLAN_FLAGS = {
    "test_size": "--test",
    "n_repeats": "--repeats",
    "rule": "--bootstrap-rule",
    "max_train_size": "--max-train-size",
}
Models = dict[str, Model | str]


def add_options(parser: Parser) -> None:
    parser.add_argument("file", help=shared.TABLE)
    shared.add_measuring(parser)
    add = Adder(parser, "models")
    add.repeated("--model NAME", "a built-in model, or module:object; repeatable")
    add.repeated(
        "--fitted PATH", "a model that joblib saved, which is never refitted; loading it runs code", default=[]
    )
    add.switch("--early-stop", "stop each boosting model early, on rows from its training set")
    add("--patience N", "the rounds without gain before it stops (default: 20)", type=int)
    add.repeated("--param NAME=VALUE", "a keyword for the fit of your own models", default=[])
    add.repeated("--param-column NAME=COL", "the same with a value a row; the column is no feature", default=[])
    add.repeated("--drop COL", "a column that is not a feature; repeatable")
    add("--classes A,B,...", "the classes from the lowest to the highest, for a weighted kappa")
    add("--save-model PATH", "write the model, fitted to all rows, for joblib.load")
    add = Adder(parser, "plans")
    add.repeated("--time COL", "the order in time, so that models train on the past only")
    add("--cv PLAN", "auto, holdout, 10, 5x10, loo, pairs, segments, bootstrap or rolling", default="auto")
    add("--test SIZE", f"what a hold-out tests: {shared.SIZES}", type=shared.size)
    add("--test-file FILE", "separate test rows, with the same columns")
    add("--repeats N", "the repeats of a hold-out, k-fold or bootstrap", type=int)
    add("--max-train-size N", "a rolling plan trains on only the last N times", type=int)
    add("--bootstrap-rule", "default: .632+; optimism is Harrell's", choices=get_args(BootstrapRule))
    add("--jobs N", "parallel fits (default: all cores, when that pays)", type=int)
    add("--checkpoint DIR", "keep finished fits here, so that the same command resumes")
    shared.add_scheduler(add)
    add_diagnosis(parser)
    add_output(parser, saves=True)
    shared.add_reading(parser)


def arguments(options: Options, table: FileTable) -> dict[str, Any]:
    if options.test_file and options.test is not None:
        raise InputError("--test holds out rows of the first file, and --test-file gives others. Pass only one.")
    params = {name: literal(value) for name, value in map(_name_and_value, options.param)}
    columns = {name: table.resolve(column) for name, column in map(_name_and_value, options.param_column)}
    if columns:
        frame = to_frame(table.read(dict.fromkeys(columns.values(), "feature")))
        params |= {name: frame[column].to_numpy() for name, column in columns.items()}
    return {
        "drop": [*shared.column_list(options.drop, table), *columns.values()],
        "time": shared.key_columns(options.time, table),
        "test": options.test_file and shared.open_file(options, options.test_file),
        "classes": shared.listed_classes(options),
        "params": params or None,
        "n_jobs": options.jobs,
        "checkpoint": options.checkpoint,
    } | shared.measuring_arguments(options, table)


def _name_and_value(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise InputError(f"Cannot read {quoted(text)}. Write a keyword and its value like eval_metric=auc.")
    return name, value


def literal(text: str) -> object:
    words = {"none": None, "true": True, "false": False}
    try:
        return words[text.lower()] if text.lower() in words else ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def chosen_plan(options: Options, test: float | None) -> CrossValidation:
    values = test, options.repeats, options.bootstrap_rule, options.max_train_size
    settings: dict[str, Any] = {
        name: value for name, value in zip(_PLAN_FLAGS, values, strict=True) if value is not None
    }
    cv: str = options.cv
    if not settings and (cv == "auto" or cv.isdecimal()):
        return cv if cv == "auto" else int(cv)
    if cv == "auto" and "max_train_size" in settings:
        cv = "rolling"
    if cv == "auto" and options.time:
        flag = _PLAN_FLAGS[next(iter(settings))]
        raise InputError(f"{flag} would choose a plan that shuffles the rows, but --time is given. Set --cv.")
    if cv == "auto":
        cv = "kfold" if test is None else "holdout"
        cv = "bootstrap" if "rule" in settings else cv
    plan = Rolling(int(cv)) if cv.isdecimal() and "max_train_size" in settings else named_plan(cv)
    for name in settings:
        if not hasattr(plan, name) or (plan.name, name) == ("rolling", "test_size"):  # which counts times
            raise InputError(f"{_PLAN_FLAGS[name]} does not apply to the {plan.name} plan.")
    return replace(plan, **settings)


def named_models(options: Options) -> Models:
    return {name: named_model(name) for name in shared.with_commas(*options.model or [])}


def named_model(path: str) -> Model | str:
    """A built-in model's name, or what module:object names. A class or a function is called."""
    if ":" not in path:
        return path
    module, _, name = path.partition(":")
    _look_here_for_modules()
    try:
        imported = importlib.import_module(module.removesuffix(".py"))
        if imported.__file__:
            note_input(imported.__file__)
        model: Model = getattr(imported, name)
        is_factory = isinstance(model, type) or not hasattr(model, "fit")
        return model() if callable(model) and is_factory else model
    except Exception as error:
        raise InputError(f"Cannot load the model {quoted(path)}: {type(error).__name__}: {error}") from error


def completed(options: Options, models: Models) -> Models | None:
    """With early stopping, and with the models that are already fitted. None leaves the choice to heldout."""
    if options.early_stop or options.patience is not None:
        models = _early_stopped(models, options.patience)
    for path in options.fitted:
        name = path if Path(path).stem in models else Path(path).stem
        models = models | {name: _fitted(path)}
    return models or None


def _early_stopped(models: Models, patience: int | None) -> Models:
    from heldout.fitting.boosters import can_stop_early
    from heldout.fitting.early_stopping import EarlyStopped

    if not (boosters := [name for name, model in models.items() if can_stop_early(model)]):
        raise InputError("--early-stop needs a boosting model, such as --model boosting.")
    settings = {} if patience is None else {"patience": patience}
    return models | {name: EarlyStopped(models[name], **settings) for name in boosters}


def _fitted(path: str) -> Model:
    import joblib

    from heldout.fitting.fitted import Fitted

    note_input(path)
    _look_here_for_modules()
    try:
        return Fitted(joblib.load(path))
    except Exception as error:
        raise InputError(f"Cannot load the fitted model {quoted(path)}: {type(error).__name__}: {error}") from error


def _look_here_for_modules() -> None:
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())


def save_model(model: object, path: str) -> None:
    import joblib

    with replacing(path) as draft:
        joblib.dump(model, draft)
