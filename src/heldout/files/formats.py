from heldout.files.delimited import Delimited
from heldout.files.options import ReadOptions
from heldout.files.source import Source
from heldout.files.storage import Stored


def open_source(stored: Stored, options: ReadOptions) -> Source:
    return Delimited(stored, options)
