"""Intervals as lines of characters, which is all the plot that a terminal has room for."""

from collections.abc import Sequence

import numpy as np

from heldout.estimate import Estimate

_WIDTH = 21


def strips(estimates: Sequence[Estimate], mark: float | None) -> tuple[str, list[str]]:
    """Their common axis, and one for each. `mark` is a value to draw an upright at."""
    numbers = np.array([(each.low, each.value, each.high) for each in estimates])
    known = np.append(numbers, np.nan if mark is None else mark)
    known = known[np.isfinite(known)]
    if not len(known) or known.min() == known.max():
        return "", [""] * len(estimates)

    def place(number: float) -> int:
        return round(float(np.interp(number, [known.min(), known.max()], [0, _WIDTH - 1])))

    def strip(low: float, value: float, high: float) -> str:
        cells = ["·"] * _WIDTH
        if not np.isnan([low, high]).any():
            cells[place(low) : place(high) + 1] = "─" * (place(high) - place(low) + 1)
        if mark is not None:
            cells[place(mark)] = "┼" if cells[place(mark)] == "─" else "│"
        if not np.isnan(value):
            cells[place(value)] = "●"
        return "".join(cells)

    least, most = f"{known.min():.3g}", f"{known.max():.3g}"
    return least + most.rjust(_WIDTH - len(least)), [strip(*ends) for ends in numbers.tolist()]
