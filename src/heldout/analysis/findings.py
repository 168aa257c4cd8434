"""What a diagnosis found, as records that reports read and that are saved."""

from dataclasses import asdict, dataclass, field
from typing import NamedTuple, Self

from heldout.estimate import Estimate
from heldout.hints import Json
from heldout.segment_estimates import Gap, Pooled


class Slice(NamedTuple):
    """`n` counts all its rows. The estimates are from the confirming rows alone, within it and outside."""

    words: str
    n: int
    estimate: Estimate
    rest: Estimate
    p_adjusted: float


class Slices(NamedTuple):
    """The confirmed ones, with how much was searched."""

    metric: str
    found: list[Slice]
    n_columns: int
    n_confirming: int


class Importance(NamedTuple):
    """`stand_ins` has the columns outside it that go with it, and how closely."""

    feature: str
    loss: Estimate
    stand_ins: dict[str, float]


class CurvePoint(NamedTuple):
    n_train: int
    estimate: Estimate


class LearningCurve(NamedTuple):
    """`gain` is how much better the last point is than the one at `compared`. `outlook` says what that means."""

    points: list[CurvePoint]
    compared: int
    gain: Estimate
    outlook: str
    notes: list[str]


@dataclass(frozen=True)
class Diagnosis:
    """Of one model. A part is None if it was not asked for, or `left_out` has why it could not be made.

    Attributes
    ----------
    gaps, n_gaps
        The clearest, and how many were tested.
    worst
        A record for each row.
    """

    model: str
    metric: str
    left_out: dict[str, str] = field(default_factory=dict)
    gaps: list[Gap] | None = None
    n_gaps: int = 0
    pooled: Pooled | None = None
    segments: dict[str, Estimate] = field(default_factory=dict)
    slices: Slices | None = None
    worst: list[Json] | None = None
    importance: list[Importance] | None = None
    learning_curve: LearningCurve | None = None

    def to_saved(self) -> Json:
        """Named tuples become lists, and an estimate a mapping."""
        return asdict(self)

    @classmethod
    def from_saved(cls, saved: Json) -> Self:
        parts: Json = saved | {"segments": {name: Estimate(**of) for name, of in saved["segments"].items()}}
        if (gaps := saved["gaps"]) is not None:
            parts["gaps"] = [Gap(**gap | {"difference": Estimate(**gap["difference"])}) for gap in gaps]
        if saved["pooled"] is not None:
            parts["pooled"] = Pooled(**saved["pooled"])
        if saved["slices"] is not None:
            metric, found, *sizes = saved["slices"]
            found = [Slice(words, n, Estimate(**own), Estimate(**rest), p) for words, n, own, rest, p in found]
            parts["slices"] = Slices(metric, found, *sizes)
        if (importance := saved["importance"]) is not None:
            parts["importance"] = [Importance(name, Estimate(**loss), others) for name, loss, others in importance]
        if saved["learning_curve"] is not None:
            points, compared, gain, *rest = saved["learning_curve"]
            points = [CurvePoint(n_train, Estimate(**estimate)) for n_train, estimate in points]
            parts["learning_curve"] = LearningCurve(points, compared, Estimate(**gain), *rest)
        return cls(**parts)
