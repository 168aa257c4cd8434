"""Reading tables from files. Polars is loaded with the first file."""

from heldout.files.options import ReadOptions
from heldout.files.sources import open_table

__all__ = ["ReadOptions", "open_table"]
