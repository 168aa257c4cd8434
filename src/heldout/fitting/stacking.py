"""Puts a user's separate test rows under the training rows, so that both are checked and coded together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from heldout.arrays import Array
from heldout.data.arguments import Arguments
from heldout.data.columns import is_pandas, is_text, to_column
from heldout.data.frames import FrameTable, to_frame
from heldout.data.sample import Sample
from heldout.data.stacked import stacked_column
from heldout.data.table import Coded, Column, Role, Table, has_column
from heldout.data.tensors import without_tensors
from heldout.errors import InputError
from heldout.files import as_table
from heldout.fitting.features import FeatureData, as_features
from heldout.fitting.new_rows import is_empty, like_features, read_like, require_columns, spelled_like, stacked_features
from heldout.hints import FeaturesLike, PerRow, TestRows
from heldout.words import listing, quoted


class TrainAndTest(Table):
    """It has the training table's columns. The test table needs only those that are read."""

    def __init__(self, training: Table, test: Table, n_training: int) -> None:
        self.training, self.test, self.n_training = training, test, n_training
        self.names, self.weights = training.names, training.weights
        self.paths, self.notes = [*training.paths, *test.paths], list(dict.fromkeys([*training.notes, *test.notes]))

    def resolve(self, name: str) -> str:
        return self.training.resolve(name)

    def read(self, roles: Mapping[str, Role]) -> dict[str, Column]:
        require_columns(self.test, list(roles))
        first = self.training.read(roles)
        # An id may be all digits in one table only, and is then text in both.
        strict = {name: column for name, column in first.items() if roles[name] != "key" or is_text(column)}
        second = read_like(self.test, strict, roles)
        return {name: stacked_column([first[name], second[name]]) for name in roles}

    def order_of(self, name: str) -> tuple[Any, ...]:
        return self.training.order_of(name)

    def locate(self, row: int) -> str:
        if row < self.n_training:
            return self.training.locate(row)
        place = self.test.locate(row - self.n_training)
        return f"{place} of the test table" if isinstance(self.test, FrameTable) else place

    def may_recur(self, name: str, first_rows: int | None) -> bool:
        return True

    def select(self, names: Sequence[str]) -> FeatureData:
        """If the training table is a user's frame, one of its kind."""
        assert isinstance(self.training, FrameTable)
        X = self.training.select(names)
        return stacked_features(X, like_features(self.test, X))

    def mismatches(self, features: Mapping[str, Column]) -> Iterator[str]:
        """The features of which a model can make nothing in the test rows."""
        for name, column in features.items():
            known, new = column[: self.n_training], column[self.n_training :]
            if is_empty(new) and not is_empty(known):
                yield f"Column {quoted(name)} is empty in all test rows, but not in the training rows."
            elif _are_other_categories(known, new):
                yield f"No value of column {quoted(name)} in the test rows occurs in the training rows."

    @property
    def indexed(self) -> object:
        """Something with both pandas indexes, unless either only counts its rows."""
        frames = [getattr(table, "frame", None) for table in (self.training, self.test)]
        indexes = [frame.index for frame in frames if is_pandas(frame) and type(frame.index).__name__ != "RangeIndex"]
        return indexes[0].append(indexes[1]).to_frame() if len(indexes) == 2 else None


def _are_other_categories(known: Column, new: Column) -> bool:
    """Names and sentences are new in every row anyway."""
    if not (isinstance(known, Coded) and isinstance(new, Coded)):
        return False
    return len(np.unique(known.codes)) < len(known) / 2 and not np.isin(new.codes, known.codes).any()


class Stacked(NamedTuple):
    X: FeaturesLike | Table
    y: PerRow
    n_training: int
    n_rows: int


def with_test_rows(X: FeaturesLike, y: PerRow, test: TestRows) -> Stacked:
    training, is_pair = as_table(X), isinstance(test, tuple | list) and len(test) == 2
    test_X, test_y = cast(tuple[Any, Any], test if is_pair else (test, None))
    tested = None if training is None else as_table(test_X)
    if not is_pair and tested is None:
        raise InputError("test must be a table like X that holds the target, or a pair: test=(X_test, y_test).")
    if training is None:
        first = as_features(without_tensors(X))
        second = like_features(test_X, first)
        sizes = _counted(None, y, first), _counted(None, test_y, second)
        return Stacked(stacked_features(first, second), _stacked_target(y, test_y), sizes[0], sum(sizes))
    if tested is None:
        raise InputError("X has named columns, so the test rows must be a table or a file with the same names.")
    if isinstance(y, str) and test_y is not None:
        raise InputError(f"y names the column {quoted(y)}, so pass as test one table that has that column too.")
    if test_y is None:
        test_y = y if isinstance(y, str) else getattr(y, "name", None)
        if not isinstance(test_y, str) or not has_column(tested, test_y):
            if isinstance(y, str):
                raise InputError(f"The test table lacks the column {quoted(y)}, which is the target.")
            raise InputError("The test table lacks the target. Add it, or pass a pair: test=(X_test, y_test).")
    sizes = _counted(training, y), _counted(tested, test_y)
    if not isinstance(y, str):
        if isinstance(test_y, str):
            (test_y,) = tested.read({tested.resolve(test_y): "label"}).values()
        y = _stacked_target(y, test_y)
    return Stacked(TrainAndTest(training, tested, sizes[0]), y, sizes[0], sum(sizes))


def _counted(table: Table | None, y: object, features: object = None) -> int:
    """The rows of one part, whose target must line up with its features."""
    arguments = Arguments(table)
    arguments.add("y", y, "label", may_be_empty=True)
    if table is not None and not isinstance(y, str):
        arguments.add("X", table.names[0], "key", may_be_empty=True)
    arguments.load(beside=features)
    return arguments.n_given


def _stacked_target(y: Any, test_y: Any) -> Any:
    """It keeps its name, by which it is known if X holds it too."""
    y, test_y = without_tensors(y), without_tensors(test_y)
    if len(getattr(y, "shape", ())) == 2:
        return stacked_features(y, like_features(test_y, y))
    known = to_column(y, "y")
    columns = known, spelled_like("The target", known, to_column(test_y, "y"))
    name = str(getattr(y, "name", None) or "")
    return to_frame({name: stacked_column(columns)})[name]


def unseen_classes(sample: Sample, is_test: Array) -> list[str]:
    """A note on the test rows' classes that no model can learn, or an error if the labels look coded in another way."""
    if not sample.task.is_categorical:
        return []
    learnt = np.unique(sample.truth[~is_test])
    is_unseen = ~np.isin(sample.truth[is_test], learnt)
    if not is_unseen.any():
        return []
    known, unseen = (
        listing(sample.task.decoded(codes).tolist()) for codes in (learnt, np.unique(sample.truth[is_test][is_unseen]))
    )
    if len(learnt) <= 2 or is_unseen.mean() > 0.5:
        raise InputError(
            f"The training rows have the classes {known}, but the test rows also have {unseen}. "
            "Label both in the same way, or leave those rows out."
        )
    return [f"Only the test rows have the classes {unseen}, so no model can predict them."]
