"""Nested cross-validation, a held-out test set, and bootstrap bias correction."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from heldout.data.output import concatenated
from heldout.data.predictions import Predictions, Provenance
from heldout.data.resampling import HOLDOUT, ROLLING, PlanRecord
from heldout.errors import InputError
from heldout.estimate import Estimate
from heldout.fitting.choosing import Contest, first_within
from heldout.fitting.cross_predict import FitOptions, Fitter, cross_predict, final_model
from heldout.fitting.dataset import Dataset
from heldout.fitting.job import Fit
from heldout.fitting.models import Candidates, make_learner
from heldout.fitting.nesting import Estimator
from heldout.fitting.training import Training
from heldout.hints import CrossValidation, Rule, SelectionMethod
from heldout.inference.bootstrap import percentile_ends, resampled_weights, reweighted_values
from heldout.inference.estimates import estimates
from heldout.inference.references import Reference
from heldout.inference.settings import Settings
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.names import MetricsLike, shown_metrics
from heldout.plans.choice import automatic_plan
from heldout.plans.partitions import KFold
from heldout.plans.splits import ALL_ROWS, Splits
from heldout.plans.three_way import three_way
from heldout.plans.units import Units
from heldout.version import versions_in_use

_RESAMPLES = 500
_CAUTION = "slightly optimistic when no candidate has any signal, and pessimistic when one stands out on few rows"


@dataclass(frozen=True)
class Choice:
    training: Training  # of every candidate
    metrics: list[Metric] | None  # if the user named any
    chosen: str
    model: Estimator
    wins: dict[str, int]
    honest: Predictions | Estimate  # free of the optimism of the choice
    method: SelectionMethod
    rule: Rule


@dataclass(frozen=True)
class Selector:
    models: Candidates
    dataset: Dataset
    cv: CrossValidation
    metrics: MetricsLike | None
    rule: Rule
    options: FitOptions
    settings: Settings

    def choose(self, method: SelectionMethod, test_size: float, validation_size: float | None) -> Choice:
        if method == "holdout":
            return self._holdout(test_size, validation_size)
        return self._nested() if method == "nested" else self._bbc()

    def _nested(self) -> Choice:
        """Each outer fold is predicted by the candidate that won within that fold's training rows."""
        fitter = Fitter.of(self.models, self.dataset, self.options)
        cv, reason = self._outer_plan()
        splits, plan = fitter.plan(cv)
        training = fitter.train(splits, replace(plan, reason=reason))
        choice, contest = self._choice(training, "nested")
        chosen, folds, outputs = choice.chosen, splits.tested_folds, training.predictions.outputs
        if len(outputs) == 1:
            winners = [chosen] * len(folds)
        else:
            subsets, run = fitter.inner(splits, folds)
            winners = Contest.of(subsets, run.outputs(), contest.metric, self.rule).winners()
        won = zip(folds, winners, strict=True)
        picked = concatenated([outputs[name][splits.entries(fold)] for fold, name in won])
        is_selected = len(outputs) > 1 or outputs[chosen].selected
        picked = replace(picked, apparent=outputs[chosen].apparent, selected=is_selected)
        honest = replace(training.predictions, outputs={"selected": picked})
        return replace(choice, honest=honest, wins=self._wins(Counter(winners)))

    def _holdout(self, test_size: float, validation_size: float | None) -> Choice:
        """The test rows are set aside first, and are predicted once, by the model that is returned."""
        sample, units = self.dataset.sample, Units.of(self.dataset.sample)
        if sample.time is not None and self.dataset.dependence.subject is not None:
            units = replace(units, group=None)  # found subjects recur in the future that is tested
        train, validation, test = three_way(units, test_size, validation_size, self.options.seed)
        rest = np.union1d(train, validation)
        dataset = replace(self.dataset[rest], provenance=self.dataset.provenance)
        fitter = Fitter.of(self.models, dataset, self.options)
        if len(validation):
            splits, plan = fitter.plan([(rest.searchsorted(train), rest.searchsorted(validation))])
            plan = replace(plan, name="validation", description=f"{len(validation):,} validation rows")
        else:
            splits, plan = fitter.plan(self.cv)
        choice, _ = self._choice(fitter.train(splits, plan), "holdout")
        chosen = choice.chosen
        learner = make_learner(chosen, self.models[chosen], self.dataset, for_new_data=True)
        output = Fit(learner, ALL_ROWS, rest, test, choice.model).predict(test)
        splits = Splits.of_tests(HOLDOUT if sample.time is None else ROLLING, len(sample), [test], [0])
        plan = PlanRecord("holdout", f"{len(test):,} test rows that played no part in the choice")
        provenance = Provenance(versions=versions_in_use(["sklearn"]))
        honest = Predictions(sample, splits.resampling(plan), {chosen: output}, provenance)
        return replace(choice, honest=honest)

    def _bbc(self) -> Choice:
        training = cross_predict(self.models, self.dataset, self.cv, self.options)
        choice, contest = self._choice(training, "bbc")
        estimate, wins = _bias_corrected(contest, choice.chosen, self.settings)
        return replace(choice, honest=estimate, wins=self._wins(wins))

    def _outer_plan(self) -> tuple[CrossValidation, str | None]:
        """The automatic plan with fewer repeats, as each outer fold costs a cross-validation of its own."""
        if not (isinstance(self.cv, str) and self.cv == "auto"):
            return self.cv, None
        plan, reason = automatic_plan(Units.of(self.dataset.sample))
        if isinstance(plan, KFold) and plan.n_repeats > 1:
            fewer = replace(plan, n_repeats=2 if plan.n_repeats > 2 else 1)
            return fewer, "each fold costs a cross-validation of its own"
        return plan, reason

    def _choice(self, training: Training, method: SelectionMethod) -> tuple[Choice, Contest]:
        """The winner on the leading metric. Each method then puts its own in place of the naive `honest`."""
        naive = training.predictions
        metrics, lead = shown_metrics(self.metrics, naive.sample, naive.outputs, naive.resampling.design)
        contest = Contest.of(Subsets(naive.sample, naive.resampling), naive.outputs, lead, self.rule)
        (chosen,) = contest.winners()
        # The refit's inner folds keep the groups or the order that the outer folds kept.
        dataset = replace(training.dataset, sample=training.job.sample)
        model = final_model(chosen, self.models[chosen], dataset, self.options)
        named = None if self.metrics is None else metrics
        return Choice(training, named, chosen, model, self._wins({chosen: 1}), naive, method, self.rule), contest

    def _wins(self, counts: Mapping[str, int]) -> dict[str, int]:
        return {name: counts.get(name, 0) for name in self.models}


def _bias_corrected(contest: Contest, chosen: str, settings: Settings) -> tuple[Estimate, Counter[str]]:
    """Each resample of the held-out predictions picks a winner, which is scored on the rows that were not drawn.

    This is bootstrap bias-corrected cross-validation (Tsamardinos, Greasidou and Borboudakis, 2018).
    """
    metric, names, candidates = contest.metric, list(contest.candidates), list(contest.candidates.values())
    naive = estimates(contest.candidates[chosen], settings)[0]
    slack = contest.slack(contest.utilities())
    scores, wins = [], Counter[str]()
    for drawn in resampled_weights(candidates[0].subsets, _RESAMPLES, settings.seed):
        utilities = metric.utility([reweighted_values(candidate, drawn)[:, 0] for candidate in candidates])
        winners = np.where(np.isnan(utilities).all(axis=0), -1, first_within(utilities, slack))
        for position in np.unique(winners[winners >= 0]):
            is_left_out = drawn[winners == position] == 0
            scores.append(reweighted_values(candidates[position], is_left_out.astype(float)))
            wins[names[position]] += len(scores[-1])
    left_out = np.concatenate(scores) if scores else np.empty((0, 1))
    if np.isfinite(left_out).sum() < _RESAMPLES / 10:
        raise InputError(f'Most resamples leave {metric.name} undefined on these few rows. Use method="nested".')
    value = float(np.nanmean(left_out))
    low, high = percentile_ends(left_out, settings.level)
    if settings.is_published:
        method = f"bootstrap bias correction ({Reference.TSAMARDINOS.citation})"
        return Estimate(value, float(low[0]), float(high[0]), settings.level, method, naive.n, _CAUTION), wins
    # Percentiles collapse near a perfect score, so the winner's own interval, moved, is a minimum.
    moved = np.array([naive.low, naive.high]) + value - naive.value
    least, most = np.clip([np.fmin(low[0], moved[0]), np.fmax(high[0], moved[1])], *metric.bounds).tolist()
    return Estimate(value, least, most, settings.level, "bootstrap bias correction", naive.n, _CAUTION), wins
