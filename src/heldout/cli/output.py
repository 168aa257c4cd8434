"""Prints a result in the format that was asked for."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from heldout.cli.options import Options, Parser
from heldout.evaluation.result import Evaluation
from heldout.report.data import as_csv
from heldout.report.document import Document
from heldout.report.markdown import as_markdown
from heldout.report.summary import summary
from heldout.report.text import as_text


def add_output(parser: Parser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--format", default="text", choices=("text", "json", "csv", "markdown"), help="of what goes to stdout")


def show(
    options: Options, document: Callable[[], Document], data: Callable[[], Mapping[str, Any]], rows: str = "estimates"
) -> None:
    """`rows` names the list in the data that CSV shows."""
    if options.format == "json":
        print(json.dumps(data(), indent=1, ensure_ascii=True, allow_nan=False))
    elif options.format == "csv":
        records: Sequence[Mapping[str, Any]] = data()[rows]
        print(as_csv(records), end="")
    else:
        print((as_text if options.format == "text" else as_markdown)(document()))


def show_evaluation(options: Options, result: Evaluation) -> None:
    show(options, lambda: summary(result._study), result.to_dict)
