"""Measure predictions that were made elsewhere."""

from collections.abc import Mapping
from functools import partial
from itertools import chain
from pathlib import Path

from heldout.api.score import score
from heldout.cli import options as shared
from heldout.cli.joined import JoinedTable, require_same, spelled_alike
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.output import add_output, keep_and_show
from heldout.data.arguments import Joined
from heldout.data.table import Role, Table
from heldout.distributed.patterns import Pattern, is_pattern
from heldout.errors import InputError
from heldout.files.joining import unique_ids
from heldout.files.table import FileTable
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
    add("--truth FILE", "the file that holds --target, if the predictions' files do not; joined on --id")
    add.repeated("--fold COL", "the cross-validation fold that each prediction came from")
    add.repeated("--time COL", "the order in time, if errors that are near in time may be alike")
    add("--count COL", "how many rows each row stands for")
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
    if options.truth and not options.id:
        raise InputError("--truth needs --id, the column that matches its rows to those of the predictions.")
    table: Table | Pattern
    if any(map(is_pattern, paths)):
        if options.id or options.save:
            raise InputError("--id and --save need all rows at once, so they do not work with a pattern of files.")
        table = Pattern(paths[0], shared.read_options(options))
    elif len(paths) > 1 or options.truth:
        return _joined_scoring(paths, options, names or _file_names(paths))
    else:
        table = shared.open_file(options, paths[0])
        if options.id:
            unique_ids(table, options.id)
    predicted, scores = _models_in(table, options)
    y_pred = _matrices(options.pred, table) if shared.has_several_columns(options) else predicted
    return _call(table, shared.target_columns(options, table), (y_pred, scores), options)


def _call(table: Table | Pattern, target: object, outputs: _Outputs, options: Options) -> "partial[Evaluation]":
    arguments = shared.measuring_arguments(options, table)
    arguments |= {"y_true": target, "y_pred": outputs[0] or None, "y_score": outputs[1] or None, "data": table}
    arguments |= {"time": shared.key_columns(options.time, table), "count": options.count}
    return partial(score, folds=shared.key_columns(options.fold, table), classes=_classes(options), **arguments)


def _models_in(table: Table | Pattern, options: Options) -> tuple[dict[str, str], dict[str, list[str]]]:
    predicted = {name: name for name in shared.column_list(options.pred, table)}
    scores = {name: [name] for name in shared.column_list(options.score, table)}
    scores |= _matrices(options.proba, table)
    if not predicted and not scores:
        names = listing(table.names, 20)
        raise InputError(f"Name the predictions with --pred, --score or --proba. The columns are {names}.")
    if len(predicted) == len(scores) == 1:
        scores = dict(zip(predicted, scores.values(), strict=True))
    return predicted, scores


def _matrices(typed: list[str] | None, table: Table | Pattern) -> dict[str, list[str]]:
    """Each option lists one model's columns."""
    lists = [shared.column_list([text], table) for text in typed or []]
    return {"model" if len(lists) == 1 else f"model {at}": names for at, names in enumerate(lists, 1)}


def _file_names(paths: list[str]) -> list[str]:
    stems = [Path(path).stem for path in paths]
    for names in ([stem.split(".")[0] for stem in stems], stems, paths):
        if len(set(names)) == len(paths):
            return names
    raise InputError("The same file is given twice.")


def _joined_scoring(paths: list[str], options: Options, names: list[str]) -> "partial[Evaluation]":
    files = [shared.open_file(options, path) for path in paths]
    truth_file = shared.open_file(options, options.truth) if options.truth else None
    target = (truth_file or files[0]).resolve(options.target)
    models = [_models_in(file, options) for file in files]
    table = JoinedTable(files, truth_file, options.id, may_drop=options.missing == "drop")
    truths = list(table.columns_of(truth_file, {target: "label"}).values()) if truth_file else []
    y_pred: dict[str, Joined] = {}
    y_score: dict[str, list[Joined]] = {}
    for name, file, (predicted, scores) in zip(names, files, models, strict=True):
        roles: dict[str, Role] = dict.fromkeys(chain(*scores.values()), "number")
        roles.update(dict.fromkeys(predicted.values(), "label"))
        # A submission often names its predictions like the truth.
        own_truth = [file.resolve(target)] if file.has(target) else []
        own_truth = [column for column in own_truth if column not in roles or not truths]
        columns = table.columns_of(file, roles | dict.fromkeys(own_truth, "label"))
        truths += [columns[column] for column in own_truth]
        titles = {model: f"{name}:{model}" if len(predicted | scores) > 1 else name for model in predicted | scores}
        y_pred |= {titles[model]: columns[predicted[model]] for model in predicted}
        y_score |= {titles[model]: [columns[at] for at in scores[model]] for model in scores}
    truth, *labels = spelled_alike([*truths, *y_pred.values()], options.case)
    for other in labels[: len(truths) - 1]:
        require_same("the truth", truth, other)
    if options.count:
        _require_same_counts(table, [*filter(None, [truth_file]), *files], options.count)
    return _call(table, truth, (dict(zip(y_pred, labels[len(truths) - 1 :], strict=True)), y_score), options)


def _require_same_counts(table: JoinedTable, files: list[FileTable], name: str) -> None:
    owners = (file for file in files if file.has(name))
    counts = [column for file in owners for column in table.columns_of(file, {file.resolve(name): "number"}).values()]
    for other in counts[1:]:
        require_same("the counts", counts[0], other)


def _classes(options: Options) -> list[int] | list[str] | None:
    if options.classes is None:
        return None
    labels = shared.with_commas(options.classes)
    are_whole = all(label.removeprefix("-").isdigit() for label in labels)
    return list(map(int, labels)) if are_whole else labels
