"""Keeps a long table to its largest rows."""

import numpy as np

from heldout.arrays import Array
from heldout.report.document import Paragraph


def largest(sizes: Array, most: int) -> list[int]:
    """The positions of the largest sizes, in their own order."""
    return sorted(np.argsort(-sizes, kind="stable")[:most].tolist())


def cut_remarks(most: int, total: int, noun: str, which: str = "largest") -> list[Paragraph]:
    text = f"These are the {most} {which} of {total:,} {noun}. The CSV and JSON have all."
    return [Paragraph(text, is_aside=True)] if total > most else []
