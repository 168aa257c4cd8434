"""How to fit, as the user asked."""

from dataclasses import dataclass

from heldout.errors import InputError
from heldout.hints import FilePath, Racing
from heldout.metrics.names import MetricLike


@dataclass(frozen=True)
class FitOptions:
    seed: int = 0
    n_jobs: int | None = None
    threshold: float | MetricLike | None = None
    shortcuts: bool = True
    progress: bool = False
    checkpoint: FilePath | None = None


def require_racing(race: Racing) -> None:
    if race not in (True, False, "auto"):
        raise InputError(f'race must be True, False or "auto", but it is {race!r}.')
