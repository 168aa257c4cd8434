"""Makes every part of a diagnosis that a result allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from heldout.analysis.comparisons import best_first
from heldout.analysis.diagnosis.importance import importances
from heldout.analysis.diagnosis.learning import learning_curve
from heldout.analysis.diagnosis.segments import pooled, segment_gaps
from heldout.analysis.diagnosis.slices import slice_metric, weak_slices
from heldout.analysis.diagnosis.worst import worst_rows
from heldout.analysis.findings import Diagnosis
from heldout.analysis.standing import baseline_model
from heldout.analysis.study import Study
from heldout.errors import InputError, require_choice
from heldout.hints import DiagnosisPart, FeatureSets, GapScale, Json
from heldout.metrics.base import Metric
from heldout.metrics.names import MetricLike
from heldout.words import quoted

PARTS: tuple[DiagnosisPart, ...] = get_args(DiagnosisPart)
_MOST_GAPS, _MOST_SEGMENTS, _WORST_ROWS = 500, 200, 20
_FEWEST_SEGMENTS_TO_POOL = 5  # fewer, such as sexes or quartiles, are seldom a draw from many


@dataclass(frozen=True)
class DiagnosisRequest:
    """None leaves the choice to heldout."""

    metric: Metric | None = None
    model: str | None = None
    parts: Sequence[str] | None = None
    scale: GapScale = "difference"
    features: FeatureSets | None = None
    columns: Sequence[str] | None = None


def diagnosis_request(
    study: Study,
    metric: MetricLike | None,
    model: str | None,
    parts: str | Sequence[str] | None,
    scale: GapScale,
    features: FeatureSets | None,
    columns: str | Sequence[str] | None,
) -> DiagnosisRequest:
    """From a user's arguments."""
    require_choice("scale of a gap", scale, get_args(GapScale))
    parts = [parts] if isinstance(parts, str) else parts
    for part in parts or ():
        require_choice("part of a diagnosis", part, PARTS)
    measure, name = None if metric is None else study.metric(metric), None if model is None else study.model(model)
    return DiagnosisRequest(measure, name, parts, scale, features, [columns] if isinstance(columns, str) else columns)


def diagnosed(study: Study, request: DiagnosisRequest) -> Diagnosis:
    """A part that was named, or given options, must be made. Of the others, those that cannot be say why."""
    metric = request.metric or study.lead
    model = request.model or best_model(study, metric)
    study.require(metric, model)
    maker, found, left_out = _Parts(study, metric, model, request), dict[str, object](), {}
    for part in request.parts or _usual_parts(study):
        try:
            found |= getattr(maker, part)()
        except InputError as error:
            if request.parts or {"importance": request.features, "slices": request.columns}.get(part) is not None:
                raise InputError(f"Cannot diagnose {quoted(part)}. {error}") from error
            left_out[part] = str(error)
    return Diagnosis(model, metric.name, left_out, **found)  # type: ignore[arg-type]


def best_model(study: Study, metric: Metric) -> str:
    study.require_of_any(metric)
    ranked = best_first(study, study.lead if metric.is_neutral else metric)
    return next((model for model in ranked if model != baseline_model(study)), ranked[0])


def _usual_parts(study: Study) -> list[str]:
    unasked = {"pooled"} if len(study.overview.segments) < _FEWEST_SEGMENTS_TO_POOL else set()
    return [part for part in PARTS if part not in unasked]


@dataclass(frozen=True)
class _Parts:
    """Each method gives fields of a `Diagnosis`."""

    study: Study
    metric: Metric
    model: str
    request: DiagnosisRequest

    def gaps(self) -> Json:
        gaps = segment_gaps(self.study, self.metric, self.model, self.request.scale)
        return {"gaps": gaps.clearest(_MOST_GAPS), "n_gaps": gaps.n_tested}

    def pooled(self) -> Json:
        study = self.study
        estimate, own = pooled(study, self.metric, self.model), study.estimates(self.metric, self.model, "segment")
        largest = np.sort(np.argsort([-each.n for each in own], kind="stable")[:_MOST_SEGMENTS])
        return {"pooled": estimate, "segments": {str(study.levels()[at]): own[at] for at in largest}}

    def slices(self) -> Json:
        asked = self.request.metric
        metric = asked if asked and asked.has_good_end else slice_metric(self.study, self.model)
        return {"slices": weak_slices(self.study, metric, self.model, self.request.columns)}

    def worst(self) -> Json:
        columns = worst_rows(self.study, self.model, _WORST_ROWS, with_columns=False)
        rows = zip(*(each if isinstance(each, list) else each.tolist() for each in columns.values()), strict=True)
        return {"worst": [dict(zip(columns, row, strict=True)) for row in rows]}

    def importance(self) -> Json:
        return {"importance": importances(self.study, self.metric, self.model, self.request.features)}

    def learning_curve(self) -> Json:
        return {"learning_curve": learning_curve(self.study, self.metric, self.model)}
