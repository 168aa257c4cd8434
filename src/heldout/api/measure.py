"""Measuring values that are already scored."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, cast

from heldout import hints
from heldout.api.given import Data, evaluation_of
from heldout.data.given import ScoreRequest
from heldout.data.sample import RowOptions
from heldout.data.task import Labelling, Scale, task_providing
from heldout.errors import InputError
from heldout.hints import PerRow
from heldout.inference.settings import Settings, checked_level
from heldout.inputs import guarding
from heldout.metrics.names import MetricsLike
from heldout.plans.base import to_seed
from heldout.results.evaluation import Evaluation

Bounds = tuple[float | None, float | None]
Direction = Literal["high", "low"]


class _Default(str):
    """Tells a default from the same word when a user passes it."""


_UNSTATED = cast(Direction, _Default("high"))


@guarding()
def measure(
    values: PerRow | Mapping[str, PerRow] | None = None,
    *,
    data: Data | None = None,
    model: PerRow | None = None,
    item: PerRow | None = None,
    run: PerRow | None = None,
    gold: PerRow | Mapping[str, PerRow] | None = None,
    best: Direction | Mapping[str, Direction] = _UNSTATED,
    bounds: Bounds | Mapping[str, Bounds] | None = None,
    metrics: MetricsLike | None = None,
    groups: PerRow | None = None,
    time: PerRow | None = None,
    independent: bool = False,
    sample_weight: PerRow | None = None,
    by: PerRow | None = None,
    missing: hints.Missing = "error",
    confidence_level: float = 0.95,
    intervals: hints.IntervalFamily = "auto",
    random_state: hints.Seed = 0,
) -> Evaluation:
    """Measure and compare models by a value for each item, such as whether an answer was right, or how long it took.

    With `data`, any per-row argument may be a column name.

    Parameters
    ----------
    values : array-like, str, list of str or mapping, optional
        One model's values, or a mapping from model name to them. The metric is then "mean". A list of column names
        makes each a metric of that name. True and false, or pass and fail, are 1 and 0. By default, all that a
        harness logged.
    data : table, path, list or mapping, optional
        A table or a file's path. A list of paths, or a mapping from name to table or path, has one for each model.
        Sample files of lm-evaluation-harness and JSON logs of Inspect name their own items, values and models. A
        Dask frame or a pattern of files is one table, which need not fit in memory unless it has `item` or `gold`.
    model : array-like, str or list of str, optional
        Each row's model, in a long table. It needs `item`.
    item : array-like, str or list of str, optional
        Each row's question or task, which pairs the rows of the models. An item's repeated samples are averaged and
        count once. If they are 0 or 1, they also give "pass@3" and so on. A list of columns is one key.
    run : array-like, str or list of str, optional
        Each row's training run or seed. Intervals and tests are then about the recipe, and allow for how its runs
        differ. Models need not have as many runs. It needs `item`.
    gold : array-like, str or mapping, optional
        Trusted values for at least 10 rows that were drawn at random, and blank elsewhere. They correct a judge's
        values by PPI++: of several columns, the first. If `values` is a mapping, so is this.
    best : {"high", "low"} or mapping, default "high"
        Which way is better. A mapping goes by column.
    bounds : tuple or mapping, optional
        The least and the most that a value can be, such as (1, 5). None leaves a side open, and a mapping goes by
        column. They make intervals of nearly perfect scores safe. By default, values from 0 to 1 that reach 0.5 have
        those bounds, and others that are never negative have the lower bound 0.
    metrics : str or sequence, optional
        The metrics to show, such as ["pass@1", "pass@5"]. The first leads comparisons. By default, each column's mean.
    groups : array-like, str or list of str, optional
        Items with one value, such as the questions on one passage, count as one unit in intervals and tests. A list
        of columns is one key.
    time : array-like, str or list of str, optional
        Each row's time, if values that are near in time may be alike. An item has that of its first row.
    independent : bool, default False
        True says that items are independent. Otherwise a column that is named as an id is, and whose values recur,
        groups them.
    sample_weight : array-like or str, optional
        How much each item matters.
    by : array-like, str or list of str, optional
        Each item's segment, such as its subject. Segments are reported on their own too. Several columns are crossed,
        and a column of many numbers is cut into quartiles.
    missing : {"error", "drop"}, default "error"
        "drop" leaves out, and counts, rows with an empty value, and for all models the items that any lacks.
        "error" refuses them.
    confidence_level : float, default 0.95
        The level of every interval. Tests are judged at 1 minus this.
    intervals : {"auto", "published"}, default "auto"
        "published" allows only intervals and tests that a paper can cite, and gives none where none fits the
        design. They can cover less often than heldout's own.
    random_state : int, numpy.random.Generator, numpy.random.RandomState or None, default 0
        The seed of bootstrap intervals and permutation tests. None draws a fresh one.

    Returns
    -------
    Evaluation
        Print it for a summary, or ask it for estimates, comparisons, a leaderboard, plots and reports.

    Raises
    ------
    InputError
        If a model lacks an item, a value lies outside `bounds`, there are too few gold values, or the data or the
        options cannot be used otherwise. The message says what to do.

    See Also
    --------
    score : Measure predictions against the truth.
    gate : Decide whether a model may be released.

    Examples
    --------
    >>> import heldout
    >>> result = heldout.measure("score", data="examples/gpqa.csv", model="model_id", item="item_id")
    >>> nano, mini = result.models
    >>> print(result.compare(nano, mini).difference)
    0.059 (95% CI 0.004 to 0.113)

    One array for each model, of which less is better:

    >>> seconds = {"small": [0.8, 1.1, 0.9, 1.4, 1.0], "large": [2.1, 2.6, 2.0, 3.1, 2.4]}
    >>> heldout.measure(seconds, best="low").compare("small", "large").verdict
    'better'
    """
    if values is None and data is None:
        raise InputError("There is nothing to measure. Pass the values, or a harness's log as data=.")
    settings = Settings(checked_level(confidence_level), to_seed(random_state), intervals=intervals)
    rows = RowOptions(sample_weight, groups, by, time, model=model, item=item, run=run)
    scale = Scale(
        None if best is _UNSTATED else best, bounds, names_metrics=data is not None and _lists_columns(values)
    )
    request = ScoreRequest(None, values, None, rows, Labelling(), task_providing("values"), missing, True, gold, scale)
    return evaluation_of(request, data, metrics, settings, independent=independent)


def _lists_columns(values: object) -> bool:
    first = next(iter(values.values()), None) if isinstance(values, Mapping) else values
    return isinstance(first, list | tuple) and bool(first) and all(isinstance(name, str) for name in first)
