"""Held-out predictions: what fitting produces, and all that metrics, intervals and reports read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from heldout.check import Check
from heldout.data.naming import DataNames
from heldout.data.output import Output
from heldout.data.resampling import Resampling
from heldout.data.sample import Sample
from heldout.version import versions_in_use


@dataclass(frozen=True)
class Provenance:
    """What happened on the way to the predictions.

    Attributes
    ----------
    n_dropped
        Rows with missing values.
    unweighted
        Those of the notes that name models which took no weights.
    checks
        What was found while the features or the table were at hand.
    descriptions
        Of models that are no longer at hand.
    from_matrices
        The rows only stand for the counts of confusion matrices, so none is a row of the user's.
    """

    notes: tuple[str, ...] = ()
    n_dropped: int = 0
    unweighted: tuple[str, ...] = ()
    versions: Mapping[str, str] = field(default_factory=versions_in_use)
    checks: tuple[Check, ...] = ()
    descriptions: Mapping[str, str] = field(default_factory=dict)
    origin: DataNames = field(default_factory=DataNames)
    from_matrices: bool = False


@dataclass(frozen=True)
class Predictions:
    """Several models' outputs for the same entries."""

    sample: Sample
    resampling: Resampling
    outputs: dict[str, Output]
    provenance: Provenance = field(default_factory=Provenance)
