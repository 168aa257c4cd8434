"""Reports and plots: what they hold, and that users' text stays text."""

import csv
import json
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx
from scipy import special
from scipy.spatial import ConvexHull
from sklearn.metrics import confusion_matrix, roc_curve

import heldout
from heldout import InputError, Rolling, evaluate, score

RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=120)
X = RNG.normal(size=(120, 2)) + Y[:, None]
P = special.expit(X[:, 0])
HOSTILE = ["<script>alert(1)</script>", r"$\frac{$ & $x$", "=1+1", "[red]a|b*c*", "_한국어\x1b[31m"]
CODES = RNG.integers(5, size=120)
RESULTS = {
    "two classes": lambda: evaluate(["baseline", "lda", "tree"], X, Y, cv=3, by=CODES),
    "labels only": lambda: score(Y, P > 0.5),
    "one class seen": lambda: score(np.ones(9, dtype=int), y_score=P[:9]),
    "many classes": lambda: evaluate("lda", X, CODES, cv=heldout.Bootstrap(5), groups=np.arange(120) // 4),
    "leave-one-out": lambda: evaluate("lda", X, Y, cv="loo"),
    "regression": lambda: evaluate(["ridge", "knn"], X, P, time=np.arange(120)),
    "perfect": lambda: score(X[:, 0], X[:, 0]),
    "matrix": lambda: heldout.from_confusion(np.eye(12, dtype=int) * 9 + 1),
    "selection": lambda: heldout.select(["lda", "knn"], X, Y, method="holdout"),
    "ranking": lambda: heldout.rank(dict(zip(HOSTILE, RNG.normal(size=(5, 12)) + np.arange(5)[:, None], strict=True))),
}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in {"src", "href", "xlink:href"}]

    def handle_data(self, data):
        self.texts.append(data)


def hostile_result():
    names = np.array(HOSTILE)
    chances = special.softmax(RNG.normal(size=(120, 5)) + 2 * np.eye(5)[CODES], axis=1)
    models = {HOSTILE[0]: chances, HOSTILE[1]: chances[::-1]}
    return score(names[CODES], y_score=models, classes=HOSTILE, by=names[CODES[::-1]])


def new_axes():
    return Figure().add_subplot()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", RESULTS)
def test_a_page_is_whole_and_offline(kind, tmp_path):
    result = RESULTS[kind]()
    result.report(tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert result.to_dict()["verdict"][:12] in "".join(page.texts)
    assert ("svg" in page.tags) == (kind not in ("labels only", "matrix"))  # one point is no plot
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert "<table>" in result._repr_html_()


def test_the_order_of_a_report(tmp_path):
    RESULTS["two classes"]().report(tmp_path / "report.md")
    titles = [line[3:] for line in (tmp_path / "report.md").read_text().splitlines() if line.startswith("## ")]
    firsts = ["Checks", "Each", "Confusion", "Metrics,", "By", "Notes", "Methods", "The", "How"]
    assert [title.split()[0] for title in titles] == firsts


def test_users_text_stays_text(tmp_path):
    result = hostile_result()
    for suffix in ("html", "md", "csv", "json", "txt"):
        result.report(tmp_path / f"report.{suffix}")
        assert "\x1b" not in (tmp_path / f"report.{suffix}").read_text("utf-8") or suffix == "csv"
    page = Page(tmp_path / "report.html")
    assert "script" not in page.tags
    assert {HOSTILE[0], HOSTILE[1]} <= set(page.texts)  # whole in the drawings, so not read as a formula
    markdown = (tmp_path / "report.md").read_text("utf-8")
    assert "<script>" not in markdown
    assert r"\[red\]a\|b\*c\*" in markdown
    with (tmp_path / "report.csv").open(encoding="utf-8-sig") as file:
        assert "'=1+1" in {row["segment"] for row in csv.DictReader(file)}
    assert json.loads((tmp_path / "report.json").read_text())["classes"] == result.classes
    assert "<script>" not in result._repr_html_()


def test_a_bad_report_path_is_found_before_the_work(cli):
    for path, cause in (("report.pptx", ".html"), ("absent/report.html", "folder"), ("data.csv", "replace")):
        code, _, message = cli(f"evaluate data.csv --target y --report {path}")
        assert (code, cause in message) == (2, True)


def test_a_gate_writes_its_report_when_it_fails(cli):
    pd.DataFrame({"y": Y, "p": P}).to_csv("new.csv", index=False)
    assert cli("gate new.csv --target y --score p --require roc_auc>=0.99 --report gate.html")[0] == 1
    assert "Gate failed" in Page("gate.html").texts


def test_the_roc_plot():
    guess = X[:, 1] > 0.5
    ax = score(Y, {"rule": guess}, y_score={"scorer": P}).plot("roc", ax=new_axes())
    lines = {line.get_label().partition(":")[0]: line.get_xydata() for line in ax.lines}
    curve = np.column_stack(roc_curve(Y, P, drop_intermediate=False)[:2])
    assert lines["scorer"] == approx(curve)
    ((name, point),) = ((text.get_text(), text.xy) for text in ax.texts)
    assert (name, point) == ("rule", approx((guess[Y == 0].mean(), guess[Y == 1].mean())))
    hull = ConvexHull([*curve, point, [1, 0]])
    assert np.trapezoid(*lines["convex hull"].T[::-1]) == approx(hull.volume)
    assert len(ax.collections) == 1  # the band


def test_a_long_curve_is_thinned_to_true_points(tmp_path):
    truth = RNG.integers(2, size=50_000)
    scores = special.expit(truth + RNG.normal(size=50_000))
    result = score(truth, y_score=scores)
    drawn = result.plot("roc", ax=new_axes()).lines[0].get_xydata()
    true = set(zip(*np.round(roc_curve(truth, scores, drop_intermediate=False)[:2], 9), strict=True))
    assert 200 <= len(drawn) <= 700
    assert set(map(tuple, drawn.round(9))) <= true


def test_the_confusion_plot():
    ax = score(Y, P > 0.7).plot("confusion", ax=new_axes())
    assert [int(text.get_text()) for text in ax.texts] == confusion_matrix(Y, P > 0.7).ravel().tolist()


@pytest.mark.parametrize("plan", [heldout.KFold(4, random_state=1), Rolling(3, gap=5)])
def test_the_splits_plot(plan):
    roles = evaluate("ridge", X, P, cv=plan).plot("splits", ax=new_axes()).images[0].get_array()
    for drawn, (train, test) in zip(roles, plan.split(X, P), strict=True):
        assert np.flatnonzero(drawn == 0).tolist() == sorted(train)
        assert np.flatnonzero(drawn == 1).tolist() == sorted(test)


def test_the_bars_of_a_critical_difference_diagram():
    # Mean ranks 1 to 4 over 8 data sets: the critical difference is 2.569 * sqrt(20 / 48) = 1.66.
    ranking = heldout.rank({name: np.arange(8) - place for place, name in enumerate("abcd")})
    bars = [line.get_xdata().tolist() for line in ranking.plot(ax=new_axes()).lines if line.get_linewidth() == 3]
    assert bars == [[1, 2], [2, 3], [3, 4]]


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("kind", ["confusion", "roc", "pr", "calibration", "threshold", "net_benefit", "forest"])
def test_a_plot_of_hostile_names_can_be_saved(kind, tmp_path):
    ax = new_axes()
    assert hostile_result().plot(kind, ax=ax, label=HOSTILE[1]) is ax
    ax.figure.savefig(tmp_path / "plot.png", dpi=30)


@pytest.mark.parametrize(
    ("result", "kind", "cause"),
    [
        ("labels only", "pr", "scores"),
        ("labels only", "splits", "fixed test set"),
        ("labels only", "residuals", "class"),
        ("perfect", "roc", "regression"),
        ("perfect", "residual", 'mean "residuals"'),
    ],
)
def test_a_plot_that_does_not_apply(result, kind, cause):
    with pytest.raises(InputError, match=cause):
        RESULTS[result]().plot(kind)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_in_a_browser(tmp_path):
    from playwright.sync_api import sync_playwright

    path, problems, requests = tmp_path / "report.html", [], []
    hostile_result().report(path)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        page.on("request", lambda request: requests.append(request.url))
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(path.as_uri())
        assert page.locator("h1").inner_text() == "Predicting one of 5 classes"
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def test_the_verdict_warns_of_a_leak():
    table = pd.DataFrame({"x": X[:, 0], "later": Y + X[:, 0] / 100, "y": Y})
    assert "too good: see the checks (target-leak)" in evaluate("lda", table, "y", cv=3).to_dict()["verdict"]
    assert "too good" not in evaluate("lda", table, "y", cv=3, drop="later").to_dict()["verdict"]


def test_a_figure_says_whose_it_is_and_keeps_a_models_colour():
    result = evaluate(["tree", "lda"], X, Y, cv=3)
    assert result.plot("confusion", ax=new_axes(), model="tree").get_title() == "tree"
    together = {line.get_label()[:4]: line.get_color() for line in result.plot("roc", ax=new_axes()).lines}
    assert result.plot("pr", ax=new_axes(), model="tree").lines[0].get_color() == together["tree"] != together["lda:"]


def test_jinja_is_imported_only_for_html():
    code = (
        "import sys, heldout.cli.score; result = heldout.score([0, 1], [0, 1]); str(result);"
        "assert 'jinja2' not in sys.modules; result._repr_html_(); assert 'jinja2' in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
