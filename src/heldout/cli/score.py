"""Measure predictions that were made elsewhere."""

from functools import partial
from pathlib import Path
from typing import Any

from heldout.api import score
from heldout.cli import options as shared
from heldout.cli.options import Options, Parser
from heldout.cli.output import add_output, keep_and_show
from heldout.data.table import Role
from heldout.errors import InputError
from heldout.files import FileTable, joining
from heldout.files.patterns import Pattern, is_pattern
from heldout.results.evaluation import Evaluation
from heldout.words import listing

Models = dict[str, dict[str, Any]]
"""For "y_pred" and for "y_score", each model's column or columns."""


def add_options(parser: Parser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help="predictions; several files are joined on --id; a quoted pattern is one table",
    )
    add_prediction_options(parser)


def add_prediction_options(parser: Parser) -> None:
    shared.add_measuring(parser)
    add = parser.add_argument_group("predictions").add_argument
    add("--pred", action="append", metavar="COL", help="predicted labels or numbers; repeatable")
    add("--score", action="append", metavar="COL", help="scores or probabilities of the positive class; repeatable")
    add("--proba", action="append", metavar="COL,COL,...", help="one column of probabilities for each class")
    add("--classes", metavar="A,B,...", help="the classes, in the order of the --proba columns")
    add("--id", metavar="COL", help="names each row; several files are joined on it")
    add("--fold", action="append", metavar="COL", help="the cross-validation fold that each prediction came from")
    shared.add_scheduler(add)
    add_output(parser, saves=True)
    shared.add_reading(parser)


def run(options: Options) -> int:
    keep_and_show(options, scoring(options.files, options)())
    return 0


def scoring(paths: list[str], options: Options, names: list[str] | None = None) -> "partial[Evaluation]":
    """The call of `score` that the options stand for. `names` replaces the files' names as those of models."""
    if len(paths) > 1 and not options.id:
        raise InputError(
            "Several files are one model each, and need --id to match their rows. "
            "If they are parts of one table, pass a pattern in quotes, such as 'part-*.csv'."
        )
    first: FileTable | Pattern
    if any(map(is_pattern, paths)):
        if options.id or options.save:
            raise InputError("--id and --save need all rows at once, so they do not work with a pattern of files.")
        first = Pattern(paths[0], shared.read_options(options))
        models = _models_in(first, options)
    else:
        first, *others = (shared.open_file(path, options) for path in paths)
        models = (
            _joined_models(first, others, names or _file_names(paths), options)
            if others
            else _models_in(first, options)
        )
        if options.id and not others:
            joining.unique_ids(first, options.id)
    arguments = {
        **shared.measuring_arguments(options, first),
        "folds": shared.key_columns(options.fold, first),
        "classes": _classes(options),
    }
    return partial(
        score, options.target, models["y_pred"] or None, y_score=models["y_score"] or None, data=first, **arguments
    )


def _models_in(table: FileTable | Pattern, options: Options) -> Models:
    predictions = {name: name for name in shared.column_list(options.pred, table)}
    scores: dict[str, Any] = {name: name for name in shared.column_list(options.score, table)}
    for number, typed in enumerate(options.proba or [], 1):
        scores["model" if len(options.proba) == 1 else f"model {number}"] = shared.column_list([typed], table)
    if not predictions and not scores:
        raise InputError(
            f"Name the predictions with --pred, --score or --proba. The columns are {listing(table.names, 20)}."
        )
    if len(predictions) == len(scores) == 1:
        scores = dict(zip(predictions, scores.values(), strict=True))
    return {"y_pred": predictions, "y_score": scores}


def _file_names(paths: list[str]) -> list[str]:
    for names in ([Path(path).name.split(".")[0] for path in paths], [Path(path).stem for path in paths], paths):
        if len(set(names)) == len(paths):
            return names
    raise InputError("The same file is given twice.")


def _joined_models(first: FileTable, others: list[FileTable], names: list[str], options: Options) -> Models:
    ids, target = joining.unique_ids(first, options.id), first.resolve(options.target)
    truth = first.read({target: "label"})[target]
    joined: Models = {"y_pred": {}, "y_score": {}}
    for name, table in zip(names, [first, *others], strict=True):
        models = _models_in(table, options)
        if table is not first:
            roles: dict[str, Role] = {
                column: "number" for given in models["y_score"].values() for column in _listed(given)
            }
            roles.update(dict.fromkeys(models["y_pred"].values(), "label"))
            has_truth = target.casefold() in map(str.casefold, table.names)
            roles.update({target: "label"} if has_truth else {})
            columns = joining.joined_columns(table, roles, joining.matching_rows(first, ids, table, options.id))
            if has_truth:
                joining.require_same_truth(first, truth, columns[target])
            models = {
                "y_pred": {model: columns[given] for model, given in models["y_pred"].items()},
                "y_score": {
                    model: [columns[column] for column in _listed(given)] for model, given in models["y_score"].items()
                },
            }
        several = len({*models["y_pred"], *models["y_score"]}) > 1
        for kind, by_model in models.items():
            joined[kind].update({f"{name}:{model}" if several else name: given for model, given in by_model.items()})
    return joined


def _listed(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given


def _classes(options: Options) -> list[Any] | None:
    if options.classes is None:
        return None
    labels = [label.strip() for label in options.classes.split(",")]
    return [int(label) for label in labels] if all(label.removeprefix("-").isdigit() for label in labels) else labels
