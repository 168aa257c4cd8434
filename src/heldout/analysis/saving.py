"""Saves a study's predictions and settings, and opens them again. docs/saving.md describes the format."""

import os
import re
from dataclasses import asdict, replace

from heldout.analysis.checks import training_checks
from heldout.analysis.findings import Diagnosis
from heldout.analysis.study import Study
from heldout.check import Check
from heldout.data.naming import DataNames
from heldout.data.output import Output
from heldout.data.predictions import Predictions, Provenance
from heldout.data.resampling import DESIGNS, PlanRecord, Resampling
from heldout.data.sample import Sample
from heldout.data.table import Coded
from heldout.data.task import TASKS
from heldout.errors import InputError, NeedsRowsError
from heldout.hints import FilePath, Json
from heldout.inference.settings import Settings
from heldout.inference.unpaired import Unpaired, source_of
from heldout.metrics.names import renamed
from heldout.words import listing, quoted
from heldout.writing.archive import read_archive, write_archive

FORMAT = 2
_FACTS = ("n_dropped", "unweighted", "versions")
_FURTHER_OUTPUTS = ("apparent", "refitted")


def save_study(study: Study, path: FilePath, more_notes: tuple[str, ...] = ()) -> None:
    if isinstance(source := study.source, Unpaired):
        rows = {"unpaired": list(map(_rows_data, source.samples))}
    elif source.predictions is None:
        raise NeedsRowsError("A result from partitions holds no predictions to save. Write its JSON or its report.")
    else:
        rows = _rows_data(source.predictions)
    metrics = [{"name": metric.name, "metric": metric.key or None} for metric in study.metrics]
    saved = {
        "heldout": "evaluation",
        "format": FORMAT,
        "task": study.task.name,
        **rows,
        "metrics": metrics if study.has_chosen_metrics else None,
        "settings": _picked(study.settings, "level", "seed", "intervals"),
        "notes": study.provenance.notes + more_notes,
        **_picked(study.provenance, *_FACTS, "from_matrices"),
        "descriptions": study.descriptions,
        "origin": asdict(study.provenance.origin),
        "checks": [vars(check) for check in training_checks(study)],
        "diagnosis": study.diagnosis and study.diagnosis.to_saved(),
    }
    write_archive(path, saved)


def _rows_data(predictions: Predictions) -> Json:
    sample, resampling = predictions.sample, predictions.resampling
    layout = _picked(resampling, "row", "fold", "repeat_of_fold", "train_sizes", "fold_names", "copies")
    keys = _picked(sample, "groups", "segments", "items")
    return {
        "target": {"values": sample.truth, **asdict(sample.task)},
        "rows": _picked(sample, "weight", "time", "source_rows", "segmented_by", "count"),
        "parts": {name: None if key is None else vars(key) for name, key in keys.items()},
        "layout": {"design": resampling.design.name, **layout, "plan": resampling.plan.to_dict()},
        "models": [{"name": name, **_output_data(output)} for name, output in predictions.outputs.items()],
    }


def _picked(record: object, *names: str) -> Json:
    return {name: getattr(record, name) for name in names}


def _output_data(output: Output) -> Json:
    data = _picked(output, "predicted", "scores", "are_probabilities", "selected", "log_odds", "runs", "is_fixed")
    return data | {name: part and _output_data(part) for name, part in _picked(output, *_FURTHER_OUTPUTS).items()}


def load_study(path: FilePath) -> Study:
    saved, title = read_archive(path), quoted(os.fspath(path))
    if not isinstance(saved, dict) or saved.get("heldout") != "evaluation":
        raise InputError(f"{title} is not a saved evaluation.")
    if (version := saved.get("format")) not in (1, FORMAT):
        raise InputError(f"{title} has format {version}, but this heldout reads format {FORMAT}. Upgrade it.")
    metrics, lost = [], []
    try:
        saved = _from_format_1(saved) if version == 1 else saved
        predictions, *others = (_predictions(saved | rows) for rows in saved.get("unpaired") or [{}])
        settings = Settings(**saved["settings"])
        diagnosis = Diagnosis.from_saved(saved["diagnosis"]) if saved.get("diagnosis") else None
        for entry in saved["metrics"] or []:
            try:
                metrics.append(renamed(entry["metric"] or "", entry["name"], predictions.sample.task))
            except InputError:
                lost.append(entry["name"])
    except (KeyError, TypeError) as error:
        raise InputError(f"{title} is damaged: {error} is missing or wrong.") from error
    if lost:
        note = f"Code is not saved, so these metrics of your own are left out: {listing(lost)}."
        notes = (*predictions.provenance.notes, f"{note} Pass them to estimate().")
        predictions = replace(predictions, provenance=replace(predictions.provenance, notes=notes))
    return Study(source_of([predictions, *others]), metrics or None, settings).with_diagnosis(diagnosis)


def _from_format_1(saved: Json) -> Json:
    """It had the task only as a number of classes, and two facts only as sentences."""
    classes, notes = saved["target"]["classes"], saved["notes"]
    dropped = filter(None, (re.match(r"Dropped ([\d,]+) ", note) for note in notes))
    return saved | {
        "task": {0: "regression", 2: "binary"}.get(len(classes), "multiclass"),
        "n_dropped": sum(int(count[1].replace(",", "")) for count in dropped),
        "unweighted": [note for note in notes if note.startswith("Fitted without weights")],
    }


def _predictions(saved: Json) -> Predictions:
    target, layout = _with_tuples(saved["target"]), _with_tuples(saved["layout"])
    truth = target.pop("values")
    keys: Json = {name: Coded(**_with_tuples(key)) for name, key in saved["parts"].items() if key}
    layout |= {"design": DESIGNS[layout["design"]], "plan": PlanRecord.from_dict(layout["plan"])}
    facts = {name: saved[name] for name in ("notes", *_FACTS, "descriptions")}
    checks = tuple(Check(**data) for data in saved["checks"])
    origin = DataNames(**_with_tuples(saved.get("origin", {})))
    return Predictions(
        Sample(TASKS[saved["task"]](**target), truth, **saved["rows"], **keys),
        Resampling(**layout),
        {model.pop("name"): _output(model) for model in saved["models"]},
        Provenance(
            **_with_tuples(facts), checks=checks, origin=origin, from_matrices=saved.get("from_matrices", False)
        ),
    )


def _with_tuples(data: Json) -> Json:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in data.items()}


def _output(data: Json) -> Output:
    further: Json = {name: _output(data[name]) for name in _FURTHER_OUTPUTS if data.get(name)}
    return Output(**_with_tuples(data) | further)
