"""A result's data as names and numbers, for experiment trackers."""

import re
from collections.abc import Iterator
from itertools import count

from heldout.hints import Json

_LONGEST_PART = 48  # so that a whole name stays under MLflow's 250 characters
_ENDS = {"value": "", "low": "_low", "high": "_high", "p_value": "_p", "p_adjusted": "_p_adjusted"}
_NUMBERS = ("n", "threshold", "n_fits", "n_fits_saved", "statistic", "p_value", "critical_difference")


def flattened(data: Json) -> Json:
    """What is undefined is left out."""
    flat, taken = {name: float(data[name]) for name in _NUMBERS if data.get(name) is not None}, set[str]()
    if "gate" in data:
        flat["passed"] = float(data["gate"] == "pass")
    for parts, record in _records(data):
        numbers = {end: float(record[key]) for key, end in _ENDS.items() if record.get(key) is not None}
        plain = ".".join(str(part) for part in parts if part is not None)
        names = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
        name = next(name for name in names if name not in taken and not any(name + end in flat for end in numbers))
        taken.add(name)
        flat |= {name + end: number for end, number in numbers.items()}
    return flat


def _records(data: Json) -> Iterator[tuple[list[object], Json]]:
    """Each with the parts of its name. A selection's honest estimate takes the plain one."""
    estimates, is_selection = data.get("estimates", []), "chosen" in data
    if is_selection:
        yield [_safe(data["metric"])], data["estimate"]
        others = (record for record in data["honest"] if _where(record) != [_safe(data["metric"]), None, None])
        yield from ((_where(record), record) for record in others)
    names_models = is_selection or len({record.get("model") for record in estimates}) > 1
    prefix = "candidates" if is_selection else None
    for record in estimates:
        yield [prefix, _safe(record["model"]) if names_models else None, *_where(record)], record
    for record in data.get("comparisons", []):
        yield [prefix, f"{_safe(record['a'])}_minus_{_safe(record['b'])}", *_where(record)], record
    yield from _of_diagnosis(data.get("diagnosis", {}))
    for model, rank in data.get("mean_ranks", {}).items():
        yield [_safe(model), "mean_rank"], {"value": rank}


def _of_diagnosis(parts: Json) -> Iterator[tuple[list[object], Json]]:
    for record in parts.get("gaps") or []:
        relation = "over" if record["scale"] == "ratio" else "minus"
        yield ["gap", f"{_safe(record['a'])}_{relation}_{_safe(record['b'])}"], record
    if parts.get("pooled"):
        yield ["pooled"], parts["pooled"]
    for part, key in (("importance", "feature"), ("learning_curve", "n_train")):
        for record in parts.get(part) or []:
            yield [part, _safe(record[key])], record
    for rank, record in enumerate(parts.get("slices") or [], 1):
        yield ["slice", rank], record


def _where(record: Json) -> list[object]:
    prefixes = {"metric": "", "label": "class_", "segment": "in_"}
    return [None if record.get(key) is None else prefix + _safe(record[key]) for key, prefix in prefixes.items()]


def _safe(part: object) -> str:
    """Letters, digits, dashes and underscores, and a point within a number."""
    text = re.sub(r"(?:[^\w.-]|(?<!\d)\.|\.(?!\d))+", "_", str(part).replace("@", "_at_"))
    return text.strip("_")[:_LONGEST_PART] or "_"
