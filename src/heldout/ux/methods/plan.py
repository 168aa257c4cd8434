"""The methods of a study that is still to run."""

from heldout.report.document import percent
from heldout.report.methods import Methods
from heldout.ux.methods.works import Paper, cited, written
from heldout.ux.result import Result
from heldout.words import counted, listing


def plan_methods(result: Result) -> Methods:
    details, conditions, assumed = result.details, result.details["conditions"], result.details["assumed"]
    design = f"{details['design']}-subjects study of {listing(conditions, len(conditions))}"
    sentences = [f"We planned a {design if len(conditions) > 1 else 'study'} with {counted(result.n, 'participant')}."]
    for what, key in (("conditions", "order"), ("tasks", "tasks")):
        if len(details["orders"][0][key]) > 1:
            sentences.append(f"The order of the {what} follows a balanced Latin square {cited(Paper.WILLIAMS)}.")
    if any(check.code == "unbalanced" for check in result.checks):
        sentences.append("With this number of participants, the balance is not complete.")
    sentences.append(
        f"Margins of error are those of {percent(details['level'])} confidence intervals {cited(Paper.SAURO_LEWIS)}. "
        f"They assume a completion rate of 50%, and standard deviations of {assumed['sus_sd']:g} for SUS and "
        f"{assumed['log_time_sd']:g} for the natural logarithm of time."
    )
    if details["detectable"]:
        sus, time = details["detectable"]
        paired = f", if a person's results correlate {assumed['correlation']}" * (details["design"] == "within")
        sentences.append(
            f"A two-sided t test of two conditions then has 80% power {cited(Paper.COHEN)} for a difference of "
            f"{sus['difference']:.1f} SUS points or a ratio of {time['ratio']:.2f} in time{paired}."
        )
    return written(sentences)
