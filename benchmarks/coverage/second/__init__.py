"""The grid that is reported. It shares no generator, learner or real table with the one the methods were tuned on."""

from benchmarks.coverage.second import (
    comparisons,
    groups,
    labels,
    losses,
    many_classes,
    plans,
    scores,
    series,
    usability,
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
}
