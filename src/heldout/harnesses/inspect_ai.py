"""Inspect's logs in JSON. Each has a sample for each item and epoch."""

import json
import re
from contextlib import suppress
from itertools import chain

from heldout.errors import InputError
from heldout.files.storage import Stored
from heldout.harnesses.log import Log, columns_of, with_prefix
from heldout.hints import Json
from heldout.words import listing, quoted

_SIGN = re.compile(r'"eval"\s*:\s*\{')
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_OF_A_SAMPLE = ("id", "epoch", "total_time", "working_time")


def is_inspect_log(start: str) -> bool:
    """It is one object, whose keys may come in any order."""
    first, _, rest = start.lstrip().partition("\n")
    is_one_object = first.startswith("{") and not rest.lstrip().startswith("{")
    return is_one_object and (bool(_SIGN.search(start)) or ('"samples"' in start and '"epoch"' in start))


def refuse_packed_log(stored: Stored) -> None:
    if stored.suffix == ".eval" and stored.bytes_at(0, 2) == b"PK":
        raise InputError(
            f"{stored.title} is in Inspect's packed format. Convert it with "
            '"inspect log convert --to json --output-dir DIR", or run Inspect with --log-format json.'
        )


def read_log(stored: Stored) -> Log:
    """A scorer is a column. One that gives several values has a column for each, such as "rubric.style"."""
    try:
        log = json.loads(stored.read_text())
        about, samples = log["eval"], log.get("samples") or []
        scores = [_scores(sample.get("scores") or {}) for sample in samples]
        rows = [_facts(sample) | own for sample, own in zip(samples, scores, strict=True)]
        questions = {sample["id"]: sample.get("target") for sample in samples}
    except (ValueError, RecursionError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{stored.title} seems to be a log of Inspect, but is damaged or cut short ({error})."
        ) from error
    if not (values := list(dict.fromkeys(chain(*scores)))):
        raise InputError(f"{stored.title} holds no scored samples. Run Inspect with a scorer, and let it log samples.")
    aliases = {f"scores.{name}.value": name for name in values} | {"sample_id": "id"}
    table = Log(
        stored,
        columns_of(rows) | {"task": [about.get("task")] * len(rows)},
        item="id",
        values=values,
        model=about.get("model"),
        task=about.get("task"),
        questions=questions,
        aliases=aliases | dict.fromkeys(("score", "value") if len(values) == 1 else (), values[0]),
        refused={},
    )
    notes = []
    if (status := log.get("status")) != "success":
        notes.append(f"{stored.title} has the status {quoted(status)}, so it may lack samples.")
    if reducers := [name for name in about.get("config", {}).get("epochs_reducer") or () if name != "mean"]:
        notes.append(
            f"Inspect reduced the epochs by {listing(reducers)}, so its figures differ from these means. See pass@k."
        )
    table.notes, table.cost_columns = notes, ("total_time", "working_time", "total_tokens")
    return table


def _facts(sample: Json) -> Json:
    facts = {name: sample[name] for name in _OF_A_SAMPLE if name in sample}
    if usage := sample.get("model_usage"):
        facts["total_tokens"] = sum(of_model.get("total_tokens", 0) for of_model in usage.values())
    return facts | with_prefix("metadata", sample.get("metadata"))


def _scores(by_scorer: Json) -> Json:
    values: Json = {}
    for name, score in by_scorer.items():
        value = score.get("value")
        values |= with_prefix(name, value) if isinstance(value, dict) else {name: value}
    return {name: _as_number(value) for name, value in values.items()}


def _as_number(value: object) -> object:
    """As Inspect converts them. Other text stays, to be refused if it is used, where Inspect would count it as 0."""
    if not isinstance(value, str):
        return float(value) if isinstance(value, int | float) else value
    with suppress(ValueError):
        return float(value)
    return _GRADES.get(value, _WORDS.get(value.lower(), value))
