"""Answers on a rating scale, given as numbers, as labels, or as both at once."""

import re
from collections.abc import Sequence

import numpy as np

from heldout.arrays import Array
from heldout.errors import InputError
from heldout.ux.instruments import SEQ, TLX, Instrument
from heldout.ux.reading.columns import plain_name
from heldout.ux.reading.sheet import Sheet
from heldout.words import quoted

_POLES = {"disagree": -1, "agree": 1, "difficult": -1, "hard": -1, "easy": 1}
_STRENGTHS = {
    **dict.fromkeys(("strongly", "completely", "totally", "fully", "very", "extremely"), 3),
    **dict.fromkeys(("", "moderately", "mostly"), 2),
    **dict.fromkeys(("somewhat", "slightly", "rather", "partly", "partially", "fairly", "tend to"), 1),
}
_MIDDLE = re.compile(r"neutral|undecided|neither(?: \w+ n?or \w+)?")
_NUMBER_AND_LABEL = re.compile(r"\(?(\d{1,3})\)?[\s=:.)–-]*([^\W\d]\D*)")
_LABEL_AND_NUMBER = re.compile(r"([^\W\d]\D*?)[\s=:(–-]*(\d{1,3})\)?")


def _leaning(label: str) -> int | None:
    """From -3 for "Strongly disagree" to 3, or None for an unknown label."""
    words = plain_name(label).removeprefix("i ")
    if _MIDDLE.fullmatch(words):
        return 0
    for pole, sign in _POLES.items():
        if pole in words.split() and (strength := words.replace(pole, "").strip()) in _STRENGTHS:
            return sign * _STRENGTHS[strength]
    return None


def _numbered(text: str) -> tuple[float, str]:
    """The parts of "5 - Strongly agree" or "Strongly agree (5)"."""
    if match := _NUMBER_AND_LABEL.fullmatch(text):
        return float(match[1]), match[2]
    match = _LABEL_AND_NUMBER.fullmatch(text)
    return (float(match[2]), match[1]) if match else (np.nan, text)


def read_answers(
    sheet: Sheet, names: Sequence[str], instrument: Instrument, scale: tuple[float, float], labels: Sequence[str] = ()
) -> Array:
    """A row for each response and a column for each item. `labels` are the user's own, from lowest to highest."""
    low, high = scale
    texts = {text for name in names for text in sheet.answers(name).levels}
    own: dict[str, float] = dict(
        zip(map(plain_name, labels), np.linspace(low, high, len(labels)).tolist(), strict=True)
    )
    known = _label_values(sheet, [text for text in texts if plain_name(text) not in own], instrument, scale)
    _refuse_reversed(texts, scale)
    advice = "Correct it, or say what the scale is with --scale or, for other labels, --labels."
    expected = f"an answer from {low:g} to {high:g}"

    def from_words(text: str) -> float:
        return own.get(plain_name(text), known.get(text, _numbered(text)[0]))

    columns = []
    for name in names:
        values = sheet.values(name, from_words, expected, advice)
        between_points = (values % 1 > 0) & (instrument is not TLX and not own)
        sheet.refuse(name, (values < low) | (values > high) | between_points, f"is not {expected}", advice)
        columns.append(values)
    return np.column_stack(columns)


def _label_values(
    sheet: Sheet, texts: Sequence[str], instrument: Instrument, scale: tuple[float, float]
) -> dict[str, float]:
    """ "Agree" is 4 of 5 points but 6 of 7, and "Somewhat agree" 4 of 5 but 5 of 7."""
    leanings = {text: leaning for text in texts if (leaning := _leaning(text)) is not None}
    points, middle = scale[1] - scale[0] + 1, sum(scale) / 2
    if not leanings or points not in (5, 7):
        return {}
    title, shows_seven = instrument.measure.title, {1, 2} <= set(map(abs, leanings.values()))
    if points == 5 and shows_seven:
        mild, plain = (min(text for text in leanings if abs(leanings[text]) == step) for step in (1, 2))
        raise InputError(
            f"The {title} answers in {sheet.title} include both {quoted(mild)} and {quoted(plain)}, as on a 7-point "
            f"scale. Pass --scale {instrument.name}=1-7 if it was one, or correct the labels."
        )
    if points == 7 and not shows_seven:
        example = "Easy" if instrument is SEQ else "Agree"
        sheet.account.warn(
            "doubtful-scale",
            f'The {title} labels were read on 7 points, where "{example}" is 6, but they would fit 5 points too. '
            f"If the form had 5, pass --scale {instrument.name}=1-5.",
        )
    steps = {0: 0, 1: 1, 2: 1, 3: 2} if points == 5 else {0: 0, 1: 1, 2: 2, 3: 3}
    return {text: middle + float(np.sign(leaning)) * steps[abs(leaning)] for text, leaning in leanings.items()}


def _refuse_reversed(texts: set[str], scale: tuple[float, float]) -> None:
    for text in sorted(texts):
        number, label = _numbered(text)
        leaning = _leaning(label)
        if leaning and leaning * (number - sum(scale) / 2) < 0:
            raise InputError(
                f"The answer {quoted(text)} does not fit a scale that rises from {scale[0]:g} to {scale[1]:g}. "
                "Export the labels alone, or say what the scale is with --scale."
            )
