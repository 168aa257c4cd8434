"""A pandas, Polars or Arrow table, or a dict of columns, behind the Table protocol."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from heldout.data.columns import is_pandas, recognise, to_column
from heldout.data.table import Column, Role
from heldout.errors import InputError, require_choice
from heldout.hints import Frame
from heldout.words import listing, quoted


def is_frame(data: object) -> bool:
    """Whether this is a table with named columns."""
    return recognise(data)[1]


class FrameTable:
    """A table in memory. Its columns keep the types that they have."""

    def __init__(self, frame: Any) -> None:
        self.frame = frame
        if isinstance(frame, Mapping):
            labels = list(frame)
        else:
            labels = frame.column_names if recognise(frame)[0] == "pyarrow" else frame.columns
        self._labels = {str(label): label for label in labels}
        self.names: Sequence[str] = list(self._labels)
        if len(self._labels) < len(labels):
            repeated = [name for name, count in Counter(map(str, labels)).items() if count > 1]
            raise InputError(f"The table has several columns named {listing(repeated)}. Rename them.")

    def resolve(self, name: str) -> str:
        require_choice("column", name, self.names)
        return name

    def read(self, roles: Mapping[str, Role]) -> dict[str, Column]:
        return {name: to_column(self.series(name), f"Column {quoted(name)}") for name in roles}

    def locate(self, row: int) -> str:
        return f"row {row}"

    def may_recur(self, name: str, first_rows: int | None) -> bool:
        if not is_frame(self.frame):
            return True
        import narwhals as nw

        series = nw.from_native(self.series(name), series_only=True)
        values = series if first_rows is None else series.head(first_rows)
        return bool(values.n_unique() < len(values))

    def series(self, name: str) -> Any:
        """The column as the frame's own library holds it."""
        return self.frame[self._labels[name]]

    def select(self, names: Sequence[str]) -> Frame:
        """A frame of the same kind with only these columns."""
        labels = [self._labels[name] for name in names]
        selected: Frame = self.frame[labels] if is_pandas(self.frame) else self.frame.select(labels)
        return selected
