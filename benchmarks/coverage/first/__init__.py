"""The grid that the methods were tuned on."""

from benchmarks.coverage.first import bands, comparisons, groups, labels, losses, plans, scores, selection, usability
from benchmarks.coverage.first.varied import FAMILIES as VARIED

_REGULAR = {
    "labels": labels.FEW,
    "many classes": labels.MANY,
    "scores": scores.RANKING + scores.PROBABILITY,
    "bands": bands.DESIGNS,
    "losses": losses.DESIGNS,
    "groups": groups.DESIGNS,
    "time": losses.SERIES,
    "plans": plans.DESIGNS,
    "selection": selection.DESIGNS,
    "comparisons": comparisons.DESIGNS,
    "usability": usability.DESIGNS,
}
FAMILIES = {family: designs + VARIED.get(family, []) for family, designs in _REGULAR.items()}
