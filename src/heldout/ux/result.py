"""The result of any usability analysis."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from heldout.analysis.comparisons import comparison_record
from heldout.arrays import Array
from heldout.check import Check
from heldout.errors import InputError, require_choice, unknown
from heldout.estimate import Estimate
from heldout.hints import Json, Label
from heldout.report.data import JSON_FORMAT, strict
from heldout.report.document import Axes, Document, Figure
from heldout.report.methods import Methods
from heldout.report.plots.kinds import drawn
from heldout.report.views import Views
from heldout.results.base import Reported
from heldout.ux.contrast import Contrast
from heldout.ux.measures import Measured
from heldout.ux.reading.account import Account
from heldout.ux.stats.intervals import described
from heldout.words import listing, quoted

if TYPE_CHECKING:
    import pandas as pd


class Pages(NamedTuple):
    """How one kind of result shows itself."""

    document: Callable[["Result", bool], Document]  # in full, or short enough for a terminal
    plots: Callable[["Result"], dict[str, Figure]]  # the usual one first
    methods: Callable[["Result"], Methods]


@dataclass(frozen=True, repr=False)
class Result(Reported):
    """What every function of `heldout.ux` returns. Print it for a summary.

    Attributes
    ----------
    task : str
        The kind of analysis, such as "tasks" or "survey".
    n : int
        The number of people: participants, or evaluators.
    details : mapping
        What is particular to the method, under the same names as in `to_dict`.
    checks : list of Check
        Warnings about the study, each with a stable `code`.

    Examples
    --------
    >>> from heldout import ux
    >>> study = ux.tasks("examples/ux/tasks.csv")
    >>> study.task, study.n, study.details["attempts"]
    ('tasks', 12, 72)
    >>> study.report("tasks.html")
    """

    task: str
    n: int
    account: Account
    pages: Pages
    measured: Measured = field(default_factory=Measured)
    details: Json = field(default_factory=dict)
    sessions: Mapping[str, Measured] = field(default_factory=dict)
    csv_rows: str = "estimates"

    @property
    def checks(self) -> list[Check]:
        """Warnings about the study, each with a stable `code` and a `message`."""
        return self.account.checks

    def estimate(
        self, metric: str, model: Label | None = None, *, segment: Label | None = None, session: Label | None = None
    ) -> Estimate:
        """One metric's value in one condition, with its confidence interval.

        Parameters
        ----------
        metric : str
            Such as "completion" or "sus". The function that made the result lists its metrics.
        model : str or int, optional
            The condition. It may be left out if there is only one.
        segment : str or int, optional
            A task, a step, an event or a day such as "day 7". By default the value over all of them. A metric without
            such a value needs it, unless there is only one segment.
        session : str or int, optional
            One session of a task study that has several. By default, all together.

        Returns
        -------
        Estimate
            With `value`, `low` and `high`. Values without any spread get no interval, and `note` says so.

        Raises
        ------
        InputError
            If a name is unknown, or a condition or a segment must be named. The message lists the choices.

        Examples
        --------
        >>> from heldout import ux
        >>> study = ux.tasks("examples/ux/tasks.csv")
        >>> print(study.estimate("time", "current"))
        57.84 (95% CI 50.15 to 66.70)
        >>> print(study.estimate("time", "current", segment="Find a book"))
        47.76 (95% CI 34.14 to 66.81)
        """
        measured = self._of(session, metric)
        models = [one for one in measured.models() if any(key[:2] == (metric, one) for key in measured.estimates)]
        if model is None and len(models) > 1:
            raise InputError(f"There are several conditions. Name one of {listing(models)}.")
        condition = models[0] if model is None else _chosen("condition", model, models)
        return measured.estimates[metric, condition, _segment(measured, metric, segment)]

    def compare(
        self, a: Label, b: Label, metric: str, *, segment: Label | None = None, session: Label | None = None
    ) -> Contrast:
        """The difference between two conditions on one metric, with its test.

        Parameters
        ----------
        a : str or int
            The condition that the verdict is about.
        b : str or int
            The condition that it is compared with.
        metric : str
            Such as "completion" or "sus".
        segment : str or int, optional
            A task, a step, an event or a day such as "day 7". By default the value over all of them. A metric without
            such a value needs it, unless there is only one segment.
        session : str or int, optional
            One session of a task study that has several. By default, all together.

        Returns
        -------
        Comparison
            Its `difference` is a minus b or, for "time", a over b. It also has `p_value`, Holm's `p_adjusted` and a
            `verdict`. `effect_size` is an Estimate of what `effect_name` says: "d_z", "Hedges' g" or "rank-biserial r".
            Both are None for an outcome of yes or no, and for values without spread.

        Raises
        ------
        InputError
            If a name is unknown, or conditions are not compared on this metric.

        Examples
        --------
        >>> from heldout import ux
        >>> comparison = ux.survey("examples/ux/survey.csv").compare("redesign", "current", "sus")
        >>> print(comparison.difference)
        17.92 (95% CI 7.85 to 27.98)
        >>> comparison.verdict
        'better'
        >>> print(comparison.effect_name, f"{comparison.effect_size:.2f}")
        d_z 1.13
        """
        measured = self._of(session, metric)
        pair = [_chosen("condition", name, measured.models()) for name in (a, b)]
        part = _segment(measured, metric, segment)
        for one in measured.comparisons:
            if (one.metric, one.segment, {one.a, one.b}) == (metric, part, set(pair)):
                return one if one.a == pair[0] else one.reversed()
        raise InputError(f"There is no comparison of {quoted(a)} with {quoted(b)} on {quoted(metric)}.")

    def table(self, name: str | None = None) -> "pd.DataFrame":
        """One of the lists in `to_dict` as a pandas frame.

        Parameters
        ----------
        name : str, optional
            "estimates", "comparisons", "descriptives", "left_out", "checks", or a table that the function which made
            the result lists. By default, the one that a CSV report shows.

        Returns
        -------
        pandas.DataFrame
            A row for each item. In estimates, `model` is the condition, and `segment` is missing for the overall value.

        Raises
        ------
        InputError
            If there is no such table. The message lists those that there are.

        Examples
        --------
        >>> from heldout import ux
        >>> ux.survey("examples/ux/survey.csv").table("scores").head(2).round(1)
          participant     model   sus   tlx
        0         P01   current  67.5  22.5
        1         P01  redesign  90.0  20.0
        """
        import pandas as pd

        lists = {key: rows for key, rows in self.to_dict().items() if isinstance(rows, list)}
        require_choice("table", name or self.csv_rows, lists)
        return pd.DataFrame(lists[name or self.csv_rows])

    def methods(self) -> str:
        """The methods for a paper, written from what really ran.

        Returns
        -------
        str
            The design and the measures, then the intervals, tests and software, and then the works that they cite.
            It says which methods are heldout's own, and not published.

        Examples
        --------
        >>> from heldout import ux
        >>> print(ux.survey("examples/ux/survey.csv").methods())  # doctest: +ELLIPSIS
        We analysed 24 responses from 12 participants, in a within-subjects design with 2 conditions ...
        """
        return str(self.pages.methods(self))

    def plot(self, kind: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw one figure with Matplotlib.

        Parameters
        ----------
        kind : str, optional
            What to draw. By default, the first of these that the result has:

            - `tasks`, `survey`: a metric such as "time" or "sus", with a dot for each person; "time_by_task" and its
              like; "effects", the effect sizes; "tlx_scales".
            - `field`: "funnel", "retention", a metric such as "events" or "reach", or "effects".
            - `debrief`: "severity", "heuristics" or "discovery". `problems`: "discovery" or "frequency".
            - `walkthrough`: "answers" or "questions" and, for a blank sheet, "steps".
            - `plan`: "precision" or "orders". `brief`: "discovery". `merge`: "findings".
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default on a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on. Their `figure` can be saved.

        Raises
        ------
        InputError
            If the result has no such plot. The message lists those that it has.

        Examples
        --------
        >>> from heldout import ux
        >>> ux.tasks("examples/ux/tasks.csv").plot("time_by_task").figure.savefig("times.png")
        """
        plots = self.pages.plots(self)
        kind = next(iter(plots)) if kind is None else kind
        require_choice("plot", kind, plots)
        return drawn(plots[kind], ax)

    def _of(self, session: object, metric: str) -> Measured:
        if session is not None and not self.sessions:
            raise InputError("This study does not have several sessions.")
        measured = self.measured if session is None else self.sessions[_chosen("session", session, list(self.sessions))]
        require_choice("metric", metric, measured.measures)
        return measured

    @property
    def views(self) -> Views:
        return Views(
            lambda: self.pages.document(self, False),
            lambda: self.pages.document(self, True),
            self._data,
            self.csv_rows,
            cautions=lambda: list(map(str, self.checks)),
            full=lambda: self.pages.document(self, True),
        )

    def _data(self) -> Json:
        sessions = [{"session": name, **_records(measured)} for name, measured in self.sessions.items()]
        data: Json = strict(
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


def _chosen(kind: str, given: object, names: Sequence[str | None]) -> str:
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


def _records(measured: Measured) -> dict[str, list[Json]]:
    estimates = [
        {"model": model, "metric": metric, "label": None, "segment": segment, **vars(found)}
        for (metric, model, segment), found in measured.estimates.items()
    ]
    comparisons = list(map(_comparison_record, measured.comparisons))
    spreads = [_described(metric, model, values) for (metric, model), values in measured.values.items() if len(values)]
    return {"estimates": estimates, "comparisons": comparisons} | ({"descriptives": spreads} if spreads else {})


def _comparison_record(one: Contrast) -> Json:
    statistic, size = one.statistic, one.effect_size
    return {
        **comparison_record(one),
        "scale": "ratio" if one.is_ratio else "difference",
        "n": one.difference.n,
        "note": one.difference.note,
        "statistic": statistic and statistic.value,
        "df": statistic and statistic.df,
        "effect": one.effect_name,
        "effect_size": size and size.value,
        "effect_low": size and size.low,
        "effect_high": size and size.high,
    }


def _described(metric: str, model: str, values: Array) -> Json:
    return {"model": model, "metric": metric, **described(values)._asdict()}
