import numpy as np
from pytest import approx

from heldout.inference.quantiles import invert, t_quantile, two_sided_p, z_quantile


def test_critical_values_and_p_values_are_those_of_the_tables():
    assert [z_quantile(0.95), z_quantile(0.99)] == approx([1.960, 2.576], abs=5e-4)
    assert t_quantile(0.95, np.array([0, 1, 10])) == approx([np.nan, 12.706, 2.228], abs=5e-4, nan_ok=True)
    assert [two_sided_p(-1.960), two_sided_p(2.228, 10)] == approx([0.05, 0.05], abs=5e-5)


def test_inversion_finds_both_roots_and_stops_at_a_bound():
    low, high = invert(lambda x: x**2 <= np.array([2, 25]), np.array([0.5, 0]), (-3, 6))
    assert [*low, *high] == approx([-(2**0.5), -3, 2**0.5, 5], abs=1e-11)
