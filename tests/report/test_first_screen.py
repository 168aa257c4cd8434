"""The first screen gives the answer, a terminal's fits it, and a page shows each thing once."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from rich.cells import cell_len
from scipy import special

import heldout
from heldout import evaluate, score
from heldout.inference.references import Reference

RNG = np.random.default_rng(0)
N = 300
Y = (RNG.random(N) < 0.3).astype(int)
TABLE = pd.DataFrame(
    {"age": RNG.normal(size=N) + 1.5 * Y, "crp": RNG.normal(size=N), "ill": np.array(["no", "yes"])[Y]}
)
P = special.expit(1.5 * TABLE.age.to_numpy() - 2)
CODES = RNG.integers(7, size=N)
GUESS = np.where(RNG.random(N) < 0.7, CODES, CODES[::-1])
LONG = np.array([f"매우 긴 이름의 class number {number}" for number in range(7)])
RESULTS = {
    "models": lambda: evaluate(["baseline", "lda", "knn"], TABLE, "ill", cv="2x3"),
    "long names": lambda: score(Y, y_score={f"organisation/model-{'x' * 40}-{at}": P**at for at in (1, 2, 3)}),
    "classes": lambda: score(LONG[CODES], LONG[GUESS], by=LONG[CODES[::-1]]),
    "large numbers": lambda: score(P * 1e9, {"a": P**2 * 1e9, "b": P**3 * 1e9}),
    "diagnosis": lambda: evaluate("lda", TABLE, "ill", cv=3, by=CODES % 3).diagnose(),
    "selection": lambda: heldout.select(["lda", "knn"], TABLE, "ill", cv=3),
    "gate": lambda: heldout.gate(score(Y, y_score=P), require=["balanced_accuracy>=0.7", "roc_auc>=0.5"]),
    "ranking": lambda: heldout.rank(dict(zip(LONG[:4], RNG.normal(size=(4, 12)), strict=True))),
}


def prose(result):
    return " ".join(str(result).split())


@pytest.fixture(autouse=True)
def narrow_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


@pytest.mark.parametrize("kind", RESULTS)
def test_text_fits_80_columns_and_says_what_to_do(kind):
    result = RESULTS[kind]()
    assert max(map(cell_len, f"{result}\n{result.full_text()}".splitlines())) <= 80
    assert "\n\nNext: " in str(result)


def test_the_command_says_what_was_predicted_from_which_file(cli):
    Path("clinic").mkdir()
    TABLE.assign(patient=np.arange(N) // 3).to_csv("clinic/visits.csv", index=False)
    command = "evaluate clinic/visits.csv --target ill --group patient --model lda --model baseline --cv 3"
    brief, everything = cli(f"{command} --save saved")[1], cli(f"{command} --all")[1]
    assert brief.startswith('Predicting "ill": "yes" or "no"')
    events = f'visits.csv: 300 rows in 100 groups; {Y.sum()} rows ({Y.mean():.0%}) are "yes"'
    assert events in " ".join(brief.split())
    assert "clinic" not in everything  # reports get passed on
    assert len(brief.splitlines()) <= 45
    assert ("Brier score" in brief, "Brier score" in everything) == (False, True)
    assert cli("report saved")[1] == brief


def test_a_close_race_is_not_called():
    result = score(Y, y_score={"first": P, "second": special.expit(special.logit(P) + 0.3 * TABLE.crp)})
    pair = result.compare("first", "second")
    assert (pair.verdict, pair.difference.value > 0) == ("inconclusive", True)
    assert '"first" leads, but these rows cannot separate it from "second".' in prose(result)
    assert "Take the simpler or cheaper" in prose(result)


def test_the_advice_follows_the_finding():
    noise = RNG.random(N)
    assert 'Next: Of these, use "good".' in prose(score(Y, y_score={"noise": noise, "good": P}))
    assert "Next: Do not rely on it yet." in prose(score(Y, y_score=np.abs(np.arange(N) % 2 - 0.4)))
    leaky = TABLE.assign(later=Y + noise / 100)
    assert "Next: Rule out the leak" in prose(evaluate("lda", leaky, "ill", cv=3))


def test_a_threshold_that_misses_most_events_is_in_the_verdict():
    found = (P * 0.6 > 0.5)[Y == 1].mean()
    assert f'it finds only {found:.0%} of the "1" rows' in score(Y, y_score=P * 0.6).to_dict()["verdict"]
    assert "finds" not in score(Y, y_score=P**0.3).to_dict()["verdict"]


def test_no_row_of_a_matrix_is_a_fraction():
    result = evaluate("knn", TABLE, "ill", cv="3x3")
    means = result.confusion().to_numpy()
    shown = np.array(re.findall(r"^(?:no|yes) +(\d+) +(\d+) ", str(result), re.MULTILINE), dtype=int)
    assert (means % 1).any()
    assert shown.sum(axis=1).tolist() == np.bincount(Y).tolist()
    assert np.abs(shown - means).max() < 1


def test_a_page_has_one_matrix_and_folds_its_details(tmp_path):
    RESULTS["models"]().report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert (page.count("Confusion matrix"), "By class" in page) == (1, False)
    assert re.findall("<summary>(Methods|How)", page) == ["Methods", "How"]


def test_the_methods_name_the_outcome_and_predictors_and_list_what_they_cite():
    text, references = RESULTS["models"]().methods().split("References:")
    assert 'to predict "ill" from 2 predictors ("age" and "crp")' in text
    cited = set(re.findall(r"[(;] ?([A-Z][^();]*, \d{4})", text))
    assert {Reference.STONE.citation, Reference.HOLM.citation, Reference.DELONG.citation} <= cited
    assert cited == set(re.findall(r"^(.*?, \d{4})\. ", references, re.MULTILINE))


def test_the_prices_of_a_cost_are_in_the_methods():
    methods = score(Y, P > 0.5, metrics=heldout.cost(fn=5, fp=2)).methods()
    assert "a false negative counted 5 and a false positive 2" in methods


def test_calibration_and_decision_curves_have_bands_and_fit_a_rare_outcome():
    risks = RNG.beta(1, 60, size=5000)
    result = score((RNG.random(5000) < risks).astype(int), y_score=risks)
    calibration, decisions = (result.plot(kind, ax=Figure().add_subplot()) for kind in ("calibration", "net_benefit"))
    assert (len(calibration.collections), len(calibration.patches), len(decisions.collections)) == (1, 2, 1)
    assert max(calibration.get_xlim()[1], decisions.get_xlim()[1]) < 0.3


def test_a_long_name_is_drawn_whole():
    name = "a gradient boosted ensemble with all of the laboratory values and vital signs"
    ax = score(Y, y_score={name: P, "b": P**2}).plot("forest", ax=Figure().add_subplot())
    assert ax.get_yticklabels()[0].get_text().split() == name.split()


def test_a_metric_without_merit_names_no_winner():
    text = prose(score(Y, {"eager": P > 0.1, "shy": P > 0.8}, metrics="selection_rate"))
    assert "not how well" in text
    assert not re.search('leads|is clearly better|use "', text)


def test_harrells_bootstrap_is_cited_as_his():
    methods = evaluate("logistic", TABLE, "ill", cv=heldout.Bootstrap(20, rule="optimism")).methods()
    assert (Reference.HARRELL.entry in methods, "Efron" in methods) == (True, False)


@pytest.mark.parametrize("risk", [0.1, 0.6])
def test_a_net_benefit_stands_beside_that_of_treating_all_or_none(risk):
    rival = max(0, Y.mean() - (1 - Y.mean()) * risk / (1 - risk))
    printed = " ".join(repr(score(Y, y_score=P, metrics=[f"net_benefit_{risk}"])).split())
    assert f"{rival:.3f} without predictors" in printed
