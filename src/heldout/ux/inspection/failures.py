"""Where a walkthrough's steps fail, and on which question."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from heldout.errors import InputError
from heldout.hints import Json
from heldout.ux.criteria import Criterion
from heldout.ux.measures import Measure, Measured
from heldout.ux.pages.walkthrough import FAILURES, step_name
from heldout.ux.reading.account import Account
from heldout.ux.reading.privacy import evaluator_codes
from heldout.ux.result import Result
from heldout.ux.stats.intervals import adjusted_wald
from heldout.words import counted, listing

YES, NO, UNSURE = "yes", "no", "unsure"
_FAILURE = Measure("step_failure", "Evaluators who saw a failure", "rate", "low")


@dataclass(frozen=True)
class Answer:
    """One evaluator at one step. A blank reply is empty."""

    evaluator: str
    task: str
    step: str
    action: str
    replies: tuple[str, ...]
    reason: str


def failures(answers: Sequence[Answer], asked: Sequence[Criterion], account: Account, level: float) -> Result:
    """A step fails if anyone answered no to any question."""
    by_step = defaultdict(list)
    for one in answers:
        by_step[one.task.casefold(), one.step.casefold()].append(one)
    answers_given = [one for one in answers if any(one.replies)]
    names = list(dict.fromkeys(one.evaluator for one in answers_given))
    code = dict(zip(names, evaluator_codes(names, account), strict=True))
    steps = [_step(rows, code) for rows in _in_order(list(by_step.values()))]
    measured = Measured()
    for step in steps:
        found = adjusted_wald(step["evaluators_failing"], step["evaluators"], level)
        measured.add(_FAILURE, found, segment=step_name(step["task"], step["step"]))
    _warn(account, answers, by_step)
    details = {
        "steps": steps,
        "questions": [_question(at, one, steps) for at, one in enumerate(asked, 1)],
        "tasks": [_task(task, steps) for task in dict.fromkeys(step["task"] for step in steps)],
    }
    return Result("walkthrough", len(names), account, FAILURES, measured, details, csv_rows="steps")


def _in_order(steps: list[list[Answer]]) -> list[list[Answer]]:
    """Task by task, and numbered steps by their numbers."""
    tasks = list(dict.fromkeys(rows[0].task.casefold() for rows in steps))
    are_numbered = all(rows[0].step.isdecimal() for rows in steps)
    return sorted(steps, key=lambda rows: (tasks.index(rows[0].task.casefold()), are_numbered and int(rows[0].step)))


def _step(rows: Sequence[Answer], code: dict[str, str]) -> Json:
    tallies = {f"q{at}": Counter(said) for at, said in enumerate(zip(*(one.replies for one in rows), strict=True), 1)}
    failed, doubted = ([name for name, tally in tallies.items() if tally[reply]] for reply in (NO, UNSURE))
    if failed:
        outcome = "fails"
    elif doubted:
        outcome = "unsure"
    else:
        outcome = "passes" if all(tally[YES] for tally in tallies.values()) else "unanswered"
    return {
        "task": rows[0].task,
        "step": rows[0].step,
        "action": next(filter(None, (one.action for one in rows)), ""),
        "outcome": outcome,
        "failed_questions": failed,
        "unsure_questions": doubted,
        "disputed": any(tally[YES] and tally[NO] for tally in tallies.values()),
        "evaluators": sum(any(one.replies) for one in rows),
        "evaluators_failing": sum(NO in one.replies for one in rows),
        "answers": {name: {reply: tally[reply] for reply in (YES, NO, UNSURE)} for name, tally in tallies.items()},
        "reasons": [{"evaluator": code.get(one.evaluator), "reason": one.reason} for one in rows if one.reason],
    }


def _question(number: int, question: Criterion, steps: Sequence[Json]) -> Json:
    name = f"q{number}"
    return {
        "question": name,
        "name": question.name,
        "description": question.description,
        "steps_failing": sum(name in step["failed_questions"] for step in steps),
        **{reply: sum(step["answers"][name][reply] for step in steps) for reply in (YES, NO, UNSURE)},
    }


def _task(task: str, steps: Sequence[Json]) -> Json:
    own = [step for step in steps if step["task"] == task]
    failing = [step["step"] for step in own if step["outcome"] == "fails"]
    return {"task": task, "steps": len(own), "steps_failing": len(failing), "first_failure": next(iter(failing), None)}


def _warn(account: Account, answers: Sequence[Answer], by_step: dict[tuple[str, str], list[Answer]]) -> None:
    def steps_of(rows: Sequence[Answer]) -> str:
        return listing(dict.fromkeys(step_name(one.task, one.step) for one in rows))

    if gaps := [one for one in answers if not all(one.replies)]:
        blanks = counted(sum(one.replies.count("") for one in gaps), "blank answer")
        account.warn("blank-answers", f"A blank is neither yes nor no. Did not count {blanks}, at {steps_of(gaps)}.")
    if bare := [one for one in answers if NO in one.replies and not one.reason]:
        account.warn("no-reason", f"A failure has no reason at {steps_of(bare)}. The reason is what leads to a fix.")
    for rows in by_step.values():
        if len({one.evaluator.casefold() for one in rows}) < len(rows):
            raise InputError(f"The same evaluator answers {steps_of(rows)} in two sheets. Leave one out.")
    if mixed := [rows[0] for rows in by_step.values() if len({one.action.casefold() for one in rows} - {""}) > 1]:
        account.warn("different-actions", f"The action differs between rows at {steps_of(mixed)}. Check the numbers.")
