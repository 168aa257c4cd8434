"""Metrics as plain functions that return a float, and the means to declare your own.

>>> from heldout import metrics
>>> metrics.roc_auc([0, 0, 1, 1], [50, 52, 51, 53])
0.75
"""

# ruff: noqa: F401, F403
from heldout.arrays import ratio
from heldout.metrics import (
    decisions,
    f_scores,
    label_agreement,
    labels,
    likelihood_ratios,
    networks,
    operating_points,
    ordinal,
    pickling,
    probability,
    ranking,
    regression,
    risks,
    tags,
)
from heldout.metrics.decisions import *
from heldout.metrics.declare import metric
from heldout.metrics.f_scores import *
from heldout.metrics.label_agreement import *
from heldout.metrics.label_kind import Proportion
from heldout.metrics.labels import *
from heldout.metrics.likelihood_ratios import *
from heldout.metrics.networks import *
from heldout.metrics.operating_points import *
from heldout.metrics.ordinal import *
from heldout.metrics.probability import *
from heldout.metrics.ranking import *
from heldout.metrics.regression import *
from heldout.metrics.risks import *
from heldout.metrics.sums_kind import Sums
from heldout.metrics.tags import *
from heldout.metrics.tallies.confusion import Confusion
from heldout.metrics.tallies.confusion import Margins as Margins

__all__ = ["Confusion", "Proportion", "Sums", "metric", "ratio"]
__all__ += labels.__all__
__all__ += f_scores.__all__
__all__ += label_agreement.__all__
__all__ += networks.__all__
__all__ += tags.__all__
__all__ += probability.__all__
__all__ += ranking.__all__
__all__ += regression.__all__
__all__ += decisions.__all__
__all__ += likelihood_ratios.__all__
__all__ += operating_points.__all__
__all__ += ordinal.__all__
__all__ += risks.__all__
