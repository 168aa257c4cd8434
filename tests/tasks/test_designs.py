"""Values, runs, tags, search and logits work with every design, and in every output."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import special
from sklearn import metrics as sk

import heldout
from heldout import InputError, measure, score

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RNG, N = np.random.default_rng(0), 48
UNITS, MODELS = np.arange(N), ["a", "b", "c"]
TAGS, CLASSES = RNG.integers(2, size=(N, 4)), UNITS % 4
SCORES = {name: TAGS * skill + RNG.normal(size=(N, 4)) - 0.5 for name, skill in zip(MODELS, (2, 1, 0), strict=True)}
ALL = np.full(N, True)


def by_model(function):
    return {name: function(scores) for name, scores in SCORES.items()}


def in_rows(function, **options):
    """With four rows for each unit, and the design's values repeated for each."""
    return lambda **design: function(
        **options, **{name: np.repeat(one, 4) if np.ndim(one) else one for name, one in design.items()}
    )


def mean(values, weight):
    return np.average(values, weights=weight)


FLAT, UNIT_OF_ROW = by_model(np.ravel), np.repeat(UNITS, 4)
# Each has a way to a result, and its leading metric from a model's scores and the units' weights.
KINDS = {
    "values": (partial(measure, by_model(lambda s: s[:, 0])), lambda s, w: mean(s[:, 0], w)),
    "right or wrong": (partial(measure, by_model(lambda s: s[:, 0] > 0)), lambda s, w: mean(s[:, 0] > 0, w)),
    "pass@4": (
        in_rows(measure, values=by_model(lambda s: s.ravel() > 1), item=UNIT_OF_ROW, metrics="pass@4"),
        lambda s, w: mean((s > 1).any(axis=1), w),
    ),
    "runs": (
        in_rows(measure, values=FLAT, item=UNIT_OF_ROW, run=np.tile(range(4), N)),
        lambda s, w: mean(s.mean(axis=1), w),
    ),
    "gold": (  # a judge that says the same of all items gets no weight
        partial(measure, by_model(lambda s: np.ones(N)), gold=by_model(lambda s: np.where(UNITS % 3, s[:, 0], np.nan))),
        lambda s, w: mean(s[:, 0], w * (UNITS % 3 > 0)),
    ),
    "tags": (
        partial(score, TAGS, y_score=SCORES, logits=True),
        lambda s, w: sk.f1_score(TAGS, s > 0, average="micro", sample_weight=w),
    ),
    "search": (
        in_rows(score, y_true=TAGS.ravel(), y_score=FLAT, query=UNIT_OF_ROW),
        lambda s, w: sk.ndcg_score(TAGS, s, sample_weight=w),
    ),
    "logits": (
        partial(score, CLASSES, y_score=SCORES, logits=True, metrics=["top_2_accuracy", "log_loss", "ece"]),
        lambda s, w: sk.top_k_accuracy_score(CLASSES, special.softmax(s, axis=1), sample_weight=w),
    ),
}
DESIGNS = {"groups": UNITS // 3, "sample_weight": RNG.lognormal(size=N), "by": np.where(UNITS % 5 < 2, "x", "y")}
every_kind = pytest.mark.parametrize("kind", KINDS)


@every_kind
@pytest.mark.parametrize("intervals", ["auto", "published"])
@pytest.mark.parametrize("options", [[], ["groups"], list(DESIGNS)], ids=["plain", "groups", "all"])
def test_values_and_differences_under_each_design(kind, options, intervals):
    make, expected = KINDS[kind]
    result = make(intervals=intervals, **{name: DESIGNS[name] for name in options})
    weight = DESIGNS["sample_weight"] if "sample_weight" in options else np.ones(N)
    for segment in [None, "x"] if "by" in options else [None]:
        a, b = (expected(SCORES[name], weight * (DESIGNS["by"] == segment if segment else ALL)) for name in "ab")
        own, gap = result.estimate(None, "a", segment=segment), result.compare("a", "b", segment=segment).difference
        assert (own.value, gap.value) == approx((a, a - b))
        if kind == "runs" and intervals == "published":
            assert np.isnan([own.low, gap.low]).all()
            assert "no published method fits several training runs" in own.note
        else:
            assert own.low <= own.value <= own.high
            assert gap.low < gap.value < gap.high


@pytest.mark.parametrize("kind", ["values", "right or wrong", "pass@4", "tags", "search", "logits"])
def test_resampling_agrees_with_the_default(kind):
    result = KINDS[kind][0]()
    usual = result.estimate(None, "b")
    for interval in ("bootstrap", "bca"):
        found = result.estimate(None, "b", interval=interval, n_resamples=500)
        assert (found.low, found.high) == approx((usual.low, usual.high), abs=(usual.high - usual.low) / 4)
    found = result.compare("b", "c", test="permutation", n_resamples=500).difference
    usual = result.compare("b", "c").difference
    assert (found.low, found.high) == approx((usual.low, usual.high), abs=(usual.high - usual.low) / 3)


@every_kind
def test_a_saved_result_is_the_same(kind, tmp_path):
    result = KINDS[kind][0](**DESIGNS)
    result.save(tmp_path / "result.heldout")
    loaded = heldout.load(tmp_path / "result.heldout")
    assert loaded.to_dict() == result.to_dict()
    assert loaded.methods() == result.methods()
    pd.testing.assert_frame_equal(loaded.predictions, result.predictions)


@every_kind
def test_reports_hold_the_value(kind, tmp_path):
    result, want = KINDS[kind][0](), KINDS[kind][1](SCORES["a"], np.ones(N))
    for suffix in ("md", "csv", "json", *["html"] * (kind in {"runs", "gold", "tags", "search"})):
        result.report(path := tmp_path / f"report.{suffix}")
        if suffix in {"md", "html"}:
            assert f"{want:.3f}" in path.read_text("utf-8")
            assert "The ranges of ranks" in path.read_text("utf-8")
    assert json.loads((tmp_path / "report.json").read_text())["estimates"][0]["value"] == approx(want)
    assert pd.read_csv(tmp_path / "report.csv").value[0] == approx(want)


@pytest.mark.parametrize("kind", ["runs", "tags", "search"])
def test_each_plot_and_table_is_made_or_refused_with_a_reason(kind):
    result, made = KINDS[kind][0](**DESIGNS), set()
    plots = ("forest", "leaderboard", "confusion", "roc", "pr", "calibration", "threshold", "residuals")
    calls = {name: partial(result.plot, name, ax=Figure().add_subplot()) for name in plots}
    calls |= {by: partial(result.table, by) for by in ("class", "fold", "group", "run", "segment")}
    calls |= {"matrix": partial(result.confusion, "a"), "curve": partial(result.curve, "roc")}
    for name, call in calls.items():
        try:
            call()
        except InputError:
            continue
        made.add(name)
    assert made >= {"forest", "leaderboard", "group", "segment"}
    assert ("run" in made, "class" in made) == (kind == "runs", kind == "tags")
