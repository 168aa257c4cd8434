"""The rows under evaluation: their truth, weights, groups, segments and time."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from heldout.arrays import Array, pick, product, renumber
from heldout.data.arguments import COUNT, Arguments
from heldout.data.columns import is_text, to_coded, to_numbers
from heldout.data.dates import depends_on_order, parse_dates
from heldout.data.items import Keys, LongTable
from heldout.data.quantile_segments import MOST_SEGMENTS_OF_NUMBERS, quartiles, would_be_cut
from heldout.data.table import Coded, Role
from heldout.data.task import Coding, Task
from heldout.errors import InputError, NoRowsError
from heldout.hints import PerRow
from heldout.words import quoted

EMPTY_SEGMENT = "(empty)"
_MOST_ROWS = 2**53  # floats hold each whole number up to here


@dataclass(frozen=True)
class Sample:
    """Everything known of each row apart from its features.

    Attributes
    ----------
    truth
        As the task coded it.
    time
        Each row's position among the distinct times.
    source_rows
        Row numbers in the user's table, if some rows were dropped.
    segmented_by
        The name of the segments' column, if it is one.
    count
        How many rows each is written for.
    items
        Each row's item or query, if the user named them.
    """

    task: Task
    truth: Array
    weight: Array | None = None
    groups: Coded | None = None
    segments: Coded | None = None
    time: Array | None = None
    source_rows: Array | None = None
    segmented_by: str | None = None
    count: Array | None = None
    items: Coded | None = None

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def n_rows(self) -> int:
        """With their copies."""
        return len(self) if self.count is None else int(self.count.sum())

    @property
    def weight_of_copies(self) -> Array | None:
        """That of all a row's copies together."""
        return product(self.weight, self.count)

    def __getitem__(self, rows: Array) -> "Sample":
        """The sample of these rows."""
        groups = None if self.groups is None else to_coded(self.groups[rows])
        segments = None if self.segments is None else to_coded(self.segments[rows])
        weight, time = pick(self.weight, rows), pick(self.time, rows)
        source_rows = rows if self.source_rows is None else self.source_rows[rows]
        by, count, items = self.segmented_by, pick(self.count, rows), pick(self.items, rows)
        return Sample(self.task, self.truth[rows], weight, groups, segments, time, source_rows, by, count, items)


@dataclass(frozen=True)
class RowOptions:
    """The optional per-row arguments, as a user passed them."""

    sample_weight: PerRow | None = None
    groups: PerRow | None = None
    by: PerRow | None = None
    time: PerRow | None = None
    folds: PerRow | None = None
    count: PerRow | None = None
    model: PerRow | None = None
    item: PerRow | None = None
    run: PerRow | None = None
    query: PerRow | None = None

    @property
    def is_long(self) -> bool:
        """Whether several rows may stand for one item or query."""
        return any(key is not None for key in (self.model, self.item, self.run, self.query))


class SampleArguments:
    """Declares the optional per-row arguments, and builds the Sample once they are loaded."""

    def __init__(self, arguments: Arguments, options: RowOptions) -> None:
        self._arguments = arguments
        weights = options.sample_weight
        if weights is None and arguments.table is not None and (weights := arguments.table.weights):
            arguments.notes.append("The rows have the weights that their file gives them.")
        arguments.add("sample_weight", weights, "number")
        arguments.add(COUNT, options.count, "number")
        self._groups = self._declare("groups", options.groups, "key")
        self._times = self._declare("time", options.time, "time")
        self._by = self._declare("by", options.by, "key")
        self._folds = self._declare("folds", options.folds, "key")
        self._keys = {name: self._declare(name, getattr(options, name), "key") for name in Keys._fields}

    def _declare(self, argument: str, given: object, role: Role) -> list[str]:
        """The argument that stands for each column. Only a segment may be empty."""
        names = self._arguments.listed_columns(given)
        listed = {f"{argument}[{at}]": name for at, name in enumerate(names)}
        columns = listed if names else {argument: given}
        for name, values in columns.items():
            self._arguments.add(name, values, role, may_be_empty=argument == "by")
        return [] if given is None else list(columns)

    def sample(self, task: Task, truth: Array) -> Sample:
        arguments, weight = self._arguments, self.weight()
        if weight is not None and weight.max() == 0:
            raise InputError(f"{arguments.title('sample_weight')} is 0 in every row, so no row would count.")
        if weight is not None and weight.min() == weight.max():
            weight = None
        by = arguments.own_name(self._by[0]) if len(self._by) == 1 else None
        segments = self._crossed(self._by, self._segments_of)
        return Sample(task, truth, weight, self.groups(), segments, self.time(), arguments.kept, by, self.count())

    def weight(self) -> Array | None:
        arguments = self._arguments
        if "sample_weight" not in arguments:
            return None
        weight = arguments.numbers("sample_weight").astype(np.float64, copy=False)
        if weight.min() < 0:
            title, rows = arguments.title("sample_weight"), arguments.where(weight < 0)
            raise InputError(f"{title} is negative in {rows}. Weights must be 0 or more.")
        return weight

    def count(self) -> Array | None:
        """None if every row stands for itself."""
        arguments = self._arguments
        if COUNT not in arguments:
            return None
        count, title = arguments.numbers(COUNT).astype(np.float64, copy=False), arguments.title(COUNT)
        if (is_wrong := (count < 0) | (count != np.floor(count))).any():
            raise InputError(
                f"{title} is negative or not whole in {arguments.where(is_wrong, COUNT)}. A count is a number of rows. "
                "To say how much a row matters, use sample_weight= (--weight)."
            )
        if count.sum() > _MOST_ROWS:
            raise InputError(f"{title} counts {count.sum():.3g} rows, which is more than can be counted exactly.")
        return None if (count == 1).all() else count

    def drop_uncounted(self) -> None:
        """A row with the count 0 is no row, so its labels are no classes."""
        if (count := self.count()) is not None and not count.all():
            if not count.any():
                raise NoRowsError(f"{self._arguments.title(COUNT)} is 0 in every row, so there are no rows to score.")
            self._arguments.keep(np.flatnonzero(count))

    def time(self) -> Array | None:
        """Of several columns, such as a year and a month, the first counts most."""
        ranks = None
        for argument in self._times:
            time, title = self._arguments[argument], self._arguments.title(argument)
            if isinstance(time, Coded):
                time = _dates(time, title) if is_text(time) else to_numbers(time, title)
            rank = np.unique_inverse(time)[1]
            ranks = rank if ranks is None else np.unique_inverse(ranks * len(rank) + rank)[1]
        return ranks

    def groups(self) -> Coded | None:
        return self._crossed(self._groups)

    def folds(self) -> Coded | None:
        return self._crossed(self._folds)

    def keys(self) -> Keys:
        model, item, run, query = self._keys.values()
        if query and len(item) == 1 and isinstance(documents := self._arguments[item[0]], Coded):
            return Keys(self._crossed(model), documents, self._crossed(run), self._crossed(query))  # too many to sort
        return Keys(*map(self._crossed, self._keys.values()))

    def segments(self) -> Coded | None:
        """One for each value, as the quantiles of a partition are not those of the whole."""
        return self._crossed(self._by)

    def _levels_of(self, argument: str) -> Coded:
        return to_coded(self._arguments[argument])

    def _segments_of(self, argument: str) -> Coded:
        arguments, coded = self._arguments, self._levels_of(argument)
        name, column = arguments.own_name(argument), arguments[argument]
        is_the_group = name is not None and name in map(arguments.own_name, self._groups)
        if len(coded.levels) <= MOST_SEGMENTS_OF_NUMBERS or is_the_group:
            return coded
        if is_text(column) and arguments.table is not None and (own := arguments.column_names.get(argument)):
            try:  # a file's keys stay text unless all are whole numbers
                column = pick(arguments.table.read({own: "feature"})[own], arguments.kept)
            except InputError:  # a stray word among amounts is a question, and among codes one more code
                if would_be_cut(coded.levels, own):
                    raise
        if (cut := quartiles(column, name or "")) is None:
            return coded
        arguments.notes.append(
            f"{arguments.title(argument)} has {len(coded.levels):,} different numbers, so its segments "
            "are quartiles. For a segment of each number, pass it as text (--as-text COL)."
        )
        return cut

    def _crossed(self, keys: list[str], code: Callable[[str], Coded] | None = None) -> Coded | None:
        """One level for each combination that occurs."""
        columns = [_with_empty_level((code or self._levels_of)(argument)) for argument in keys]
        if len(columns) < 2:
            return columns[0] if columns else None
        crossed, labels = np.zeros(len(columns[0]), dtype=np.intp), [""]
        for argument, column in zip(keys, columns, strict=True):
            size, name = len(column.levels), self._arguments.own_name(argument)
            pairs, crossed = renumber(crossed * size + column.codes, len(labels) * size)
            labels = [f"{labels[at // size]}, {name}={column.levels[at % size]}" for at in pairs]
        return Coded(crossed, tuple(label.removeprefix(", ") for label in labels))


def _with_empty_level(column: Coded) -> Coded:
    if column.codes.min() >= 0:
        return column
    codes = np.where(column.codes < 0, len(column.levels), column.codes)
    return Coded(codes, (*column.levels, EMPTY_SEGMENT))


def _dates(column: Coded, title: str) -> Array:
    texts = list(map(str, column.levels))
    with suppress(ValueError):
        return np.array(texts, "datetime64[us]")[column.codes]
    dates = parse_dates(texts, "dmy", "all")
    if np.isnat(dates).any() or any(map(depends_on_order, texts)):
        raise InputError(
            f"{title} holds text such as {quoted(texts[0])}, whose order in time is unclear. "
            "Convert it to dates or numbers."
        )
    return dates[column.codes]


def folded_sample(sample: Sample, table: LongTable, rows: Array, coding: Coding) -> Sample:
    """With a row for each unit, which must have one group, segment and weight. Samples that stay form a group."""
    keys = {"groups= (--group)": sample.groups, "by= (--by)": sample.segments}
    facts = {name: key.codes for name, key in keys.items() if key is not None}
    for name, values in (facts | {"sample_weight= (--weight)": sample.weight, "count=": sample.count}).items():
        table.require_one_each(name, values)
    sample = replace(replace(sample, items=table.unit)[rows], task=coding.task, truth=coding.truth)
    if len(sample) == table.n_units:
        return sample
    n_samples = table.counts[0]
    share = None if n_samples.min() == n_samples.max() else 1 / np.repeat(n_samples, n_samples)
    groups = sample.items if sample.groups is None else sample.groups
    return replace(sample, groups=groups, weight=product(sample.weight, share))
