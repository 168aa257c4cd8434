"""Where the estimates of a table's column lie on their common axis."""

from typing import NamedTuple

import numpy as np

from heldout.estimate import Estimate
from heldout.report.document import TableBlock


class Axis(NamedTuple):
    """Places run from 0 to 1, and are NaN where a number is undefined. Each row has a low end, a value, a high end."""

    least: str
    most: str
    rows: list[list[float]]
    mark: float | None


def axis_of(table: TableBlock) -> Axis | None:
    """None if there is nothing to compare."""
    if table.strips is None or len(table.rows) < 2:
        return None
    column, mark = table.strips
    cells = [row[column] for row in table.rows]
    numbers = np.array([(c.low, c.value, c.high) if isinstance(c, Estimate) else (np.nan,) * 3 for c in cells])
    known = np.append(numbers, np.nan if mark is None else mark)
    known = known[np.isfinite(known)]
    if not len(known) or known.min() == known.max():
        return None
    ends = [known.min(), known.max()]
    at = None if mark is None or np.isnan(mark) else float(np.interp(mark, ends, [0, 1]))
    return Axis(f"{ends[0]:.3g}", f"{ends[1]:.3g}", np.interp(numbers, ends, [0, 1]).tolist(), at)


def in_characters(axis: Axis, width: int) -> list[str]:
    """The axis, and a line for each row, which is all the plot that a terminal has room for."""

    def place(share: float) -> int:
        return round(share * (width - 1))

    def strip(low: float, value: float, high: float) -> str:
        cells = ["·"] * width
        if not np.isnan([low, high]).any():
            cells[place(low) : place(high) + 1] = "─" * (place(high) - place(low) + 1)
        if axis.mark is not None:
            cells[place(axis.mark)] = "┼" if cells[place(axis.mark)] == "─" else "│"
        if not np.isnan(value):
            cells[place(value)] = "●"
        return "".join(cells)

    return [axis.least + axis.most.rjust(width - len(axis.least)), *(strip(*row) for row in axis.rows)]
