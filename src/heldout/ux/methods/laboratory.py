"""The methods of task studies and of questionnaires."""

from collections.abc import Iterator

from heldout.report.methods import Methods
from heldout.ux.instruments import INSTRUMENTS, SEQ, SUS, TLX, UMUX_LITE
from heldout.ux.methods.people import design_clause, left_out_sentences, statistics_sentences
from heldout.ux.methods.works import Paper, cited, written
from heldout.ux.result import Result
from heldout.words import counted, joined

_MEASURED = {
    "completion": "task completion",
    "time": "time on task",
    "errors": "the number of errors",
    SUS.name: f"perceived usability (System Usability Scale, SUS; {Paper.BROOKE.citation})",
    UMUX_LITE.name: f"usefulness and ease of use (UMUX-Lite; {Paper.LEWIS_UTESCH.citation})",
    SEQ.name: f"ease (Single Ease Question, SEQ; {Paper.SAURO_DUMAS.citation})",
    TLX.name: f"workload (NASA Task Load Index, TLX; {Paper.HART_STAVELAND.citation})",
}


def tasks_methods(result: Result) -> Methods:
    measured = result.measured
    n_tasks = max(len(measured.segments(name)) for name in measured.measures)
    attempts = counted(result.details["attempts"], "attempt") + (f" at {counted(n_tasks, 'task')}" if n_tasks else "")
    sessions = f" over {len(result.sessions)} sessions" if result.sessions else ""
    return _methods(result, f"We analysed {attempts} by {counted(result.n, 'participant')}{sessions}")


def survey_methods(result: Result) -> Methods:
    responses = counted(len(result.details["scores"]), "response")
    return _methods(result, f"We analysed {responses} from {counted(result.n, 'participant')}")


def _methods(result: Result, opening: str) -> Methods:
    measured = result.measured
    study = [
        f"{opening}{design_clause(measured)}.",
        f"We measured {joined(text for name, text in _MEASURED.items() if name in measured.measures)}.",
        *_scoring(result),
        *left_out_sentences(result.account),
    ]
    return written(study, list(statistics_sentences(measured)))


def _scoring(result: Result) -> Iterator[str]:
    measures, details = result.measured.measures, result.details
    if "time" in measures:
        yield f"Times are geometric means of {'all' if details['all_times'] else 'the successful'} attempts."
    for name, (low, high) in result.account.scales.items():
        title, (least, most) = INSTRUMENTS[name].measure.title, INSTRUMENTS[name].measure.bounds
        yield f"{title} was answered from {low:g} to {high:g}, and rescaled to run from {least:g} to {most:g}."
    if SUS.name in measures:
        yield f"Mean SUS scores were graded on a curve of published norms {cited(Paper.SAURO_LEWIS)}."
    if "sus_alpha" in measures:
        if details["all_positive"]:
            yield "All SUS items were scored as positively worded."
        if any(check.code == "prorated" for check in result.checks):
            yield "A SUS response with one blank was scored from the other nine items."
        yield f"The reliability of SUS is Cronbach's alpha {cited(Paper.CRONBACH)}, with a jackknife interval."
    if TLX.name in measures:
        yield f"Raw TLX is the unweighted mean of the six scales {cited(Paper.HART)}."
