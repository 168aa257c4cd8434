"""The sample files of lm-evaluation-harness, which have a line for each document and filter."""

import json
import re
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from heldout.errors import InputError
from heldout.files.storage import Stored
from heldout.harnesses.log import Log, columns_of, with_prefix
from heldout.hints import Json
from heldout.words import listing, quoted

_NAME = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT[\d.:-]+\.jsonl(?:\.gz)?")
_SIGNS = ("filtered_resps", "resps", "doc_hash")
_LOG_PERPLEXITY = "log_perplexity"
_KINDS = {"doc_id": int | float | str, "filter": str | None, "metrics": list | None}
_NO_METRICS = {"doc_id", "doc", "target", "arguments", "filter", "metrics", "prompt_hash", "target_hash", *_SIGNS}


def is_sample_file(start: str) -> bool:
    return '"doc_id"' in start and any(f'"{sign}"' in start for sign in _SIGNS)


def refuse_results(stored: Stored, start: str) -> None:
    if Path(stored.given).name.startswith("results_") and re.match(r'\s*\{\s*"results"\s*:', start):
        raise InputError(f"{stored.title} holds only means. Pass the samples_*.jsonl files that --log_samples writes.")


def read_samples(stored: Stored) -> Log:
    """With several filters, a column is named as in the harness's results, such as "exact_match,strict-match"."""
    by_filter = _by_filter(stored)
    first, values, aliases, refused = next(iter(by_filter.values())), {}, {}, {}
    for name, records in by_filter.items():
        suffix = f",{name}" if len(by_filter) > 1 else ""
        for metric in _metrics(records):
            cells = [_as_number(record.get(metric)) for record in records]
            if any(isinstance(cell, list | dict) for cell in cells):
                refused[metric + suffix] = f"{quoted(metric)} is no mean of one number a document."
                continue
            if metric == "perplexity":  # each document has its log-likelihood under that name
                refused[metric + suffix] = f'Measure "{_LOG_PERPLEXITY}{suffix}", whose exponential is the perplexity.'
                metric, cells = _LOG_PERPLEXITY, [-cell if isinstance(cell, float) else cell for cell in cells]
            values[metric + suffix], aliases[f"{metric},{name}"] = cells, metric + suffix
            if suffix:
                choices = listing(f"{metric},{one}" for one in by_filter)
                refused[metric] = f"It has several filters. Choose from {choices}."
    path = Path(stored.given).absolute()
    task = named[1] if (named := _NAME.fullmatch(path.name)) else None
    rows = [{"doc_id": record["doc_id"], "task": task, **with_prefix("doc", record.get("doc"))} for record in first]
    log = Log(
        stored,
        columns_of(rows) | values,
        item="doc_id",
        values=list(values),
        model=path.parent.name if task else None,
        task=task,
        questions={record["doc_id"]: record.get("doc_hash") for record in first},
        aliases=aliases,
        refused=refused,
    )
    log.cost_columns = [name for name in values if name.startswith(_LOG_PERPLEXITY)]
    return log


def _by_filter(stored: Stored) -> dict[object, list[Json]]:
    by_filter: dict[object, list[Json]] = {}
    for record in _records(stored):
        by_filter.setdefault(record.get("filter"), []).append(record)
    if len({tuple(record["doc_id"] for record in records) for records in by_filter.values()}) > 1:
        raise InputError(f"The filters of {stored.title} do not hold the same documents. Was it cut short?")
    return by_filter


def _as_number(cell: Any) -> object:
    """Other text stays, to be refused if it is used."""
    with suppress(TypeError, ValueError):
        return float(cell)
    return cell


def _records(stored: Stored) -> list[Json]:
    """Early versions wrote one array, under the same file name."""
    text = stored.read_text()
    is_array, records = text.lstrip().startswith("["), []
    for number, line in enumerate([text] if is_array else text.split("\n"), 1):
        try:
            parsed = json.loads(line) if line.strip() else []
        except (ValueError, RecursionError) as error:
            raise InputError(f"Line {number} of {stored.title} is not valid JSON ({error}).") from error
        records += parsed if isinstance(parsed, list) else [parsed]
    for record in records:
        if not isinstance(record, dict) or not all(isinstance(record.get(key), kind) for key, kind in _KINDS.items()):
            raise InputError(
                f'{stored.title} seems to be from lm-evaluation-harness, but a record\'s "doc_id" is missing, '
                'or its "filter" or "metrics" is not as that writes them.'
            )
    return records


def _metrics(records: list[Json]) -> list[str]:
    """Those that it lists come first. Early versions list none, and users may add numbers of their own."""
    listed = chain.from_iterable(map(str, record.get("metrics") or ()) for record in records)
    others = (name for record in records for name, cell in record.items() if not isinstance(cell, str))
    return [name for name in dict.fromkeys(chain(listed, others)) if name not in _NO_METRICS]
