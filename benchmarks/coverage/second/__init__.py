"""The grid that is reported. It shares no generator, learner or real table with the one the methods were tuned on."""

from benchmarks.coverage.second import (
    comparisons,
    gold,
    groups,
    labels,
    losses,
    many_classes,
    networks,
    plans,
    ranks,
    runs,
    scores,
    search,
    series,
    tags,
    usability,
    values,
)

FAMILIES = {
    "labels": labels.DESIGNS,
    "many classes": many_classes.DESIGNS,
    "scores": scores.DESIGNS,
    "losses": losses.DESIGNS,
    "groups": groups.DESIGNS,
    "time": series.DESIGNS,
    "plans": plans.DESIGNS,
    "comparisons": comparisons.DESIGNS,
    "usability": usability.DESIGNS,
    "values": values.DESIGNS,
    "runs": runs.DESIGNS,
    "gold": gold.DESIGNS,
    "ranks": ranks.DESIGNS,
    "networks": networks.DESIGNS,
    "tags": tags.DESIGNS,
    "search": search.DESIGNS,
}
