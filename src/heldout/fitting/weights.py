"""Which estimators can be fitted with weights."""

import sklearn

from heldout.fitting import nesting
from heldout.fitting.nesting import BAGGING, STACKING, Estimator, Passing, fit_names_weights, is_a, is_predictor

# Earlier versions hand the weights to each member, which must then take them.
_BAGGING_DRAWS_BY_WEIGHT = not sklearn.__version__.startswith("1.7.")


def takes_weights(estimator: Estimator) -> bool:
    """Whether weights reach it, or at least one of the predictors in it."""
    if nesting.is_frozen(estimator):
        return False
    if nesting.takes_context(estimator):
        return True
    if is_a(estimator, "KBinsDiscretizer") and estimator.strategy == "quantile":
        return str(estimator.quantile_method).endswith("inverted_cdf")  # other methods refuse them
    if is_a(estimator, "Pipeline"):
        steps = [step for _, step in estimator.steps if nesting.is_estimator(step)]
        # Weighted scaling before an unweighted model would be neither one thing nor the other.
        deciding = steps[-1:] if is_predictor(estimator) else steps
        return not any(map(_invents_rows, steps)) and any(map(takes_weights, deciding))
    if draws_by_weight(estimator):
        return fit_names_weights(estimator)
    if is_a(estimator, *STACKING) and estimator.final_estimator is None:
        return True
    inner = nesting.parts(estimator)
    if not inner:  # TransformedTargetRegressor then uses a linear regression
        return fit_names_weights(estimator) or is_a(estimator, "TransformedTargetRegressor")
    if nesting.passing(estimator) is Passing.UNKNOWN and not _hands_weights_on(estimator):
        return False
    if not is_predictor(estimator):
        return any(map(takes_weights, inner))
    predictors = list(filter(is_predictor, inner))
    return any(map(takes_weights, predictors)) if predictors else fit_names_weights(estimator)


def _invents_rows(step: Estimator) -> bool:
    """SMOTE's new rows have no weights. A sampler that only picks rows says which."""
    picks_rows = getattr(getattr(nesting.tags(step), "sampler_tags", None), "sample_indices", False)
    return nesting.is_sampler(step) and not picks_rows


def _hands_weights_on(estimator: Estimator) -> bool:
    """Without routing, scikit-learn's own estimators refuse the keywords that they do not name."""
    is_foreign = not type(estimator).__module__.startswith(("sklearn.", "imblearn."))
    return fit_names_weights(estimator) or (is_foreign and nesting.fit_takes_keywords(estimator))


def draws_by_weight(estimator: Estimator) -> bool:
    """Whether it applies weights by how often it draws each row, so that its members need not take any."""
    return is_a(estimator, "AdaBoostRegressor") or (_BAGGING_DRAWS_BY_WEIGHT and is_a(estimator, *BAGGING))


def reweighs(estimator: Estimator) -> bool:
    """Whether it decides itself which weights its parts get, as bagging and boosting do."""
    return is_a(estimator, *BAGGING) or nesting.passing(estimator) is Passing.UNKNOWN


def unweighted_parts(estimator: Estimator) -> list[Estimator]:
    """The predictors that go without weights, in an estimator that takes them."""

    def weighted_parts(owner: Estimator) -> list[Estimator]:
        return nesting.parts(owner) if takes_weights(owner) and not draws_by_weight(owner) else []

    predictors = filter(is_predictor, nesting.walk(estimator, weighted_parts))
    return [part for part in predictors if not takes_weights(part)]
