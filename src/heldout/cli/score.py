"""Measure predictions that were made elsewhere."""

from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import get_args

from heldout.api.confusion import from_confusion
from heldout.api.score import score
from heldout.cli import options as shared
from heldout.cli.diagnosing import add_diagnosis
from heldout.cli.joined import JoinedTable, require_same, spelled_alike
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.output import add_output, keep_and_show
from heldout.data.arguments import Joined
from heldout.data.stacked import StackedTable
from heldout.data.table import Role, Table
from heldout.distributed.patterns import Pattern, is_pattern
from heldout.errors import InputError
from heldout.files.joining import unique_ids
from heldout.files.table import FileTable
from heldout.harnesses.opening import file_names
from heldout.hints import MatrixAxis
from heldout.results.evaluation import Evaluation
from heldout.words import joined, listing

_OF_ROWS = {"target", "pred", "score", "proba", "logits", "ignore", "threshold", "task", "id", "truth", "fold", "time"}
_OF_ROWS |= {"count", "model_column", "item", "run_column", "query", "qrels", "group", "weight", "by"}
_Columns = dict[str, list[str]]
_Outputs = tuple[Mapping[str, object], Mapping[str, object]]
"""Each model's column of predictions, and its columns of scores."""


def add_options(parser: Parser) -> None:
    summary = "predictions; several files are joined on --id; a quoted pattern is one table"
    Adder(parser)("files FILE", summary, nargs="*")
    add = Adder(parser, "confusion matrices, in place of predictions")
    add("--confusion FILE", "a table of counts; several are models, compared unpaired", nargs="+", action="extend")
    add("--truth-in", "the axis that holds the truth, if its labels do not say", choices=get_args(MatrixAxis))
    add_prediction_options(parser)
    add_diagnosis(parser)


def add_prediction_options(parser: Parser) -> None:
    shared.add_measuring(parser, needs_target=False)
    add = Adder(parser, "predictions")
    add.repeated("--pred COL", "predicted labels or numbers; repeatable")
    add.repeated("--score COL", "scores or probabilities of the positive class; repeatable")
    add.repeated(
        "--proba COL,COL,...", "one column of probabilities for each class or tag; 'p_*' names all that start so"
    )
    add.switch("--logits", "the scores are logits")
    add("--ignore LABEL", "a true label that marks padding, such as -100")
    add("--classes A,B,...", "the classes, in the order of the --proba columns, or of the grades for a weighted kappa")
    add("--id COL", "names each row; several files are joined on it")
    add("--truth FILE", "the file that holds --target, if the predictions' files do not; joined on --id")
    add.repeated("--fold COL", "the cross-validation fold that each prediction came from")
    add.repeated("--time COL", "the order in time, if errors that are near in time may be alike")
    add("--count COL", "how many rows each row stands for")
    shared.add_items(add)
    add.repeated("--query COL", "the query that each row's document was ranked for; --target is then its grade")
    add("--qrels QRELS", "TREC's file of judgements; each FILE is then a run in TREC's format")
    shared.add_scheduler(add)
    add_output(parser, saves=True)
    shared.add_reading(parser)


def run(options: Options) -> None:
    if options.confusion:
        return keep_and_show(options, _of_matrices(options))
    if options.truth_in or not options.files:
        raise InputError("Name a file of predictions or, with --confusion, one of counts. Only that takes --truth-in.")
    return keep_and_show(options, scoring(options.files, options)())


def _of_matrices(options: Options) -> Evaluation:
    from heldout.files.confusion import read_counts

    if options.files:
        raise InputError(f"Pass predictions ({listing(options.files)}) or --confusion, but not both.")
    add_options(bare := Parser())
    typed = [name for name, usual in vars(bare.parse_args([])).items() if getattr(options, name) != usual]
    if strays := [name.replace("_", "-").replace("run-column", "run") for name in typed if name in _OF_ROWS]:
        raise InputError(f"A confusion matrix has no columns of data, so it does not go with --{strays[0]}.")
    names = file_names(options.confusion) if options.confusion[1:] else ["model"]
    tables = [read_counts(path, shared.read_options(options)) for path in options.confusion]
    arguments = shared.passed(options, "truth_in", "intervals") | {"pos_label": options.positive}
    arguments |= {"metrics": shared.chosen_metrics(options), "random_state": options.seed}
    return from_confusion(dict(zip(names, tables, strict=True)), shared.listed_classes(options), **arguments)


def scoring(paths: list[str], options: Options, names: list[str] | None = None) -> "partial[Evaluation]":
    """The call of `score` that the options stand for. `names` replaces the files' names as those of models."""
    if options.qrels:
        return _trec_scoring(paths, options, names or file_names(paths))
    if not options.target:
        raise InputError("Name the column of the truth with --target, or TREC's judgements with --qrels.")
    is_long = options.item or options.query or options.model_column or options.run_column
    if is_long and options.truth:
        raise InputError(
            "With --item, --query, --model-column or --run, each file must hold --target. Leave out --truth."
        )
    if is_long and options.id:
        raise InputError("With --item, --query, --model-column or --run, rows are paired by --item. Leave out --id.")
    if len(paths) > 1 and not options.id and not is_long:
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
        if len(paths) > 1:
            raise InputError(
                "A pattern of files is one table, so it does not go with other files. "
                "To compare models, give each one file, or a column of its own."
            )
        table = Pattern(paths[0], shared.read_options(options))
    elif len(paths) > 1 and is_long:
        files = [shared.open_file(options, path) for path in paths]
        table = StackedTable(files, None if options.model_column else names or file_names(paths))
    elif len(paths) > 1 or options.truth:
        return _joined_scoring(paths, options, names or file_names(paths))
    else:
        table = shared.open_file(options, paths[0])
        if options.id:
            unique_ids(table, options.id)
    target = shared.target_columns(options, table)
    predicted, scores = _models_in(table, options, has_lists=isinstance(target, list))
    y_pred = predicted if isinstance(target, list) else {model: names[0] for model, names in predicted.items()}
    return _call(table, target, (y_pred, scores), options)


def _trec_scoring(paths: list[str], options: Options, names: list[str]) -> "partial[Evaluation]":
    from heldout.harnesses import trec

    of_columns = ("target", "pred", "score", "proba", "id", "truth", "item", "query", "group", "by", "weight", "time")
    if typed := [f"--{name}" for name in of_columns if getattr(options, name)]:
        raise InputError(f"TREC's files have no other columns, so --qrels does not go with {joined(typed)}.")
    table = trec.TrecTable(options.qrels, dict(zip(names, paths, strict=False)), options.encoding)
    call = _call(table, trec.GRADE, ({}, {trec.SCORE: trec.SCORE}), options)
    return partial(call, query=trec.QUERY, item=trec.DOCUMENT, model=trec.RUN)


def _call(table: Table | Pattern, target: object, outputs: _Outputs, options: Options) -> "partial[Evaluation]":
    arguments = shared.measuring_arguments(options, table)
    arguments |= {"y_true": target, "y_pred": outputs[0] or None, "y_score": outputs[1] or None, "data": table}
    arguments |= shared.item_arguments(options, table) | shared.passed(options, "count", "logits", "ignore")
    arguments["query"] = shared.key_columns(options.query, table)
    return partial(
        score, folds=shared.key_columns(options.fold, table), classes=shared.listed_classes(options), **arguments
    )


def _models_in(table: Table | Pattern, options: Options, *, has_lists: bool) -> tuple[_Columns, _Columns]:
    """With `has_lists`, each --pred lists one model's columns."""
    lists = _matrices(options.pred, table)
    predicted: _Columns = lists if has_lists else {name: [name] for name in chain(*lists.values())}
    if has_lists and all(len(names) == 1 for names in lists.values()):
        predicted = {names[0]: names for names in lists.values()}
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


def _joined_scoring(paths: list[str], options: Options, names: list[str]) -> "partial[Evaluation]":
    files = [shared.open_file(options, path) for path in paths]
    truth_file = shared.open_file(options, options.truth) if options.truth else None
    targets = shared.column_list([options.target], truth_file or files[0])
    models = [_models_in(file, options, has_lists=len(targets) > 1) for file in files]
    table = JoinedTable(files, truth_file, options.id, may_drop=options.missing == "drop")
    truths = [list(table.columns_of(truth_file, dict.fromkeys(targets, "label")).values())] if truth_file else []
    y_pred: dict[str, list[Joined]] = {}
    y_score: dict[str, list[Joined]] = {}
    for name, file, (predicted, scores) in zip(names, files, models, strict=True):
        roles: dict[str, Role] = dict.fromkeys(chain(*scores.values()), "number")
        roles.update(dict.fromkeys(chain(*predicted.values()), "label"))
        # A submission often names its predictions like the truth.
        own_truth = list(map(file.resolve, targets)) if all(map(file.has, targets)) else []
        own_truth = [] if truths and not roles.keys().isdisjoint(own_truth) else own_truth
        columns = table.columns_of(file, roles | dict.fromkeys(own_truth, "label"))
        truths += [[columns[column] for column in own_truth]] if own_truth else []
        titles = {model: f"{name}:{model}" if len(predicted | scores) > 1 else name for model in predicted | scores}
        y_pred |= {titles[model]: [columns[at] for at in predicted[model]] for model in predicted}
        y_score |= {titles[model]: [columns[at] for at in scores[model]] for model in scores}
    labels = iter(spelled_alike(list(chain(*truths, *y_pred.values())), options.case))
    truth, *others = ([next(labels) for _ in own] for own in truths)
    for other in others:
        for pair in zip(truth, other, strict=True):
            require_same("the truth", *pair)
    for what, column in (("the counts", options.count), ("the weights", None if options.weight else table.weights)):
        if column:
            _require_same_numbers(what, table, [*filter(None, [truth_file]), *files], column)
    if len(targets) == 1:
        return _call(table, truth[0], ({model: next(labels) for model in y_pred}, y_score), options)
    return _call(table, truth, ({model: [next(labels) for _ in y_pred[model]] for model in y_pred}, y_score), options)


def _require_same_numbers(what: str, table: JoinedTable, files: list[FileTable], name: str) -> None:
    owners = (file for file in files if file.has(name))
    columns = [column for file in owners for column in table.columns_of(file, {file.resolve(name): "number"}).values()]
    for other in columns[1:]:
        require_same(what, columns[0], other)
