"""Options that several commands share, and what they mean to the Python functions."""

import argparse
import re
from dataclasses import fields, replace
from typing import Any

from heldout.data.task import TASKS
from heldout.errors import InputError
from heldout.files import FileTable, ReadOptions, open_table
from heldout.files.patterns import Pattern
from heldout.metrics.names import REGISTRY
from heldout.plans.bootstrap import Bootstrap
from heldout.plans.choice import named_plan
from heldout.plans.partitions import Holdout

Parser = argparse.ArgumentParser
Options = argparse.Namespace
SIZES = "a share such as 0.2 or 20%%, or a number of rows"


def add_reading(parser: Parser) -> None:
    add = parser.add_argument_group("reading files").add_argument
    add("--sheet", help="a workbook's sheet, by name or by number from 1")
    add("--encoding", help="a text file's encoding, such as cp949")
    add("--case", choices=("keep", "fold"), help="whether labels that differ only by case are different or the same")
    add("--na-values", action="append", metavar="TEXT,...", help='the texts that mean missing; "" for none')
    add("--date-order", choices=("dmy", "mdy"), help="whether 01/02/2024 has the day or the month first")
    add("--decimal", choices=(".", ","), metavar="MARK", help='the decimal mark, "." or ","')
    add("--separator", help='the character between cells, or "tab"')
    add("--header-line", type=int, metavar="N", help="the line that holds the column names")
    add("--as-text", action="append", default=[], metavar="COL", help="a column that stays text; repeatable")


def read_options(options: Options) -> ReadOptions:
    said = {option.name: getattr(options, option.name) for option in fields(ReadOptions)}
    if options.na_values is not None:
        said["na_values"] = [text for texts in options.na_values for text in texts.split(",") if text]
    return ReadOptions(**said)


def open_file(path: str, options: Options) -> FileTable:
    return open_table(path, read_options(options))


def add_scheduler(add: Any) -> None:
    add("--scheduler", metavar="ADDRESS", help="do the work on this Dask cluster, such as tcp://host:8786")


def add_measuring(parser: Parser) -> None:
    parser.add_argument("--target", required=True, metavar="COL", help="the column that holds the truth")
    add = parser.add_argument_group("measuring").add_argument
    add(
        "--group",
        action="append",
        metavar="COL",
        help="rows that share this value, such as a patient, are one unit; repeat for a key of several columns",
    )
    add_independent(add)
    add("--weight", metavar="COL", help="how much each row counts")
    add("--by", action="append", metavar="COL", help="also report each segment of this column; repeat to cross columns")
    add("--positive", metavar="LABEL", help="the positive class")
    add(
        "--threshold",
        type=_threshold,
        help="a score from which rows are positive; when fitting, also youden, f1 or recall>=0.9",
    )
    add("--metric", action="append", metavar="NAME", help=f"repeatable; the first leads. {', '.join(REGISTRY)}")
    add("--task", default="auto", choices=("auto", *TASKS))
    add("--missing", default="error", choices=("error", "drop"), help="what to do with rows that lack a needed value")
    add_level(add)
    add("--seed", type=int, default=0, help="the seed of everything random (default: 0)")


def add_independent(add: Any) -> None:
    add("--independent", action="store_true", help="rows are independent: look for no subject, time order or copies")


def add_level(add: Any) -> None:
    add("--level", type=float, default=0.95, help="the confidence level (default: 0.95)")


def _threshold(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def size(text: str) -> float:
    """A share of the rows, or a whole number of them."""
    if text.endswith("%"):
        return float(text[:-1]) / 100
    return int(text) if text.isdigit() else float(text)


def measuring_arguments(options: Options, table: FileTable | Pattern) -> dict[str, Any]:
    return {
        "groups": key_columns(options.group, table),
        "independent": options.independent,
        "sample_weight": options.weight,
        "by": key_columns(options.by, table),
        "pos_label": options.positive,
        "threshold": options.threshold,
        "metrics": metric_names(options) or None,
        "task": options.task,
        "missing": options.missing,
        "confidence_level": options.level,
        "random_state": options.seed,
    }


def metric_names(options: Options) -> list[str]:
    return [name.strip() for names in options.metric or [] for name in names.split(",")]


def column_list(typed: list[str] | None, table: FileTable | Pattern) -> list[str]:
    """Names from repeated options or from lists with commas, unless the comma is part of a name."""
    names = [name for text in typed or [] for name in ([text] if text in table.names else text.split(","))]
    return list(dict.fromkeys(table.resolve(name) for name in names))


def key_columns(typed: list[str] | None, table: FileTable | Pattern) -> str | list[str] | None:
    names = column_list(typed, table)
    return names[0] if len(names) == 1 else names or None


def add_fitting(parser: Parser) -> None:
    add = parser.add_argument_group("models and plans").add_argument
    add("--model", action="append", metavar="NAME", help="a built-in model, or module:object; repeatable")
    add("--drop", action="append", metavar="COL", help="a column that is not a feature; repeatable")
    add("--time", action="append", metavar="COL", help="the order in time, so that models train on the past only")
    add("--cv", default="auto", metavar="PLAN", help="auto, holdout, 10, 5x10, loo, pairs, bootstrap or rolling")
    add("--test", type=size, metavar="SIZE", help=f"what a hold-out tests: {SIZES}")
    add("--repeats", type=int, metavar="N", help="the repeats of a hold-out, k-fold or bootstrap")
    add("--bootstrap-rule", choices=(".632+", ".632", "oob"), help="default: .632+")
    add("--jobs", type=int, metavar="N", help="parallel fits (default: all cores, when that pays)")
    add("--checkpoint", metavar="DIR", help="keep finished fits here, so that the same command resumes")
    add_scheduler(add)


def fitting_arguments(options: Options, table: FileTable) -> dict[str, Any]:
    arguments = {
        "drop": column_list(options.drop, table),
        "time": key_columns(options.time, table),
        "n_jobs": options.jobs,
    }
    return {**measuring_arguments(options, table), **arguments, "checkpoint": options.checkpoint}


def chosen_plan(options: Options, test: float | None) -> Any:
    given = {
        "--test": ("test_size", test),
        "--repeats": ("n_repeats", options.repeats),
        "--bootstrap-rule": ("rule", options.bootstrap_rule),
    }
    given = {flag: setting for flag, setting in given.items() if setting[1] is not None}
    if not given and (options.cv == "auto" or re.fullmatch(r"\d+", options.cv)):
        return options.cv if options.cv == "auto" else int(options.cv)
    if options.cv != "auto":
        plan = named_plan(options.cv)
    elif options.time:
        raise InputError(
            f"{next(iter(given))} would choose a plan that shuffles the rows, but --time is given. Set --cv."
        )
    else:
        plan = Bootstrap() if "--bootstrap-rule" in given else Holdout() if "--test" in given else named_plan("10")
    for flag, (name, _) in given.items():
        if name not in {option.name for option in fields(plan)} or (plan.name == "rolling" and flag == "--test"):
            raise InputError(f"{flag} does not apply to the {plan.name} plan.")
    return replace(plan, **dict(given.values()))
