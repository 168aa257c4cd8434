"""How good is this model really, and which one should I use?"""

from importlib import import_module
from typing import TYPE_CHECKING

from heldout import metrics, tasks  # noqa: F401 - importing the tasks registers them
from heldout.api import evaluate, from_confusion, load, rank, score, select, split
from heldout.check import Check
from heldout.errors import FitError, InputError, LeakWarning, UndefinedMetricWarning
from heldout.estimate import Comparison, Estimate
from heldout.files import read
from heldout.metrics.declare import metric
from heldout.plans.bootstrap import Bootstrap
from heldout.plans.pairs import LeavePairOut
from heldout.plans.partitions import Holdout, KFold, LeaveOneOut
from heldout.plans.rolling import Rolling
from heldout.plans.three_way import Split
from heldout.results.evaluation import Evaluation
from heldout.results.ranking import Ranking
from heldout.results.selection import Selection
from heldout.version import __version__

if TYPE_CHECKING:
    from heldout import ux
    from heldout.fitting.tuned import Tuned, grid

__all__ = [
    "Bootstrap",
    "Check",
    "Comparison",
    "Estimate",
    "Evaluation",
    "FitError",
    "Holdout",
    "InputError",
    "KFold",
    "LeakWarning",
    "LeaveOneOut",
    "LeavePairOut",
    "Ranking",
    "Rolling",
    "Selection",
    "Split",
    "Tuned",
    "UndefinedMetricWarning",
    "__version__",
    "evaluate",
    "from_confusion",
    "grid",
    "load",
    "metric",
    "metrics",
    "rank",
    "read",
    "score",
    "select",
    "split",
    "ux",
]


def __getattr__(name: str) -> object:
    if name in {"Tuned", "grid"}:  # these need scikit-learn, which takes a second to import
        return getattr(import_module("heldout.fitting.tuned"), name)
    if name == "ux":
        return import_module("heldout.ux")
    raise AttributeError(f"module 'heldout' has no attribute {name!r}")
