"""The grid that the methods were tuned on."""

from benchmarks.coverage.first import (
    bands,
    comparisons,
    diagnosis,
    effect_sizes,
    groups,
    labels,
    losses,
    networks,
    plans,
    scores,
    selection,
    usability,
    values,
)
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
    "effect sizes": effect_sizes.DESIGNS,
    "values": values.VALUES,
    "runs": values.RUNS,
    "gold": values.GOLD,
    "ranks": values.RANKS,
    "networks": networks.NETWORKS,
    "tags": networks.TAGS,
    "search": networks.SEARCH,
    "gaps": diagnosis.GAPS,
    "pooling": diagnosis.POOLING,
    "importance": diagnosis.IMPORTANCE,
    "learning curves": diagnosis.LEARNING,
    "slices": diagnosis.SLICES,
}
FAMILIES = {family: designs + VARIED.get(family, []) for family, designs in _REGULAR.items()}
