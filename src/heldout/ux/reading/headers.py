"""Reads conditions and tasks out of column names, in a sheet with one row for each person."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

_WORD = re.compile(r"\d+|[^\W\d_]+?(?:(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?![^\W\d_]))")
_NOUNS = re.compile(
    r"[a-z]|qid|task|scenario|block|part|round|level|condition|design|version|system|prototype|variant|app"
)
_NUMBERED_TASK = r"t \d+|(?:task|scenario) (?:\d+|[a-z])"
_USUAL_CONDITION = (
    r"(?:(?:condition|design|version|system|prototype|variant) \w+|v \d+|[a-d]|"
    r"current|new|old|original|baseline|control|treatment|redesign|before|after|pre|post)"
)
_NO_NAME = re.compile(r"(?:\s*\(column \d+\))?|Unnamed: \d+|column \d+")
_EDGES = " _-–.,:;/|()[]"


class ColumnBlock(NamedTuple):
    """What a set of columns is about. What the names do not say is empty."""

    condition: str = ""
    task: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, self))


def words_of(text: str) -> str:
    """Lower-case words and numbers, however they are joined.

    >>> words_of("T1SuccessNew")
    't 1 success new'
    """
    return " ".join(_WORD.findall(text)).casefold()


def cut_out(pattern: str, text: str) -> tuple[str, str] | None:
    """The first words that fit a pattern for `words_of`, and the other words, both as they were written.

    >>> cut_out("time(?: s)?", "New_T1_time_s")
    ('time_s', 'New_T1')
    """
    plain = words_of(text)
    if not (match := re.search(rf"\b(?:{pattern})\b", plain)):
        return None
    words, first = list(_WORD.finditer(text)), plain[: match.start()].count(" ")
    start, end = words[first].start(), words[first + match[0].count(" ")].end()
    return text[start:end], f"{text[:start].strip(_EDGES)} {text[end:].strip(_EDGES)}".strip()


def differing_parts(texts: Sequence[str]) -> list[str]:
    """Each text without the words that all of them start and end with. A bare letter or number keeps its noun.

    >>> differing_parts(["Current [Effort]", "New [Effort]"]), differing_parts(["Q1_4", "Q2_4"])
    (['Current', 'New'], ['Q1', 'Q2'])
    """
    plain = [words_of(text).split() for text in texts]
    before = _n_shared(plain)
    after = _n_shared([words[before:][::-1] for words in plain])
    are_bare = all(len(words) - before - after == 1 and len(words[before]) <= 2 for words in plain)
    if are_bare and before and _NOUNS.fullmatch(plain[0][before - 1]):
        before -= 1
    kept = [list(_WORD.finditer(text))[before : len(words) - after] for text, words in zip(texts, plain, strict=True)]
    return [text[words[0].start() : words[-1].end()] if words else "" for text, words in zip(texts, kept, strict=True)]


def _n_shared(texts: Sequence[Sequence[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))))


def is_numbered_task(label: str) -> bool:
    return label.isdecimal() or cut_out(_NUMBERED_TASK, label) is not None


def as_named(labels: Sequence[str], conditions: Sequence[str]) -> list[ColumnBlock] | None:
    """Each label as one of the user's conditions, and the rest as a task. None if a label holds none of them."""
    longest_first = sorted(conditions, key=len, reverse=True)
    blocks = []
    for label in labels:
        parts = ((name, _cut_phrase(name, label)) for name in longest_first)
        blocks.append(next((ColumnBlock(name, cut[1]) for name, cut in parts if cut), ColumnBlock()))
    return blocks if {block.condition for block in blocks} == set(conditions) else None


def holds(text: str, phrase: str) -> bool:
    return _cut_phrase(phrase, text) is not None


def _cut_phrase(phrase: str, text: str) -> tuple[str, str] | None:
    return cut_out(re.escape(words), text) if (words := words_of(phrase)) else None


def under_merged_cells(names: Sequence[str], below: Sequence[str]) -> list[str] | None:
    """Whole names, if some stand over several columns, and the row `below` gives each the same parts.

    >>> under_merged_cells(["Id", "Effort", "", "Frustration", ""], ["", "Pen", "Mouse", "Pen", "Mouse"])
    ['Id', 'Effort Pen', 'Effort Mouse', 'Frustration Pen', 'Frustration Mouse']
    """
    starts = [at for at, name in enumerate(names) if not _NO_NAME.fullmatch(name)]
    spans = [range(start, end) for start, end in pairwise([*starts, len(names)]) if end - start > 1]
    parts = [[words_of(below[at]) for at in span] for span in spans]
    are_names = all(len(set(own)) == len(own) and all(re.search(r"[^\W\d]", one) for one in own) for own in parts)
    if not spans or not are_names or any(own != parts[0] for own in parts):
        return None
    whole = {at: f"{names[span[0]]} {below[at].strip()}" for span in spans for at in span}
    lone = [name if at in starts else below[at].strip() or name for at, name in enumerate(names)]
    return [whole.get(at, name) for at, name in enumerate(lone)]


def as_worded(labels: Sequence[str]) -> list[ColumnBlock] | None:
    """What labels such as "T1", "New T1" or "Baseline checkout" say by themselves. None if they leave it open."""
    if all(map(is_numbered_task, labels)):
        blocks = [ColumnBlock(*reversed(cut_out(_NUMBERED_TASK, label) or (label, ""))) for label in labels]
        # Where no task's number recurs, the other words only describe the task.
        recurs = len({words_of(block.task) for block in blocks}) < len(blocks)
        if not recurs:
            return [ColumnBlock(task=label) for label in labels]
        return blocks if all(block.condition for block in blocks) else None
    blocks = [ColumnBlock(*cut) for label in labels if (cut := cut_out(_USUAL_CONDITION, label))]
    conditions, tasks = {words_of(one.condition) for one in blocks}, {words_of(one.task) for one in blocks}
    are_crossed = len(blocks) == len(labels) == len(conditions) * len(tasks)
    return blocks if are_crossed and len(conditions) > 1 else None
