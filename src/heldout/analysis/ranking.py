"""Ranks models over several data sets."""

import re
from dataclasses import dataclass
from itertools import chain, combinations, compress

import numpy as np
from numpy.typing import ArrayLike

from heldout.arrays import Array
from heldout.data.arguments import Arguments
from heldout.data.columns import are_whole, is_pandas, is_text, to_numbers
from heldout.data.frames import FrameTable
from heldout.data.naming import file_titles
from heldout.data.table import Coded, Column
from heldout.errors import InputError, require_choice
from heldout.estimate import Comparison, Estimate, Verdict
from heldout.files import as_table
from heldout.hints import TableLike
from heldout.inference.friedman import Friedman, friedman
from heldout.words import name_words, quoted

_NAME_COLUMN = re.compile("data(|set| set|_set)|name|id|task|column 1|unnamed: 0")
_COUNTER_WORD = re.compile("split|fold|seed|run|repeat|rep|trial|iteration|index|id|no")
_SUMMARY = re.compile(r"(?i)(grand )?(total|sum|mean|average|avg|median|overall|std|sd|stdev)\.?( \w+)?:?")
_SUMMARY_COLUMN = re.compile("(?i)average|avg|std|sd|stdev|total|(fit|score|train)[_ ]time")
_METHOD = "Nemenyi"


@dataclass(frozen=True, repr=False)
class MeanRanks:
    """Models ranked within each of `n` data sets. Rank 1 is the best. `other_columns` name or number the rows."""

    models: list[str]
    n: int
    level: float
    test: Friedman
    other_columns: tuple[str, ...]
    files: tuple[str, ...] = ()

    @property
    def mean_ranks(self) -> dict[str, float]:
        """Each model's mean rank over the data sets, best first. Models that tie in one share their ranks' mean."""
        ranks = zip(self.models, self.test.mean_ranks.tolist(), strict=True)
        return dict(sorted(ranks, key=lambda pair: pair[1]))

    @property
    def best(self) -> str:
        """The model with the lowest mean rank or, of equals, the first. Its lead need not be significant."""
        return next(iter(self.mean_ranks))

    @property
    def statistic(self) -> float:
        """Friedman's chi-square, corrected for ties."""
        return self.test.statistic

    @property
    def p_value(self) -> float:
        """Friedman's p-value, for the hypothesis that all models rank alike."""
        return self.test.p_value

    @property
    def critical_difference(self) -> float:
        """Nemenyi's gap between mean ranks, from which two models differ at the confidence `level`."""
        return self.test.critical_difference

    def estimate(self, model: str) -> Estimate:
        """The mean rank ± half the critical difference: two models differ where these do not overlap.

        Parameters
        ----------
        model : str
            The model's name.

        Returns
        -------
        Estimate
            The mean rank, with ends that are kept from 1 to the number of models. Its `n` counts the data sets.

        Examples
        --------
        >>> import heldout
        >>> scores = {"a": [0.9, 0.8, 0.7, 0.9], "b": [0.8, 0.7, 0.6, 0.7], "c": [0.7, 0.6, 0.5, 0.6]}
        >>> ranking = heldout.rank(scores)
        >>> print(ranking.estimate("b"))
        2.000 (95% CI 1.171 to 2.829)
        """
        require_choice("model", model, self.models)
        value, half = self.mean_ranks[model], self.critical_difference / 2
        low, high = max(1, value - half), min(len(self.models), value + half)
        return Estimate(value, low, high, self.level, _METHOD, self.n)

    def compare(self, a: str, b: str) -> Comparison:
        """The difference in mean rank. Its interval and p-value allow for all pairs.

        Parameters
        ----------
        a : str
            The name of the model that the verdict is about.
        b : str
            The name of the model that it is compared with.

        Returns
        -------
        Comparison
            The mean rank of a minus that of b, so a negative difference favours a. The verdict is "better" or
            "worse" only if both Friedman's test and Nemenyi's are significant, and otherwise "inconclusive".

        Raises
        ------
        InputError
            If either name is not a model's.

        Examples
        --------
        >>> import heldout
        >>> scores = {"a": [0.9, 0.8, 0.7, 0.9], "b": [0.8, 0.7, 0.6, 0.7], "c": [0.7, 0.6, 0.5, 0.6]}
        >>> ranking = heldout.rank(scores)
        >>> print(ranking.compare("a", "c"))
        a is better than c on mean_rank: difference -2.000 (95% CI -3.657 to -0.343), p = 0.013
        """
        gap, half = self.estimate(a).value - self.estimate(b).value, self.critical_difference
        p_value = float(self.test.pair_p_values[self.models.index(a), self.models.index(b)])
        verdict: Verdict = "inconclusive"
        if max(p_value, self.p_value) < 1 - self.level:
            verdict = "better" if gap < 0 else "worse"
        difference = Estimate(gap, gap - half, gap + half, self.level, _METHOD, self.n)
        return Comparison(a, b, "mean_rank", difference, p_value, _METHOD, verdict, p_adjusted=p_value)

    @property
    def comparisons(self) -> list[Comparison]:
        """What `compare` gives for every pair of models, with the better ranked one as `a`."""
        return [self.compare(a, b) for a, b in combinations(self.mean_ranks, 2)]

    @property
    def cliques(self) -> list[list[str]]:
        """The longest runs of models, by mean rank, that cannot be told apart."""
        order, cliques, last = list(self.mean_ranks), [], None
        for at, a in enumerate(order, 1):
            run = [a, *(b for b in order[at:] if self.compare(a, b).verdict == "inconclusive")]
            if len(run) > 1 and run[-1] != last:
                cliques.append(run)
            last = run[-1]
        return cliques


def rank_table(scores: TableLike | ArrayLike, higher_is_better: bool, level: float) -> MeanRanks:
    if (table := as_table(scores)) is None:
        if (matrix := np.asarray(scores)).ndim != 2:
            raise InputError("scores must be a table with one row for each data set and one column for each model.")
        table = FrameTable({f"model {at}": column for at, column in enumerate(matrix.T, 1)})
    columns = table.read(dict.fromkeys(table.names, "feature"))
    naming = [name for at, name in enumerate(columns) if _is_no_model(name, columns[name], at)]
    naming += _counters({name: column for name, column in columns.items() if name not in naming})
    models = [name for name in columns if name not in naming]
    row_names = [column.levels for column in map(columns.get, naming) if isinstance(column, Coded)]
    for row_name in chain(*row_names, scores.index if is_pandas(scores) else ()):
        if _SUMMARY.fullmatch(str(row_name)):
            raise InputError(f"A row is named {quoted(row_name)}, so it is not a data set. Remove it.")
    if len(models) < 2:
        raise InputError("Ranking needs at least two models, one in each column.")
    arguments = Arguments(table)
    for model in models:
        arguments.add(model, model, "number", may_be_empty=True)
    arguments.load()
    values = np.column_stack([arguments.numbers(model, finite=False) for model in models])
    for model, empty in zip(models, np.isnan(values).T, strict=True):
        if empty.any():
            raise InputError(f"{arguments.title(model)} is empty in {arguments.where(empty)}. Ranks need every score.")
    if len(values) < 2:
        raise InputError("Ranking needs at least two data sets, one in each row.")
    _refuse_other_scales(models, values)
    for at, model in enumerate(models):  # the name is not enough, as a baseline may be "mean" too
        others = np.delete(values, at, axis=1)
        if _SUMMARY.fullmatch(model) and np.allclose(values[:, at], others.mean(axis=1), rtol=0.01):
            raise InputError(f"Column {quoted(model)} is the mean of the others, so it is not a model. Remove it.")
    test = friedman(values if higher_is_better else -values, level)
    return MeanRanks(models, len(values), level, test, tuple(naming), file_titles(table.paths))


def _is_no_model(name: str, column: Column, position: int) -> bool:
    """Names or remarks. Text such as "0.8 ± 0.1" is a model's, so that it is refused and not passed over."""
    if _SUMMARY_COLUMN.fullmatch(name):
        return True
    if position == 0:
        return bool(_NAME_COLUMN.fullmatch(name.casefold())) or is_text(column)
    if isinstance(column, Coded) and is_text(column):
        return not any(str(level)[:1].isdigit() for level in column.levels)
    return False


def _counters(columns: dict[str, Column]) -> list[str]:
    """The columns of whole numbers that count splits, seeds or the like."""
    whole = [name for name, column in columns.items() if not is_text(column) and are_whole(column)]
    beside_fractions = len(whole) < len(columns)
    counters = []
    for name in whole:
        values, words = to_numbers(columns[name], name), name_words(name)
        steps = np.diff(np.unique(values))
        is_named = bool(words) and _COUNTER_WORD.fullmatch(words[-1])
        if is_named or (beside_fractions and len(steps) > 1 and (steps == 1).all()):
            counters.append(name)
    return counters


def _refuse_other_scales(models: list[str], scores: Array) -> None:
    """Whole numbers far above every other score, such as each data set's size, would win or lose every time."""
    is_whole = (scores == np.floor(scores)).all(axis=0)
    if is_whole.all():
        return
    ceiling = max(1, 2 * np.abs(scores[:, ~is_whole]).max())
    for model, column in compress(zip(models, scores.T, strict=True), is_whole):
        if np.median(column) > ceiling:
            raise InputError(
                f"Column {quoted(model)} holds whole numbers far above the other scores, so it "
                "may not be a model's. Remove it, or put its scores on the scale of the others."
            )
