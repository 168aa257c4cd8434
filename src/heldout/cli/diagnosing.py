"""The options that add a diagnosis to a command's output."""

from argparse import ArgumentTypeError
from typing import Any, TypeVar, get_args

from heldout.cli.options import Adder, Options, Parser, with_commas
from heldout.errors import InputError, unknown
from heldout.hints import DiagnosisPart, GapScale
from heldout.results.evaluation import Evaluation
from heldout.results.selection import Selection

Result = TypeVar("Result", Evaluation, Selection)


def add_diagnosis(parser: Parser) -> None:
    add = Adder(parser, "diagnosis (any of these asks for one)")
    add.switch("--diagnose", "say where the best model fails, what it relies on, and whether more rows would help")
    add.repeated("--diagnose-only PART,...", f"of {', '.join(get_args(DiagnosisPart))}", type=_parts, default=[])
    add("--diagnose-model NAME", "another model than the best")
    add("--diagnose-metric NAME", "another metric than the leading one, such as selection_rate")
    add("--gap-scale", "of the gaps between the segments of --by", choices=get_args(GapScale))
    add.repeated("--slice-by COL,...", "search only these columns for weak slices", default=[])
    add.repeated("--feature-set NAME=COL,...", "columns to permute together; repeatable", type=_named_set, default=[])


def _parts(text: str) -> list[str]:
    """They are checked before the work is done."""
    parts = [part.replace("-", "_") for part in with_commas(text)]
    if wrong := [part for part in parts if part not in get_args(DiagnosisPart)]:
        raise ArgumentTypeError(str(unknown("part", wrong[0], get_args(DiagnosisPart))).removesuffix("."))
    return parts


def _named_set(text: str) -> tuple[str, list[str]]:
    name, _, columns = text.rpartition("=")
    return name.strip() or columns, with_commas(columns)


def diagnosed(options: Options, result: Result) -> Result:
    """As it is, unless an option asks for a diagnosis."""
    arguments: dict[str, Any] = {
        "metric": options.diagnose_metric,
        "parts": [part for parts in options.diagnose_only for part in parts],
        "scale": options.gap_scale,
        "features": dict(options.feature_set),
        "columns": with_commas(*options.slice_by),
        "model": options.diagnose_model,
    }
    arguments = {name: value for name, value in arguments.items() if value}
    if isinstance(result, Selection) and options.diagnose_model:
        raise InputError("select diagnoses the model that it chooses. For another, use heldout evaluate.")
    return result.diagnose(**arguments) if arguments or options.diagnose else result
