"""Makes the model that a user takes away: fitted to all rows, for the user's own kind of table and labels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier

from heldout.data.output import Output
from heldout.fitting.fitter import Fitter, Run
from heldout.fitting.job import fit_fold, isolated
from heldout.fitting.models import make_learner
from heldout.fitting.nesting import Estimator, tags
from heldout.plans.splits import ALL_ROWS, Splits


class FinalModel(NamedTuple):
    """With a threshold, the model's `predict` applies it."""

    model: Estimator
    threshold: float | None = None
    falls_short: bool = False  # of the rule's bound


def final_model(fitter: Fitter, name: str, splits: Splits, known: Mapping[str, Output] | None = None) -> FinalModel:
    """Its threshold, or the choice of a `Tuned`, is made as in each fold of `splits`, whose outputs may be `known`.

    A separate test table stays out of it, so that it is the very model that was measured.
    """
    has_test_rows = fitter.dataset.first_test_row is not None
    fold = 0 if has_test_rows else ALL_ROWS
    fitter = fitter.of_model(name)
    run = Run(fitter, fitter.job(splits), [fold], known=known)
    run.settle_choices({name: [fold]})
    learner = make_learner(name, fitter.models[name], fitter.dataset, for_new_data=True)
    if fitter.threshold is not None and tags(learner.estimator) is None:
        learner.needs_codes = True  # that wrapper has the tags that scikit-learn's threshold asks for
    one_fit = splits if has_test_rows else replace(Splits.whole(splits.n_rows), final_rows=splits.final_rows)
    job = replace(run.job, learners=[learner], splits=one_fit, winners=run.fits.winners)
    with isolated(job), job.blaming(learner, fold):
        fitted = fit_fold(job, learner, fold).model
    if fitter.threshold is None:
        return FinalModel(fitted)
    ((threshold, falls_short),) = run.thresholds([name], [fold])[name]
    cut: Estimator = FixedThresholdClassifier(
        FrozenEstimator(fitted), threshold=threshold, pos_label=learner.task.positive_class
    )
    cut.fit(learner.X, learner.y)
    cut.estimator = cut.estimator_ = fitted  # thawed, so that a clone forgets its fit
    return FinalModel(cut, threshold, falls_short)
