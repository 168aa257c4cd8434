"""Measure predictions that were made elsewhere."""

from collections.abc import Mapping
from functools import partial
from itertools import chain
from pathlib import Path

from heldout.api import score
from heldout.cli import options as shared
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.output import add_output, keep_and_show
from heldout.data.table import Role
from heldout.errors import InputError
from heldout.files import FileTable, joining
from heldout.files.patterns import Pattern, is_pattern
from heldout.results.evaluation import Evaluation
from heldout.words import listing

_Outputs = tuple[Mapping[str, object], Mapping[str, object]]
"""Each model's column of predictions, and its columns of scores."""


def add_options(parser: Parser) -> None:
    summary = "predictions; several files are joined on --id; a quoted pattern is one table"
    Adder(parser)("files FILE", summary, nargs="+")
    add_prediction_options(parser)


def add_prediction_options(parser: Parser) -> None:
    shared.add_measuring(parser)
    add = Adder(parser, "predictions")
    add.repeated("--pred COL", "predicted labels or numbers; repeatable")
    add.repeated("--score COL", "scores or probabilities of the positive class; repeatable")
    add.repeated("--proba COL,COL,...", "one column of probabilities for each class")
    add("--classes A,B,...", "the classes, in the order of the --proba columns")
    add("--id COL", "names each row; several files are joined on it")
    add.repeated("--fold COL", "the cross-validation fold that each prediction came from")
    shared.add_scheduler(add)
    add_output(parser, saves=True)
    shared.add_reading(parser)


def run(options: Options) -> None:
    keep_and_show(options, scoring(options.files, options)())


def scoring(paths: list[str], options: Options, names: list[str] | None = None) -> "partial[Evaluation]":
    """The call of `score` that the options stand for. `names` replaces the files' names as those of models."""
    if len(paths) > 1 and not options.id:
        raise InputError(
            "Several files are one model each, and need --id to match their rows. "
            "If they are parts of one table, pass a pattern in quotes, such as 'part-*.csv'."
        )
    first: FileTable | Pattern
    outputs: _Outputs
    if any(map(is_pattern, paths)):
        if options.id or options.save:
            raise InputError("--id and --save need all rows at once, so they do not work with a pattern of files.")
        first = Pattern(paths[0], shared.read_options(options))
        outputs = _models_in(first, options)
    else:
        first, *others = (shared.open_file(options, path) for path in paths)
        if others:
            outputs = _joined_models([first, *others], names or _file_names(paths), options)
        else:
            outputs = _models_in(first, options)
            if options.id:
                joining.unique_ids(first, options.id)
    predicted, scores = outputs
    if shared.has_several_columns(options) and len(paths) == 1:
        predicted = _matrices(options.pred, first)
    arguments = shared.measuring_arguments(options, first)
    arguments |= {"y_pred": predicted or None, "y_score": scores or None, "data": first}
    target, folds = shared.target_columns(options, first), shared.key_columns(options.fold, first)
    return partial(score, target, folds=folds, classes=_classes(options), **arguments)


def _models_in(table: FileTable | Pattern, options: Options) -> tuple[dict[str, str], dict[str, list[str]]]:
    predicted = {name: name for name in shared.column_list(options.pred, table)}
    scores = {name: [name] for name in shared.column_list(options.score, table)}
    scores |= _matrices(options.proba, table)
    if not predicted and not scores:
        names = listing(table.names, 20)
        raise InputError(f"Name the predictions with --pred, --score or --proba. The columns are {names}.")
    if len(predicted) == len(scores) == 1:
        scores = dict(zip(predicted, scores.values(), strict=True))
    return predicted, scores


def _matrices(typed: list[str] | None, table: FileTable | Pattern) -> dict[str, list[str]]:
    """Each option lists one model's columns."""
    lists = [shared.column_list([text], table) for text in typed or []]
    return {"model" if len(lists) == 1 else f"model {at}": names for at, names in enumerate(lists, 1)}


def _file_names(paths: list[str]) -> list[str]:
    stems = [Path(path).stem for path in paths]
    for names in ([stem.split(".")[0] for stem in stems], stems, paths):
        if len(set(names)) == len(paths):
            return names
    raise InputError("The same file is given twice.")


def _joined_models(tables: list[FileTable], names: list[str], options: Options) -> _Outputs:
    first = tables[0]
    ids, target = joining.unique_ids(first, options.id), first.resolve(options.target)
    truth = first.read({target: "label"})[target]
    y_pred: dict[str, object] = {}
    y_score: dict[str, object] = {}
    for name, table in zip(names, tables, strict=True):
        predicted, scores = _models_in(table, options)
        roles: dict[str, Role] = dict.fromkeys(chain(*scores.values()), "number")
        roles.update(dict.fromkeys(predicted.values(), "label"))
        columns: dict[str, object] = {column: column for column in roles}
        if table is not first:
            if has_truth := target.casefold() in map(str.casefold, table.names):
                roles[target] = "label"
            rows = joining.matching_rows(first, ids, table, options.id)
            columns |= (joined := joining.joined_columns(table, roles, rows))
            if has_truth:
                joining.require_same_truth(first, truth, joined[target])
        models = predicted | scores
        titles = {model: f"{name}:{model}" if len(models) > 1 else name for model in models}
        y_pred |= {titles[model]: columns[predicted[model]] for model in predicted}
        y_score |= {titles[model]: [columns[at] for at in scores[model]] for model in scores}
    return y_pred, y_score


def _classes(options: Options) -> list[int] | list[str] | None:
    if options.classes is None:
        return None
    labels = shared.with_commas(options.classes)
    are_whole = all(label.removeprefix("-").isdigit() for label in labels)
    return list(map(int, labels)) if are_whole else labels
