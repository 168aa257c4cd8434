"""How good is this model really, and which one should I use?"""

from importlib import import_module
from typing import TYPE_CHECKING

from heldout import metrics, tasks  # noqa: F401 - importing the tasks registers them
from heldout.errors import FitError, InputError, LeakWarning, UndefinedMetricWarning
from heldout.metrics.cost import cost
from heldout.metrics.declare import metric
from heldout.version import __version__

if TYPE_CHECKING:
    from heldout import ux
    from heldout.api.confusion import from_confusion
    from heldout.api.evaluate import evaluate
    from heldout.api.gate import gate
    from heldout.api.measure import measure
    from heldout.api.open import load, read
    from heldout.api.rank import rank
    from heldout.api.roc_space import roc_space
    from heldout.api.score import score
    from heldout.api.select import select
    from heldout.api.split import split
    from heldout.check import Check
    from heldout.estimate import Comparison, Estimate
    from heldout.fitting.early_stopping import EarlyStopped
    from heldout.fitting.fitted import Fitted
    from heldout.fitting.grid import grid
    from heldout.fitting.tuned import Tuned
    from heldout.plans.bootstrap import Bootstrap
    from heldout.plans.pairs import LeavePairOut
    from heldout.plans.partitions import Holdout, KFold, LeaveOneOut
    from heldout.plans.rolling import Rolling
    from heldout.plans.segments import LeaveSegmentOut
    from heldout.plans.three_way import Split
    from heldout.results.evaluation import Evaluation
    from heldout.results.gate import Gate
    from heldout.results.ranking import Ranking
    from heldout.results.selection import Selection
    from heldout.segment_estimates import Gap, Pooled

__all__ = ["evaluate", "from_confusion", "gate", "load", "measure", "rank", "read", "score", "select", "split"]
__all__ += ["EarlyStopped", "Fitted", "Tuned", "__version__", "cost", "grid", "metric", "metrics", "roc_space", "ux"]
__all__ += ["Bootstrap", "Holdout", "KFold", "LeaveOneOut", "LeavePairOut", "LeaveSegmentOut", "Rolling"]
__all__ += ["Check", "Comparison", "Estimate", "Evaluation", "Gap", "Gate", "Pooled", "Ranking", "Selection", "Split"]
__all__ += ["FitError", "InputError", "LeakWarning", "UndefinedMetricWarning"]
_MODULES = {
    "from_confusion": "api.confusion",
    "evaluate": "api.evaluate",
    "gate": "api.gate",
    "measure": "api.measure",
    "load": "api.open",
    "read": "api.open",
    "rank": "api.rank",
    "roc_space": "api.roc_space",
    "score": "api.score",
    "select": "api.select",
    "split": "api.split",
    "Check": "check",
    "Comparison": "estimate",
    "Estimate": "estimate",
    "EarlyStopped": "fitting.early_stopping",
    "Fitted": "fitting.fitted",
    "grid": "fitting.grid",
    "Tuned": "fitting.tuned",
    "Bootstrap": "plans.bootstrap",
    "LeavePairOut": "plans.pairs",
    "Holdout": "plans.partitions",
    "KFold": "plans.partitions",
    "LeaveOneOut": "plans.partitions",
    "Rolling": "plans.rolling",
    "LeaveSegmentOut": "plans.segments",
    "Split": "plans.three_way",
    "Evaluation": "results.evaluation",
    "Gate": "results.gate",
    "Ranking": "results.ranking",
    "Selection": "results.selection",
    "Gap": "segment_estimates",
    "Pooled": "segment_estimates",
}
"""These load on first use, so that a command starts with only what it needs."""


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return globals().setdefault(name, getattr(import_module(f"heldout.{_MODULES[name]}"), name))
    if name == "ux":
        return import_module("heldout.ux")
    raise AttributeError(f"module 'heldout' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
