"""A checkpoint's key changes with whatever a fit depends on, and not with the process."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from heldout.fitting.fingerprint import fingerprint

CODE = """
import functools
import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

SCALE = 11

@functools.cache
def depth(n):
    return 12 if n in {"a", "b", "c"} else depth("a")

class Model(Ridge):
    @property
    def shift(self): return 13
    @staticmethod
    def power(): return 14
    @classmethod
    def make(cls, alpha=15): return cls(alpha)
    def fit(self, X, y): return super().fit([row * SCALE for row in X], y + depth(0))

steps = FunctionTransformer(lambda X: X + 16), FunctionTransformer(np.log1p), FunctionTransformer(Model(17).predict)
model = make_pipeline(*steps, Model())
"""


def digest(code):
    exec(code, names := {"__name__": "user"})
    return fingerprint(names["model"])


@pytest.mark.parametrize("number", range(11, 18))
def test_any_edit_of_the_users_code_counts(number):
    assert digest(CODE) == digest(f"# A comment\n{CODE}") != digest(CODE.replace(str(number), "99"))


@pytest.mark.xdist_group("processes")
def test_another_process_gets_the_same_digest():
    script = f"{CODE}\nfrom heldout.fitting.fingerprint import fingerprint\nprint(fingerprint(model))"
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second


def test_the_order_of_columns_and_of_keys_counts():
    table = pd.DataFrame({"a": np.arange(3), "b": list("xyz"), "c": pd.date_range("2020", periods=3)})
    assert fingerprint(table) == fingerprint(table.copy()) != fingerprint(table[["b", "a", "c"]])
    assert fingerprint({"a": 1, "b": 2}) != fingerprint({"b": 2, "a": 1})


def test_the_order_in_which_polars_finds_levels_does_not_count():
    assert len({fingerprint(pl.DataFrame({"a": ["x", "y"]})) for _ in range(30)}) == 1
