"""The two grids. A design of the second moves to the first once a method has been changed for its sake."""

from benchmarks.coverage import first, second

_TUNED_ON = (
    "decision table",
    "centroids or a table",
    "a model that overuses them",
    "2 unsteady runs or 5",
    "5-fold, lasso, genotypes, n = 120",
    "Rolling origin, lasso, sales",
    "Deliveries",
    "10-fold, shrunken centroids, genes, n = 90",
)


def _of_second(family, *, tuned_on):
    designs = second.FAMILIES.get(family, [])
    return [design for design in designs if any(name in design.args[0] for name in _TUNED_ON) == tuned_on]


_MOVED_FROM = {"forecasts": "papers"}  # where the grids name a family differently
GRIDS = {
    "first": {
        family: designs + _of_second(_MOVED_FROM.get(family, family), tuned_on=True)
        for family, designs in first.FAMILIES.items()
    },
    "second": {family: _of_second(family, tuned_on=False) for family in second.FAMILIES},
}
