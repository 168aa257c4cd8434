"""The parameters that an estimator has for the length of one fit, so that its inner folds respect the rows."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.metrics import get_scorer

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.fitting import nesting
from heldout.fitting.nesting import CALIBRATION, STACKING, Estimator, is_a, is_search
from heldout.fitting.rows import Rows
from heldout.words import quoted

IF_INDEPENDENT = "If the rows are independent, pass independent=True (--independent), and no groups or time."


def require_respectful_folds(name: str, estimator: Estimator) -> None:
    """For rows with groups or a time. The first of these takes only a number of folds, and the other hides its rows."""
    for part in nesting.walk(estimator):
        if is_a(part, "InstanceHardnessThreshold", "IterativeImputer") and nesting.has_inner_folds(part):
            raise InputError(
                f"In the model {quoted(name)}, {type(part).__name__} makes folds that cannot keep groups whole or "
                f"time in order. Use a step without inner cross-validation. {IF_INDEPENDENT}"
            )


@contextmanager
def set_for_now(estimator: Estimator, changes: dict[str, object]) -> Iterator[None]:
    before = {name: getattr(estimator, name) for name in changes}
    for name, value in changes.items():
        setattr(estimator, name, value)
    yield
    for name, value in before.items():
        setattr(estimator, name, value)


def fold_settings(estimator: Estimator, rows: Rows) -> tuple[dict[str, object], Array | None]:
    """Its folds and, if it needs every row tested, the earliest rows, which time order leaves nothing to train for."""
    if not rows.are_related or not nesting.splits_its_rows(estimator) or is_a(estimator, "TargetEncoder"):
        return {}, None
    if is_a(estimator, "Tuned") and estimator.cv == "auto" and not rows.has_blends:
        return {}, None
    test_all = is_a(estimator, *STACKING) or (is_a(estimator, CALIBRATION) and not estimator.ensemble)
    folds = rows.folds(estimator.cv, test_all=test_all)
    if is_a(estimator, "RidgeCV", "RidgeClassifierCV"):  # the other two exist only under leave-one-out
        return {"cv": folds, "store_cv_results": False, "alpha_per_target": False}, None
    earliest = np.setdiff1d(np.arange(len(rows)), np.concatenate([test for _, test in folds]))
    if test_all and len(earliest):
        return {"cv": [(earliest[:0], earliest), *folds]}, earliest
    return {"cv": folds}, None


def default_parts(estimator: Estimator) -> dict[str, object]:
    """The parts that scikit-learn documents for None, which need binding as any other would."""
    if is_a(estimator, *STACKING) and estimator.final_estimator is None:
        from sklearn.linear_model import LogisticRegression, RidgeCV

        return {"final_estimator": LogisticRegression() if is_classifier(estimator) else RidgeCV()}
    if is_a(estimator, "TransformedTargetRegressor") and estimator.regressor is None:
        from sklearn.linear_model import LinearRegression

        return {"regressor": LinearRegression()}
    if is_a(estimator, CALIBRATION) and estimator.estimator is None:
        from sklearn.svm import LinearSVC

        return {"estimator": LinearSVC(random_state=0)}
    return {}


def scoring_of_inner_search(search: Estimator) -> dict[str, object]:
    """A search calls its estimator's `score` by default, and that of another search takes no weights."""
    if is_search(search) and getattr(search, "scoring", "") is None:
        for inner in filter(is_search, map(nesting.final_step, nesting.parts(search))):
            is_one_scorer = isinstance(inner.scoring, str) or callable(inner.scoring)
            return {"scoring": inner.scoring if is_one_scorer else _default_scoring(inner)}
    return {}


def _default_scoring(estimator: Estimator) -> str:
    return "accuracy" if is_classifier(estimator.estimator) else "r2"


def weighted_scorer(estimator: Estimator) -> object:
    """Its scorer, asking the routing for weights. None if it has no such scorer."""
    if not is_a(estimator, *nesting.ROUTED_SCORING):
        return None
    scorer = copy.deepcopy(get_scorer(estimator.scoring or _default_scoring(estimator)))
    if not getattr(scorer, "_accept_sample_weight", lambda: False)():
        return None
    with config_context(enable_metadata_routing=True):
        return scorer.set_score_request(sample_weight=True)
