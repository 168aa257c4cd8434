import numpy as np
from inference.worked import Z
from pytest import approx
from statsmodels.stats.proportion import proportion_confint

from heldout.inference.bands import band_around


def test_with_countless_negatives_the_band_is_wilsons_interval_of_the_true_positive_rate():
    fpr, tpr = np.array([0, 0.2, 1]), np.array([0, 0.7, 1])
    rates, *band = band_around(fpr, tpr, 1e12, 30, 0.9)
    want = proportion_confint(30 * np.interp(rates, fpr, tpr), 30, 0.1, "wilson")
    assert np.array(band) == approx(np.array(want), abs=0.01)


def test_a_large_sample_has_the_usual_variance_in_which_the_slope_scales_that_of_the_false_positive_rate():
    rates, low, high = band_around(np.array([0, 0.4, 1]), np.array([0, 0.8, 1]), 1000, 2000, 0.95)
    variance = 0.4 * 0.6 / 2000 + 2**2 * 0.2 * 0.8 / 1000  # at the point (0.2, 0.4)
    assert np.interp(0.2, rates, high - low) == approx(2 * Z * variance**0.5, rel=0.03)
