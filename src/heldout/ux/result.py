"""The result of any usability analysis."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from heldout.analysis.comparisons import comparison_record
from heldout.check import Check
from heldout.errors import InputError, require_choice, unknown
from heldout.estimate import Comparison, Estimate
from heldout.report.data import JSON_FORMAT, strict
from heldout.report.document import Document
from heldout.report.views import Views
from heldout.results.base import Reported
from heldout.ux.measures import Measured, Ratio
from heldout.ux.reading.account import Account
from heldout.words import listing, quoted

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Result(Reported):
    """`n` counts people. `details` holds what is particular to the method, under the same names as in the JSON."""

    task: str
    n: int
    account: Account
    document: Callable[["Result", bool], Document]  # in full, or short enough for a terminal
    measured: Measured = field(default_factory=Measured)
    details: Mapping[str, Any] = field(default_factory=dict)
    sessions: Mapping[str, Measured] = field(default_factory=dict)
    csv_rows: str = "estimates"

    @property
    def checks(self) -> list[Check]:
        return self.account.checks

    def estimate(
        self, metric: str, model: object = None, *, segment: object = None, session: object = None
    ) -> Estimate:
        """`model` is the condition. `segment` is a task, step or day, and may be left out if there is only one."""
        measured = self._of(session, metric)
        models = [one for one in measured.models() if any(key[:2] == (metric, one) for key in measured.estimates)]
        if model is None and len(models) > 1:
            raise InputError(f"There are several conditions. Name one of {listing(models)}.")
        condition = models[0] if model is None else _chosen("condition", model, models)
        return measured.estimates[metric, condition, _segment(measured, metric, segment)]

    def compare(
        self, a: object, b: object, metric: str, *, segment: object = None, session: object = None
    ) -> Comparison:
        """Condition a minus b or, for times, a over b."""
        measured = self._of(session, metric)
        pair = [_chosen("condition", name, measured.models()) for name in (a, b)]
        part = _segment(measured, metric, segment)
        for one in measured.comparisons:
            if (one.metric, one.segment, {one.a, one.b}) == (metric, part, set(pair)):
                return one if one.a == pair[0] else one.reversed()
        raise InputError(f"There is no comparison of {quoted(a)} with {quoted(b)} on {quoted(metric)}.")

    def table(self, name: str | None = None) -> "pd.DataFrame":
        """One of the JSON's lists as a frame. By default, the one that CSV shows."""
        import pandas as pd

        lists = {key: rows for key, rows in self.to_dict().items() if isinstance(rows, list)}
        require_choice("table", name or self.csv_rows, lists)
        return pd.DataFrame(lists[name or self.csv_rows])

    def _of(self, session: object, metric: str) -> Measured:
        if session is not None and not self.sessions:
            raise InputError("This study does not have several sessions.")
        measured = self.measured if session is None else self.sessions[_chosen("session", session, list(self.sessions))]
        require_choice("metric", metric, measured.measures)
        return measured

    @property
    def views(self) -> Views:
        return Views(
            lambda: self.document(self, False),
            lambda: self.document(self, True),
            self._data,
            self.csv_rows,
            cautions=lambda: list(map(str, self.checks)),
        )

    def _data(self) -> dict[str, Any]:
        sessions = [{"session": name, **_records(measured)} for name, measured in self.sessions.items()]
        data: dict[str, Any] = strict(
            {
                "format": JSON_FORMAT,
                "task": self.task,
                "n": self.n,
                **_records(self.measured),
                **({"sessions": sessions} if sessions else {}),
                **self.details,
                "columns": self.account.columns,
                "unused_columns": self.account.unused,
                "left_out": [asdict(rows) for rows in self.account.left_out],
                "checks": [asdict(check) for check in self.checks],
                "notes": self.account.notes,
            }
        )
        return data


def _chosen(kind: str, given: object, names: list[Any]) -> str:
    if str(given) not in names:
        raise unknown(kind, given, names)
    return str(given)


def _segment(measured: Measured, metric: str, given: object) -> str | None:
    segments = measured.segments(metric)
    if given is not None:
        return _chosen("segment", given, segments)
    if any(name == metric and part is None for name, _, part in measured.estimates):
        return None
    if len(segments) > 1:
        raise InputError(f"{quoted(metric)} has a value for each of {listing(segments)}. Name one with segment=.")
    return segments[0]


def _records(measured: Measured) -> dict[str, list[dict[str, Any]]]:
    estimates = [
        {"model": model, "metric": metric, "label": None, "segment": segment, **vars(found)}
        for (metric, model, segment), found in measured.estimates.items()
    ]
    comparisons = [
        {
            **comparison_record(one),
            "scale": "ratio" if isinstance(one, Ratio) else "difference",
            "n": one.difference.n,
            "note": one.difference.note,
        }
        for one in measured.comparisons
    ]
    return {"estimates": estimates, "comparisons": comparisons}
