"""Finds the column that says which rows belong to one subject, by its name or by the table's layout."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from heldout.arrays import Array, is_constant_within
from heldout.data.column_names import names_a_kind, names_a_measure, names_a_time
from heldout.data.columns import are_whole
from heldout.data.labels import stated_positive
from heldout.data.table import Coded, Column
from heldout.dependence.keys import Columns, Key
from heldout.dependence.signals import STANDARD_ERRORS, Likeness, Signal, Target, measurements
from heldout.words import counted, joined

# With fewer values than these, a column is as likely a category.
_FEWEST_NAMED, _FEWEST_UNNAMED, _FEWEST_IDENTIFIERS = 5, 10, 12
_FEWEST_ROWS_A_VALUE, _MANY_ROWS_A_VALUE = 1.2, 15
_EVEN, _LOPSIDED, _UNEVEN = 0.2, 0.8, 1.2  # coefficients of variation of the subjects' sizes
_SLIGHT, _STRONG, _VERY_STRONG = 0.05, 0.4, 0.65  # correlations of the target within a subject
_FEWEST_DEPARTURES = 15  # the rows that would have broken a pattern by chance
_FIRST_ROWS = 2000


@dataclass(frozen=True)
class Suspect:
    """A column that may name subjects. heldout acts on a clear one, and asks about any other."""

    key: Key
    reason: str
    is_clear: bool


def named_subjects(keys: list[Key]) -> list[Suspect]:
    """Columns such as "patient_id", whose values recur."""
    suspects = []
    for key in (key for key in keys if key.recurs):
        reason = f"its name says so and its {counted(key.count, 'value')} recur"
        is_flag = key.count == 2 and stated_positive(key.levels, None) is not None
        if key.mark == "subject" and not is_flag and not key.names_resamples:
            are_words = key.is_text and not any(map(str.isdecimal, key.levels[0]))  # as "maths" is
            fewest = _FEWEST_IDENTIFIERS if are_words else _FEWEST_NAMED
            suspects.append(Suspect(key, reason, key.count >= fewest))
        elif key.mark == "likely subject" and key.count >= _FEWEST_IDENTIFIERS and not _is_a_size(key):
            suspects.append(Suspect(key, reason, is_clear=True))
    return suspects


def clusters_across(named: list[Suspect], keys: list[Key]) -> list[Suspect]:
    """A school, where pupils are numbered anew in each."""
    inner = next((suspect.key for suspect in named if _restarts(suspect.key)), None)
    if inner is None:
        return []
    reason = f"the numbers in {inner.title} recur from one of its values to the next"
    clusters = (key for key in keys if key.mark == "cluster" and key.count >= _FEWEST_UNNAMED)
    outer = (key for key in clusters if key.lies_in_runs and not inner.lies_within(key))
    return [Suspect(key, reason, is_clear=True) for key in outer]


def _restarts(key: Key) -> bool:
    """Numbers that start anew in each cluster have far more rows at their low end than at their high one."""
    low, _, high = np.array_split(key.sizes, 3)
    return not key.is_text and key.count >= _FEWEST_NAMED and low.mean() > 1.5 * high.mean()


def named_identifiers(keys: list[Key], *, is_clear: bool) -> list[Suspect]:
    """Columns such as "store_id", whose values recur."""
    identifiers = (key for key in keys if key.mark == "identifier" and key.count >= _FEWEST_IDENTIFIERS)
    recurring = (key for key in identifiers if key.sizes.mean() >= _FEWEST_ROWS_A_VALUE)
    return [Suspect(key, f"it is named as an id and its {key.count:,} values recur", is_clear) for key in recurring]


def _is_a_size(key: Key) -> bool:
    """As a household's number of members is: a few small numbers, of which some are far commoner."""
    are_small = not key.is_text and key.levels[-1] < 2 * _FEWEST_IDENTIFIERS
    return are_small and key.unevenness > _LOPSIDED


def indexed_subjects(keys: list[Key], target: Target) -> list[Suspect]:
    """An index names its rows, so one whose labels recur names subjects. But stacked frames each count from 0."""
    suspects = []
    for key in (key for key in keys if key.origin.is_index and key.count >= _FEWEST_NAMED):
        if key.sizes.mean() < _FEWEST_ROWS_A_VALUE or key.is_time:
            continue
        may_be_stacked = not key.is_text and key.levels[0] == 0 and not key.lies_in_runs
        if not may_be_stacked or _are_alike(key, target, _SLIGHT):
            reason = f"its {counted(key.count, 'label')} recur"
            suspects.append(Suspect(key, reason, is_clear=key.count >= _FEWEST_UNNAMED))
    return suspects


def laid_out_subjects(keys: list[Key], columns: Columns, target: Target) -> list[Suspect]:
    """Columns of any name that are laid out as the subjects of repeated measures are."""
    candidates = list(filter(_could_name_subjects, keys))
    if not candidates:
        return []
    occasions = [*keys, *_other_occasions(keys, columns)]
    measured = measurements(columns.values())
    suspects = (_by_layout(key, occasions, columns, target, measured) for key in candidates)
    return list(filter(None, suspects))


def _other_occasions(keys: list[Key], columns: Columns) -> Iterator[Key]:
    """Dates, times with fractions, and a year together with its month or week."""
    for origin, column in columns.items():
        if isinstance(column, Coded) or any(origin == key.origin for key in keys):
            continue
        if column.dtype.kind == "M":
            yield Key(origin, column.view(np.int64), is_time=True)
        elif names_a_time(origin.name):
            yield Key(origin, column)
    timed = [key for key in keys if key.is_time]
    for first, second in combinations(timed[:3], 2):
        origin = replace(first.origin, title=f"{first.title} with {second.title}")
        yield Key(origin, first.codes * len(first.codes) + second.codes)


def _could_name_subjects(key: Key) -> bool:
    """A few planned subjects have about equally many rows, and a few categories do not."""
    if key.is_time or names_a_measure(key.name) or (names_a_kind(key.name) and not key.mark):
        return False
    if _is_a_size(key) and not key.lies_in_runs:
        return False
    if key.count < _FEWEST_NAMED or key.sizes.mean() < 1.25 * _FEWEST_ROWS_A_VALUE:
        return False
    if key.count < _FEWEST_UNNAMED:
        return key.unevenness <= 2 * _EVEN
    return key.unevenness <= _UNEVEN or key.mark is not None or key.lies_in_runs


def _by_layout(
    key: Key, occasions: list[Key], columns: Columns, target: Target, measured: list[Signal]
) -> Suspect | None:
    """Each sign is rare in a table of independent rows. A few values need two signs, or a telling name."""
    signs = []
    if key.lies_in_runs and _are_runs_of_subjects(key, target):
        signs.append("the rows of each value follow each other")
    others = (origin for origin in columns if origin != key.origin)
    if target is not None and _is_attribute(key, target.values, is_target=True):
        signs.append("the target is constant within each value")
    elif attribute := next((each for each in others if _is_attribute(key, columns[each])), None):
        signs.append(f"{attribute.title} is constant within each value")
    if occasion := _occasion(key, occasions):
        signs.append(f"each value has one row for each value of {occasion.title}")
    are_mostly_single = np.median(key.sizes) == 1 and key.mark is None and occasion is None
    is_clear = len(signs) > 1 and key.count >= _FEWEST_UNNAMED and not are_mostly_single
    if not key.lies_in_runs and _lies_in_a_few_runs(key):
        signs.append("the rows of each value lie in a few runs")
    if key.holds_serial_codes:
        signs.append("its values are serial codes")
    if _rows_resemble(key, target, measured):
        signs.append("rows with one value resemble each other")
    is_telling = occasion or key.mark or key.holds_serial_codes
    if len(signs) == 1 and not is_telling and _is_a_category(key, target):
        return None
    is_long_panel = occasion and occasion.count >= 2 * _FEWEST_UNNAMED
    needed = 1 if key.count >= _FEWEST_UNNAMED or key.mark or is_long_panel else 2
    return Suspect(key, joined(signs), is_clear) if len(signs) >= needed else None


def _are_runs_of_subjects(key: Key, target: Target) -> bool:
    """A table that is just sorted by a name or a quantity has runs too, but uneven ones, of rows that are not alike."""
    looks_like_ids = key.is_text or key.is_numbering or key.unevenness <= _EVEN or (np.diff(key.codes) < 0).any()
    if looks_like_ids and key.unevenness < (1 if target is None else _LOPSIDED):
        return True
    is_many = key.count >= 2 * _FEWEST_UNNAMED or (looks_like_ids and key.unevenness < 1)
    return bool(is_many) and _are_alike(key, target, _SLIGHT)


def _is_a_category(key: Key, target: Target) -> bool:
    """Unless it has a few rows for each value, as if by plan, one sign counts only if the targets are alike too."""
    is_planned = key.unevenness <= 2 * _EVEN and key.sizes.mean() < _MANY_ROWS_A_VALUE
    return not is_planned and target is not None and not _are_alike(key, target, 2 * _SLIGHT, 2)


def _lies_in_a_few_runs(key: Key) -> bool:
    """As when all subjects are listed under one condition, and then again under the next."""
    looks_like_ids = (key.is_text or key.is_numbering) and key.unevenness <= 2 * _EVEN
    most_runs = min(3 * key.count, len(key.codes) / 3)
    return looks_like_ids and key.count >= _FEWEST_UNNAMED and key.n_runs <= most_runs


def _is_attribute(key: Key, column: Column, is_target: bool = False) -> bool:
    """Whether it is the subject's own, such as a diet or a birth weight.

    Another name for the key is not, and neither is what derives from it, such as bands or a logarithm.
    """
    values = column.codes if isinstance(column, Coded) else column
    for rows in (slice(_FIRST_ROWS), slice(None)):  # most columns are ruled out by their first rows
        numbers = np.nan_to_num(values[rows].astype(np.float64), nan=-np.inf)
        if not is_constant_within(numbers, key.codes[rows]):
            return False
    per_subject = np.empty(key.codes.max() + 1)
    per_subject[key.codes] = numbers
    kinds, kind = np.unique(per_subject[: key.count], return_inverse=True)
    shares = np.bincount(kind, key.sizes) / key.sizes.sum()
    if (key.sizes.sum() - key.count) * (1 - shares @ shares) < _FEWEST_DEPARTURES:
        return False
    steps = np.diff(kind)
    is_balanced = key.is_numbering and key.unevenness <= _EVEN / 4
    is_quantity = not key.is_text and not (is_balanced and is_target)
    is_derived = is_quantity and (np.count_nonzero(steps) <= len(kinds) or (steps < 0).all())
    is_other_name = len(kinds) > 0.9 * key.count and are_whole(kinds)
    return not is_derived and not is_other_name


def _occasion(key: Key, keys: list[Key]) -> Key | None:
    """A column such as the year, the age or the dose, which tells a subject's rows apart."""
    for other in keys:
        is_occasion = other.is_time or names_a_measure(other.name) or other.count < key.count
        if other is key or not is_occasion or other.count > 2 * key.sizes.max():
            continue
        clashes_by_chance = (key.sizes * (key.sizes - 1)).sum() / 2 / other.count
        if clashes_by_chance < _FEWEST_DEPARTURES or other.sizes.sum() < 0.9 * len(other.codes):
            continue
        cells = key.codes * len(key.codes) + other.codes
        if all(len(np.unique(rows)) == len(rows) for rows in (cells[:_FIRST_ROWS], cells)):
            return other
    return None


def _rows_resemble(key: Key, target: Target, measured: list[Signal]) -> bool:
    """Any useful category makes its rows alike, so this counts only where the values look like subjects too."""
    signals = [target] if target else measured
    has_many = key.count >= 2 * _FEWEST_UNNAMED
    if key.mark is not None:
        least = _SLIGHT
    elif key.unevenness <= _EVEN / 4 and key.count >= _FEWEST_IDENTIFIERS:
        least, signals = 2 * _SLIGHT, [target, *measured] if target else measured
    elif has_many and not key.is_text and key.unevenness <= _UNEVEN / 2:
        least = 3 * _SLIGHT
    elif has_many and (not key.is_text or key.sizes.mean() <= key.count / 2):
        may_be_places = key.is_text and key.unevenness > _UNEVEN / 2  # whose rows are alike too
        least = _VERY_STRONG if may_be_places else _STRONG
    else:
        return False
    return any(_are_alike(key, signal, least) for signal in signals)


def decides_target(key: Key, target: Target) -> bool:
    """Whether knowing the value tells much of the target, and not as a quantity would."""
    return key.count >= _FEWEST_UNNAMED and _are_alike(key, target, _STRONG)


def _are_alike(key: Key, signal: Target, least: float, errors: float = STANDARD_ERRORS) -> bool:
    """Rows with one value, beyond rows with neighbouring values, which a quantity makes alike too."""
    if signal is None:
        return False
    first, second = key.some_rows[:-1], key.some_rows[1:]
    together = key.codes[first] == key.codes[second]
    likeness = signal.likeness(first[together], second[together])
    if not (key.is_text or key.mark or key.origin.is_index):
        beside = signal.likeness(*_across_neighbours(key)).correlation
        likeness = Likeness(likeness.correlation - max(beside, 0), likeness.n_pairs // 2)
    return likeness.exceeds(least, errors)


def _across_neighbours(key: Key) -> tuple[Array, Array]:
    """Pairs each row with one of the next value's."""
    _, value, sizes = np.unique(key.codes[key.some_rows], return_inverse=True, return_counts=True)
    following = value[: len(value) - sizes[-1]] + 1
    partner = np.cumsum(sizes)[following - 1] + np.arange(len(following)) % sizes[following]
    return key.some_rows[: len(following)], key.some_rows[partner]
