"""Suggests which findings may be one problem. Runs of letters need no dictionary, so any language works."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from heldout.ux.reading.columns import plain_name

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LEAST_SIMILARITY = 0.33
_LOCATION_WEIGHT = 0.2
_ROWS_AT_ONCE = 500
_FILLER = re.compile(
    "an?|and|are|as|at|be|by|can|cannot|do|does|for|from|has|have|in|is|its?|not?|of|on|or|that|the|there|this|too?|"
    "when|with"
)


@dataclass(frozen=True)
class Suggestion:
    later: int
    earlier: int


def _runs(text: str) -> Counter[str]:
    words = plain_name(text).split()
    runs: Counter[str] = Counter()
    for word in [word for word in words if not _FILLER.fullmatch(word)] or words:
        # One Chinese, Japanese or Korean letter says about as much as two Latin ones.
        length, padded = 2 if max(word) >= "\u2e80" else 3, f" {word} "
        runs.update(padded[start : start + length] for start in range(len(padded) - length + 1))
    return runs


def _vectors(texts: Sequence[str]) -> "csr_array":
    """Sparse TF-IDF rows of length 1."""
    from scipy import sparse  # slow to import, and only merging needs it

    position: dict[str, int] = {}
    cells = [(row, position.setdefault(run, len(position))) for row, text in enumerate(texts) for run in _runs(text)]
    rows, runs = np.array(cells, np.intp).reshape(-1, 2).T
    weights = 1 + np.log((1 + len(texts)) / (1 + np.bincount(runs)))[runs]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights, (rows, runs)), shape=(len(texts), len(position) + 1))


def suggest(titles: Sequence[str], locations: Sequence[str]) -> list[Suggestion]:
    """For each finding, the most similar one before it, if that is similar enough. A shared location adds to it."""
    by_title, by_location = _vectors(titles), _vectors(locations)
    found = []
    for start in range(0, len(titles), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        alike, near = ((vectors[rows] @ vectors[: rows.stop].T).toarray() for vectors in (by_title, by_location))
        scores = np.tril(alike + _LOCATION_WEIGHT * near * (1 - alike), start - 1).round(6)
        found += [
            Suggestion(start + int(row), int(scores[row].argmax()))
            for row in np.flatnonzero(scores.max(axis=1) >= _LEAST_SIMILARITY)
        ]
    return found
