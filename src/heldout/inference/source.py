"""Where inference gets its input: from rows in memory, or from sums over partitions."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from heldout.data.output import Output
from heldout.data.predictions import Predictions, Provenance
from heldout.data.resampling import Resampling
from heldout.data.sample import Sample
from heldout.hints import Label
from heldout.inference.linearized import Linearized
from heldout.inference.sampling import Sampling
from heldout.inference.subsets import By
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Tallies


class Overview(NamedTuple):
    """What is known of the rows without looking at any."""

    n_rows: int
    is_weighted: bool
    groups: tuple[Label, ...]
    segments: tuple[Label, ...]
    segmented_by: str | None


class PredictionSource(ABC):
    """In its methods, a model of None is the constant baseline.

    Attributes
    ----------
    example
        At least a few rows, which show the task.
    outputs
        At least what kind of output each model gives.
    predictions
        All the rows, if they are in memory.
    is_paired
        Whether the models share their rows.
    """

    overview: Overview
    example: Sample
    outputs: dict[str, Output]
    resampling: Resampling
    provenance: Provenance
    predictions: Predictions | None = None
    is_paired = True

    def of_model(self, model: str) -> "PredictionSource":
        """That of the model's own rows, which have their own baseline."""
        return self

    @abstractmethod
    def sampling(self, by: By) -> Sampling: ...

    @abstractmethod
    def tallies(self, model: str | None, by: By) -> Tallies: ...

    @abstractmethod
    def linearize(self, metric: Metric, model: str | None, by: By, label: int | None) -> Linearized: ...
