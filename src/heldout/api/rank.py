"""Ranking models over several data sets."""

from __future__ import annotations

from numpy.typing import ArrayLike

from heldout.analysis.ranking import rank_table
from heldout.hints import TableLike
from heldout.inference.settings import checked_level
from heldout.inputs import guarding
from heldout.results.ranking import Ranking


@guarding()
def rank(scores: TableLike | ArrayLike, *, higher_is_better: bool = True, confidence_level: float = 0.95) -> Ranking:
    """Rank models over several data sets, with Friedman's test and Nemenyi's comparisons.

    Parameters
    ----------
    scores : table, path or array-like
        One row for each data set and one column for each model, with at least two of each and no gaps. Columns
        that name or number the rows, such as "dataset" or "split", are passed over. An array's columns are
        called "model 1", "model 2" and so on.
    higher_is_better : bool, default True
        False for scores such as an error or a loss.
    confidence_level : float, default 0.95
        The level of the critical difference and of every interval. Tests are judged at 1 minus this.

    Returns
    -------
    Ranking
        The mean ranks, the test of whether they differ at all, and the comparisons of pairs.

    Raises
    ------
    InputError
        If a score is missing, there are too few models or data sets, or a row or a column seems to be a summary
        of the others.

    References
    ----------
    .. [1] Demšar, J. (2006). Statistical comparisons of classifiers over multiple data sets. Journal of Machine
       Learning Research 7, 1-30.

    Examples
    --------
    >>> import heldout
    >>> ranking = heldout.rank({"a": [0.9, 0.8, 0.7, 0.9], "b": [0.6, 0.7, 0.8, 0.5]})
    >>> ranking.best, ranking.mean_ranks
    ('a', {'a': 1.25, 'b': 1.75})
    >>> ranking.compare("a", "b").verdict
    'inconclusive'
    """
    return Ranking(**vars(rank_table(scores, higher_is_better, checked_level(confidence_level))))
