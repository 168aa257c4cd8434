"""Checks for ways in which the features give the answers away."""

import math
import re
from collections.abc import Iterator

import numpy as np

from heldout.arrays import Array
from heldout.check import Check
from heldout.data.columns import is_text, to_coded
from heldout.data.sample import Target
from heldout.data.table import Coded, Column
from heldout.evaluation.study import Study
from heldout.fitting.features import numeric
from heldout.fitting.source import Source
from heldout.words import counted, listing, quoted

_VALUES_SAMPLED, _FEWEST_ROWS = 2_000_000, 20
_MOST_LEFT_OF_CLASSES, _MOST_LEFT_OF_VARIANCE = 0.07, 0.01
_MOST_PARTS_OF_A_SUM = 3
_FEWEST_VALUES_FOR_A_FINGERPRINT, _LEAST_SHARE_DUPLICATED = 20, 0.01
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?(?:[T ].*)?|\d\d?[-/.]\d\d?[-/.]\d{4}(?: .*)?")
_BIRTH = re.compile(r"birth|born|dob|생년", re.IGNORECASE)


def target_leak(study: Study, source: Source) -> Iterator[Check]:
    columns, target = source.feature_columns, study.target
    if len(target.values) < _FEWEST_ROWS or not columns:
        return
    # Shuffled too, so that rows with equal values do not stay in the order of the file.
    rows = np.random.default_rng(0).permutation(len(target.values))[
        : int(np.clip(_VALUES_SAMPLED // len(columns), 500, 50_000))
    ]
    values = {
        name: column.codes[rows] if isinstance(column, Coded) and is_text(column) else numeric(column[rows])
        for name, column in columns.items()
    }
    sampled = Target(target.values[rows], target.classes)
    if telling := [name for name, own in values.items() if _gives_away(own, sampled)]:
        seen = f"Column {quoted(telling[0])} all but gives the target by itself" + (
            f", as does {listing(telling[1:], 3)}." if telling[1:] else "."
        )
    elif not target.classes and (
        telling := _sums_to({name: values[name] for name in values if not is_text(columns[name])}, sampled.values)
    ):
        seen = f"The target is a weighted sum of columns {listing(telling)}, almost exactly."
    else:
        return
    advice = (
        "If that is not known at the time of prediction, the scores are too good to be true. Leave it out with "
        "drop= (--drop)."
    )
    yield Check("target-leak", f"{seen} {advice}")


def _gives_away(values: Array, target: Target) -> bool:
    """Whether rows that are next to each other in this feature have nearly the same target."""
    y = target.values[np.argsort(values, kind="stable")]
    if not target.classes:
        return bool(np.mean(np.diff(y) ** 2) / 2 < _MOST_LEFT_OF_VARIANCE * y.var())
    sizes = np.bincount(y)
    by_chance = len(y) - (sizes**2).sum() / len(y) - (np.count_nonzero(sizes) - 1)
    changes = np.count_nonzero(y[1:] != y[:-1]) - (np.count_nonzero(sizes) - 1)
    return bool(by_chance >= 8 and changes <= _MOST_LEFT_OF_CLASSES * by_chance)


def _sums_to(columns: dict[str, Array], y: Array) -> list[str]:
    """The few columns that give the target exactly, as two counts give their total."""
    usable = {name: values for name, values in columns.items() if np.isfinite(values).all() and values.std() > 0}
    if not 1 < len(usable) < min(len(y) / 3, 200) or y.std() == 0:
        return []
    X, wanted = (
        np.column_stack([(values - values.mean()) / values.std() for values in usable.values()]),
        (y - y.mean()) / y.std(),
    )
    slopes = np.linalg.lstsq(X, wanted)[0]
    parts = [name for name, slope in zip(usable, slopes, strict=True) if abs(slope) > 0.005]
    return parts if np.mean((wanted - X @ slopes) ** 2) < 1e-6 and len(parts) <= _MOST_PARTS_OF_A_SUM else []


def duplicate_rows(study: Study, source: Source) -> Iterator[Check]:
    fingerprints = source.fingerprints()
    kinds, kind, copies = np.unique(fingerprints, return_inverse=True, return_counts=True)
    if len(kinds) == len(kind) or not _would_differ_by_chance(source):
        return
    count = int(copies[source.straddling(kind)].sum())
    if count >= max(4, _LEAST_SHARE_DUPLICATED * len(kind)):
        yield Check(
            "duplicate-rows",
            f"{counted(count, 'row')} ({count / len(kind):.0%}) have an exact copy on the other side of a "
            "split. A model "
            "can look their answers up, which flatters it. Remove the copies, or keep them together with "
            "groups= (--group).",
        )


def _would_differ_by_chance(source: Source) -> bool:
    """With only a few coarse features, different cases have equal rows, and that is no fault."""
    columns = [
        to_coded(column[np.arange(0, len(column), 1 + len(column) // 20_000)]).codes
        for column in source.feature_columns.values()
    ]
    if not columns:
        return True
    shares = [np.bincount(codes + 1) / len(codes) for codes in columns]
    # The chance that two rows agree, had the columns been independent.
    agreeing = math.prod([max(float(own @ own) - 1 / len(columns[0]), 1 / len(columns[0]) ** 2) for own in shares])
    is_fine_grained = max(map(len, shares)) > _FEWEST_VALUES_FOR_A_FINGERPRINT
    return bool(is_fine_grained and agreeing * len(source.dataset.sample) < 1e-4)


def time_order(study: Study, source: Source) -> Iterator[Check]:
    if study.layout.design == "rolling":
        return
    dates = {
        name: column for name, column in source.all_columns.items() if _holds_dates(column) and not _BIRTH.search(name)
    }
    times = {f"Column {quoted(name)} holds dates": to_coded(column).codes for name, column in dates.items()}
    if study.sample.time is not None:
        times = {"The rows have a time": study.sample.time}
    train, test = source.splits.train(0), source.splits.test(0)
    for seen, time in times.items():
        if time[train].max() > time[test].min() and len(np.unique(time)) > 2:
            remedy = (
                'Use cv="rolling" (--cv rolling).'
                if study.sample.time is not None
                else f"Pass time={quoted(next(iter(dates)))} (--time)."
            )
            yield Check(
                "time-order",
                f"{seen}, but the splits ignore their order, so models train on the future of the rows that they "
                f"predict. If the model is to predict later rows, its scores here are too high. {remedy}",
            )
            return


def _holds_dates(column: Column) -> bool:
    if isinstance(column, Coded):
        return is_text(column) and all(_DATE.fullmatch(level) for level in column.levels[:100])
    return column.dtype.kind == "M"
