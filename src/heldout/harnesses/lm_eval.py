"""The sample files of lm-evaluation-harness, which have a line for each document and filter."""

import json
import re
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, cast

from heldout.errors import InputError
from heldout.files.storage import Stored
from heldout.harnesses.log import Log, columns_of, with_prefix
from heldout.hints import Json
from heldout.words import listing, quoted

_NAME = re.compile(r"samples_(.+)_\d{4}-\d\d-\d\dT[\d.:-]+\.jsonl(?:\.gz)?")
_SIGNS = ("filtered_resps", "resps", "doc_hash")
_KINDS = {"doc_id": int | float | str, "filter": str | None, "metrics": list | None}
_NO_METRICS = {"doc_id", "doc", "target", "arguments", "filter", "metrics", "prompt_hash", "target_hash", *_SIGNS}


def is_sample_file(start: str) -> bool:
    return '"doc_id"' in start and any(f'"{sign}"' in start for sign in _SIGNS)


def read_samples(stored: Stored) -> Log:
    """With several filters, a column is named as in the harness's results, such as "exact_match,strict-match"."""
    records = _records(stored)
    filters = list(dict.fromkeys(record.get("filter") for record in records))
    by_filter: dict[object, list[Json]] = {name: [] for name in filters}
    for record in records:
        by_filter[record.get("filter")].append(record)
    first = by_filter[filters[0]]
    rows = [{"doc_id": record["doc_id"], **with_prefix("doc", record.get("doc"))} for record in first]
    values, aliases, refused = {}, {}, {}
    for name, own in by_filter.items():
        if [record["doc_id"] for record in own] != [record["doc_id"] for record in first]:
            raise InputError(f"The filters of {stored.title} do not hold the same documents. Was it cut short?")
        for metric in _metrics(own):
            column, cells = f"{metric},{name}" if len(filters) > 1 else metric, [record.get(metric) for record in own]
            if any(isinstance(cell, list | dict) for cell in cells):
                refused[column] = (
                    f"{quoted(metric)} is no mean of one number a document, so it cannot be measured here."
                )
                continue
            values[column], aliases[f"{metric},{name}"] = (
                list(map(_as_number, cells)),
                column,
            )
            if len(filters) > 1:
                refused[metric] = (
                    f"It has several filters. Choose from {listing(f'{metric},{one}' for one in filters)}."
                )
    path = Path(stored.given).absolute()
    task = named[1] if (named := _NAME.fullmatch(path.name)) else None
    return Log(
        stored,
        columns_of(rows) | {"task": [task] * len(rows)} | cast(Json, values),
        item="doc_id",
        values=list(values),
        model=path.parent.name if task else None,
        task=task,
        questions={record["doc_id"]: record.get("doc_hash") for record in first},
        aliases=aliases,
        refused=refused,
    )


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
