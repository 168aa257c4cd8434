"""Checks whether rows that belong together, such as one patient's, were split as if they were independent."""

import re
from collections.abc import Iterator

import numpy as np

from heldout.arrays import Array
from heldout.check import Check
from heldout.data.columns import are_whole, is_text, to_coded
from heldout.data.table import Coded, Column
from heldout.evaluation.study import Study
from heldout.fitting.source import Source
from heldout.words import quoted

_UNITS = "subject|subj|patient|participant|person|speaker|user|customer|client|student|author|writer|animal|donor"
_UNITS += "|household|family|trial|session|recording|device|group|cluster|환자|피험자|참가자|사용자"
_UNIT_NAME = re.compile(rf"(?:{_UNITS})(?: ?(?:id|no|nr|num|number|code|name|key|번호))?|pid|uid|mrn|id")
_KIND_OF_THING = re.compile(
    r"\b(?:category|class|type|status|label|level|state|country|region|month|week|day|hour|year|age)"
)
_CODE = re.compile(r"[^\W\d_]+[-_ ]?\w*\d\w*|[0-9a-f]{8}[-0-9a-f]*", re.IGNORECASE)
_FEWEST_NAMED, _FEWEST_UNNAMED = 5, 12


def group_leak(study: Study, source: Source) -> Iterator[Check]:
    if study.sample.groups is not None or study.layout.design == "rolling":
        return
    for name, column in source.all_columns.items():
        ids = _as_ids(name, column)
        if ids is not None and (count := int(np.count_nonzero(source.straddling(ids.codes)))):
            yield Check(
                "group-leak",
                f"Column {quoted(name)} looks like a subject id, and {count:,} of its {len(ids.levels):,} values have "
                "rows on both sides of the splits. A model can then recognise the subject, so its scores are too high "
                f"for new subjects and the intervals too narrow. Pass groups={quoted(name)} (--group {quoted(name)}).",
            )


def _as_ids(name: str, column: Column) -> Coded | None:
    if (
        not are_whole(column[:1000] if isinstance(column, np.ndarray) else column)
        or getattr(column, "dtype", np.dtype(int)).kind in "Mb"
    ):
        return None
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).casefold().strip()
    ids = to_coded(column)
    count = len(ids.levels)
    if _KIND_OF_THING.search(words) or not _FEWEST_NAMED <= count <= len(ids) / 1.2:
        return None
    if _UNIT_NAME.fullmatch(words):
        return ids
    if count < _FEWEST_UNNAMED:
        return None
    are_codes = is_text(ids) and all(_CODE.fullmatch(level) for level in ids.levels[:200])
    is_numbering = not is_text(ids) and ids.levels[0] in (0, 1) and ids.levels[-1] - ids.levels[0] == count - 1
    return ids if words.endswith(" id") or are_codes or (is_numbering and _in_even_blocks(ids.codes, count)) else None


def _in_even_blocks(codes: Array, count: int) -> bool:
    """As subjects are recorded one after another. A table that is merely sorted by a count has uneven blocks."""
    sizes = np.bincount(codes[codes >= 0])
    return bool(np.count_nonzero(np.diff(codes)) == count - 1 and sizes.std() <= 0.3 * sizes.mean())
