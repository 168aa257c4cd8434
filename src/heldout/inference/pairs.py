"""Many pairs of models at once. Each pair stands where a subset would, so that one call of a test does all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.arrays import Array
from heldout.data.output import Output
from heldout.inference.linearized import Linearized, Moments, RowsLinearized
from heldout.inference.sampling import ROW
from heldout.inference.spread import Spread

_ROWS_AT_ONCE = 1024
_CANCELLING = 1e-4


class _Products:
    """Sums of products of the models' influences, from which those of any difference follow."""

    def __init__(self, models: Sequence[RowsLinearized]) -> None:
        self.influences = [model.influence_as_reported() for model in models]

    def _sum(self, power: int) -> Array:
        """Of one model's influence to this power, times another's."""
        total = np.zeros((len(self.influences),) * 2)
        for start in range(0, len(self.influences[0]), _ROWS_AT_ONCE):
            block = np.array([one[start : start + _ROWS_AT_ONCE] for one in self.influences])
            total += (block if power == 1 else block * block) @ block.T
        return total

    @cached_property
    def squares(self) -> Array:
        return self._sum(1)

    @cached_property
    def cubes(self) -> Array:
        return self._sum(2)

    def of_differences(self, a: Array, b: Array, power: int) -> Array:
        """The sums of squares or of cubes. Those of models that hardly differ would be lost in rounding."""
        own = self.squares[a, a] + self.squares[b, b]
        sums = squares = own - 2 * self.squares[a, b]
        if power == 3:
            sums = self.cubes[a, a] - 3 * self.cubes[a, b] + 3 * self.cubes[b, a] - self.cubes[b, b]
        for pair in np.flatnonzero(squares <= _CANCELLING * own):
            sums[pair] = ((self.influences[a[pair]] - self.influences[b[pair]]) ** power).sum()
        return np.asarray(sums)


@dataclass(frozen=True, eq=False)
class OneOfEachPair(Linearized):
    """`chosen` has the position in `models` of each pair's first model, or of each pair's second."""

    models: Sequence[RowsLinearized]
    chosen: Array
    products: _Products

    def _each(self, read: Callable[[Linearized], Array | None]) -> Array:
        return np.concatenate([np.asarray(read(model)) for model in self.models], axis=-1)[..., self.chosen]

    @cached_property
    def value(self) -> Array:
        return self._each(lambda model: model.value)

    @cached_property
    def mistake(self) -> Array:
        return self._each(lambda model: model.mistake)

    @cached_property
    def class_counts(self) -> Array:
        return self._each(lambda model: model.class_counts)

    @cached_property
    def trials(self) -> Array | None:
        return None if self.models[0].trials is None else self._each(lambda model: model.trials)

    def _of_differences(self, power: int) -> Array:
        assert self.rival is not None
        return self.products.of_differences(self.chosen, self.rival.chosen, power)

    def squares(self) -> Array:
        return self._of_differences(2)

    def moments(self) -> Moments:
        """No test reads the fourth."""
        return Moments(self.squares(), self._of_differences(3), np.zeros_like(self.n), self.n)

    def spread(self) -> Spread:
        raise AssertionError("Only plain designs are paired like this.")


def side_by_side(models: Sequence[Linearized], pairs: Array) -> tuple[Linearized, Linearized] | None:
    """The first and the second models of these pairs of positions, if their test reads no more than this gives."""
    rows = [model for model in models if isinstance(model, RowsLinearized) and model.entries.weight is None]
    first = models[0]
    is_simple = all(model.sampling.is_plain for model in models) and first.sampling.n_subsets == 1
    if len(rows) < len(models) or not is_simple or first.metric.test in ("bootstrap", "t of gold", "debiased z"):
        return None
    plain, same = first.sampling, np.zeros(len(pairs), np.intp)
    sampling = replace(plain, n_rows=plain.n_rows[same], unit_counts={ROW: plain.n[same]}, tested=plain.tested[same])
    one = OneOfEachPair(
        first.metric, first.tallies, sampling, Output(), first.label, rows, pairs[:, 0], _Products(rows)
    )
    return one, replace(one, chosen=pairs[:, 1])
