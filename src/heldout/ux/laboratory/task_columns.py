"""Finds a task study's measures: in one column each, or in one for each task and condition."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from heldout.errors import InputError
from heldout.ux.instruments import SEQ
from heldout.ux.laboratory.items import SUS_SCORE
from heldout.ux.laboratory.people import Named, condition_column
from heldout.ux.reading import columns
from heldout.ux.reading.headers import (
    ColumnBlock,
    as_named,
    as_worded,
    cut_out,
    differing_parts,
    is_numbered_task,
    words_of,
)
from heldout.ux.reading.sheet import Sheet
from heldout.words import counted, listing

_UNITS = r"(?:in )?(?:m+ ss|min sec|h+ mm ss|s|secs?|seconds|ms|msec|milliseconds|mins?|minutes)"
_CODES = r"y n|yes no|1 0|0 1|fail"
_SUCCESS = r"success(?:ful)?|succeeded|complet(?:ed?|ion)|pass(?:ed)?|solved"
_TIME = r"(?:completion |elapsed )?(?:time|duration)(?: on task(?! \d)| taken| spent| to complete)?|tot"
_ERRORS = r"(?:(?:n|no|num|number) )?(?:of )?(?:errors?|mistakes)(?: count| made)?"
_WHOLE_NAMES = {
    "success": (rf"(?:task |is )?(?:{_SUCCESS})(?: (?:{_CODES}))?", r"(?:task )?(?:outcome|result|status)"),
    "time": (rf"(?:task )?(?:{_TIME})(?: {_UNITS})?", r"seconds|secs|elapsed"),
    "errors": (_ERRORS,),
    "SEQ": (rf".*(?:{SEQ.wordings[0]}).*",),
    "SUS score": (SUS_SCORE,),
}
# Time comes first, as "completion time" is no outcome. Beside each are the words that name no task.
_WITHIN_NAMES = {
    "time": (rf"{_TIME}|seconds|secs", _UNITS),
    "success": (rf"{_SUCCESS}|outcome|result", _CODES),
    "errors": (_ERRORS, ""),
    "SEQ": (rf"seq|ease|{SEQ.wordings[0]}", r"1 [57]$"),
    "SUS score": (SUS_SCORE, ""),
}
_NO_ATTEMPT = (
    r"(?:start(?:ed)?|end(?:ed)?|stop|stamp|limit|modified|total|mean|average|avg|overall|sum|rate|notes?|comments?)"
    r"(?: (?:t|task) \d+)?$"
)
# Of the four columns of Qualtrics' timer, Page Submit is the time on the page.
_TIMER = re.compile(r"(?:tim(?:e|er|ing)[\W_]*)?page[ _.]?submit", re.IGNORECASE)
_OF_CLICKS = r"(?:first|last) click|click count"
_WORDS_OF_A_QUESTION = 5
_Labelled = dict[str, tuple[str, str]]
"""A measure's columns, each with the rest of its name, by the words of that rest."""


def find_measures(sheet: Sheet, named: Named, typed: Mapping[str, str | None]) -> dict[str, str]:
    """Each role's column. A sheet with one for each task or condition is stacked first."""
    has_tasks = any(map(sheet.matching, columns.TASK)) if named.task is None else bool(named.task)
    outcomes = [pattern for role in ("success", "time") for pattern in _WHOLE_NAMES[role]]
    names_one = any(words_of(typed.get(role) or "") in map(words_of, sheet.names) for role in ("success", "time"))
    is_long = has_tasks and (names_one or any(map(sheet.matching, outcomes)))
    is_long |= named.task == "" and names_one
    if not is_long and (stacked := _stack(sheet, named, typed, has_tasks)):
        return stacked
    sheet.reserve(*typed.values())
    if not has_tasks and named.task is None:
        advice = (
            'Name it with --task, or pass --task "" if there was only one. With one row for each person, name the '
            "columns as in T1_success and T1_time"
        )
        raise sheet.lacks("the task", advice)
    flags = {role: f"--{role.lower()}" for role in typed}
    found = {role: sheet.find(role, names, typed.get(role), flags.get(role)) for role, names in _WHOLE_NAMES.items()}
    if not found["success"] and not found["time"]:
        raise sheet.lacks("success or time", "Name one with --success or --time")
    return {role: name for role, name in found.items() if name}


def _key(label: str) -> str:
    """T1, Task 1 and task_01 are one task."""
    return re.sub(r"\b(?:t|task) 0*(?=\d)", "t ", words_of(label))


def _labelled(sheet: Sheet, typed: Mapping[str, str | None]) -> dict[str, _Labelled]:
    """What the user typed for a role is here the word that its columns share."""
    found: dict[str, _Labelled] = defaultdict(dict)
    for name in sheet.free():
        header, wording = (_TIMER.sub("time", text) for text in (name, sheet.wording.get(name, "")))
        if cut_out(_OF_CLICKS, header) and not any(cut_out(_OF_CLICKS, word or "") for word in typed.values()):
            continue
        for role, (usual, filler) in _WITHIN_NAMES.items():
            pattern = words_of(_TIMER.sub("time", typed.get(role) or "")) or usual
            if not (cut := cut_out(pattern, header) or cut_out(pattern, wording)):
                continue
            label = ((filler and cut_out(filler, cut[1])) or cut)[1]
            if label and typed.get(role) != "" and not cut_out(_NO_ATTEMPT, label):
                if other := found[role].get(_key(label)):
                    raise InputError(
                        f"Columns {listing([other[0], name])} of {sheet.title} could each be the {role} of one task. "
                        "Rename one, or add each one's condition to its name."
                    )
                found[role][_key(label)] = name, label
            break
    return defaultdict(dict, {role: _without_question(own) for role, own in found.items()})


def _without_question(own: _Labelled) -> _Labelled:
    """Of "Task 1: did you complete it?" and its like, only what differs names the task."""
    if len(own) < 2 or min(len(words.split()) for words in own) < _WORDS_OF_A_QUESTION:
        return own
    labels = differing_parts([label for _, label in own.values()])
    return {_key(label): (name, label) for label, (name, _) in zip(labels, own.values(), strict=True)}


def _stack(sheet: Sheet, named: Named, typed: Mapping[str, str | None], has_tasks: bool) -> dict[str, str]:
    found = _labelled(sheet, typed)
    labels = {key: label for key, (_, label) in max(found["success"], found["time"], key=len).items()}
    labels = {key: label for key, label in labels.items() if is_numbered_task(label)} or labels
    if len(labels) < 2 and not any(map(is_numbered_task, labels.values())):
        return {}
    blocks = dict(zip(labels, _meanings(sheet, list(labels.values()), named, has_tasks), strict=True))
    stacked: dict[str, list[str | None]] = {}
    for role in _WHOLE_NAMES:
        own = {key: name for key, (name, _) in found[role].items()}
        sources = [_source(role, own, key, block) for key, block in blocks.items()]
        if any(sources):
            stacked[role] = sources
            sheet.take(role, list(dict.fromkeys(filter(None, sources))))
        elif typed.get(role):
            raise sheet.lacks(f"each task's {role}", f"Give --{role.lower()} the word that those columns share")
    if strays := [name for own in found.values() for name, _ in own.values() if name not in sheet.taken]:
        message = f"Left out {listing(strays)}, as the names fit none of {listing(blocks.values())}."
        sheet.account.warn("not-in-blocks", message)
    sheet.account.notes.append(f"Each row holds {counted(len(blocks), 'attempt')}: {listing(blocks.values())}.")
    sheet.stack(list(blocks.values()), list(stacked.values()))
    roles = {role: next(filter(None, sources)) for role, sources in stacked.items()}
    sheet.drop_unanswered([name for role, name in roles.items() if role != "SUS score"])
    if not any(block.condition for block in blocks.values()) and (name := sheet.find("SUS score", [SUS_SCORE])):
        roles["SUS score"] = name
    return roles


def _source(role: str, own: Mapping[str, str], key: str, block: ColumnBlock) -> str | None:
    """SUS is asked once for each condition. Other names may have the same words in another order."""
    wanted = sorted((words_of(block.condition) if role == "SUS score" else key).split())
    return own.get(key) or next((name for words, name in own.items() if sorted(words.split()) == wanted), None)


def _meanings(sheet: Sheet, labels: Sequence[str], named: Named, has_tasks: bool) -> list[ColumnBlock]:
    has_conditions = condition_column(sheet, named) is not None
    if named.conditions and (blocks := as_named(labels, named.conditions)):
        return blocks
    if has_tasks:
        return list(map(ColumnBlock, labels))
    if named.conditions and not has_conditions:
        raise InputError(
            f"--conditions names {listing(named.conditions)}, but the columns of {sheet.title} are about "
            f"{listing(labels)}. Give the conditions as those names have them."
        )
    if named.conditions != [] and (blocks := as_worded(labels)):
        return blocks
    if named.conditions != [] and not has_conditions:
        raise InputError(
            f"The columns of {sheet.title} are about {listing(labels)}, which may be tasks or conditions. "
            'Name the conditions among them with --conditions A,B, or pass --conditions "" if they are all tasks.'
        )
    return [ColumnBlock(task=label) for label in labels]
