"""Measure and compare values that are already scored, such as whether each answer was right."""

from functools import partial
from typing import Any

from heldout.api.measure import measure
from heldout.cli import options as shared
from heldout.cli.diagnosing import add_diagnosis
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.output import add_output, keep_and_show
from heldout.data.stacked import StackedTable
from heldout.data.table import Table
from heldout.distributed.patterns import Pattern, is_pattern
from heldout.errors import InputError
from heldout.harnesses.opening import one_model, one_table, open_results
from heldout.results.evaluation import Evaluation
from heldout.words import listing, quoted

_ALL = "*"


def add_options(parser: Parser) -> None:
    summary = "tables, or logs of lm-evaluation-harness or Inspect; several are several models"
    Adder(parser)("files FILE", summary, nargs="+")
    add = add_value_options(parser)
    add.switch("--wide", "each --value column is a model, and not a metric")
    shared.add_items(add)
    add = Adder(parser, "measuring")
    add.repeated("--metric NAME", "mean, a column, or pass@3 and so on; repeatable; the first leads")
    add.repeated("--time COL", "the order in time, if values that are near in time may be alike")
    shared.add_estimating(add)
    shared.add_scheduler(add)
    add_diagnosis(parser)
    add_output(parser, saves=True)
    shared.add_reading(parser)


def add_value_options(parser: Parser) -> Adder:
    add = Adder(parser, "values")
    add(
        "--value COL",
        "the values; several columns are several metrics (default: all of a log)",
        nargs="+",
        action="extend",
    )
    add.repeated("--gold COL", "trusted values for a random part of the rows, which correct the first --value")
    for way in ("lower", "higher"):
        add.repeated(f"--{way}-is-better COL", "of every column, or of this one; repeatable", nargs="?", const=_ALL)
    add.repeated("--bounds LOW,HIGH", "the least and the most that a value can be; for one column, COL=LOW,HIGH")
    return add


def run(options: Options) -> None:
    keep_and_show(options, measuring(options.files, options)())


def measuring(paths: list[str], options: Options, names: list[str] | None = None) -> "partial[Evaluation]":
    """The call of `measure` that the options stand for. `names` replaces the files' names as those of models."""
    table = _opened(paths, options, names)
    columns, gold = (shared.column_list(typed, table) for typed in (options.value, options.gold))
    arguments = shared.estimating_arguments(options, table) | shared.item_arguments(options, table)
    if getattr(options, "wide", False):
        if gold and len(gold) != len(columns):
            raise InputError("With --wide, give one --gold column for each --value column, in the same order.")
        arguments |= {
            "values": {name: name for name in columns},
            "gold": dict(zip(columns, gold, strict=False)) or None,
        }
    else:
        if len(gold) > 1:
            raise InputError("--gold names one column, which corrects the first --value.")
        arguments |= {"values": columns[0] if len(columns) == 1 else columns or None, "gold": next(iter(gold), None)}
    return partial(measure, data=table, best=_directions(options, table), bounds=_bounds(options, table), **arguments)


def _opened(paths: list[str], options: Options, names: list[str] | None) -> Table | Pattern:
    reading = shared.read_options(options)
    if len(paths) == 1 and is_pattern(paths[0]):
        return Pattern(paths[0], reading)

    def opened(path: str) -> Table:
        if is_pattern(path):
            return one_model([open_results(part, reading) for part in Pattern(path).paths])
        return open_results(path, reading)

    tables = list(map(opened, paths))
    names = names or (paths if any(map(is_pattern, paths)) else None)
    if options.model_column:
        return tables[0] if len(tables) == 1 else StackedTable(tables)
    return one_table(tables, names[: len(paths)] if names and len(paths) > 1 else None)


def _directions(options: Options, table: Table | Pattern) -> Any:
    lower, higher = options.lower_is_better or [], options.higher_is_better or []
    if _ALL in lower + higher:
        if lower and higher:
            raise InputError("Name the columns after both --lower-is-better and --higher-is-better.")
        return "low" if lower else "high"
    lower, higher = shared.column_list(lower, table), shared.column_list(higher, table)
    if both := [name for name in lower if name in higher]:
        raise InputError(f"{listing(both)} is named after both --lower-is-better and --higher-is-better.")
    return dict.fromkeys(higher, "high") | dict.fromkeys(lower, "low")


def _bounds(options: Options, table: Table | Pattern) -> Any:
    by_column = {}
    for text in options.bounds or []:
        column, _, ends = text.rpartition("=")
        try:
            least, most = (float(end) if end.strip() else None for end in ends.split(","))
        except ValueError:
            raise InputError(f"Cannot read the bounds {quoted(text)}. Write them like 1,5 or score=1,5.") from None
        by_column[table.resolve(column) if column else None] = least, most
    if None in by_column and len(by_column) > 1:
        raise InputError("Name the column in each --bounds, as in score=1,5.")
    return by_column.get(None, by_column or None)
