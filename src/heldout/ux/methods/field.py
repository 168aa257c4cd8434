"""The methods of a field study."""

from heldout.report.methods import Methods
from heldout.ux.methods.people import design_clause, left_out_sentences, statistics_sentences
from heldout.ux.methods.works import written
from heldout.ux.result import Result
from heldout.words import counted, joined, listing


def field_methods(result: Result) -> Methods:
    measured, details = result.measured, result.details
    zone = f"UTC{details['utc_offset']:+g}" if details["utc_offset"] else "UTC"
    study = [
        f"We analysed a log of {counted(details['events'], 'event')} by {counted(result.n, 'participant')} from "
        f"{details['first_day']} to {details['last_day']}{design_clause(measured)}.",
        f"A pause of more than {details['session_gap']:g} minutes ended a session, and days ended at midnight {zone}.",
    ]
    if steps := measured.segments("funnel"):
        study.append(
            f"The funnel's steps were {listing(steps, len(steps))}, in that order, with any other events between "
            "them. Conversion is the share of those who took the first step who reached the last."
        )
    if days := measured.segments("retention"):
        study.append(
            f"Retention is the share of participants who were active on {joined(days)} after their first day, "
            "among those for whom the log reached that day."
        )
    study += left_out_sentences(result.account)
    return written(study, list(statistics_sentences(measured, "steps or days")))
