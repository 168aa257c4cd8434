"""Decides what to do about dependent rows: act where the evidence is clear, and ask where it is not."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from heldout.arrays import Array, is_constant_within
from heldout.data.column_names import mark_of, names_a_time
from heldout.data.columns import to_coded
from heldout.data.resampling import PlanRecord
from heldout.data.sample import Sample
from heldout.data.table import Coded, Column
from heldout.dependence import subjects
from heldout.dependence.copies import find_copies, linked
from heldout.dependence.keys import Columns, Key, Origin, keys_of
from heldout.dependence.row_numbers import numbers_rows
from heldout.dependence.series import Series, find_series
from heldout.dependence.signals import Target
from heldout.dependence.subjects import Suspect
from heldout.errors import InputError
from heldout.words import capitalised, counted, joined

IF_INDEPENDENT = "If the rows are independent, pass independent=True (--independent)."
_TO_KEEP = "To keep such a column, pass independent=True (--independent)."
_COLUMNS_AT_EACH_END = 30  # of a wide table, where ids and dates stand


@dataclass(frozen=True)
class Dependence:
    """What was found, and is acted on.

    Attributes
    ----------
    groups
        By the subject, by copies, or by both.
    loose_copies
        Those that no group could hold together.
    is_ruled_out
        The user said that rows are independent.
    """

    subject: Key | None = None
    series: Series | None = None
    row_numbers: tuple[Key, ...] = ()
    groups: Coded | None = None
    loose_copies: Array | None = None
    findings: tuple[str, ...] = ()
    is_ruled_out: bool = False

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
            plan = replace(plan, grouped_by=self.subject.name or "index")
            bases.append(f"grouped by {self.subject.title}")
        if self.series is not None:
            plan = replace(plan, ordered_by=self.series.origin.name or "index")
            bases.append(f"ordered by {self.series.origin.title}")
        if bases:
            plan = replace(plan, description=f"{plan.description} ({joined(bases)})")
        if self.findings:
            plan = replace(plan, findings=plan.findings + self.findings, remedy=self.remedy)
        return plan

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
    """What there is to go by.

    Attributes
    ----------
    columns
        The features, and all other columns that have no role yet.
    is_rolled
        The plan trains on earlier rows only, in whatever order they have.
    segmenting
        The user reports by these, so takes them for categories.
    are_named
        An array's columns are not, and cannot be left out.
    opaque
        Features that have no columns.
    is_split
        The user has set the test rows apart, so copies cannot be moved.
    fits_models
        Or else the rows are only split, and there are no features to leave out.
    """

    columns: Columns
    target: Target
    groups: Coded | None = None
    has_time: bool = False
    is_rolled: bool = False
    not_features: Collection[Origin] = ()
    segmenting: Collection[str] = ()
    are_named: bool = True
    opaque: object = None
    is_split: bool = False
    fits_models: bool = True

    @cached_property
    def searched(self) -> Columns:
        """In the middle of a wide table, only columns with telling names."""
        searched = dict(self.columns)
        for origin in list(searched)[_COLUMNS_AT_EACH_END:-_COLUMNS_AT_EACH_END]:
            if not (self.are_named and (mark_of(origin.name) or names_a_time(origin.name))):
                del searched[origin]
        return searched

    @cached_property
    def keys(self) -> list[Key]:
        return keys_of(self.searched)


def find_dependence(clues: Clues) -> Dependence:
    """Given groups settle who the subjects are, and a given time settles the order.

    If the only feature counts up and the target rises with it, that is the model, and no leak.
    """
    subject, series = _subject_and_series(clues)
    features = [origin for origin in clues.columns if origin not in clues.not_features]
    target = clues.target if len(features) > 1 else None
    removable = [key for key in clues.keys if clues.are_named and key.origin in features]
    numbers = tuple(key for key in removable if numbers_rows(key, target))
    titles = [capitalised(key.title) for key in numbers if clues.fits_models]
    findings = [f"{title} only numbers the rows, so it is not a feature." for title in titles]
    key = groups = None
    if subject is not None:
        key, groups = subject.key, subject.key.groups
        findings.append(subject_finding(subject))
        if clues.has_time or clues.is_rolled:
            findings.append("Subjects recur in time, so the scores are for their later rows, and not for new subjects.")
    if series is not None:
        findings.append(f"{series.evidence}, so only the past is used for training.")
    dependence = Dependence(key, series, numbers, groups, findings=tuple(findings))
    # Copies may differ in a column that names each row.
    names = [key for key in clues.keys if not key.recurs and (key.is_text or key.is_numbering)]
    ids = {each.origin for each in (*numbers, *names[: len(features) - 1], key, series) if each}
    columns = [clues.columns[origin] for origin in features if origin not in ids]
    return _with_copies(dependence, clues, columns)


def _subject_and_series(clues: Clues) -> tuple[Suspect | None, Series | None]:
    subject = None
    if clues.groups is None:
        named = subjects.named_subjects(clues.keys)
        suspects = named + subjects.clusters_across(named, clues.keys)
        subject = chosen(suspects or subjects.indexed_subjects(clues.keys, clues.target))
    if clues.has_time:
        return subject, None
    groups = clues.groups if subject is None else subject.key.groups
    series = find_series(clues.searched, clues.keys, clues.target, groups)
    if clues.is_rolled:
        is_out_of_order = series and series.is_clear and (np.diff(series.time) < 0).any()
        return subject, series if is_out_of_order else None
    is_one_series = series and series.time.max() >= len(series.time) / 2  # about a row a time
    if series is None or not is_one_series:
        if groups is None:
            subject = chosen(_unnamed_subjects(clues))
        if series is None or groups or subject:  # a panel, whose subjects stay whole
            return subject, None
    if groups is None and series.is_clear:
        return subject, series
    advice = f"To train on the past only, pass {series.origin.passed_as('time', '--time')}."
    times = [origin for origin in clues.searched if names_a_time(origin.name)]
    if len(times) > 1 and series.origin in times:
        advice += " If several columns make up the time, pass them all, the largest unit first."
    risk = "After shuffling, a model could read a row's answer off its neighbours."
    raise InputError(f"{series.evidence}. {risk} {advice} {IF_INDEPENDENT}")


def _unnamed_subjects(clues: Clues) -> list[Suspect]:
    keys = [key for key in clues.keys if key.name not in clues.segmenting and not key.origin.is_index]
    laid_out = subjects.laid_out_subjects(keys, clues.searched, clues.target)
    if not clues.are_named:
        deciding = (each for each in laid_out if subjects.decides_target(each.key, clues.target))
        return [replace(suspect, is_clear=False) for suspect in deciding]
    return laid_out or subjects.named_identifiers(keys, is_clear=False)


def chosen(suspects: list[Suspect]) -> Suspect | None:
    """The subject to act on. Of nested ones, that is the widest. Anything less clear is a question."""
    clear = [suspect for suspect in suspects if suspect.is_clear]
    for suspect in clear:
        if all(other.key.lies_within(suspect.key) for other in clear):
            return suspect
    if not suspects:
        return None
    first, *others = sorted(clear or suspects, key=_plausibility, reverse=True)
    rivals = f" So may {joined(other.key.title for other in others[:3])}." if others else ""
    groups = first.key.origin.passed_as("groups", "--group")
    raise InputError(
        f"{capitalised(first.key.title)} may name subjects that have several rows each: "
        f"{first.reason}.{rivals} Taking a subject's rows for independent ones flatters a model "
        f"and narrows its intervals. To keep each subject whole, pass {groups}. {IF_INDEPENDENT}"
    )


def _plausibility(suspect: Suspect) -> tuple[int, ...]:
    key = suspect.key
    has_no_gaps = key.sizes.sum() == len(key.codes)
    return key.mark is not None, has_no_gaps, key.is_text or key.is_numbering, key.count


def subject_finding(subject: Suspect) -> str:
    return f"{capitalised(subject.key.title)} was taken for the subject, as {subject.reason}."


def _with_copies(known: Dependence, clues: Clues, features: list[Column]) -> Dependence:
    target = None if clues.target is None else clues.target.values
    kind = find_copies(features, target, clues.opaque)
    groups = known.groups or clues.groups
    if kind is None or (groups and is_constant_within(groups.codes, kind)):
        return known
    merged = to_coded(kind) if groups is None else linked(groups, kind)
    is_in_time_order = clues.has_time or clues.is_rolled or known.series
    if is_in_time_order or clues.is_split or (groups and 2 * len(merged.levels) < len(groups.levels)):
        return replace(known, loose_copies=kind)
    sizes = np.bincount(kind)
    together = "they" if groups is None else "the groups that share one"
    copied = counted(int(sizes[sizes > 1].sum()), "row")
    finding = f"{copied} have an exact copy, so {together} stay on one side of each split."
    return replace(known, groups=merged, findings=(*known.findings, finding))
