"""The questionnaires: their items, scales and scores."""

from dataclasses import dataclass

import numpy as np

from heldout.arrays import Array, ratio
from heldout.hints import Json
from heldout.ux.measures import Measure, Measured


@dataclass(frozen=True)
class Instrument:
    """`stem` is how numbered columns start, and `wordings` tell each item by words that survive a product's name."""

    measure: Measure
    scale: tuple[float, float]
    stem: str
    wordings: tuple[str, ...]
    most_blanks: int = 0

    @property
    def name(self) -> str:
        return self.measure.name

    @property
    def n_items(self) -> int:
        return len(self.wordings)


SUS = Instrument(
    Measure("sus", "SUS", bounds=(0, 100)),
    (1, 5),
    "sus",
    (
        r"like to use .*(?:frequently|often)",
        r"unnecessarily complex",
        r"(?:thought|found) .*easy to use|was easy to use",
        r"need .*(?:support|help|assistance) .*use|technical person",
        r"well integrated",
        r"inconsistenc",
        r"learn .*quickly",
        r"cumbersome|awkward",
        r"confident",
        r"learn a lot|lot of things",
    ),
    most_blanks=1,
)
UMUX_LITE = Instrument(
    Measure("umux_lite", "UMUX-Lite", bounds=(0, 100)),
    (1, 7),
    "umux ?lite|umux|ux ?lite",
    (r"meets? my (?:requirements|needs)|does what i need", r"is easy to use"),
)
SEQ = Instrument(
    Measure("seq", "SEQ", bounds=(1, 7)),
    (1, 7),
    "seq",
    (
        r"\bseq\b|single ease|how (?:difficult|easy) or (?:difficult|easy)|how easy was .*task|"
        r"overall th\w+ task was|^ease$",
    ),
)
TLX = Instrument(
    Measure("tlx", "Raw TLX", best="low", bounds=(0, 100)),
    (0, 100),
    "(?:nasa |raw |r)?tlx",
    (
        r"\bmental",
        r"\bphysical",
        r"\btemporal|hurried|time pressure",
        r"\bperformance\b|how successful",
        r"\beffort\b|how hard did you",
        r"frustrat|insecure",
    ),
)
INSTRUMENTS = {one.name: one for one in (SUS, UMUX_LITE, SEQ, TLX)}
TLX_SCALES = [
    Measure(f"tlx_{title.split()[0].lower()}", title, best="low", bounds=(0, 100))
    for title in ("Mental demand", "Physical demand", "Temporal demand", "Performance", "Effort", "Frustration")
]
GRADES = {
    "A+": 84.1,
    "A": 80.8,
    "A-": 78.9,
    "B+": 77.2,
    "B": 74.1,
    "B-": 72.6,
    "C+": 71.1,
    "C": 65,
    "C-": 62.7,
    "D": 51.7,
    "F": 0,
}
"""Where each grade starts on Sauro and Lewis's curve."""


def item_points(instrument: Instrument, answers: Array, scale: tuple[float, float], *, alternating: bool) -> Array:
    """Each answer on the scale of the score, whose mean the score is. SUS words its even items negatively."""
    shares = (answers - scale[0]) / (scale[1] - scale[0])
    if alternating:
        shares[:, 1::2] = 1 - shares[:, 1::2]
    low, high = instrument.measure.bounds
    return np.asarray(low + (high - low) * shares)


def scores_of(instrument: Instrument, points: Array) -> Array:
    """NaN for a row with too many blanks."""
    answered = (~np.isnan(points)).sum(axis=1)
    scores = ratio(np.nansum(points, axis=1), answered).round(10)
    return np.where(answered >= instrument.n_items - instrument.most_blanks, scores, np.nan)


def grade(score: float) -> str | None:
    return next((name for name, start in GRADES.items() if round(score, 8) >= start), None)


def grade_records(measured: Measured) -> list[Json]:
    return [
        {"model": model, "segment": segment, "grade": grade(one.value), "low": grade(one.low), "high": grade(one.high)}
        for (metric, model, segment), one in measured.estimates.items()
        if metric == SUS.name
    ]
