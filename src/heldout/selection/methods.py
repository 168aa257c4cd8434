"""Nested cross-validation, a held-out test set, and bootstrap bias correction."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from heldout.analysis.result import Evaluation
from heldout.analysis.study import Study
from heldout.arrays import Array
from heldout.data.predictions import Output, Predictions
from heldout.estimate import Estimate
from heldout.fitting.choosing import Contest
from heldout.fitting.cross_predict import FitOptions, Fitter, cross_predict
from heldout.fitting.dataset import Dataset
from heldout.fitting.final import final_learner, final_model
from heldout.fitting.pairwise import OnTrainingColumns
from heldout.fitting.predict import concatenated, predict_rows
from heldout.inference.intervals import Settings
from heldout.plans.choice import automatic_plan
from heldout.plans.partitions import KFold
from heldout.plans.splits import Splits
from heldout.plans.three_way import three_way
from heldout.plans.units import Units
from heldout.selection.bias_correction import bias_corrected
from heldout.selection.result import Selection
from heldout.version import versions_in_use

METHODS = ("nested", "holdout", "bbc")


@dataclass(frozen=True)
class Selector:
    models: Mapping[str, Any]
    dataset: Dataset
    cv: Any
    metrics: Any
    rule: str
    options: FitOptions
    settings: Settings

    def nested(self) -> Selection:
        """Each outer fold is predicted by the candidate that won within that fold's training rows."""
        fitter = Fitter.of(self.models, self.dataset, self.options)
        cv, reason = self._outer_plan()
        splits, plan = fitter.plan(cv)
        study = Study(fitter.predictions(splits, plan | reason), self.metrics, self.settings)
        (chosen,) = self._contest(study).winners()
        folds, outputs = splits.tested_folds, study.predictions.outputs
        if len(outputs) == 1:
            winners = [chosen] * len(folds)
        else:
            winners = Contest.of(*fitter.inner(splits, folds), study.lead, self.rule).winners()
        picked = concatenated([outputs[name][splits.entries(fold)] for fold, name in zip(folds, winners, strict=True)])
        picked = replace(
            picked, apparent=outputs[chosen].apparent, selected=len(outputs) > 1 or outputs[chosen].selected
        )
        honest = self._honest(study, replace(study.predictions, outputs={"selected": picked}, source=None))
        model = self._refitted(chosen, study)
        return self._selection("nested", study, chosen, model, honest.estimate(None), Counter(winners), honest)

    def holdout(self, test_size: Any, validation_size: Any) -> Selection:
        """The test rows are set aside first, and are predicted once, by the model that is returned."""
        sample = self.dataset.sample
        units = Units.of(sample)
        if sample.time is not None and self.dataset.dependence.subject is not None:
            units = replace(units, group=None)  # the user asked for the future, in which found subjects recur
        parts = three_way(units, test_size, validation_size, self.options.seed)
        rest = np.union1d(parts.train, parts.validation)
        known, cv = self.dataset[rest], self.cv
        if len(parts.validation):
            cv = [(np.searchsorted(rest, parts.train), np.searchsorted(rest, parts.validation))]
        predictions = cross_predict(self.models, known, cv, self.options)
        if len(parts.validation):
            predictions.resampling.plan.update(
                name="validation", description=f"{len(parts.validation):,} validation rows"
            )
        study = Study(replace(predictions, notes=self.dataset.notes + predictions.notes), self.metrics, self.settings)
        (chosen,) = self._contest(study).winners()
        model, learner = self._refitted(chosen, study), final_learner(chosen, self.models[chosen], self.dataset)
        fitted = OnTrainingColumns(model, rest) if learner.is_pairwise else model
        output = predict_rows(fitted, learner, parts.test, sample.target)
        honest = self._honest(study, self._on_test_rows(chosen, output, parts.test))
        return self._selection("holdout", study, chosen, model, honest.estimate(None), {chosen: 1}, honest)

    def bbc(self) -> Selection:
        study = Study(cross_predict(self.models, self.dataset, self.cv, self.options), self.metrics, self.settings)
        contest = self._contest(study)
        (chosen,) = contest.winners()
        estimate, wins = bias_corrected(contest, study.estimates(study.lead, chosen)[0], self.settings)
        model = self._refitted(chosen, study)
        return self._selection("bbc", study, chosen, model, estimate, wins, None)

    def _refitted(self, chosen: str, study: Study) -> Any:
        """To the study's rows, with inner folds that keep the groups or the order that the study's folds kept."""
        source = study.predictions.source
        return final_model(chosen, self.models[chosen], replace(source.dataset, sample=source.job.sample), self.options)

    def _outer_plan(self) -> tuple[Any, dict[str, str]]:
        """The automatic plan with fewer repeats, as each outer fold costs a cross-validation of its own."""
        if not (isinstance(self.cv, str) and self.cv == "auto"):
            return self.cv, {}
        plan, reason = automatic_plan(Units.of(self.dataset.sample))
        if isinstance(plan, KFold) and plan.n_repeats > 1:
            small = plan.n_repeats > 2
            return replace(plan, n_repeats=1 + small), {"reason": "each fold costs a cross-validation of its own"}
        return plan, {"reason": reason}

    def _contest(self, study: Study) -> Contest:
        return Contest.of(study.slices(None), study.predictions.outputs, study.lead, self.rule)

    def _honest(self, study: Study, predictions: Predictions) -> Evaluation:
        (output,) = predictions.outputs.values()
        able = [metric for metric in study.metrics if metric.unmet_need(study.target, output) is None]
        return Evaluation(Study(predictions, list(dict.fromkeys([study.lead, *able])), self.settings))

    def _on_test_rows(self, chosen: str, output: Output, test: Array) -> Predictions:
        sample = self.dataset.sample
        splits = Splits.of_tests("holdout" if sample.time is None else "rolling", len(sample), [test], [0])
        plan = {"name": "holdout", "description": f"{len(test):,} test rows that played no part in the choice"}
        return Predictions(sample, splits.resampling(plan), {chosen: output}, versions=versions_in_use(["sklearn"]))

    def _selection(
        self,
        method: str,
        study: Study,
        chosen: str,
        model: Any,
        estimate: Estimate,
        wins: Mapping[str, int],
        honest: Evaluation | None,
    ) -> Selection:
        counts = {name: wins.get(name, 0) for name in self.models}
        return Selection(chosen, model, estimate, Evaluation(study), counts, honest, study.lead.name, method, self.rule)
