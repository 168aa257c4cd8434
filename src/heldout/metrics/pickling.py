"""Lets metrics travel in pickles: to workers, and inside a saved `Tuned`."""

import copyreg
import sys
from typing import Any

from heldout.metrics.base import Metric
from heldout.metrics.label_kind import LabelMetric
from heldout.metrics.names import renamed
from heldout.metrics.ordinal import WeightedKappa
from heldout.metrics.probing import Described
from heldout.metrics.ranked_kind import RankedMetric
from heldout.metrics.rates_kind import RatesMetric
from heldout.metrics.risks import CalibrationIndex
from heldout.metrics.sums_kind import Sums, SumsMetric  # noqa: F401 - for the pickles of 0.1.0


def _reduced(metric: object) -> str | tuple[Any, ...]:
    """Pickle finds a function by its name, which a decorator has given to the metric around it."""
    if isinstance(metric, Metric) and metric.is_built_in:
        return renamed, (metric.key, metric.name)
    field = "formula" if isinstance(metric, Metric) else "function"
    function = getattr(metric, field)
    module = sys.modules.get(getattr(function, "__module__", ""))
    holder = getattr(module, getattr(function, "__qualname__", ""), None)
    if hasattr(holder, field) and getattr(holder, field) is function:
        function.__qualname__ += f".{field}"
    return metric.__reduce_ex__(4)


for _kind in (LabelMetric, RankedMetric, SumsMetric, RatesMetric, WeightedKappa, CalibrationIndex, Described):
    copyreg.pickle(_kind, _reduced)
# Models that 0.1.0 saved look for these classes under other names.
sys.modules["heldout.metrics.kinds"] = sys.modules["heldout.tallies.sums"] = sys.modules[__name__]
