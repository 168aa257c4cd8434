"""What a user decides about intervals and tests."""

from dataclasses import dataclass
from numbers import Real

from heldout.errors import InputError


@dataclass(frozen=True)
class Settings:
    level: float = 0.95
    seed: int = 0
    n_resamples: int = 2000


def checked_level(level: object) -> float:
    if not isinstance(level, Real) or not 0.5 <= float(level) < 1:
        raise InputError(f"The confidence level must be from 0.5 up to 1, such as 0.95, but it is {level!r}.")
    return float(level)
