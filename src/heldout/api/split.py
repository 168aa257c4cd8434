"""Splitting rows into training, validation and test parts."""

from __future__ import annotations

from heldout import hints
from heldout.files import as_table
from heldout.hints import PerRow
from heldout.plans.base import given_units, to_seed
from heldout.plans.three_way import Split, three_way


def split(
    X: hints.FeaturesLike,
    y: PerRow | None = None,
    *,
    test_size: float = 0.2,
    validation_size: float = 0.0,
    groups: PerRow | None = None,
    time: PerRow | None = None,
    independent: bool = False,
    random_state: hints.Seed = 0,
) -> Split:
    """Row numbers for training, validation and testing: stratified by `y`, with whole `groups`, or in `time` order.

    With a table or a file as `X`, any per-row argument may be a column name.

    Parameters
    ----------
    X : array-like, table or path
        The rows: an array, a list, a table or a file's path.
    y : array-like or str, optional
        The target. Its classes get the same shares in each part, as nearly as groups allow.
    test_size : float or int, default 0.2
        The share of all rows, or the number of rows, to test on.
    validation_size : float or int, default 0.0
        The share of all rows, or the number of rows, to validate on. By default there are none.
    groups : array-like, str or list of str, optional
        Rows with one value, such as a patient, stay in one part, so the sizes are approximate. A list of
        columns is one key.
    time : array-like, str or list of str, optional
        Each row's time. The earliest rows train and the latest test, and rows of one time stay together. Of a
        list of columns, the first counts most.
    independent : bool, default False
        True says that rows are independent. Otherwise heldout looks for subjects, time order and copies, and
        says in the result's `notes` what it did about them.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed of the split. None draws a fresh one.

    Returns
    -------
    Split
        A named tuple of the arrays `train`, `validation` and `test`: positions from 0, in rising order.

    Raises
    ------
    InputError
        If the sizes leave nothing to train on, or a split by time would cut a group in two.

    Examples
    --------
    >>> import heldout
    >>> [len(rows) for rows in heldout.split(range(100), test_size=0.2, validation_size=0.08)]
    [72, 8, 20]
    >>> table = {"year": [2024, 2021, 2025, 2022, 2023], "sales": [7, 3, 9, 4, 6]}
    >>> train, _, test = heldout.split(table, time="year", test_size=2)
    >>> train.tolist(), test.tolist()
    ([1, 3, 4], [0, 2])
    """
    units, dependence = given_units(as_table(X), X, y, groups, time, independent=independent)
    with dependence.explained():
        parts = three_way(units, test_size, validation_size, to_seed(random_state))
    parts.notes = tuple(dependence.sentences)
    return parts
