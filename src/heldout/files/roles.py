"""From any format's cells to typed columns, according to what each column is for."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from heldout.arrays import Array
from heldout.data.table import Coded, Column, Role
from heldout.errors import InputError
from heldout.files import values
from heldout.files.cells import Wanted
from heldout.files.options import ReadOptions
from heldout.files.texts import MOST_CATEGORIES, Texts, settle_case, tidy
from heldout.words import quoted

NA_LIKE = frozenset({"NA", "N/A", "N/a", "n/a", "na", "N.A.", "n.a.", "#N/A", "#NA", "<NA>", "?", "\\N"})
NA_LIKE |= {"NaN", "nan", "NAN", "-nan", "NaT", "NULL", "null", "Null"}
# These are real classes ("None", "Mild"; "+", "-"), but among numbers or dates they can only be gaps.
_GAP_LIKE = NA_LIKE | {"", "None", "none", "NONE", "missing", "Missing", "-", "--", "–", "—", "."}


def missing_texts(role: Role, options: ReadOptions) -> frozenset[str]:
    """The texts that mean missing in a column of numbers or dates."""
    if options.na_values is not None:
        return frozenset({"", *map(tidy, options.na_values)})
    return frozenset({""}) if role in ("label", "key") else _GAP_LIKE


class Interpreter(NamedTuple):
    """The rules for one file."""

    options: ReadOptions
    comma_decimals: bool
    locate: Callable[[int], str]

    def columns(self, cells: Mapping[str, Column], wanted: Mapping[str, Wanted]) -> dict[str, Column]:
        typed: dict[str, Array | Texts] = {}
        labels: dict[str, Texts] = {}
        for name, want in wanted.items():
            if isinstance(column := cells[name], Coded):
                texts = Texts(name, column.codes, column.levels, self.locate).tidied()
                texts = texts.without(missing_texts("label", self.options))
                typed[name] = self._from_text(texts, want)
                if want.role == "label":
                    labels[name] = texts
            else:
                typed[name] = self._from_array(name, column, want)
        # Predictions of "1" and "2" stay text beside a truth of "1", "2" and "other", so that they still match.
        words = {level for name in labels if isinstance(typed[name], Texts) for level in labels[name].levels}
        named = [texts for texts in labels.values() if not words.isdisjoint(texts.levels)]
        typed.update({texts.name: texts for texts in settle_case(named, self.options.case)})
        return {name: column.coded() if isinstance(column, Texts) else column for name, column in typed.items()}

    def key(self, texts: Texts) -> Texts:
        self._refuse_doubtful_gaps(texts)
        return settle_case([texts], self.options.case)[0]

    def _from_array(self, name: str, column: Array, want: Wanted) -> Array:
        if column.dtype.kind == "M" and want.role == "number":
            raise InputError(f"Column {quoted(name)} holds dates, not numbers (first: {self.locate(0)}).")
        if column.dtype.kind in "if" and self.options.na_values:  # such as -999
            gaps = np.isin(column, values.parse_numbers(sorted(want.missing), self.options.decimal or "."))
            column = np.where(gaps, np.nan, column) if gaps.any() else column
        if want.role == "number":
            return column.astype(np.float64, copy=False)
        return values.whole_if_possible(column) if column.dtype.kind == "f" and want.role != "feature" else column

    def _from_text(self, texts: Texts, want: Wanted) -> Array | Texts:
        if want.role in ("number", "time"):
            return self._measure(texts.without(want.missing), want)
        if want.role == "key":
            texts = self.key(texts)
            integers = None if want.as_text or texts.codes.min(initial=0) < 0 else values.exact_integers(texts.levels)
            return texts if integers is None else texts.spread(integers)
        if want.role == "label":
            self._refuse_doubtful_gaps(texts)
        found = None if want.as_text else self._numbers_or_dates(texts.without(want.missing), want)
        is_category = len(texts.levels) <= MOST_CATEGORIES and not want.as_text
        if found is None and want.role == "feature" and (is_category or self.options.case == "fold"):
            return settle_case([texts], self.options.case)[0]
        return texts if found is None else found

    def _measure(self, texts: Texts, want: Wanted) -> Array:
        """A column that must be numbers or, if it is a time, dates."""
        numbers = values.level_numbers(texts, self.options.decimal, self.comma_decimals)
        failed = np.isnan(numbers)
        if not failed.any():
            exact = values.exact_numbers(texts, numbers) if want.role == "time" else None
            return self._from_array(texts.name, texts.spread(numbers) if exact is None else exact, want)
        if want.role == "number" or 2 * texts.counts[failed].sum() < texts.counts.sum():
            raise values.not_a("number", texts, failed)
        dates = values.level_dates(texts, self.options.date_order, "all")
        if np.isnat(dates).any():
            raise values.not_a("date (such as 2024-01-31)", texts, np.isnat(dates))
        return texts.spread(dates)

    def _numbers_or_dates(self, texts: Texts, want: Wanted) -> Array | None:
        """A label or feature as numbers or dates, or None if it is text."""
        numbers = values.level_numbers(texts, self.options.decimal, self.comma_decimals)
        if values.all_fit(texts, np.isnan(numbers), "number"):
            are_codes = want.role == "feature" and all(map(str.isdigit, texts.levels))
            if are_codes and len({text.lstrip("0") for text in texts.levels}) < len(texts.levels):  # 007 beside 7
                return None
            exact = values.exact_numbers(texts, numbers)
            return None if exact is None else self._from_array(texts.name, exact, want)
        if not values.has_dates(texts):
            values.refuse_amounts(texts)
        elif want.role == "feature":
            dates = values.level_dates(texts, self.options.date_order, "named months")
            if values.all_fit(texts, np.isnat(dates), "date"):
                return texts.spread(dates)
        return None

    def _refuse_doubtful_gaps(self, texts: Texts) -> None:
        if self.options.na_values is None and (found := NA_LIKE.intersection(texts.levels)):
            advice = f'Pass --na-values {quoted(min(found))} if it is missing, or --na-values "" if it is a real value.'
            marked = np.array([level == min(found) for level in texts.levels])
            raise texts.error(marked, "has a text that may mean missing", advice)
