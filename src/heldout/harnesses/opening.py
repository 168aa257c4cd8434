"""Opens the files of several models as one long table, whether they are tables or a harness's logs."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path

from heldout.data.stacked import StackedTable
from heldout.data.table import Table
from heldout.errors import InputError
from heldout.files.options import ReadOptions
from heldout.files.storage import Stored
from heldout.harnesses import inspect_ai, lm_eval
from heldout.harnesses.log import Log
from heldout.hints import FilePath
from heldout.threads import claim_polars
from heldout.words import counted, listing, quoted

_CHARACTERS_LOOKED_AT = 2**20


def open_results(path: FilePath, options: ReadOptions | None = None) -> Table:
    """A harness's log, or else any table."""
    from heldout.files.formats import open_source
    from heldout.files.table import FileTable

    options = options or ReadOptions()
    stored = Stored(path, options.encoding)
    inspect_ai.refuse_packed_log(stored)
    if stored.bytes_at(0, 64).lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith((b"{", b"[")):
        with stored.text() as stream:
            start = stream.read(_CHARACTERS_LOOKED_AT)
        lm_eval.refuse_results(stored, start)
        if inspect_ai.is_inspect_log(start):
            return inspect_ai.read_log(stored)
        if lm_eval.is_sample_file(start):
            return lm_eval.read_samples(stored)
    claim_polars()
    return FileTable(open_source(stored, options), options)


def file_names(paths: Sequence[FilePath]) -> list[str]:
    """The shortest that tell the files apart."""
    whole = [os.fspath(path) for path in paths]
    stems = [Path(path).stem for path in whole]
    for names in ([stem.split(".")[0] for stem in stems], stems, whole):
        if len(set(names)) == len(paths):
            return names
    raise InputError("The same file is given twice.")


def one_table(tables: Sequence[Table], models: Sequence[str] | None = None) -> Table:
    """Each table is a model, named by `models` or else by its file. The tasks of one run of a harness are one model."""
    logs = [table for table in tables if isinstance(table, Log)]
    if models is None and len(logs) == len(tables):
        if _are_tasks_of_models(logs):
            for log in logs:
                log.name_items_by_task()
            return StackedTable(logs, [str(log.model) for log in logs])
        models = _log_names(logs)
    if models is None and len(tables) == 1:
        return tables[0]
    stacked = StackedTable(tables, models or file_names([next(iter(table.paths), "-") for table in tables]))
    stacked.notes = [*stacked.notes, *_differences_of_questions(logs)]
    return stacked


def one_model(tables: Sequence[Table]) -> Table:
    """The parts of one model's table, or its logs of several tasks."""
    logs = [table for table in tables if isinstance(table, Log)]
    if len(models := dict.fromkeys(log.model for log in logs)) > 1:
        raise InputError(f"{logs[0].title} and those with it must be of one model, not of {listing(models)}.")
    for log in logs if _are_tasks_of_models(logs) else ():
        log.name_items_by_task()
    return StackedTable(tables)


def _log_names(logs: Sequence[Log]) -> list[str] | None:
    for names in ([log.model for log in logs], [log.task for log in logs]):
        if all(names) and len(set(names)) == len(logs):
            return list(map(str, names))
    return None


def _are_tasks_of_models(logs: Sequence[Log]) -> bool:
    """Whether some model has logs of several tasks, with other questions in each."""
    keys = [(log.model, log.task) for log in logs]
    if not all(chain(*keys)) or len({log.task for log in logs}) == 1:
        return False
    for log in logs:
        if keys.count((log.model, log.task)) > 1:
            raise InputError(
                f"{quoted(log.model)} has several logs of {quoted(log.task)}, such as {log.title}. Pass one."
            )
    own = [
        (one, other)
        for one, other in pairwise(sorted(logs, key=lambda log: str(log.model)))
        if one.model == other.model
    ]
    return any(_n_differing(*pair) or pair[0].questions.keys() != pair[1].questions.keys() for pair in own)


def _n_differing(one: Log, other: Log) -> int:
    pairs = ((question, other.questions.get(item)) for item, question in one.questions.items())
    return sum(None not in pair and pair[0] != pair[1] for pair in pairs)


def _differences_of_questions(logs: Sequence[Log]) -> Iterator[str]:
    """Within one task, choices may just have been shuffled."""
    for log in logs[1:]:
        if count := _n_differing(logs[0], log):
            seen = f"{logs[0].title} and {log.title} have other questions or answers under {counted(count, 'id')}"
            if log.task is None or log.task != logs[0].task:
                raise InputError(f"{seen}. Models must be compared on the same task.")
            yield f"{seen}. They were paired all the same, as their task is the same."
