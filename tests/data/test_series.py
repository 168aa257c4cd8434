"""Columns of users' frames, whichever library holds them."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from heldout.data.columns import missing_rows, to_coded, to_column
from heldout.errors import InputError

HOLDERS = {
    "arrow": lambda array: array,
    "polars": pl.Series,
    "pandas": lambda array: pd.Series(pd.arrays.ArrowExtensionArray(array)),
}


@pytest.fixture(params=HOLDERS)
def column(request):
    return lambda values, kind=None: to_column(HOLDERS[request.param](pa.array(values, kind)), "x")


def test_long_ids_beside_a_gap_stay_apart(column):
    ids = [2**60 + number for number in range(50)]
    coded = to_coded(column([*ids, None]))
    assert (list(coded.levels), coded.codes[-1]) == (ids, -1)


def test_text_with_no_value_is_all_missing(column):
    assert missing_rows(column([None, None], pa.string())).tolist() == [True, True]


def test_decimals_are_numbers(column):
    np.testing.assert_equal(column([Decimal("1.25"), None], pa.decimal128(10, 2)), [1.25, np.nan])


def test_dates_with_a_gap(column):
    assert np.datetime_as_string(column([date(2024, 1, 31), None]), "D").tolist() == ["2024-01-31", "NaT"]


@pytest.mark.parametrize("values", [[[1], [2, 3]], [{"a": 1, "b": 2}]])
def test_containers_are_refused(column, values):
    with pytest.raises(InputError, match="one value a row"):
        column(values)
