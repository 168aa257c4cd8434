"""Reading tables from files, and writing files without leaving half of one behind."""

from heldout.files.atomic import replacing
from heldout.files.frames import read, to_frame
from heldout.files.options import ReadOptions
from heldout.files.table import FileTable, open_table

__all__ = ["FileTable", "ReadOptions", "open_table", "read", "replacing", "to_frame"]
