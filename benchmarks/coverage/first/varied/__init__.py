"""Designs of the kinds that users have, with irregular generators, further learners and real tables."""

from benchmarks.coverage.first.varied import (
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
