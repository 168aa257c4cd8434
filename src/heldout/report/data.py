"""Results as strict JSON data and as CSV."""

import csv
import io
import math
from collections.abc import Mapping, Sequence

import numpy as np

from heldout.analysis.checks import run_checks
from heldout.analysis.comparisons import comparison_record, comparison_table
from heldout.analysis.leaderboard import shown_leaderboard
from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.analysis.tables import TableBy, estimate_records, shows_classes
from heldout.check import Check
from heldout.hints import Json
from heldout.report.diagnosis import diagnosis_data
from heldout.report.verdict import verdict

JSON_FORMAT = 1
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def strict(data: Mapping[str, object]) -> Json:
    """Plain Python values, with None for NaN and infinity."""
    return {key: _plain(value) for key, value in data.items()}


def _plain(data: object) -> object:
    if isinstance(data, float):
        return float(data) if math.isfinite(data) else None
    if isinstance(data, Mapping):
        return strict(data)
    if isinstance(data, list | tuple):
        return list(map(_plain, data))
    return _plain(data.tolist()) if isinstance(data, np.generic | np.ndarray) else data


def all_estimates(study: Study) -> list[Json]:
    """Overall, and then by any classes and segments."""
    tables: list[TableBy] = [None, "class"] if shows_classes(study) and study.task.positive is None else [None]
    if study.overview.segments:
        tables.append("segment")
    return [record for by in tables for record in estimate_records(study, by)]


def evaluation_data(study: Study, checks: Sequence[Check] | None = None) -> Json:
    """`checks` replaces the study's own, which then do not run."""
    task, comparisons = study.task, standing(study).between_models
    if study.overview.segments:
        comparisons = comparisons + comparison_table(study, study.lead, "segment")
    data = {
        "format": JSON_FORMAT,
        "task": task.name,
        "n": study.overview.n_rows,
        "classes": task.classes or None,
        "positive": task.positive_class,
        "plan": study.resampling.plan.to_dict(),
        "intervals": study.settings.intervals,
        "verdict": verdict(study),
        "estimates": all_estimates(study),
        "comparisons": list(map(comparison_record, comparisons)),
        "leaderboard": [place.record for place in shown_leaderboard(study, fewest=1)],
        "checks": list(map(vars, run_checks(study) if checks is None else checks)),
        "notes": study.provenance.notes,
    }
    return strict(data if study.diagnosis is None else data | {"diagnosis": diagnosis_data(study.diagnosis)})


def as_csv(records: Sequence[Json]) -> str:
    text, names = io.StringIO(), dict.fromkeys(key for record in records for key in record)
    writer = csv.DictWriter(text, names, lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: spreadsheet_safe(record[key]) for key in record} for record in records)
    return text.getvalue()


def spreadsheet_safe(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and is_formula(value) else value


def is_formula(text: str) -> bool:
    return text.lstrip(" ").startswith(_FORMULA_STARTS)
