"""A plan's record survives the JSON of a saved result."""

import json

import numpy as np
import pytest
from sklearn.model_selection import ShuffleSplit

from heldout import Bootstrap, KFold, score
from heldout.data.resampling import PlanRecord
from heldout.plans.choice import make_splits
from heldout.plans.units import Units

Y = np.arange(20) % 2
PLANS = ["holdout", "kfold", "loo", "pairs", "bootstrap", "rolling"]
OTHER_PLANS = ["auto", KFold(4, 2, random_state=0), Bootstrap(5, "oob"), ShuffleSplit(2), [(range(9), range(9, 20))]]


def reloaded(plan):
    return PlanRecord.from_dict(json.loads(json.dumps(plan.to_dict())))


@pytest.mark.parametrize("cv", [*PLANS, *OTHER_PLANS])
def test_every_plan(cv):
    _, plan = make_splits(cv, Units(20, Y), 3, Y[:, None], Y)
    assert reloaded(plan) == plan


@pytest.mark.parametrize("options", [{}, {"threshold": 0.0}, {"folds": np.arange(20) // 5}])
def test_predictions_made_elsewhere(options):
    plan = score(Y, y_score=np.linspace(0, 1, 20), **options).study.resampling.plan
    assert plan.is_given
    assert reloaded(plan) == plan


def test_every_field_has_the_key_that_users_see():
    facts = {"name": "kfold", "description": "2-fold", "design": "kfold", "n_folds": 2, "reason": "few rows"}
    facts |= {"threshold": "f1", "shortcuts": {"ridge": ["path"]}}
    unasked = {"grouped_by": "who", "ordered_by": "day", "findings": ("One.", "Two."), "remedy": "Undo."}
    plan = PlanRecord(options={"n_splits": 2}, seed=0, bootstrap_rule="oob", **facts, **unasked)
    renamed = {
        "random_state": 0,
        "rule": "oob",
        "groups": "who",
        "time": "day",
        "dependence": ["One.", "Two.", "Undo."],
    }
    assert plan.to_dict() == facts | renamed | {"n_splits": 2}
    assert reloaded(plan) == plan
