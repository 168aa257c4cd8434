"""Reading tables from files, and writing files without leaving half of one behind. Polars loads with the first file."""

from heldout.files.atomic import replacing
from heldout.files.frames import read, to_frame
from heldout.files.options import ReadOptions
from heldout.files.sources import open_table

__all__ = ["ReadOptions", "open_table", "read", "replacing", "to_frame"]
