"""The methods of heuristic evaluations, walkthroughs and problem discovery."""

from heldout.report.document import percent
from heldout.report.methods import Methods
from heldout.ux.methods.people import left_out_sentences
from heldout.ux.methods.works import Paper, cited, written
from heldout.ux.result import Result
from heldout.words import counted

_HEURISTIC = f"heuristic evaluation {cited(Paper.NIELSEN)}"
_WALKTHROUGH = f"cognitive walkthrough {cited(Paper.WHARTON)}"
_WALD = f"adjusted Wald interval {cited(Paper.AGRESTI_COULL)}"


def brief_methods(result: Result) -> Methods:
    heuristics = counted(len(result.details["heuristics"]), "heuristic")
    return written(
        [
            f"We briefed {counted(result.n, 'evaluator')} for a {_HEURISTIC} against {heuristics}.",
            "They were asked to work alone, and to give each finding a severity from 0 (no problem) to 4.",
            f"The share of problems to expect rests on the average of earlier studies {cited(Paper.NIELSEN_LANDAUER)}.",
        ]
    )


def merge_methods(result: Result) -> Methods:
    details = result.details
    return written(
        [
            f"In a {_HEURISTIC}, {counted(result.n, 'evaluator')} noted {counted(details['findings'], 'finding')}.",
            "Findings with similar titles were suggested as duplicates, and merged only where we agreed.",
            f"The list then had {counted(len(details['problems']), 'problem')}.",
        ]
    )


def debrief_methods(result: Result) -> Methods:
    details = result.details
    who = counted(result.n, "evaluator") if result.n else "the evaluators"
    study = [f"In a {_HEURISTIC}, {who} reported {counted(len(details['problems']), 'distinct problem')}."]
    statistics = [f"We report {percent(details['level'])} confidence intervals."]
    if any(one["n_ratings"] for one in details["problems"]):
        study += [
            "Severity was rated from 0 to 4.",
            "We ranked the problems by mean severity, and then by the number of evaluators who found them.",
        ]
    if "kendall_w" in result.measured.measures:
        statistics += [
            "A problem's mean severity has a t interval, with the variance of ratings pooled over the problems.",
            f"We measured agreement on severity by Krippendorff's alpha {cited(Paper.KRIPPENDORFF)} and, on the "
            f"problems that everyone rated, by Kendall's W {cited(Paper.KENDALL)} and two-way random intraclass "
            f"correlations for absolute agreement {cited(Paper.MCGRAW_WONG)}.",
            "The intervals of alpha and W are from the jackknife over problems.",
        ]
    return written([*study, *left_out_sentences(result.account)], [*statistics, *_discovery(result)])


def problems_methods(result: Result) -> Methods:
    details = result.details
    study = [
        f"We recorded which of {counted(result.n, 'person', 'people')} met each of "
        f"{counted(len(details['problems']), 'usability problem')}.",
        *left_out_sentences(result.account),
        f"The share of people who met a problem has a {percent(details['level'])} {_WALD}.",
    ]
    return written(study, _discovery(result))


def _discovery(result: Result) -> list[str]:
    if "discovery" not in result.details:
        return []
    return [
        f"We estimated the share of problems found as 1 − (1 − p)ⁿ for n people {cited(Paper.NIELSEN_LANDAUER)}, with "
        f"the discovery rate p adjusted for small samples {cited(Paper.LEWIS)}.",
        "That model takes all problems to be equally easy to find, so its jackknife interval was widened to hold that "
        f"of the Chao2 estimator {cited(Paper.CHAO)}, and a further allowance for rare problems that is heldout's own.",
        f"Overlap between people is their any-two agreement {cited(Paper.HERTZUM_JACOBSEN)}.",
    ]


def _walked(result: Result) -> str:
    steps, questions = result.details["steps"], counted(len(result.details["questions"]), "question")
    tasks = counted(len({one["task"] for one in steps}), "task")
    return f"{questions} at each of {counted(len(steps), 'step')} in {tasks}"


def sheet_methods(result: Result) -> Methods:
    return written([f"We prepared a {_WALKTHROUGH} for {counted(result.n, 'evaluator')}, with {_walked(result)}."])


def walkthrough_methods(result: Result) -> Methods:
    level = next(iter(result.measured.estimates.values())).level
    return written(
        [
            f"In a {_WALKTHROUGH}, {counted(result.n, 'evaluator')} answered {_walked(result)}.",
            "We counted a step as a failure if any evaluator answered no to any question, and as disputed if another "
            "answered yes to that question.",
            f"The share of evaluators who saw a failure at a step has a {percent(level)} {_WALD}.",
        ]
    )
