"""Opens whichever kind of table a user passed. Polars is loaded with the first file."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from heldout.data.frames import FrameTable, is_frame
from heldout.data.table import Table
from heldout.files.options import ReadOptions as ReadOptions
from heldout.inputs import note_input
from heldout.threads import claim_polars

if TYPE_CHECKING:
    from heldout.files.table import FileTable


def open_table(path: str | os.PathLike[str], options: ReadOptions | None = None) -> "FileTable":
    """Open a table in any format that heldout reads. The path is taken literally, and "-" is standard input."""
    from heldout.files import formats, storage, table

    claim_polars()
    options = options or ReadOptions()
    return table.FileTable(formats.open_source(storage.Stored(path, options.encoding), options), options)


def as_table(data: object) -> Table | None:
    """A path, a frame or a dict of columns as a Table. None for anything else, such as an array."""
    if isinstance(data, Table):
        for path in data.paths:
            note_input(path)
        return data
    if isinstance(data, str | os.PathLike):
        return open_table(data)
    return FrameTable(data) if is_frame(data) or isinstance(data, Mapping) else None
