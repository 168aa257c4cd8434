"""Answers on a rating scale, given as numbers, as labels, or as both at once."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from heldout.arrays import Array
from heldout.errors import InputError, require_choice
from heldout.ux.instruments import SEQ, TLX, UMUX_LITE, Instrument
from heldout.ux.reading.columns import plain_name
from heldout.ux.reading.sheet import Sheet
from heldout.words import listing, quoted

Scale = tuple[float, float]
_SHORTER_TOPS = {UMUX_LITE.name: (5,), SEQ.name: (5,), TLX.name: (5, 7, 10, 20, 21)}
_ENOUGH_ANSWERS = 6
_STATED_SCALE = re.compile(r"[(\[]([01]) ?(?:-|–|to) ?(\d{1,3})[)\]]")
_POLES = {"disagree": -1, "agree": 1, "difficult": -1, "hard": -1, "easy": 1}
_STRENGTHS = {
    **dict.fromkeys(("strongly", "completely", "totally", "fully", "very", "extremely"), 3),
    **dict.fromkeys(("", "moderately", "mostly"), 2),
    **dict.fromkeys(("somewhat", "slightly", "rather", "partly", "partially", "fairly", "tend to"), 1),
}
_MIDDLE = re.compile(r"neutral|undecided|neither(?: \w+ n?or \w+)?")
_NUMBER_AND_LABEL = re.compile(r"\(?(\d{1,3})\)?[\s=:.)–-]*([^\W\d]\D*)")
_LABEL_AND_NUMBER = re.compile(r"([^\W\d]\D+?)[\s=:(–-]*(\d{1,3})\)?")


def leaning(label: str) -> int | None:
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


def checked_scales(given: Scale | Mapping[str, Scale] | None, found: list[str]) -> Mapping[str, Scale]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) and len(found) != 1:
        raise InputError(f"Say which of {listing(found)} the scale is for, as in --scale tlx=1-21.")
    scales = given if isinstance(given, Mapping) else {found[0]: given}
    for name, ends in scales.items():
        require_choice("questionnaire in the data", name, found)
        if np.shape(ends) != (2,) or not ends[0] < ends[1]:
            raise InputError(f"A scale is its lowest and its highest answer, such as (1, 7), but got {ends!r}.")
    return scales


def _stated_scale(sheet: Sheet, names: Sequence[str], instrument: Instrument) -> Scale | None:
    """The one that every item's name gives, as in "Effort (1-10)"."""
    sources = {source for name in names for source in sheet.sources(name) if source}
    matches = [_STATED_SCALE.search(f"{source} {sheet.wording.get(source, '')}") for source in sources]
    scale, *others = {match and (float(match[1]), float(match[2])) for match in matches}
    if others or not scale or scale[0] >= scale[1]:
        return None
    if scale != instrument.scale:
        note = f"{instrument.measure.title} was read from {scale[0]:g} to {scale[1]:g}, as its columns' names say."
        sheet.account.notes.append(note)
    return scale


def read_answers(
    sheet: Sheet, names: Sequence[str], instrument: Instrument, given: Scale | None, labels: Sequence[str] = ()
) -> tuple[Array, Scale]:
    """A row for each response and a column for each item, and their scale.

    `labels` are the user's own, from lowest to highest.
    """
    given = given or _stated_scale(sheet, names, instrument)
    low, high = scale = given or instrument.scale
    texts = {text for name in names for text in sheet.answers(name).levels}
    own: dict[str, float] = dict(
        zip(map(plain_name, labels), np.linspace(low, high, len(labels)).tolist(), strict=True)
    )
    known = _label_values(sheet, [text for text in texts if plain_name(text) not in own], instrument, given)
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
    answers = np.column_stack(columns)
    if not given and not known and own.keys().isdisjoint(map(plain_name, texts)):
        _refuse_shorter_scale(sheet, instrument, answers[~np.isnan(answers)])
    if scale != instrument.scale:
        sheet.account.scales[instrument.name] = scale
    return answers, scale


def _refuse_shorter_scale(sheet: Sheet, instrument: Instrument, answers: Array) -> None:
    tops = [top for top in _SHORTER_TOPS.get(instrument.name, ()) if top >= answers.max(initial=0)]
    if tops and len(answers) >= _ENOUGH_ANSWERS:
        (low, high), option = instrument.scale, f"--scale {instrument.name}="
        raise InputError(
            f"{instrument.measure.title} is usually answered from {low} to {high}, but the answers in {sheet.title} "
            f"run from {answers.min():g} to {answers.max():g}. Say what the form's scale was, as in "
            f"{option}{min(1, int(answers.min()))}-{tops[0]}, or {option}{low}-{high} if it was the usual one."
        )


def _label_values(sheet: Sheet, texts: Sequence[str], instrument: Instrument, given: Scale | None) -> dict[str, float]:
    """ "Agree" is 4 of 5 points but 6 of 7, and "Somewhat agree" 4 of 5 but 5 of 7."""
    leanings = {text: lean for text in texts if (lean := leaning(text)) is not None}
    scale = given or instrument.scale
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
    if points == 7 and not shows_seven and not given:
        example = "Easy" if instrument is SEQ else "Agree"
        raise InputError(
            f'The {title} labels in {sheet.title} fit 5 points, where "{example}" is 4, and 7 points, where it is 6. '
            f"Pass --scale {instrument.name}=1-5 or --scale {instrument.name}=1-7."
        )
    steps = {0: 0, 1: 1, 2: 1, 3: 2} if points == 5 else {0: 0, 1: 1, 2: 2, 3: 3}
    return {text: middle + float(np.sign(lean)) * steps[abs(lean)] for text, lean in leanings.items()}


def _refuse_reversed(texts: set[str], scale: Scale) -> None:
    for text in sorted(texts):
        number, label = _numbered(text)
        lean = leaning(label)
        if lean and lean * (number - sum(scale) / 2) < 0:
            raise InputError(
                f"The answer {quoted(text)} does not fit a scale that rises from {scale[0]:g} to {scale[1]:g}. "
                "Export the labels alone, or say what the scale is with --scale."
            )
