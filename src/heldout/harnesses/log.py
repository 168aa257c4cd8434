"""What a harness logged about one model on one task, as a table."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

from heldout.data.frames import FrameTable
from heldout.errors import InputError, unknown
from heldout.files.storage import Stored
from heldout.hints import Json
from heldout.words import quoted


class Log(FrameTable):
    """A column is a list with a plain value for each row.

    Attributes
    ----------
    model, task
        Their names, if the file tells them.
    questions
        By item, something that is the same in another log if the question is.
    refused
        Names that stand for no usable column, with the reason.
    """

    def __init__(
        self,
        stored: Stored,
        columns: dict[str, list[object]],
        *,
        item: str,
        values: Sequence[str],
        model: str | None,
        task: str | None,
        questions: Mapping[object, object],
        aliases: Mapping[str, str],
        refused: Mapping[str, str],
    ) -> None:
        super().__init__(columns)
        self.title, self.paths = stored.title, [] if stored.given == "-" else [Path(stored.given)]
        self.item_column, self.value_columns = item, values
        self.model, self.task, self.questions, self._aliases, self._refused = model, task, questions, aliases, refused

    def resolve(self, name: str) -> str:
        if name in self.names or name in self._aliases:
            return name if name in self.names else self._aliases[name]
        reason = self._refused.get(name) or unknown("column", name, self.names)
        raise InputError(f"Cannot use {self.title}. {reason}")

    def locate(self, row: int) -> str:
        return f"{self.item_column} {quoted(self.frame[self.item_column][row])} of {self.title}"

    def name_items_by_task(self) -> None:
        """Each task counts its items from the start."""
        self.frame[self.item_column] = [f"{self.task}/{item}" for item in self.frame[self.item_column]]


def columns_of(rows: Sequence[Mapping[str, object]]) -> dict[str, list[object]]:
    """A cell that holds a list or an object is empty."""
    columns = {name: [row.get(name) for row in rows] for name in dict.fromkeys(chain(*rows))}
    return {
        name: [None if isinstance(cell, list | dict) else cell for cell in cells] for name, cells in columns.items()
    }


def with_prefix(prefix: str, fields: object) -> Json:
    """The plain values of an object, under names such as "doc.subject"."""
    items = fields.items() if isinstance(fields, dict) else ()
    return {f"{prefix}.{name}": value for name, value in items if not isinstance(value, list | dict)}
