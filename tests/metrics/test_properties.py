"""What must hold for every built-in metric, on seeded random predictions."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from fairlearn.metrics import selection_rate
from pytest import approx
from scipy import interpolate, special
from sklearn import metrics as sk

import heldout
from heldout.data.task import TASKS
from heldout.distributed.bins import ScoreBins
from heldout.distributed.partitions import added
from heldout.distributed.summed import SummedTallies, sum_tallies
from heldout.metrics.names import REGISTRY, named_metric
from heldout.metrics.tallies.entries import Entries

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
STEMS = [name for name in REGISTRY if name in heldout.metrics.__all__] + ["f2"]
STEMS += ["recall_at_specificity_0.9", "specificity_at_recall_0.8", "net_benefit_0.3", "pinball_0.9"]
STEMS += ["ppv_at_prevalence_0.05", "npv_at_prevalence_0.05", "mcc_at_prevalence_0.05"]
NAMES = STEMS + [f"{stem}_{average}" for stem in STEMS for average in named_metric(stem).averages]
CASES = [(name, k) for name in NAMES for k in ([0] if named_metric(name).needs == "numbers" else [2, 3])]
CASES = [(name, k) for name, k in CASES if k < 3 or not named_metric(name).needs_two_classes]
every_metric = pytest.mark.parametrize(("name", "k"), CASES)
SHAPES = [(90, False), (90, True), (5200, False), (5200, True)]


@dataclass(frozen=True)
class Rows:
    """Predictions for k classes, or for numbers if k is 0."""

    k: int
    truth: np.ndarray
    said: np.ndarray
    scores: np.ndarray | None = None

    def __getitem__(self, rows):
        return Rows(self.k, self.truth[rows], self.said[rows], self.scores[rows] if self.k else None)

    def scored(self, **options):
        return heldout.score(self.truth, self.said, y_score=self.scores, **options)

    def value(self, name, **options):
        return self.scored(**options).estimate(name, interval="none").value

    def entries(self, weight):
        task = {0: TASKS["regression"](), 2: TASKS["binary"]((0, 1), 1), 3: TASKS["multiclass"]((0, 1, 2))}[self.k]
        return Entries(task, self.truth, self.said, self.scores, weight, centre=5.0)


@cache
def drawn(k, n=90, ties=False):
    rng = np.random.default_rng([k, n, ties])
    if not k:
        truth = rng.gamma(5, size=n) + 1
        said = truth + rng.normal(size=n)
        return Rows(0, truth.round(1), said.round(1)) if ties else Rows(0, truth, said)
    truth = rng.choice(k, n, p=[0.65, 0.35] if k == 2 else [0.5, 0.3, 0.2])
    logits = np.eye(k)[truth] + rng.normal(size=(n, k))
    scores = special.softmax(logits.round() if ties else logits, axis=1)
    scores = scores.round(12) if ties else scores  # ties that are exact, also after 1 - p
    return Rows(k, truth, scores.argmax(axis=1), scores[:, 1] if k == 2 else scores)


def calibration(truth, scores, sample_weight, *, slope):
    logit, ones = special.logit(scores), np.ones(len(truth))
    design = {"exog": np.column_stack([ones, logit])} if slope else {"exog": ones, "offset": logit}
    return sm.GLM(truth, family=sm.families.Binomial(), var_weights=sample_weight, **design).fit().params[-1]


def of_the_rest(function):
    return lambda truth, said, sample_weight: function(1 - truth, 1 - said, sample_weight=sample_weight)


def one_minus(function):
    return lambda *given, **options: 1 - function(*given, **options)


def one_against_one(truth, scores, sample_weight):
    if scores.ndim == 1:
        return sk.roc_auc_score(truth, scores, sample_weight=sample_weight)
    pairs = [(a, np.isin(truth, [a, b])) for a in range(3) for b in range(3) if a != b]
    return np.mean([sk.roc_auc_score(truth[r] == a, scores[r, a], sample_weight=sample_weight[r]) for a, r in pairs])


def binned_gap(truth, scores, sample_weight):
    chance, happened = (scores, truth) if scores.ndim == 1 else (scores.max(axis=1), scores.argmax(axis=1) == truth)
    bins = pd.cut(chance, np.arange(16) / 15, labels=False, include_lowest=True)
    return pd.Series(sample_weight * (happened - chance)).groupby(bins).sum().abs().sum() / sample_weight.sum()


def spline_gap(truth, scores, sample_weight):
    logit = special.logit(scores)
    knots = np.unique(np.quantile(logit, [0.05, 0.35, 0.65, 0.95], weights=sample_weight, method="inverted_cdf"))
    natural, inside = interpolate.CubicSpline(knots, np.eye(len(knots)), bc_type="natural"), logit.clip(*knots[[0, -1]])
    basis = natural(inside) + natural(inside, 1) * (logit - inside)[:, None]
    fitted = sm.GLM(truth, basis, family=sm.families.Binomial(), var_weights=sample_weight).fit(tol=1e-12).mu
    return np.average(np.abs(fitted - scores), weights=sample_weight)


def height_of_roc(rate):
    def height(truth, scores, sample_weight):
        fpr, tpr, _ = sk.roc_curve(truth, scores, sample_weight=sample_weight)
        return np.interp(1 - rate + 1e-12, fpr, tpr)

    return height


def benefit(truth, scores, sample_weight):
    (_, fp), (_, tp) = sk.confusion_matrix(truth, scores >= 0.3, sample_weight=sample_weight, normalize="all")
    return tp - fp * 3 / 7


def when_rare(function):
    """With each class's rows weighted up or down to a prevalence of 0.05."""

    def reweighted(truth, said, sample_weight):
        factors = np.array([0.95, 0.05]) / np.bincount(truth, sample_weight)
        return function(truth, said, sample_weight=sample_weight * factors[truth])

    return reweighted


OF_ALL_CLASSES = {
    "accuracy": sk.accuracy_score,
    "error_rate": sk.zero_one_loss,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "mcc": sk.matthews_corrcoef,
    "kappa": sk.cohen_kappa_score,
    "kappa_linear": partial(sk.cohen_kappa_score, weights="linear"),
    "kappa_quadratic": partial(sk.cohen_kappa_score, weights="quadratic"),
    "lr_positive": lambda *given, **options: sk.class_likelihood_ratios(*given, **options)[0],
    "lr_negative": lambda *given, **options: sk.class_likelihood_ratios(*given, **options)[1],
    "ppv_at_prevalence_0.05": when_rare(sk.precision_score),
    "npv_at_prevalence_0.05": when_rare(of_the_rest(sk.precision_score)),
    "mcc_at_prevalence_0.05": when_rare(sk.matthews_corrcoef),
    "recall_at_specificity_0.9": height_of_roc(0.9),
    "specificity_at_recall_0.8": of_the_rest(height_of_roc(0.8)),
    "net_benefit_0.3": benefit,
    "oe_ratio": lambda truth, scores, sample_weight: (sample_weight @ truth) / (sample_weight @ scores),
    "ici": spline_gap,
    "pinball_0.9": partial(sk.mean_pinball_loss, alpha=0.9),
    "wape": lambda truth, said, sample_weight: (sample_weight @ abs(truth - said)) / (sample_weight @ abs(truth)),
    "roc_auc_ovo": one_against_one,
    "log_loss": sk.log_loss,
    "brier": sk.brier_score_loss,
    "ece": binned_gap,
    "mae": sk.mean_absolute_error,
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "r2": sk.r2_score,
    "mape": sk.mean_absolute_percentage_error,
}
OF_ONE_CLASS = {
    "balanced_accuracy": sk.recall_score,
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "specificity": of_the_rest(sk.recall_score),
    "false_positive_rate": one_minus(of_the_rest(sk.recall_score)),
    "npv": of_the_rest(sk.precision_score),
    "selection_rate": selection_rate,
    "f1": sk.f1_score,
    "f2": partial(sk.fbeta_score, beta=2),
    "roc_auc": sk.roc_auc_score,
    "average_precision": sk.average_precision_score,
    "partial_auc": partial(sk.roc_auc_score, max_fpr=0.2),
    "calibration_slope": partial(calibration, slope=True),
    "calibration_intercept": partial(calibration, slope=False),
}


def independent_value(name, rows, weight):
    said = rows.said if named_metric(name).needs in {"labels", "numbers"} else rows.scores
    if name in OF_ALL_CLASSES:
        return OF_ALL_CLASSES[name](rows.truth, said, sample_weight=weight)
    stem, average = (name, None) if name in STEMS else name.rsplit("_", 1)
    function, truth = OF_ONE_CLASS[stem], np.eye(rows.k, dtype=int)[rows.truth]
    if rows.k == 2 and average is None:
        return function(rows.truth, said, sample_weight=weight)
    if said is rows.said:
        said = np.eye(rows.k, dtype=int)[said]
    elif rows.k == 2:
        said = np.column_stack([1 - said, said])
    if average == "micro":
        return function(truth.ravel(), said.ravel(), sample_weight=np.repeat(weight, rows.k))
    by_class = [function(truth[:, c], said[:, c], sample_weight=weight) for c in range(rows.k)]
    return np.average(by_class, weights=weight @ truth if average == "weighted" else None)


@every_metric
def test_equals_scikit_learn_or_statsmodels(name, k):
    for n, ties in SHAPES:
        rows = drawn(k, n, ties)
        want = independent_value(name, rows, np.ones(n))
        assert rows.value(name) == approx(want, rel=1e-7), (n, ties)
        if hasattr(heldout.metrics, name):
            said = rows.said if named_metric(name).needs in {"labels", "numbers"} else rows.scores
            assert getattr(heldout.metrics, name)(rows.truth, said) == approx(want, rel=1e-7), (n, ties)
    rows, weight = drawn(k, ties=True), np.random.default_rng(0).lognormal(size=90)
    assert rows.value(name, sample_weight=weight) == approx(independent_value(name, rows, weight), rel=1e-7)


@every_metric
def test_row_order_does_not_matter(name, k):
    for n, ties in SHAPES:
        rows = drawn(k, n, ties)
        assert rows[np.random.default_rng(0).permutation(n)].value(name) == approx(rows.value(name))


@pytest.mark.parametrize(("name", "k"), [case for case in CASES if case[1]])
def test_label_type_does_not_matter(name, k):
    rows = drawn(k, ties=True)
    for labels in (["z", "m", "a"], [7, -3, 2], [0.0, 1.0, 2.0], *[[False, True]] * (k == 2)):
        if name.startswith("kappa_") and labels == [7, -3, 2]:  # numbers have an order of their own
            labels = [7, 2, -3]
        classes = np.array(labels[:k])
        options = {"pos_label": labels[1]} if k == 2 else {"classes": labels}
        renamed = replace(rows, truth=classes[rows.truth], said=classes[rows.said])
        assert renamed.value(name, **options) == approx(rows.value(name)), labels


@every_metric
def test_integer_weights_equal_repeated_rows(name, k):
    for n, ties in SHAPES:
        rows, weight = drawn(k, n, ties), np.random.default_rng(0).integers(4, size=n)
        assert rows.value(name, sample_weight=weight) == approx(rows[np.repeat(np.arange(n), weight)].value(name))


@pytest.mark.parametrize(("name", "k"), [case for case in CASES if not named_metric(case[0]).needs_rows])
def test_tallies_of_partitions_give_the_value_and_influence_of_the_whole(name, k):
    metric, rows, weight = named_metric(name), drawn(k, ties=True), np.random.default_rng(0).lognormal(size=90)
    partitions, whole = [rows[at].entries(weight[at]) for at in (slice(7), slice(7, None))], rows.entries(weight)
    scored = {0: [], 2: [1], 3: [0, 1, 2]}[k]
    bins = {at: ScoreBins(np.unique(whole.against_rest(at).scores), is_exact=True) for at in scored}
    sums = added(*(sum_tallies(one, metric.terms, bins) for one in partitions))
    summed = SummedTallies(whole.task, sums, bins)
    assert metric.values(summed) == approx(metric.values(whole))
    influence = np.concatenate([metric.influence(summed, one) for one in partitions])
    assert influence == approx(metric.influence(whole, whole), rel=1e-4, abs=1e-7)


# A point on the ROC curve moves in steps, so its influence is smoothed. test_clinical.py has its test.
@pytest.mark.parametrize(("name", "k"), [case for case in CASES if named_metric(case[0]).interval != "operating point"])
@pytest.mark.parametrize("ties", [False, True])
def test_influence_is_the_slope_in_a_rows_weight(name, k, ties):
    metric, rows, weight = named_metric(name), drawn(k, ties=ties), np.random.default_rng(0).uniform(0.5, 2, 90)
    nudges = 1e-5 * np.eye(90)[::8]
    slopes = [
        (metric.values(rows.entries(weight + nudge)) - metric.values(rows.entries(weight - nudge)))[0] / 2e-5
        for nudge in nudges
    ]
    entries = rows.entries(weight)
    assert metric.by_slopes().influence(entries, entries)[::8] == approx(slopes, rel=1e-4, abs=1e-7)


@every_metric
def test_a_segment_equals_scoring_its_rows(name, k):
    rows, segment = drawn(k, 240, True), np.random.default_rng(0).choice(["north", "south"], 240)
    result = rows.scored(by=segment, metrics=name)
    table = result.table("segment").set_index("segment")
    for level in ("north", "south"):
        alone, found = rows[segment == level].scored().estimate(name), result.estimate(name, segment=level)
        assert (found.value, table.value[level], found.n) == approx((alone.value, alone.value, alone.n))
        for ends in ((found.low, found.high), (table.low[level], table.high[level])):
            assert ends == approx((alone.low, alone.high), abs=1e-7)


@every_metric
def test_intervals_hold_the_value_within_bounds(name, k):
    rng, (least, most) = np.random.default_rng(0), named_metric(name).bounds
    designs = [{}, {"groups": np.arange(90) // 5}, {"sample_weight": rng.lognormal(size=90)}]
    designs.append({"folds": np.arange(90) % 3})
    results = [drawn(k, ties=True).scored(**design) for design in designs] + [drawn(k, 5200).scored()]
    for found in (result.estimate(name) for result in results):
        assert least <= found.low <= found.value <= found.high <= most, found
        assert found.low < found.high
