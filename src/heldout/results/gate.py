"""The Gate: what `gate` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from heldout.analysis.gate import Decision, Outcome
from heldout.report.gate import condition_records, gate_views
from heldout.report.views import Views
from heldout.results.base import Reported
from heldout.results.evaluation import Evaluation
from heldout.results.frames import frame

if TYPE_CHECKING:
    import pandas as pd

_EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}


@dataclass(frozen=True, repr=False, eq=False)
class Gate(Reported):
    """Whether a model may be released. It is true only if the model passed.

    `gate` returns it: do not construct one. Print it for the conditions, and what would decide those that are open.

    Parameters
    ----------
    result : Evaluation
        The evaluation that was judged.
    decision : Decision
        The judgements. It is heldout's own and not stable: use `outcome` and `conditions`.

    Examples
    --------
    >>> import heldout
    >>> decision = heldout.gate(heldout.measure([1] * 95 + [0] * 5), require="mean>=0.8")
    >>> decision.outcome, decision.exit_code, bool(decision)
    ('pass', 0, True)
    """

    result: Evaluation
    decision: Decision

    @property
    def outcome(self) -> Outcome:
        """One of "pass", "fail" and "inconclusive"."""
        return self.decision.outcome

    @property
    def passed(self) -> bool:
        """Whether every condition is met, with its whole interval."""
        return self.outcome == "pass"

    @property
    def exit_code(self) -> int:
        """That of the command: 0 for a pass, 1 for a failure, and 3 if it is inconclusive."""
        return _EXIT_CODES[self.outcome]

    @property
    def conditions(self) -> "pd.DataFrame":
        """A row for each condition and each segment that fails one, with its value, interval and outcome."""
        return frame(condition_records(self.decision))

    @property
    def views(self) -> Views:
        return gate_views(self.result.study, self.decision)

    def __bool__(self) -> bool:
        return self.passed
