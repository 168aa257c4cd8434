"""What a user would write in place of each command. They get the files as arguments, and check nothing."""

_FIVE_METRICS = """
from rapidstats import metrics
for name in table.select("^score.*$").columns:
    y, score = table["y"], table[name]
    print(metrics.roc_auc(y, score), metrics.average_precision(y, score), metrics.brier_loss(y, score))
    print(metrics.confusion_matrix(y, score >= 0.5).fbeta, -(y * score + (1 - y) * (1 - score)).log().mean())
"""
_READ = """
import sys, polars as pl
table = (pl.read_parquet if sys.argv[1].endswith("parquet") else pl.read_csv)(sys.argv[1])
"""
_JOIN = _READ + 'table = table.join(pl.read_csv(sys.argv[2], columns=["id", "score"]), on="id")'
_IN_PANDAS = """
import sys, pandas as pd
table = (pd.read_parquet if sys.argv[1].endswith("parquet") else pd.read_csv)(sys.argv[1])
"""
_MODELS = """
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline
X, y, models = table.drop(columns="y").to_numpy(), table.y.to_numpy(), [LinearDiscriminantAnalysis(), GaussianNB()]
"""
_BY_SKLEARN = """
from sklearn import metrics as m
y, score = table.y, table.score
print(m.roc_auc_score(y, score), m.average_precision_score(y, score), m.brier_score_loss(y, score))
print(m.f1_score(y, score >= 0.5), m.log_loss(y, score))
"""
_GATE = """
from scipy import stats
new, old = (((table[name] >= 0.5) == table["y"]).cast(float) for name in ("score", "score_right"))
stats.ttest_rel(new, old).confidence_interval()
print(new.mean() - old.mean())
"""
_MEASURING = """
from scipy import stats
a, b = table.pivot("model", index="item", values="score").drop("item")
for values in (a, b, a - b):
    stats.ttest_1samp(values, 0).confidence_interval()
print(a.mean(), b.mean())
"""
_REPORT = """
import matplotlib.pyplot as plt
from sklearn.calibration import CalibrationDisplay
for display in (m.RocCurveDisplay, m.PrecisionRecallDisplay, CalibrationDisplay):
    display.from_predictions(y, score)
    plt.savefig(display.__name__ + ".svg")
"""
_NESTED = """
search = GridSearchCV(Pipeline([("model", models[0])]), {"model": models}, cv=9)
print(cross_val_score(search, X, y, cv=10, n_jobs=-1 if len(y) > 20_000 else 1).mean())
search.fit(X, y)
"""
_SPLITTING = """
table = table.sample(fraction=1, shuffle=True, seed=0)
table.head(len(table) // 5).write_csv("test.csv")
table.tail(-(len(table) // 5)).write_csv("train.csv")
"""
_RANKING = """
from scipy import stats
scores = table.drop("data").to_numpy()
stats.friedmanchisquare(*scores.T)
print(*stats.rankdata(-scores, axis=1).mean(axis=0))
"""
_TASKS = """
from scipy import stats
for _, rows in table.group_by("task"):
    stats.binomtest(rows["success"].sum(), len(rows)).proportion_ci(method="wilson")
    stats.ttest_1samp(rows["time"].log(), 0).confidence_interval()
    print(rows["success"].mean())
"""
_SURVEY = """
from scipy import stats
items = table.to_numpy()
sus = 2.5 * ((items[:, ::2] - 1).sum(axis=1) + (5 - items[:, 1::2]).sum(axis=1))
stats.ttest_1samp(sus, 0).confidence_interval()
print(sus.mean())
"""
_FIELD = """
from scipy import stats
time, event = pl.col("timestamp").str.to_datetime(), pl.col("event")
people = table.group_by("participant").agg(
    opened=time.filter(event == "open").min(),
    bought=time.filter(event == "buy").max(),
    sessions=(time.sort().diff() > pl.duration(minutes=30)).sum() + 1,
)
bought = (people["bought"] >= people["opened"]).sum()
stats.binomtest(bought, len(people)).proportion_ci(method="wilson")
print(bought / len(people))
"""

SCORING = {"Polars and rapidstats": _READ + _FIVE_METRICS, "pandas and scikit-learn": _IN_PANDAS + _BY_SKLEARN}
JOINED_SCORING = {"Polars and rapidstats": _JOIN + _FIVE_METRICS}
REPORT = {"pandas and scikit-learn": _IN_PANDAS + _BY_SKLEARN + _REPORT}
EVALUATING = {
    "pandas and scikit-learn": _IN_PANDAS + _MODELS + "print(*(cross_val_score(m, X, y, cv=10).mean() for m in models))"
}
SELECTING = {"pandas and scikit-learn": _IN_PANDAS + _MODELS + _NESTED}
SPLITTING = {"Polars": _READ + _SPLITTING}
GATE = {"Polars and SciPy": _JOIN + _GATE}
MEASURING, RANKING, TASKS, SURVEY, FIELD = (
    {"Polars and SciPy": _READ + script} for script in (_MEASURING, _RANKING, _TASKS, _SURVEY, _FIELD)
)
