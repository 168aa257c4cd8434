"""Held-out predictions: what fitting produces, and all that metrics, intervals and reports read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from heldout.check import Check
from heldout.data.output import Output
from heldout.data.resampling import Resampling
from heldout.data.sample import Sample
from heldout.version import versions_in_use


@dataclass(frozen=True)
class Provenance:
    """What happened on the way to the predictions."""

    notes: tuple[str, ...] = ()
    n_dropped: int = 0  # rows with missing values
    unweighted: tuple[str, ...] = ()  # those of the notes that name models which took no weights
    versions: Mapping[str, str] = field(default_factory=versions_in_use)
    checks: tuple[Check, ...] = ()  # what was found while the features or the table were at hand
    descriptions: Mapping[str, str] = field(default_factory=dict)  # of models that are no longer at hand


@dataclass(frozen=True)
class Predictions:
    """Several models' outputs for the same entries."""

    sample: Sample
    resampling: Resampling
    outputs: dict[str, Output]
    provenance: Provenance = field(default_factory=Provenance)
