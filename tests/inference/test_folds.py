import numpy as np
import pytest
from inference.worked import AMOUNTS, FORECAST, N, Y, around, kfold, linearized
from pytest import approx
from scipy import stats

from heldout import InputError
from heldout.inference.folds import corrected_t, named_corrected_t


@pytest.mark.parametrize("is_paired", [False, True])
def test_the_variance_of_fold_scores_gains_the_ratio_of_test_to_training_rows(is_paired):
    forecasts = FORECAST + np.random.default_rng(1).normal(size=(2, 2, N))  # by model, repeat and row
    first, second = np.sqrt(((AMOUNTS - forecasts) ** 2).reshape(2, 8, 10).mean(axis=2))
    scores = first - second if is_paired else first
    error = np.sqrt((1 / 8 + 10 / 30) * scores.var(ddof=1))
    ends, p_value = around(scores.mean(), stats.t.ppf(0.95, 7) * error), 2 * stats.t.sf(abs(scores.mean()) / error, 7)
    a, b = (linearized("rmse", AMOUNTS, forecast.ravel(), kfold(4, 2)) for forecast in forecasts)
    assert corrected_t(a, 0.9, b if is_paired else None).ravel() == approx([scores.mean(), *ends, p_value])


@pytest.mark.parametrize(("resampling", "reason"), [(None, "it is for k-fold"), (kfold(4), "undefined in some folds")])
def test_it_needs_a_score_from_each_of_several_folds(resampling, reason):
    with pytest.raises(InputError, match=reason):
        named_corrected_t(linearized("recall", np.sort(Y), Y, resampling), 0.95)
