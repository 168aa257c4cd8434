"""Metrics that clinical and forecasting papers report. A `draw(size, rng)` gives arguments of `heldout.score`.

For the ICI it also gives `true_risk`, which only the true value uses.
"""

from functools import partial

import numpy as np
from scipy import special, stats

import heldout
from benchmarks.coverage import cells
from benchmarks.coverage.second import groups, optimism
from benchmarks.coverage.second.definitions import true_value

REPETITIONS, MANY_ROWS = 1000, 1_000_000


def rapid_test(n, rng):
    """12% are infected. The test finds 82% of them, and clears 96% of the others."""
    y = rng.binomial(1, 0.12, n)
    return {"y_true": y, "y_pred": rng.binomial(1, np.where(y, 0.82, 0.04))}


def rule_out(n, rng):
    """A marker whose cut-off is low, so that it misses about 4% of the ill."""
    y = rng.binomial(1, 0.2, n)
    level = 280 * rng.gamma(np.where(y, 4.5, 2), np.where(y, 1.1, 1))
    return {"y_true": y, "y_pred": (level >= 500).astype(int), "y_score": level}


def case_control(n, rng):
    """Two controls for each case. A fifth of the tumours shed no marker, and look like the controls."""
    y = (np.arange(n) % 3 == 0).astype(int)
    level = rng.lognormal(2.4, 0.5, n) + y * (rng.random(n) < 0.8) * rng.lognormal(3.3, 0.9, n)
    return {"y_true": y, "y_pred": (level >= 25).astype(int), "y_score": level}


def suspicion(n, rng):
    """A reader's ratings from 1 to 7, so that the operating point falls among ties."""
    y = rng.binomial(1, 0.3, n)
    return {"y_true": y, "y_score": 1.0 + rng.binomial(6, rng.beta(np.where(y, 4, 1.5), np.where(y, 2, 4)))}


def validation(level, spread, intercept, slope, n, rng):
    """A published model in a new hospital, where its logits need an intercept and a slope. They are skewed."""
    logit = level + spread * (rng.gamma(9, 1 / 3, n) - 3)
    true_risk = special.expit(intercept + slope * logit)
    return {"y_true": rng.binomial(1, true_risk), "y_score": special.expit(logit), "true_risk": true_risk}


complications = partial(validation, -3.5, 1, -0.75, 0.9)
calibrated = partial(validation, -1.4, 1.1, 0, 1)
overfitted = partial(validation, -0.9, 1.7, -0.1, 0.55)


def clinics(count, rng):
    """Each clinic has its own case mix and its own shift in risk. Under a probit link, the shifts average exactly."""
    clinic = groups.overdispersed(count, 30, rng)
    index = rng.normal(groups.each(partial(rng.normal, -0.9, 0.25), clinic), 0.6)
    true_index, spread = 0.9 * index + 0.1, 0.25
    y = rng.binomial(1, special.ndtr(true_index + groups.each(partial(rng.normal, 0, spread), clinic)))
    true_risk = special.ndtr(true_index / np.hypot(1, spread))
    return {"y_true": y, "y_score": special.ndtr(index), "true_risk": true_risk, "groups": clinic}


def lesions(count, rng):
    """A patient's lesions tend to share their class, and to look alike."""
    patient = groups.overdispersed(count, 4, rng)
    y = rng.binomial(1, groups.each(partial(rng.beta, 0.8, 1.8), patient))
    score = 2 * y + groups.each(partial(rng.normal, 0, 0.7), patient) + rng.logistic(0, 0.4, len(y))
    return {"y_true": y, "y_pred": (score >= 1.1).astype(int), "y_score": score, "groups": patient}


def two_phase(n, rng):
    """Of `n` screened, all at high risk are verified, and a quarter of the others, who are weighted to match."""
    rows = validation(-2.6, 1.3, 0.2, 0.95, n, rng)
    is_high = rows["y_score"] >= 0.1
    rows |= {"y_pred": is_high.astype(int), "sample_weight": np.where(is_high, 1.0, 4.0)}
    is_verified = rng.random(n) < 1 / rows["sample_weight"]
    return {key: column[is_verified] for key, column in rows.items()}


def _graded(severity, noises, shares, rng):
    """Two readings of a standard normal severity, each with its own noise, on grades with about these shares."""
    cuts = special.ndtri(np.cumsum(shares)[:-1])
    y_true, y_pred = (np.digitize(rng.normal(severity, noise), cuts) for noise in noises)
    return {"y_true": y_true, "y_pred": y_pred, "classes": list(range(len(shares)))}


def retinopathy(n, rng):
    """Five grades, mostly the lowest. 3% of the images are poor, and get any grade."""
    rows = _graded(rng.standard_normal(n), (0.2, 0.35), [0.6, 0.13, 0.17, 0.06, 0.04], rng)
    return rows | {"y_pred": np.where(rng.random(n) < 0.03, rng.integers(5, size=n), rows["y_pred"])}


def breast_density(n, rng):
    """Four grades, on which the readers seldom differ, and then by one."""
    return _graded(rng.standard_normal(n), (0.1, 0.15), [0.1, 0.4, 0.4, 0.1], rng)


def joints(count, rng):
    """Six joints of each patient on five grades. The model reads all of a patient's too high or too low."""
    patient = np.repeat(np.arange(count), 6)
    severity = rng.normal(groups.each(partial(rng.normal, 0, 0.8), patient), 0.6)
    seen = severity + groups.each(partial(rng.normal, 0.1, 0.35), patient)
    grade = partial(_graded, noises=(0.25, 0.3), shares=[0.35, 0.25, 0.2, 0.13, 0.07], rng=rng)
    return grade(severity) | {"y_pred": grade(seen)["y_pred"], "groups": patient}


def spare_parts(n, rng):
    """Intermittent demand, which is zero for about half of the parts. The forecast is a noisy mean."""
    mean = rng.lognormal(0, 0.9, n)
    demand = rng.poisson(mean * rng.gamma(1.5, 1 / 1.5, n)).astype(float)
    return {"y_true": demand, "y_pred": mean * rng.lognormal(0, 0.25, n), "task": "regression"}


def deliveries(n, rng):
    """A promised time that about nine in ten keep. One in twenty is held up for long."""
    usual = rng.uniform(20, 50, n)
    minutes = usual * rng.gamma(25, 1 / 25, n) + (rng.random(n) < 0.05) * rng.exponential(25, n)
    return {"y_true": minutes, "y_pred": 1.33 * usual}


def wind_farm(n, rng):
    """A cautious bid, near the 0.2 quantile of a day's output in MWh. On 3% of days a fault cuts the output."""
    expected = 0.05 + 0.85 * rng.beta(1.6, 2.6, n)
    share = rng.beta(14 * expected, 14 * (1 - expected)) * np.where(rng.random(n) < 0.03, rng.uniform(0, 0.5, n), 1)
    forecast = special.expit(rng.normal(special.logit(expected), 0.2))
    return {"y_true": 1200 * share, "y_pred": 1200 * stats.beta.ppf(0.2, 14 * forecast, 14 * (1 - forecast))}


def river_peaks(n, rng):
    """The 0.95 quantile of a storm's peak flow. The forecast assumes Gumbel errors, but their tail is heavier."""
    typical = rng.lognormal(4.5, 0.5, n)
    flow = typical * (1 + 0.2 * stats.genextreme.rvs(-0.12, size=n, random_state=rng))
    return {"y_true": flow, "y_pred": typical * rng.lognormal(0, 0.08, n) * (1 + 0.2 * stats.gumbel_r.ppf(0.95))}


def stores(count, rng):
    """Thirteen weeks of each store. Stores differ in size, and the forecast is off for each by a lasting factor."""
    store = np.repeat(np.arange(count), 13)
    forecast = groups.each(partial(rng.lognormal, 5, 0.6), store) * rng.uniform(0.8, 1.2, len(store))
    factor = groups.each(partial(rng.lognormal, 0, 0.12), store) * rng.gamma(30, 1 / 30, len(store))
    return {"y_true": forecast * factor, "y_pred": forecast, "groups": store}


def two_assays(separations, n, rng):
    """Both assays measure the same samples, and each calls positive the top 10% of the healthy."""
    y = rng.binomial(1, 0.3, n)
    noise = 0.75 * rng.standard_normal(n) + np.sqrt(1 - 0.75**2) * rng.standard_normal((2, n))
    levels = dict(zip("ab", np.outer(separations, y) + noise, strict=True))
    calls = {assay: (level >= special.ndtri(0.9)).astype(int) for assay, level in levels.items()}
    return {"y_true": y, "y_pred": calls, "y_score": {assay: np.exp(level) for assay, level in levels.items()}}


def two_risk_models(effects, n, rng):
    """Each model has the usual risk factors, and a marker of its own with this effect."""
    usual, markers = rng.normal(-2, 0.9, n), np.reshape(effects, (2, 1)) * rng.standard_normal((2, n))
    y = rng.binomial(1, special.expit(usual + markers.sum(axis=0)))
    return {"y_true": y, "y_score": dict(zip("ab", special.expit(usual + markers), strict=True))}


def two_graders(noises, n, rng):
    severity = rng.standard_normal(n)
    a, b = (_graded(severity, (0, noise), [0.3, 0.35, 0.25, 0.1], rng) for noise in noises)
    return a | {"y_pred": {"a": a["y_pred"], "b": b["y_pred"]}}


def two_forecasts(noises, n, rng):
    """Each forecasts the 0.9 quantile of a skewed demand, with a noise of its own."""
    scale = rng.lognormal(3, 0.6, n)
    a, b = (scale * stats.gamma.ppf(0.9, 3) * rng.lognormal(0, noise, n) for noise in noises)
    return {"y_true": rng.gamma(3, scale), "y_pred": {"a": a, "b": b}}


def _population(draw, size, rng):
    rows_per_unit = len(draw(100 * size, rng)["y_true"]) / (100 * size)
    return draw(int(MANY_ROWS / rows_per_unit), rng)


def _of_model(rows, model):
    return {key: column[model] if isinstance(column, dict) else column for key, column in rows.items()}


def _results(draw, size, metrics, rng):
    for _ in range(REPETITIONS):
        rows = {key: column for key, column in draw(size, rng).items() if key != "true_risk"}
        yield heldout.score(**rows, metrics=[_asked(metric)["metric"] for metric in metrics])


def _asked(metric):
    """The arguments of `estimate`, which takes a prevalence apart from the name."""
    name, _, number = metric.partition("_")
    return {"metric": name, "prevalence": float(number)} if name in {"ppv", "npv"} else {"metric": metric}


def one_model(name, draw, size, metrics, seed):
    rng = cells.generator(seed, name)
    population, results = _population(draw, size, rng), list(_results(draw, size, metrics, rng))
    return [
        cells.coverage(
            name,
            metric,
            [cells.ends(result.estimate(**_asked(metric))) for result in results],
            true_value(metric, population),
        )
        for metric in metrics
    ]


def unequal_models(name, draw, size, metrics, seed):
    rng = cells.generator(seed, name)
    population, results = _population(draw, size, rng), list(_results(draw, size, metrics, rng))
    return [
        cells.coverage(
            name,
            f"difference in {metric}",
            [cells.ends(result.compare("a", "b", metric).difference) for result in results],
            true_value(metric, _of_model(population, "a")) - true_value(metric, _of_model(population, "b")),
        )
        for metric in metrics
    ]


def equal_models(name, draw, size, metrics, seed):
    results = list(_results(draw, size, metrics, cells.generator(seed, name)))
    return [
        cells.false_winners(name, metric, [result.compare("a", "b", metric).p_value for result in results])
        for metric in metrics
    ]


AT_SPECIFICITY, AT_RECALL = "recall_at_specificity_0.9", "specificity_at_recall_0.9"
KAPPAS = ["kappa_linear", "kappa_quadratic"]
ONE_MODEL = [
    ("Rapid test, n = {}", rapid_test, 280, ["lr_positive", "lr_negative", "ppv_0.05"]),
    ("Rule-out marker, n = {}", rule_out, 400, ["lr_negative", "npv_0.1", "specificity_at_recall_0.95"]),
    ("Case-control, n = {}", case_control, 120, ["ppv_0.01", "npv_0.05", AT_SPECIFICITY, AT_RECALL]),
    ("Ratings of suspicion, n = {}", suspicion, 160, [AT_SPECIFICITY]),
    ("Rare complication, n = {}", complications, 700, ["net_benefit_0.05", "oe_ratio", "ici"]),
    ("Calibrated risks, n = {}", calibrated, 300, ["ici"]),
    ("Overfitted risks, n = {}", overfitted, 140, ["net_benefit_0.3", "oe_ratio", "ici"]),
    ("{} clinics", clinics, 18, ["net_benefit_0.2", "oe_ratio", "ici"]),
    ("Lesions of {} patients", lesions, 50, ["lr_positive", "ppv_0.05", AT_SPECIFICITY]),
    ("Two-phase weights, {} screened", two_phase, 900, ["lr_negative", "oe_ratio", "specificity_at_recall_0.8"]),
    ("Retinopathy, 5 grades, n = {}", retinopathy, 110, KAPPAS),
    ("Breast density, 4 grades, n = {}", breast_density, 45, KAPPAS),
    ("Joints of {} patients, 5 grades", joints, 25, ["kappa_quadratic"]),
    ("Spare parts, n = {}", spare_parts, 100, ["wape"]),
    ("Deliveries, n = {}", deliveries, 80, ["pinball_0.9"]),
    ("Wind farm bids, n = {}", wind_farm, 90, ["pinball_0.2"]),
    ("River peaks, n = {}", river_peaks, 250, ["pinball_0.95"]),
    ("{} stores", stores, 20, ["wape", "pinball_0.5"]),
]
UNEQUAL = [
    ("Unequal assays, n = {}", partial(two_assays, (2.1, 1.5)), 200, ["lr_negative", AT_SPECIFICITY]),
    ("A marker added to a risk model, n = {}", partial(two_risk_models, (0.8, 0)), 450, ["net_benefit_0.1"]),
    ("Unequal graders, n = {}", partial(two_graders, (0.35, 0.6)), 70, ["kappa_quadratic"]),
    ("Unequal forecasts, n = {}", partial(two_forecasts, (0.1, 0.35)), 120, ["pinball_0.9"]),
]
EQUAL = [
    ("Equal assays, n = {}", partial(two_assays, (1.8, 1.8)), 170, ["lr_positive", AT_RECALL]),
    ("Equal risk models, n = {}", partial(two_risk_models, (0.5, 0.5)), 260, ["net_benefit_0.2", "ici"]),
    ("Equal graders, n = {}", partial(two_graders, (0.45, 0.45)), 55, ["kappa_linear"]),
    ("Equal forecasts, n = {}", partial(two_forecasts, (0.2, 0.2)), 60, ["wape"]),
]
CROSS_VALIDATED = [
    ("5-fold, logistic, readmissions", optimism.readmissions, 240, ["net_benefit_0.2", AT_SPECIFICITY, "oe_ratio"]),
]

DESIGNS = [
    *(
        partial(runner, name.format(size), draw, size, metrics)
        for runner, designs in [(one_model, ONE_MODEL), (unequal_models, UNEQUAL), (equal_models, EQUAL)]
        for name, draw, size, metrics in designs
    ),
    *(
        partial(optimism.fitted, f"{name}, n = {n}", population, n, optimism.Logistic(), 5, metrics)
        for name, population, n, metrics in CROSS_VALIDATED
    ),
]
