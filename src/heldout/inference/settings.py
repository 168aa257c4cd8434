"""What a user decides about intervals and tests."""

from dataclasses import dataclass
from numbers import Real
from typing import get_args

from heldout.errors import InputError, require_choice
from heldout.hints import IntervalFamily


@dataclass(frozen=True)
class Settings:
    level: float = 0.95
    seed: int = 0
    n_resamples: int = 2000
    intervals: IntervalFamily = "auto"

    def __post_init__(self) -> None:
        require_choice("kind of intervals", self.intervals, get_args(IntervalFamily))

    @property
    def is_published(self) -> bool:
        return self.intervals == "published"


def checked_level(level: object) -> float:
    if not isinstance(level, Real) or not 0.5 <= float(level) < 1:
        raise InputError(f"The confidence level must be from 0.5 up to 1, such as 0.95, but it is {level!r}.")
    return float(level)
