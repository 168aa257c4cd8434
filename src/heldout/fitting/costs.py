"""Tells from a model's kind, and never from the clock, whether its fits are worth saving.

So a result is the same on any machine.
"""

from heldout.fitting.models import Learner
from heldout.fitting.nesting import Estimator, final_step, is_a, walk

_QUICK_MODULES = ("compose", "impute._base", "pipeline", "preprocessing")
_CLOSED_FORMS = (
    "DummyClassifier",
    "DummyRegressor",
    "Fitted",
    "GaussianNB",
    "LinearDiscriminantAnalysis",
    "LinearRegression",
    "Ridge",
    "RidgeClassifier",
)
_QUICK_ON_SMALL_TABLES = ("BaseDecisionTree", "_BaseNB", "ElasticNet", "KNeighborsMixin", "LogisticRegression")
_MOST_VALUES_OF_A_SMALL_TABLE = 200_000


def is_costly(learner: Learner, n_values: int) -> bool:
    """Whatever is not known to be quick, such as ensembles, kernels, searches and a user's own classes."""
    last, is_small = final_step(learner.estimator), n_values <= _MOST_VALUES_OF_A_SMALL_TABLE
    is_quick = is_a(last, *_CLOSED_FORMS) or (is_small and is_a(last, *_QUICK_ON_SMALL_TABLES))
    return not (is_quick and has_quick_steps(learner))


def has_quick_steps(learner: Learner) -> bool:
    """Whether all that comes before its last step costs little."""
    last = final_step(learner.estimator)
    return not learner.has_inner_folds and all(part is last or is_quick_step(part) for part in walk(learner.estimator))


def is_quick_step(step: Estimator) -> bool:
    module = type(step).__module__
    return is_a(step, "TableEncoder") or module.startswith(tuple(f"sklearn.{name}" for name in _QUICK_MODULES))
