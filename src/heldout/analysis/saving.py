"""Saves a study's predictions and settings, and opens them again. docs/saving.md describes the format."""

import os
from dataclasses import replace
from typing import Any

from heldout.analysis.checks import source_checks
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.data.predictions import Output, Predictions, Resampling
from heldout.data.sample import Sample, Target
from heldout.data.table import Coded
from heldout.errors import InputError, NeedsRowsError
from heldout.files.archive import read_archive, write_archive
from heldout.inference.intervals import Settings
from heldout.metrics.custom import CallableMetric
from heldout.metrics.names import renamed
from heldout.words import listing, quoted

FORMAT = 1


def save_study(study: Study, path: str | os.PathLike[str], more_notes: tuple[str, ...] = ()) -> None:
    if not study.holds_rows:
        raise NeedsRowsError("A result from partitions holds no predictions to save. Write its JSON or its report.")
    sample, resampling, target, predictions = study.sample, study.resampling, study.target, study.predictions
    metrics = [
        {"name": metric.name, "metric": None if isinstance(metric, CallableMetric) else metric.known_as or metric.name}
        for metric in study.metrics
    ]
    contents = {
        "heldout": "evaluation",
        "format": FORMAT,
        "target": {"values": target.values, "classes": target.classes, "positive": target.positive},
        "rows": {name: getattr(sample, name) for name in ("weight", "time", "source_rows", "segmented_by")},
        "parts": {
            name: part and vars(part) for name, part in (("groups", sample.groups), ("segments", sample.segments))
        },
        "layout": {
            name: getattr(resampling, name)
            for name in ("design", "row", "fold", "repeat_of_fold", "train_sizes", "fold_names", "plan")
        },
        "models": [{"name": name, **_output_data(output)} for name, output in predictions.outputs.items()],
        "metrics": metrics if study.has_chosen_metrics else None,
        "settings": {"level": study.settings.level, "seed": study.settings.seed},
        "notes": predictions.notes + more_notes,
        "versions": predictions.versions,
        "descriptions": predictions.descriptions,
        "checks": [vars(check) for check in source_checks(study)],
    }
    write_archive(path, contents)


def _output_data(output: Output) -> dict[str, Any]:
    own = {name: getattr(output, name) for name in ("predicted", "scores", "are_probabilities", "selected")}
    return {**own, "apparent": output.apparent and _output_data(output.apparent)}


def load_study(path: str | os.PathLike[str]) -> Study:
    contents, title = read_archive(path), quoted(os.fspath(path))
    if not isinstance(contents, dict) or contents.get("heldout") != "evaluation":
        raise InputError(f"{title} is not a saved evaluation.")
    if contents.get("format") != FORMAT:
        raise InputError(
            f"{title} has format {contents.get('format')}, but this heldout reads format {FORMAT}. Upgrade it."
        )
    try:
        predictions, settings = _predictions(contents), Settings(**contents["settings"])
        metrics, lost = _metrics(contents["metrics"] or [])
    except (KeyError, TypeError) as error:
        raise InputError(f"{title} is damaged: {error} is missing or wrong.") from error
    if lost:
        note = (
            f"Code is not saved, so these metrics of your own are left out: {listing(lost)}. Pass them to estimate()."
        )
        predictions = replace(predictions, notes=(*predictions.notes, note))
    return Study(predictions, metrics or None, settings)


def _predictions(contents: dict[str, Any]) -> Predictions:
    target, resampling = contents["target"], contents["layout"]
    parts: dict[str, Any] = {
        name: part and Coded(part["codes"], tuple(part["levels"])) for name, part in contents["parts"].items()
    }
    return Predictions(
        Sample(Target(target["values"], tuple(target["classes"]), target["positive"]), **contents["rows"], **parts),
        Resampling(**{**resampling, "fold_names": resampling["fold_names"] and tuple(resampling["fold_names"])}),
        {model.pop("name"): _output(model) for model in contents["models"]},
        tuple(contents["notes"]),
        contents["versions"],
        stored_checks=tuple(Check(**check) for check in contents["checks"]),
        stored_descriptions=contents["descriptions"],
    )


def _output(data: dict[str, Any]) -> Output:
    return Output(**{**data, "apparent": data["apparent"] and _output(data["apparent"])})


def _metrics(saved: list[dict[str, Any]]) -> tuple[list[Any], list[str]]:
    found, lost = [], []
    for one in saved:
        try:
            found.append(renamed(one["metric"] or "", one["name"]))
        except InputError:
            lost.append(one["name"])
    return found, lost
