"""The sentences that every study of participants shares: its design, its intervals and its tests."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from heldout.inference.references import Reference
from heldout.report.document import percent
from heldout.ux.contrast import Contrast
from heldout.ux.instruments import TLX_SCALES
from heldout.ux.measures import Measured
from heldout.ux.methods.works import Paper, cited
from heldout.ux.reading.account import Account
from heldout.ux.stats import differences, effects, intervals, wilcoxon
from heldout.words import counted, joined, listing

_INTERVALS = {
    intervals.T: f"t intervals {cited(Reference.STUDENT)}",
    intervals.T_ON_LOGS: f"t intervals on logarithms {cited(Paper.SAURO_LEWIS)}",
    intervals.WALD: f"adjusted Wald intervals {cited(Paper.AGRESTI_COULL)}",
    intervals.T_OR_WALD: f"t intervals {cited(Reference.STUDENT)}",
    intervals.GAMMA: "gamma intervals",
}
_OWN_INTERVALS = {
    intervals.T_OR_WALD: "With fewer than five successes or failures, a t interval was widened to hold the adjusted "
    f"Wald one {cited(Paper.AGRESTI_COULL)}.",
    intervals.GAMMA: "The gamma intervals are heldout's adaptation of those for weighted counts "
    f"{cited(Paper.FAY_FEUER)}.",
}
_TESTS = {
    differences.PAIRED_T: "the paired t test",
    differences.WELCH_T: f"Welch's t test {cited(Paper.WELCH_T)}",
    differences.N_MINUS_ONE: f"the N−1 chi-squared test {cited(Paper.CAMPBELL)}, with an adjusted Wald interval "
    f"{cited(Paper.AGRESTI_CAFFO)}",
    differences.MCNEMAR: f"McNemar's mid-p test {cited(Paper.FAGERLAND)}, with an adjusted Wald interval "
    f"{cited(Paper.AGRESTI_MIN)}",
    wilcoxon.SIGNED_RANK: f"the Wilcoxon signed-rank test {cited(Paper.WILCOXON)}",
    wilcoxon.RANK_SUM: f"the Wilcoxon rank-sum test {cited(Paper.WILCOXON, Paper.MANN_WHITNEY)}",
}
_EFFECTS = {
    effects.NONCENTRAL: f"Cohen's d_z {cited(Paper.COHEN)}, with an interval from the noncentral t distribution "
    f"{cited(Paper.STEIGER_FOULADI)}",
    effects.NONCENTRAL_WELCH: f"Hedges' g {cited(Paper.HEDGES)}, with an interval from the noncentral t distribution "
    f"{cited(Paper.STEIGER_FOULADI)} on Welch's standard error and degrees of freedom",
    effects.WILSON: f"the matched-pairs rank-biserial correlation {cited(Paper.KERBY)}, with heldout's own use of a "
    f"score interval {cited(Reference.WILSON)} on the effective number of pairs",
    effects.NEWCOMBE: f"the rank-biserial correlation {cited(Paper.KERBY)}, with a score interval "
    f"{cited(Paper.NEWCOMBE)}",
}
_DESIGNS = {"within": "within-subjects", "between": "between-subjects", "within and between": "mixed"}
_IN_PROSE = {scale.name: "the TLX scales" for scale in TLX_SCALES} | {
    **dict.fromkeys(("funnel", "funnel_step"), "the funnel's steps"),
    **dict.fromkeys(("retention", "rolling_retention"), "retention"),
    "reach": "each event's reach",
    "events_of_kind": "each event's count",
    "value_of_kind": "each event's value",
}


def design_clause(measured: Measured) -> str:
    """It continues a sentence on the participants."""
    if len(models := measured.models()) < 2:
        return ""
    return f", in a {_DESIGNS[measured.design]} design with {len(models)} conditions ({listing(models, len(models))})"


def left_out_sentences(account: Account) -> Iterator[str]:
    parts = []
    for rows in account.left_out:
        cause, _, scope = rows.reason.partition(", so left out")
        scope = scope.partition(" (")[0].replace(" of ", " from ", 1)
        parts.append(f"{counted(rows.count, 'record')}{scope} ({cause[0].lower()}{cause[1:]})")
    if parts:
        yield f"We left out {joined(parts)}."


def _by_method(measured: Measured, used: Iterable[tuple[str, str, object]], known: Mapping[str, str]) -> dict[str, str]:
    """What each method was used for, from metrics, methods and segments."""
    used = [one for one in used if one[1] in known]
    overall = {(metric, method) for metric, method, segment in used if segment is None}
    has_overall, names = {metric for metric, _ in overall}, defaultdict[str, dict[str, None]](dict)
    for metric, method, _ in used:
        name = _IN_PROSE.get(metric, measured.measures[metric].in_a_sentence)
        is_only_in_parts = metric in has_overall and (metric, method) not in overall
        names[known[method]][f"{name} of single tasks" if is_only_in_parts else name] = None
    return {method: joined(of_method) for method, of_method in names.items()}


def statistics_sentences(measured: Measured, segments: str = "tasks") -> Iterator[str]:
    if measured.unit == "group":
        yield "The group was the unit of analysis: we averaged within each participant, and then within each group."
    else:
        yield "The participant was the unit of analysis, so each person's values were averaged first."
    estimates = [(key, found) for key, found in measured.estimates.items() if not math.isnan(found.low)]
    uses = [(metric, one.method, part) for (metric, _, part), one in estimates]
    if methods := _by_method(measured, uses, _INTERVALS):
        listed = _series([f"{method} for {names}" for method, names in methods.items()], ",")
        yield f"Our {percent(estimates[0][1].level)} confidence intervals are {listed}."
        used = {one.method for _, one in estimates}
        yield from (sentence for method, sentence in _OWN_INTERVALS.items() if method in used)
    if tested := [one for one in measured.comparisons if not math.isnan(one.p_value)]:
        yield from _test_sentences(measured, tested, segments)


def _series(parts: list[str], mark: str) -> str:
    """For phrases that have an "and" of their own."""
    return f"{mark} ".join([*parts[:-1], f"and {parts[-1]}"]) if len(parts) > 1 else parts[0]


def _test_sentences(measured: Measured, tested: list[Contrast], segments: str) -> Iterator[str]:
    methods = _by_method(measured, ((one.metric, one.test, one.segment) for one in tested), _TESTS)
    for at, (method, names) in enumerate(methods.items()):
        yield f"For {names} we used {method}." if at else f"We compared conditions on {names} with {method}."
    if any(one.is_ratio for one in tested):
        yield "Times were compared on logarithms, and so as ratios."
    if any(one.test == wilcoxon.SIGNED_RANK for one in tested):
        yield "The signed-rank test left out differences of zero."
    if any(one.effect_name == effects.RANK_BISERIAL for one in tested):
        yield (
            "Rank tests were exact for fewer than 50 values without ties, and otherwise used the normal approximation "
            "with corrections for ties and continuity. "
            f"Their differences are median shifts {cited(Paper.HODGES_LEHMANN)}."
        )
    if sizes := [_EFFECTS[method] for method in dict.fromkeys(one.effect.size.method for one in tested if one.effect)]:
        yield f"The effect size is {_series(sizes, ';')}."
    yield f"All tests were two-sided, at a level of {1 - tested[0].difference.level:.3g}."
    scales = {scale.name for scale in TLX_SCALES}
    families = {
        "the pairs of conditions within each measure": len(measured.models()) > 2,
        f"the {segments} within each measure": any(len(measured.segments(one.metric)) > 1 for one in tested),
        "the six TLX scales": any(one.metric in scales for one in tested),
    }
    if over := [f"over {family}" for family, is_used in families.items() if is_used]:
        yield f"We adjusted p-values by Holm's method {cited(Reference.HOLM)} {joined(over)}."
        yield "Intervals are not adjusted."
