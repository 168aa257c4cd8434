"""The sentences of the methods on the default intervals and tests, and on the curves."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from heldout.analysis.standing import standing
from heldout.analysis.study import Study
from heldout.inference.methods import METHODS, Method, default_method
from heldout.inference.references import Reference
from heldout.inference.sampling import ROW, TIME_BLOCK
from heldout.metrics.base import Metric
from heldout.report.document import percent
from heldout.words import capitalised, joined

_SOURCES = {
    "Wilson on": Reference.LAM,
    "Wilson": Reference.WILSON,
    "percentile bootstrap": Reference.DAVISON_HINKLEY,
    "MOVER": Reference.DONNER_ZOU,
    "paired DeLong": Reference.DELONG,
    "McNemar's score": Reference.TANGO,
    "unpaired MOVER": Reference.DONNER_ZOU,
    "paired bootstrap": Reference.HALL_WILSON,
}
"""By how a method's name starts."""


def _cited(method: str) -> str:
    return next((f" ({source.citation})" for start, source in _SOURCES.items() if method.startswith(start)), "")


def _method(study: Study, metric: Metric) -> Method:
    return default_method(study.linearize(metric, study.models_with(metric)[0]))


def interval_sentences(study: Study) -> list[str]:
    by_method: dict[str, list[str]] = defaultdict(list)
    for metric in study.metrics:
        by_method[_method(study, metric).name].append(metric.in_words)
    ways = []
    for method, metrics in by_method.items():
        name, on, scale = method.replace("Wilson's of", "the Wilson intervals of").partition(" on ")
        ways.append(f"the {name} method{on}{scale}{_cited(method)} for {joined(metrics)}")
    ways[-1] = "and " * (len(ways) > 1) + ways[-1]
    sentences = [f"We computed {percent(study.level)} confidence intervals by {'; '.join(ways)}."]
    if allowed := joined(study.sampling().allowances):
        clusters = f", with the CR2 variance between clusters ({Reference.BELL_MCCAFFREY.citation})"
        means = "from each row's influence on the metric" + clusters * (study.sampling().units != [ROW])
        sentences.append(f"We widened them to allow for {allowed}, {means}.")
    if study.has_runs:
        sentences.append("The margins over rows and over runs were added as squares, after Banerjee (1961).")
    if any(metric.interval == "ppi" for metric in study.metrics):
        sentences.append(f"Gold values corrected the judge's by PPI++ ({Reference.ANGELOPOULOS.citation}).")
    return sentences + _own_constructions(study)


def _own_constructions(study: Study) -> list[str]:
    used = {_method(study, metric) for metric in study.metrics}
    names = dict.fromkeys(method.construction for method in METHODS.values() if method in used)
    new = [f"the {name} interval" for name in names if name]
    if TIME_BLOCK in study.sampling().units:
        new.append("the allowance for neighbouring blocks of time")
    if not study.resampling.is_one_test_set:
        new.append("the allowance for refitting")
    verb = "is a construction" if len(new) == 1 else "are constructions"
    claim = f"{joined(new)} {verb} of heldout's own, not published, and checked by simulation."
    return [capitalised(claim)] if new else []


def testing_sentences(study: Study) -> Iterator[str]:
    ranks, said = standing(study), set[tuple[str, str]]()
    families = {"the models": ranks.between_models, "each model with a constant baseline": ranks.against_baseline}
    for rivals, pairs in families.items():
        for pair in pairs:
            if not math.isnan(pair.p_value) and (pair.metric, pair.method) not in said:
                said.add((pair.metric, pair.method))
                who = rivals.replace("each", "the") if len(pairs) == 1 else rivals
                test, *qualifier = re.split("(, allowing| on )", pair.method, maxsplit=1)
                test += "" if "test" in test else " test"
                rest = "".join(qualifier) + " intervals" * (" on " in qualifier)
                adjusted = f", and adjusted the p-values by Holm's method ({Reference.HOLM.citation})"
                yield (
                    f"We compared {who} on {study.metric(pair.metric).in_words} by a two-sided "
                    f"{test}{_cited(test)}{rest}{adjusted * (len(pairs) > 1)}."
                )


def curve_sentences(plots: Iterable[str]) -> list[str]:
    said = {
        "calibration": "calibration by a logistic spline of the outcome on the predicted log odds",
        "net_benefit": f"net benefit by decision curves ({Reference.VICKERS_ELKIN.citation})",
    }
    shown = [said[kind] for kind in plots if kind in said]
    return [f"We assessed {', and '.join(shown)}."] if shown else []
