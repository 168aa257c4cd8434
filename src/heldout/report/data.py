"""Results as strict JSON data and as CSV."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from heldout.analysis.checks import run_checks
from heldout.analysis.comparisons import comparison_record, comparison_table
from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.analysis.tables import estimate_records
from heldout.check import Check
from heldout.report.verdict import verdict

JSON_FORMAT = 1
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def strict(data: Any) -> Any:
    """Plain Python values, with None for NaN and infinity."""
    if isinstance(data, float):
        return float(data) if math.isfinite(data) else None
    if isinstance(data, Mapping):
        return {key: strict(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [strict(value) for value in data]
    return strict(data.tolist()) if isinstance(data, np.generic | np.ndarray) else data


def evaluation_data(study: Study, checks: Sequence[Check] | None = None) -> dict[str, Any]:
    """`checks` replaces the study's own, which then do not run."""
    target, has_segments = study.target, study.sample.segments is not None
    cuts = [None, *(["class"] if target.task == "multiclass" else []), *(["segment"] if has_segments else [])]
    comparisons = standing(study).between_models + (
        comparison_table(study, study.lead, "segment") if has_segments else []
    )
    data: dict[str, Any] = strict(
        {
            "format": JSON_FORMAT,
            "task": target.task,
            "n": len(study.sample),
            "classes": target.classes or None,
            "positive": None if target.positive is None else target.classes[target.positive],
            "plan": study.resampling.plan,
            "verdict": verdict(study),
            "estimates": [record for by in cuts for record in estimate_records(study, by)],
            "comparisons": [comparison_record(one) for one in comparisons],
            "checks": [vars(check) for check in (run_checks(study) if checks is None else checks)],
            "notes": study.predictions.notes,
        }
    )
    return data


def as_csv(records: Sequence[Mapping[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for record in records for key in record)), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: spreadsheet_safe(value) for key, value in record.items()} for record in records)
    return text.getvalue()


def spreadsheet_safe(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value
