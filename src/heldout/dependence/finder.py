"""Decides what to do about dependent rows: act where the evidence is clear, and ask where it is not."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from heldout.arrays import Array, is_constant_within
from heldout.data.columns import to_coded
from heldout.data.resampling import PlanRecord
from heldout.data.sample import Sample
from heldout.data.table import Coded, Column
from heldout.dependence import subjects
from heldout.dependence.copies import find_copies, linked
from heldout.dependence.keys import Key, Origin
from heldout.dependence.names import mark_of, names_a_time
from heldout.dependence.row_numbers import numbers_rows
from heldout.dependence.series import Series, find_series
from heldout.dependence.signals import Signal
from heldout.dependence.subjects import Suspect
from heldout.errors import InputError
from heldout.words import capitalised, counted, joined

IF_INDEPENDENT = "If the rows are independent, pass independent=True (--independent)."
_TO_KEEP = "To keep such a column, pass independent=True (--independent)."
_COLUMNS_AT_EACH_END = 30  # of a wide table, where ids and dates stand


@dataclass(frozen=True)
class Dependence:
    """What was found, and is acted on."""

    subject: Key | None = None
    series: Series | None = None
    row_numbers: tuple[Key, ...] = ()
    groups: Coded | None = None  # by the subject, by copies, or by both
    loose_copies: Array | None = None  # those that no group could hold together
    findings: tuple[str, ...] = ()
    is_ruled_out: bool = False  # the user said that rows are independent

    def applied_to(self, sample: Sample) -> Sample:
        time = sample.time if self.series is None else self.series.time
        return replace(sample, groups=self.groups or sample.groups, time=time)

    @property
    def remedy(self) -> str:
        """How to undo what was done."""
        has_dependent_rows = self.groups or self.subject or self.series
        is_only_numbers = len(self.findings) == len(self.row_numbers) and not has_dependent_rows
        return _TO_KEEP if is_only_numbers else IF_INDEPENDENT

    @property
    def sentences(self) -> list[str]:
        return [*self.findings, self.remedy] if self.findings else []

    def in_plan(self, plan: PlanRecord) -> PlanRecord:
        """The plan, with what was done unasked."""
        bases = []
        if self.subject is not None:
            plan = replace(plan, grouped_by=self.subject.origin.name or "index")
            bases.append(f"grouped by {self.subject.origin.title}")
        if self.series is not None:
            plan = replace(plan, ordered_by=self.series.origin.name or "index")
            bases.append(f"ordered by {self.series.origin.title}")
        if bases:
            plan = replace(plan, description=f"{plan.description} ({joined(bases)})")
        return replace(plan, findings=plan.findings + self.findings, remedy=self.remedy) if self.findings else plan

    @contextmanager
    def explained(self) -> Iterator[None]:
        """An error about groups or columns would puzzle a user who passed none."""
        try:
            yield
        except InputError as error:
            error.args = (" ".join([str(error), *self.sentences]),)
            raise


@dataclass(frozen=True, eq=False)
class Clues:
    """What there is to go by. `columns` are the features and all others that have no part yet."""

    columns: Mapping[Origin, Column]
    target: Signal | None
    groups: Coded | None = None
    has_time: bool = False
    is_rolled: bool = False  # the plan trains on earlier rows only, in whatever order they have
    not_features: Collection[Origin] = field(default_factory=set)
    segmenting: Collection[str] = ()  # the user reports by these, so takes them for categories
    are_named: bool = True  # an array's columns are not, and cannot be left out
    opaque: object = None  # features that have no columns
    fits_models: bool = True  # or else the rows are only split, and there are no features to leave out

    @cached_property
    def searched(self) -> dict[Origin, Column]:
        ends = range(_COLUMNS_AT_EACH_END, len(self.columns) - _COLUMNS_AT_EACH_END)
        return {
            origin: column
            for position, (origin, column) in enumerate(self.columns.items())
            if position not in ends or (self.are_named and (mark_of(origin.name) or names_a_time(origin.name)))
        }

    @cached_property
    def keys(self) -> list[Key]:
        return [key for origin, column in self.searched.items() if (key := Key.of(origin, column))]


def find_dependence(clues: Clues) -> Dependence:
    """Given groups settle who the subjects are, and a given time settles the order."""
    subject, series = _subject_and_series(clues)
    features = [origin for origin in clues.columns if origin not in clues.not_features]
    # If the only feature counts up and the target rises with it, that is the model, and no leak.
    target = clues.target if len(features) > 1 else None
    numbers = [key for key in clues.keys if clues.are_named and key.origin in features and numbers_rows(key, target)]
    findings = [f"{capitalised(key.origin.title)} only numbers the rows, so it is not a feature." for key in numbers]
    findings = findings if clues.fits_models else []
    if subject is not None:
        findings.append(subject_finding(subject))
        if clues.has_time or clues.is_rolled:
            findings.append("Subjects recur in time, so the scores are for their later rows, and not for new subjects.")
    if series is not None:
        findings.append(f"{series.evidence}, so only the past is used for training.")
    key = None if subject is None else subject.key
    found = Dependence(key, series, tuple(numbers), None if key is None else key.groups, findings=tuple(findings))
    # Copies may differ in a column that names each row.
    names = [one for one in clues.keys if not one.recurs and (one.is_text or one.is_numbering)]
    ids = {one.origin for one in (*numbers, *names[: len(features) - 1], key, series) if one is not None}
    columns = [clues.columns[origin] for origin in features if origin not in ids]
    return _with_copies(found, clues, columns)


def _subject_and_series(clues: Clues) -> tuple[Suspect | None, Series | None]:
    subject = None
    if clues.groups is None:
        named = subjects.named_subjects(clues.keys)
        suspects = named + subjects.clusters_across(named, clues.keys)
        subject = chosen(suspects or subjects.indexed_subjects(clues.keys, clues.target))
    if clues.has_time:
        return subject, None
    groups = clues.groups if subject is None else subject.key.groups
    series = find_series(clues.searched, clues.keys, clues.target, None if groups is None else groups.codes)
    if clues.is_rolled:
        is_out_of_order = series is not None and series.is_clear and (np.diff(series.time) < 0).any()
        return subject, series if is_out_of_order else None
    is_one_series = series is not None and series.has_a_row_a_time
    if groups is None and not is_one_series:
        subject = chosen(_unnamed_subjects(clues))
        groups = None if subject is None else subject.key.groups
    if series is None or (groups is not None and not is_one_series):  # a panel, whose subjects stay whole
        return subject, None
    if groups is not None or not series.is_clear:
        parts = [origin for origin in clues.searched if names_a_time(origin.name)]
        may_be_a_part = len(parts) > 1 and series.origin in parts
        several = (
            " If several columns make up the time, pass them all, the largest unit first." if may_be_a_part else ""
        )
        raise InputError(
            f"{series.evidence}. After shuffling, a model could read a row's answer off its neighbours. "
            f"To train on the past only, pass {series.origin.passed_as('time', '--time')}.{several} {IF_INDEPENDENT}"
        )
    return subject, series


def _unnamed_subjects(clues: Clues) -> list[Suspect]:
    keys = [key for key in clues.keys if key.origin.name not in clues.segmenting and not key.origin.is_index]
    laid_out = subjects.laid_out_subjects(keys, clues.searched, clues.target)
    if not clues.are_named:
        return [replace(one, is_clear=False) for one in laid_out if subjects.decides_target(one.key, clues.target)]
    return laid_out or subjects.named_identifiers(keys, is_clear=False)


def chosen(suspects: Sequence[Suspect]) -> Suspect | None:
    """The subject to act on. Of nested ones, that is the widest. Anything less clear is a question."""
    clear = [suspect for suspect in suspects if suspect.is_clear]
    for suspect in clear:
        if all(other.key.lies_within(suspect.key) for other in clear):
            return suspect
    if not suspects:
        return None
    first, *others = sorted(clear or suspects, key=lambda suspect: _plausibility(suspect.key), reverse=True)
    rivals = f" So may {joined(other.key.origin.title for other in others[:3])}." if others else ""
    raise InputError(
        f"{capitalised(first.key.origin.title)} may name subjects that have several rows each: {first.reason}.{rivals} "
        "Taking a subject's rows for independent ones flatters a model and narrows its intervals. "
        f"To keep each subject whole, pass {first.key.origin.passed_as('groups', '--group')}. {IF_INDEPENDENT}"
    )


def _plausibility(key: Key) -> tuple[bool, bool, bool, int]:
    has_no_gaps = bool(key.sizes.sum() == len(key.codes))
    return key.mark is not None, has_no_gaps, key.is_text or key.is_numbering, key.count


def subject_finding(subject: Suspect) -> str:
    return f"{capitalised(subject.key.origin.title)} was taken for the subject, as {subject.reason}."


def _with_copies(found: Dependence, clues: Clues, features: list[Column]) -> Dependence:
    kind = find_copies(features, None if clues.target is None else clues.target.values, clues.opaque)
    groups = found.groups or clues.groups
    if kind is None or (groups is not None and is_constant_within(groups.codes, kind)):
        return found
    merged = to_coded(kind) if groups is None else linked(groups, kind)
    is_in_time_order = clues.has_time or clues.is_rolled or found.series is not None
    if is_in_time_order or (groups is not None and 2 * len(merged.levels) < len(groups.levels)):
        return replace(found, loose_copies=kind)
    sizes = np.bincount(kind)
    together = "they" if groups is None else "the groups that share one"
    copied = counted(int(sizes[sizes > 1].sum()), "row")
    finding = f"{copied} have an exact copy, so {together} stay on one side of each split."
    return replace(found, groups=merged, findings=(*found.findings, finding))
