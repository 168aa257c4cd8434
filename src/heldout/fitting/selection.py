"""Nested cross-validation, a held-out test set, and bootstrap bias correction."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from heldout.arrays import Array
from heldout.data.output import Output, concatenated
from heldout.data.predictions import Predictions
from heldout.data.resampling import HOLDOUT, ROLLING, PlanRecord
from heldout.errors import InputError
from heldout.estimate import Estimate
from heldout.fitting.choosing import Contest, first_within
from heldout.fitting.cross_predict import cross_predict, given_split, of_final_test, of_test_rows, started, trained
from heldout.fitting.dataset import Dataset
from heldout.fitting.final import FinalModel
from heldout.fitting.fitter import Choosing, Fitter, Winners
from heldout.fitting.job import Fit
from heldout.fitting.models import Candidates, make_learner
from heldout.fitting.options import FitOptions
from heldout.fitting.racing import FitCount, Race
from heldout.fitting.training import Training
from heldout.hints import CrossValidation, Racing, Rule, SelectionMethod
from heldout.inference.bootstrap import percentile_ends, resampled_weights, reweighted_values
from heldout.inference.estimates import estimates
from heldout.inference.references import Reference
from heldout.inference.settings import Settings
from heldout.inference.subsets import Subsets
from heldout.metrics.base import Metric
from heldout.metrics.names import MetricsLike, shown_metrics
from heldout.plans.choice import automatic_plan, is_automatic, rolls
from heldout.plans.nest import Nest, replayed
from heldout.plans.partitions import KFold
from heldout.plans.splits import ALL_ROWS, Splits
from heldout.plans.three_way import three_way
from heldout.plans.units import Units

_RESAMPLES = 500
_CAUTION = "slightly optimistic when no candidate has any signal, and pessimistic when one stands out on few rows"


@dataclass(frozen=True)
class Choice:
    training: Training  # of every candidate
    metrics: list[Metric] | None  # if the user named any
    chosen: str
    final: FinalModel
    wins: dict[str, int]
    honest: Predictions | Estimate  # free of the optimism of the choice
    method: SelectionMethod
    rule: Rule
    fits: FitCount
    shares_folds: bool = False
    was_raced: bool = False
    left_behind: str | None = None  # the full table's winner, if the race dropped it


@dataclass(frozen=True)
class Selector:
    models: Candidates
    dataset: Dataset
    cv: CrossValidation
    metrics: MetricsLike | None
    rule: Rule
    race: Racing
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
        run, folds = started(fitter, splits, plan), splits.tested_folds
        with fitter.log.progress.told():
            if len(self.models) > 1:
                run.expect_inner_fits()
            training = trained(run, splits, replace(plan, reason=reason))
            contest = self._contest(training)
            inner = Winners(dict.fromkeys(folds, next(iter(self.models))), FitCount(), was_raced=False)
            if len(self.models) > 1:
                inner = run.winners(folds, Choosing(contest.metric, self.rule, self.race))
        (of_all,) = contest.winners()
        (chosen,) = _after_a_race(contest, training).winners() if inner.was_raced else (of_all,)
        outputs = training.predictions.outputs
        picked = concatenated([outputs[inner.by_fold[fold]][splits.entries(fold)] for fold in folds])
        is_selected = len(outputs) > 1 or outputs[chosen].selected
        is_fixed = len(outputs) == 1 and outputs[chosen].is_fixed
        picked = replace(picked, apparent=outputs[chosen].apparent, selected=is_selected, is_fixed=is_fixed)
        if plan.corrects_optimism:
            refits = [cast(Output, outputs[inner.by_fold[fold]].refitted) for fold in folds]
            own = [each[at * splits.n_rows : (at + 1) * splits.n_rows] for at, each in enumerate(refits)]
            picked = replace(picked, refitted=concatenated(own))
        choice = self._choice(training, chosen, "nested")
        return replace(
            choice,
            honest=replace(training.predictions, outputs={"selected": picked}),
            wins=self._wins(Counter(inner.by_fold.values())),
            fits=choice.fits.plus(inner.fits),
            shares_folds=len(self.models) > 1 and run.nest.is_shared,
            was_raced=inner.was_raced,
            left_behind=None if chosen == of_all else of_all,
        )

    def _set_aside(self, test_size: float, validation_size: float | None) -> tuple[Array, Array, Array]:
        """The training, validation and test rows. A rolling plan's order and gap hold before the test rows too."""
        sample, seed = self.dataset.sample, self.options.seed
        if sample.time is None and rolls(self.cv):
            sample = replace(sample, time=np.arange(len(sample)))
        if self.dataset.first_test_row is not None:
            train, test = given_split(self.dataset)
            if not validation_size:
                return train, train[:0], test
            kept, _, held = three_way(Units.of(sample[train]), validation_size, None, seed)
            return train[kept], train[held], test
        units = Units.of(sample)
        if sample.time is not None and self.dataset.dependence.subject is not None:
            units = replace(units, group=None)  # found subjects recur in the future that is tested
        train, validation, test = three_way(units, test_size, validation_size, seed)
        if sample.time is not None and (gap := getattr(self.cv, "gap", 0)):
            time = np.unique_inverse(sample.time)[1]
            train, validation = (rows[time[rows] < time[test].min() - gap] for rows in (train, validation))
            if not len(train) or (validation_size and not len(validation)):
                raise InputError(f"A gap of {gap} before the test rows leaves no rows to train or to validate on.")
        return train, validation, test

    def _holdout(self, test_size: float, validation_size: float | None) -> Choice:
        """The test rows are set aside first, and are predicted once, by the model that is returned."""
        sample, (train, validation, test) = self.dataset.sample, self._set_aside(test_size, validation_size)
        rest = np.union1d(train, validation)
        fitter = Fitter.of(self.models, self.dataset[rest], self.options)
        if len(validation):
            splits, plan = fitter.plan([(rest.searchsorted(train), rest.searchsorted(validation))])
            plan = replace(plan, name="validation", description=f"{len(validation):,} validation rows")
        else:
            splits, plan = fitter.plan(self.cv)
        training = trained(started(fitter, splits, plan), splits, plan)
        training = replace(training, set_aside=(self.dataset, Splits.of_tests(HOLDOUT, len(sample), [test])))
        (chosen,) = self._contest(training).winners()
        choice = self._choice(training, chosen, "holdout")
        learner = make_learner(chosen, self.models[chosen], self.dataset, for_new_data=True)
        output = Fit(learner, ALL_ROWS, rest[splits.train(ALL_ROWS)], test, choice.final.model).predict(test)
        if self.dataset.first_test_row is not None:
            return replace(choice, honest=of_test_rows(self.dataset, {chosen: output}, PlanRecord()))
        splits = Splits.of_tests(HOLDOUT if sample.time is None else ROLLING, len(sample), [test], [0])
        plan = PlanRecord("holdout", f"{len(test):,} test rows that played no part in the choice")
        honest = Predictions(sample, splits.resampling(plan), {chosen: output}, of_final_test(self.dataset))
        return replace(choice, honest=honest)

    def _bbc(self) -> Choice:
        training = cross_predict(self.models, self.dataset, self.cv, self.options, self.metrics)
        contest = self._contest(training)
        choice = self._choice(training, contest.winners()[0], "bbc")
        estimate, wins = _bias_corrected(contest, choice.chosen, self.settings)
        return replace(choice, honest=estimate, wins=self._wins(wins))

    def _outer_plan(self) -> tuple[CrossValidation, str | None]:
        """The automatic plan with fewer repeats, as each outer fold costs a cross-validation of its own."""
        if not is_automatic(self.cv):
            return self.cv, None
        plan, reason = automatic_plan(Units.of(self.dataset.sample))
        if isinstance(plan, KFold) and plan.n_repeats > 1:
            fewer = replace(plan, n_repeats=2 if plan.n_repeats > 2 else 1)
            return fewer, "each fold costs a cross-validation of its own"
        return plan, reason

    def _contest(self, training: Training) -> Contest:
        """On the leading metric."""
        naive = training.predictions
        _, lead = shown_metrics(self.metrics, naive.sample, naive.outputs, naive.resampling.design)
        return Contest.of(Subsets(naive.sample, naive.resampling), naive.outputs, lead, self.rule)

    def _choice(self, training: Training, chosen: str, method: SelectionMethod) -> Choice:
        """Each method then puts its own in place of the naive `honest`."""
        naive, fits = training.predictions, FitCount(training.job.n_fits)
        shown, _ = shown_metrics(self.metrics, naive.sample, naive.outputs, naive.resampling.design)
        named = None if self.metrics is None else shown
        final = training.final_model(chosen)
        return Choice(training, named, chosen, final, self._wins({chosen: 1}), naive, method, self.rule, fits)

    def _wins(self, counts: Mapping[str, int]) -> dict[str, int]:
        return {name: counts.get(name, 0) for name in self.models}


def _after_a_race(contest: Contest, training: Training) -> Contest:
    """Among those that survive the race which each outer fold ran, now on the outer folds themselves."""
    splits, outputs = training.splits, training.predictions.outputs
    if not splits.design.partitions_rows:  # a single split has no rounds
        return contest

    def predict(nests: Mapping[str, Nest], _: object) -> dict[str, Output]:
        return {
            name: concatenated([outputs[name][splits.entries(fold)] for fold in nest.legs.fit])
            for name, nest in nests.items()
        }

    race = Race(replayed(splits), training.job.sample, list(outputs), predict)
    race.thin(contest.metric, contest.rule)
    return replace(contest, candidates={name: contest.candidates[name] for name in race.names[race.alive[:, 0]]})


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
