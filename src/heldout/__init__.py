"""How good is this model really, and which one should I use?"""

from heldout import metrics
from heldout.api import evaluate, from_confusion, rank, score
from heldout.errors import FitError, InputError, UndefinedMetricWarning
from heldout.estimate import Comparison, Estimate
from heldout.evaluation.ranking import Ranking
from heldout.evaluation.result import Evaluation
from heldout.files import read
from heldout.metrics.declare import metric
from heldout.plans.bootstrap import Bootstrap
from heldout.plans.pairs import LeavePairOut
from heldout.plans.partitions import Holdout, KFold, LeaveOneOut
from heldout.plans.rolling import Rolling
from heldout.version import __version__

__all__ = [
    "Bootstrap",
    "Comparison",
    "Estimate",
    "Evaluation",
    "FitError",
    "Holdout",
    "InputError",
    "KFold",
    "LeaveOneOut",
    "LeavePairOut",
    "Ranking",
    "Rolling",
    "UndefinedMetricWarning",
    "__version__",
    "evaluate",
    "from_confusion",
    "metric",
    "metrics",
    "rank",
    "read",
    "score",
]
