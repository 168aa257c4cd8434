"""Dependence among predictions that were made elsewhere. Only columns with telling names are read."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from heldout.arrays import Array, is_constant_within, pick
from heldout.check import Check
from heldout.data.column_names import mark_of, names_a_row
from heldout.data.columns import to_coded
from heldout.data.predictions import Predictions
from heldout.data.resampling import HOLDOUT, KFOLD, Resampling
from heldout.data.sample import Sample
from heldout.data.table import Table
from heldout.dependence import subjects
from heldout.dependence.columns import index_columns, table_columns
from heldout.dependence.finder import IF_INDEPENDENT, Dependence, chosen, subject_finding
from heldout.dependence.keys import Columns, Key, keys_of
from heldout.dependence.signals import Target, target_of
from heldout.dependence.subjects import Suspect
from heldout.errors import InputError
from heldout.words import counted, name_words

_MOST_ROWS_READ_UNSEEN, _FIRST_ROWS = 200_000, 20_000
_REPEAT = re.compile(r"rep(?:eat)?[\W_]*(\d+)", re.IGNORECASE)
_REPEAT_WORDS = {"rep", "repeat", "repetition"}


def with_dependence(
    predictions: Predictions, table: Table | None, used: Collection[str], indexed: dict[str, object]
) -> Predictions:
    """`used` names the columns that have a role already, and `indexed` holds what may have a pandas index."""
    sample, has_folds = predictions.sample, predictions.resampling.fold is not None
    if sample.groups is not None:
        return predictions
    columns = index_columns(indexed, sample.source_rows)
    if table is not None:
        names = telling_names(table, used)
        if not has_folds and len(sample) > _MOST_ROWS_READ_UNSEEN:
            names = [name for name in names if _may_recur(table, name)]
        columns |= table_columns(table, names, sample.source_rows)
    keys = _recurring_keys(columns)
    row_keys = (key for key in keys if names_a_row(key.name))
    if row := next((key for key in row_keys if is_constant_within(sample.truth, key.codes)), None):
        if has_folds and sample.count is None:
            return _as_repeats(predictions, row, keys, table)
        if table is not None:
            _require_one_model(row, table, used, sample)
    repeats = set(_repeats_by_name(predictions.resampling)) - {None}
    if len(repeats) > 1 and all(key.names_resamples for key in keys):
        raise InputError(
            "The folds are named as those of repeated cross-validation, so each row is predicted several times, but "
            f"no column says which row a prediction is for. Pass that as groups= (--group). {IF_INDEPENDENT}"
        )
    return _grouped(predictions, keys)


def _recurring_keys(columns: Columns) -> list[Key]:
    return [key for key in keys_of(columns) if key.recurs]


def telling_names(table: Table, used: Collection[str]) -> list[str]:
    names = (name for name in table.names if name not in used)
    return [name for name in names if mark_of(name) not in (None, "cluster") or names_a_row(name)]


def _may_recur(table: Table, name: str) -> bool:
    """Many ids take longer to read than all else. A subject may recur late, so only other ids go by the first rows."""
    names_subjects = mark_of(name) in ("subject", "likely subject") and name_words(name) != ["id"]
    return table.may_recur(name, None if names_subjects else _FIRST_ROWS)


def _named_subject(keys: list[Key], target: Target) -> Suspect | None:
    """Nothing is fitted, so groups only widen intervals, and any id that recurs is reason enough."""
    reason = "it names the rows, and they recur"
    rows = [Suspect(key, reason, is_clear=True) for key in keys if names_a_row(key.name)]
    suspects = subjects.named_subjects(keys) or subjects.indexed_subjects(keys, target) or rows
    return chosen(suspects or subjects.named_identifiers(keys, is_clear=True))


def _grouped(predictions: Predictions, keys: list[Key]) -> Predictions:
    sample, resampling = predictions.sample, predictions.resampling
    if (subject := _named_subject(keys, target_of(sample))) is None:
        return predictions
    key = subject.key
    plan = Dependence(key, findings=(subject_finding(subject),)).in_plan(resampling.plan)
    provenance = replace(predictions.provenance, checks=tuple(_split_subjects(key, resampling)))
    sample, resampling = replace(sample, groups=key.groups), replace(resampling, plan=plan)
    return Predictions(sample, resampling, predictions.outputs, provenance)


def _split_subjects(subject: Key, resampling: Resampling) -> Iterator[Check]:
    if resampling.fold is None or resampling.design.draws_test_rows:
        return
    first_repeat = resampling.repeat_of_fold[resampling.fold] == 0
    group = pick(subject.codes, resampling.row)
    if not is_constant_within(resampling.fold[first_repeat], group[first_repeat]):
        yield Check(
            "group-leak",
            f"The given folds split the subjects of {subject.title}, so each model was tested on subjects that "
            "it had seen, and its scores are too good for new ones. Cross-validate with whole subjects in each fold.",
        )


def _require_one_model(row: Key, table: Table, used: Collection[str], sample: Sample) -> None:
    """Even without folds=, the columns in which R names its resamples show whether a row recurs within one."""
    names = [name for name in table.names if name in ("Resample", "id", "id2") and name not in used]
    columns = table_columns(table, names, sample.source_rows)
    resamples = [key.codes for key in _recurring_keys(columns) if key.names_resamples]
    segments = [] if sample.segments is None else [sample.segments.codes]
    if resamples and np.unique([row.codes, *resamples, *segments], axis=1).shape[1] < len(row.codes):
        raise _several_models(row)


def _several_models(row: Key) -> InputError:
    return InputError(
        f"Some rows of {row.title} are predicted more than once in a fold, perhaps by several "
        "models or settings. Keep one model's predictions, or give each model a column of its own."
    )


def _repeats_by_name(resampling: Resampling) -> list[str | None]:
    """The repeat that each fold's name tells."""
    matches = (_REPEAT.search(str(name)) for name in resampling.fold_names or ())
    return [match[1] if match else None for match in matches]


def _as_repeats(predictions: Predictions, row: Key, keys: list[Key], table: Table | None) -> Predictions:
    """Repeated cross-validation or resampling: each row counts once, however often it was predicted."""
    resampling, sample = predictions.resampling, predictions.sample
    assert resampling.fold is not None and resampling.fold_names is not None
    first = np.unique(row.codes, return_index=True)[1]
    ways = _ways_to_repeat(resampling, table, sample.source_rows)
    repeat = next((way for way in ways if _holds_each_once(way, row)), None)
    design = HOLDOUT if repeat is None else KFOLD
    repeat = resampling.fold if repeat is None else repeat
    if len(np.unique(repeat * len(first) + row.codes)) < len(repeat):
        raise _several_models(row)
    fits, fold = np.unique(repeat * resampling.n_folds + resampling.fold, return_inverse=True)
    repeat_of_fold, given_fold = np.divmod(fits, resampling.n_folds)
    names = tuple(resampling.fold_names[at] for at in given_fold)
    finding = f"By {row.title}, the {len(fold):,} predictions are for {counted(len(first), 'row')}."
    description = f"{len(fits):,} given folds in {counted(int(repeat_of_fold[-1]) + 1, 'repeat')}"
    plan = replace(resampling.plan, options={"n_splits": len(fits)}, description=description)
    plan = Dependence(findings=(finding,)).in_plan(plan)
    train_sizes = len(first) - np.bincount(fold)
    repeated = Resampling(design, row.codes, fold, repeat_of_fold, train_sizes, names, plan)
    # A column that differs between a row's predictions is about the resampling.
    of_rows: Columns = {key.origin: key.coded[first] for key in keys if row.lies_within(key)}
    once_each = replace(predictions, sample=sample[first], resampling=repeated)
    return _grouped(once_each, _recurring_keys(of_rows))


def _ways_to_repeat(resampling: Resampling, table: Table | None, kept: Array | None) -> Iterator[Array]:
    """Each prediction's repeat, by the folds' names or by a column of its own."""
    by_name = _repeats_by_name(resampling)
    if None not in by_name:
        yield np.unique(np.array(by_name), return_inverse=True)[1][resampling.fold]
    if table is not None:  # tidymodels keeps the repeat under "id"
        names = [name for name in table.names if name == "id" or _REPEAT_WORDS & set(name_words(name))]
        for column in table_columns(table, names, kept).values():
            yield to_coded(column).codes.astype(np.intp)


def _holds_each_once(repeat: Array, row: Key) -> bool:
    cells = repeat * (row.codes.max() + 1) + row.codes
    return bool(repeat.min() >= 0 and np.array_equal(np.sort(cells), np.arange(len(cells))))


def subject_of_partitions(first: Table, used: Collection[str]) -> Suspect | None:
    """Going by the first partition. A subject's name is enough, as its other rows may lie in other partitions."""
    telling = telling_names(first, used)
    of_subjects = {name for name in telling if mark_of(name) == "subject" and name_words(name) != ["id"]}
    names = [name for name in telling if name in of_subjects or first.may_recur(name, _FIRST_ROWS)]
    keys = keys_of(table_columns(first, names, None))
    named = [key for key in keys if key.name in of_subjects]
    if len(named) == 1 and not named[0].recurs:
        return Suspect(named[0], "its name says so", is_clear=True)
    subject = _named_subject([key for key in keys if key.recurs], None)
    return subject and replace(subject, reason="its name says so and its values recur")
