"""Models that each have rows of their own, as a source for inference, and the comparison of two of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from heldout.arrays import Array, ratio
from heldout.data.predictions import Predictions
from heldout.errors import InputError
from heldout.inference.differences import Differences, TestName
from heldout.inference.estimates import chosen_intervals
from heldout.inference.gaps import independent_gap
from heldout.inference.in_memory import InMemory
from heldout.inference.linearized import Linearized
from heldout.inference.published import Published, published_interval
from heldout.inference.quantiles import z_quantile
from heldout.inference.references import Reference
from heldout.inference.sampling import Sampling
from heldout.inference.settings import Settings
from heldout.inference.source import PredictionSource
from heldout.inference.subsets import By
from heldout.metrics.base import Metric
from heldout.metrics.tallies.entries import Tallies
from heldout.words import quoted


class Unpaired(PredictionSource):
    """Each sample is a test set of independent rows. Those with the same class sizes may be one, and count once."""

    is_paired = False

    def __init__(self, samples: Sequence[Predictions]) -> None:
        self.samples = samples
        self._sources = {model: InMemory(sample) for sample in samples for model in sample.outputs}
        self.outputs = {model: source.outputs[model] for model, source in self._sources.items()}
        self._first = first = next(iter(self._sources.values()))
        self.example, self.resampling, self.provenance = first.example, first.resampling, first.provenance
        sizes = np.array([own.sample.task.summarise(own.sample.truth, own.sample.count) for own in samples])
        self.overview = first.overview._replace(n_rows=int((sizes[0] if (sizes == sizes[0]).all() else sizes).sum()))

    def of_model(self, model: str | None) -> PredictionSource:
        assert model is not None, "each model has a baseline of its own"
        return self._sources[model]

    def sampling(self, by: By) -> Sampling:
        return replace(self._first.sampling(by), n_rows=np.array([self.overview.n_rows]))

    def tallies(self, model: str | None, by: By) -> Tallies:
        return self.of_model(model).tallies(model, by)

    def linearize(self, metric: Metric, model: str | None, by: By, label: int | None) -> Linearized:
        return self.of_model(model).linearize(metric, model, by, label)


def source_of(samples: Sequence[Predictions]) -> PredictionSource:
    return InMemory(samples[0]) if len(samples) == 1 else Unpaired(samples)


def unpaired_differences(
    a: Linearized, b: Linearized, settings: Settings, test: TestName
) -> tuple[Differences, tuple[Array, Array, Array]]:
    """With the fields of a `Precision`, from which follow the rows that each model needs."""
    if test != "auto":
        raise InputError(
            f"The test {quoted(test)} needs to know on which rows two models agree, which confusion matrices do not "
            "say. Leave out test= for an unpaired one, or score the predictions."
        )
    first, second = chosen_intervals(a, settings), chosen_intervals(b, settings)
    published = unpaired_test(a) if settings.is_published else None
    method = f"unpaired MOVER on {first.method}" if published is None else published.name
    with np.errstate(invalid="ignore"):  # an end may be infinite
        of_a, of_b = (((own.high - own.low) / (2 * z_quantile(settings.level))) ** 2 for own in (first, second))
        precision = np.sqrt(of_a + of_b), ratio(of_a * a.n + of_b * b.n, of_a + of_b), np.zeros_like(of_a)
    return independent_gap(first, second, settings.level, method), precision


def unpaired_test(stat: Linearized) -> Published[None] | None:
    """Its name and sources."""
    own = published_interval(stat)
    return own and Published(
        f"unpaired MOVER test on {own.title} intervals", (Reference.DONNER_ZOU, *own.references), None
    )
