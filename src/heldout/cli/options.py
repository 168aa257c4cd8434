"""Options that several commands share, and what they mean to the Python functions."""

import argparse
import os
import re
from collections.abc import Callable
from dataclasses import fields
from typing import Any, get_args

from heldout.data.table import Table, has_column
from heldout.data.task import TASKS, Task
from heldout.distributed.patterns import Pattern
from heldout.errors import InputError
from heldout.files import ReadOptions, open_table
from heldout.files.table import FileTable
from heldout.hints import IntervalFamily, Missing
from heldout.metrics.names import FAMILIES, REGISTRY, is_preset, named_metric
from heldout.metrics.rates_kind import at_prevalence

Parser = argparse.ArgumentParser
Options = argparse.Namespace
SIZES = "a share such as 0.2 or 20%%, or a number of rows"
TABLE = "a table with one row for each case; - for standard input"


class Adder:
    """Adds options as the help shows them, as in `add("--weight COL", "how much each row counts")`."""

    def __init__(self, parser: Parser, title: str = "") -> None:
        group = parser.add_argument_group(title) if title else parser
        self._add: Callable[..., object] = group.add_argument

    def __call__(self, usage: str, summary: str | None = None, **settings: object) -> None:
        names, _, metavar = usage.partition(" ")
        settings |= {"metavar": metavar} if metavar else {}  # Python 3.14 refuses even None for --race
        self._add(*names.split("/"), help=summary, **settings)

    def repeated(self, usage: str, summary: str, **settings: object) -> None:
        self(usage, summary, action="append", **settings)

    def switch(self, names: str, summary: str) -> None:
        self._add(*names.split("/"), action="store_true", help=summary)


def add_reading(parser: Parser) -> None:
    add = Adder(parser, "reading files")
    add("--sheet", "a workbook's sheet, by name or by number from 1")
    add("--encoding", "a text file's encoding, such as cp949")
    add("--case", "whether labels that differ only by case are different or the same", choices=("keep", "fold"))
    add.repeated("--na-values TEXT,...", 'the texts that mean missing; "" for none')
    add("--date-order", "whether 01/02/2024 has the day or the month first", choices=("dmy", "mdy"))
    add("--decimal MARK", 'the decimal mark, "." or ","', choices=(".", ","))
    add("--separator", 'the character between cells, or "tab"')
    add("--header-line N", "the line that holds the column names", type=int)
    add.repeated("--as-text COL", "a column that stays text; repeatable", default=[])


def read_options(options: Options) -> ReadOptions:
    settings = {option.name: getattr(options, option.name) for option in fields(ReadOptions)}
    if options.na_values is not None:
        settings["na_values"] = list(filter(None, ",".join(options.na_values).split(",")))
    return ReadOptions(**settings)


def open_file(options: Options, path: str | None = None) -> FileTable:
    return open_table(options.file if path is None else path, read_options(options))


def add_scheduler(add: Adder) -> None:
    add("--scheduler ADDRESS", "do the work on this Dask cluster, such as tcp://host:8786")


def add_measuring(parser: Parser, *, needs_target: bool = True) -> None:
    parser.add_argument("--target", metavar="COL", required=needs_target, help="the column that holds the truth")
    add = Adder(parser, "measuring")
    add("--positive LABEL", "the positive class")
    rules = "when fitting, also a rule such as f1, recall>=0.9 or cost(fn=10,fp=1)"
    add("--threshold", f"a score from which rows are positive; {rules}", type=_threshold)
    numbered = (pattern.format("N") for pattern in FAMILIES)
    names = f"clinical for those of a TRIPOD paper, or {', '.join([*REGISTRY, *numbered])}"
    add.repeated("--metric/--metrics NAME", f"repeatable; the first leads. {names}")
    add("--prevalence SHARE", "give each --metric, or else PPV and NPV, where this share is positive", type=share)
    add("--task", default="auto", choices=("auto", *TASKS))
    add_estimating(add)


def add_items(add: Adder) -> None:
    add.repeated("--model-column COL", "each row's model, in a long table")
    add.repeated("--item COL", "pairs the rows of models and runs; an item's samples count once; repeat for a key")
    add.repeated("--run COL", "each row's training run or seed, as a second source of variance", dest="run_column")


def item_arguments(options: Options, table: Table | Pattern) -> dict[str, Any]:
    typed = {"model": options.model_column, "item": options.item, "run": options.run_column, "time": options.time}
    return {name: key_columns(columns, table) for name, columns in typed.items()}


def add_estimating(add: Adder) -> None:
    unit = "rows that share this value, such as a patient, are one unit"
    add.repeated("--group COL", f"{unit}; repeat for a key of several columns")
    add_independent(add)
    add("--weight COL", "how much each row matters")
    add.repeated("--by COL", "also report each segment of this column; repeat to cross columns")
    add("--missing", "what to do with rows that lack a needed value", default="error", choices=get_args(Missing))
    add_level(add)
    add(
        "--intervals", "published: only methods that a paper can cite", default="auto", choices=get_args(IntervalFamily)
    )
    add("--seed", "the seed of everything random (default: 0)", type=int, default=0)


def add_independent(add: Adder) -> None:
    add.switch("--independent", "rows are independent: look for no subject, time order or copies")


def add_level(add: Adder) -> None:
    add("--level", "the confidence level (default: 0.95)", type=float, default=0.95)


def _threshold(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def size(text: str) -> float:
    """A share of the rows, or a whole number of them."""
    if os.path.isfile(text) and not text.isdigit():
        raise argparse.ArgumentTypeError("this takes a share or a number of rows. For a file, use --test-file")
    return int(text) if text.isdigit() else share(text)


def share(text: str) -> float:
    """Such as 0.05 or 5%."""
    return float(f"{text[:-1]}e-2") if text.endswith("%") else float(text)


def passed(options: Options, *names: str) -> dict[str, Any]:
    """The options that the Python function takes under the same names, and the level."""
    return {name: getattr(options, name) for name in names} | {"confidence_level": options.level}


def measuring_arguments(options: Options, table: Table | Pattern) -> dict[str, Any]:
    arguments = estimating_arguments(options, table) | passed(options, "threshold", "task")
    return arguments | {"pos_label": options.positive}


def chosen_metrics(options: Options) -> list[Any] | None:
    """With --prevalence, a preset keeps the values of the sample, and gains the predictive values at that."""
    names = with_commas(*options.metric or [])
    if (prevalence := getattr(options, "prevalence", None)) is None:
        return names or None
    if "require" in options:  # a gate must not pass on other terms than were meant
        raise InputError("A gate takes no --prevalence. Name it in the metric, as in ppv_at_prevalence_0.05>=0.5.")
    names = names or ["default"]
    moved: list[object] = [name if is_preset(name) else at_prevalence(named_metric(name), prevalence) for name in names]
    gained = ("ppv", "npv") if any(map(is_preset, names)) else ()
    return moved + [at_prevalence(named_metric(name), prevalence) for name in gained]


def listed_classes(options: Options) -> list[int] | list[str] | None:
    if options.classes is None:
        return None
    labels = with_commas(options.classes)
    are_whole = all(label.removeprefix("-").isdigit() for label in labels)
    return list(map(int, labels)) if are_whole else labels


def estimating_arguments(options: Options, table: Table | Pattern) -> dict[str, Any]:
    return passed(options, "independent", "missing", "intervals") | {
        "groups": key_columns(options.group, table),
        "sample_weight": options.weight,
        "by": key_columns(options.by, table),
        "metrics": chosen_metrics(options),
        "random_state": options.seed,
    }


def with_commas(*texts: str) -> list[str]:
    """The items of lists such as "a, b". A comma within brackets, as in "cost(fn=10,fp=1)", parts nothing."""
    return [item.strip() for text in texts for item in re.split(r",(?![^(\[]*[)\]])", text)]


def column_list(typed: list[str] | None, table: Table | Pattern) -> list[str]:
    """Names from repeated options or from lists with commas, unless the comma is part of a name."""
    lists = ([text] if has_column(table, text) else text.split(",") for text in typed or [])
    return list(dict.fromkeys(column for names in lists for name in names for column in _matching(table, name)))


def _matching(table: Table | Pattern, name: str) -> list[str]:
    """A name that ends in * stands for all that start so."""
    is_pattern = name.endswith("*") and not has_column(table, name)
    return [own for own in table.names if is_pattern and own.startswith(name[:-1])] or [table.resolve(name)]


def key_columns(typed: list[str] | None, table: Table | Pattern) -> str | list[str] | None:
    names = column_list(typed, table)
    return names[0] if len(names) == 1 else names or None


def target_columns(options: Options, table: Table | Pattern) -> str | list[str]:
    """A list if the task has several columns, or if several are named, as for tags."""
    names = column_list([options.target], table)
    return names if len(names) > 1 or TASKS.get(options.task, Task).has_several_columns else str(options.target)
