"""Before a study: balanced orders, and the precision that its size will give."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from numbers import Integral
from pathlib import Path

import numpy as np

from heldout import special
from heldout.arrays import Array
from heldout.errors import InputError
from heldout.hints import FilePath, Json
from heldout.inference.quantiles import invert, t_quantile, z_quantile
from heldout.inference.settings import checked_level
from heldout.inputs import guarding
from heldout.ux.pages.plan import METHODS, PLAN
from heldout.ux.reading.account import Account
from heldout.ux.result import Result
from heldout.ux.sheets import distinct_names, write_new_sheet
from heldout.ux.stats.discovery import TYPICAL_RATE, people_needed, share_found
from heldout.ux.stats.intervals import t_margin

_MOST_PARTICIPANTS = 100_000
_POWER = 0.8
_CORRELATION = 0.5
_MARGINS = {"completion": (0.2, 0.15, 0.1, 0.05), "sus": (10, 7.5, 5, 2.5), "time": (0.3, 0.2, 0.1, 0.05)}
_PROBLEM_RATES = (0.5, TYPICAL_RATE, 0.2, 0.1, 0.05)


def balanced_orders(count: int) -> Array:
    """Williams's Latin square: each item is equally often in each place, and right after each other item.

    >>> (balanced_orders(4) + 1).tolist()
    [[1, 2, 4, 3], [2, 3, 1, 4], [3, 4, 2, 1], [4, 1, 3, 2]]
    """
    places = np.arange(count)
    square = (places[:, None] + np.where(places % 2, (places + 1) // 2, -places // 2)) % count
    return np.vstack([square, square[:, ::-1]]) if count % 2 and count > 1 else square


@guarding()
def plan(
    conditions: str | Sequence[str] | None = None,
    participants: int = 12,
    *,
    tasks: str | Sequence[str] | None = None,
    between: bool = False,
    sus_sd: float = 20,
    log_time_sd: float = 0.6,
    out: FilePath | None = None,
    confidence_level: float = 0.95,
) -> Result:
    """Plan a laboratory study: balanced orders of conditions and tasks, margins of error, and sample sizes.

    Orders come from a balanced Latin square. Margins assume completion of 50%, where its interval is widest.

    Parameters
    ----------
    conditions : str or sequence of str, optional
        The designs to compare, as a list or as "A,B,C". By default there is one, named "all".
    participants : int, default 12
        The number of people in all: from 2, or 2 for each condition if `between`, to 100,000. A number that cannot be
        balanced brings a warning in `checks`.
    tasks : str or sequence of str, optional
        Tasks whose order is balanced too, as a list or with commas between them.
    between : bool, default False
        Whether each person meets only one condition. Otherwise everyone meets them all.
    sus_sd : float, default 20
        The expected standard deviation of SUS scores, above 0 and at most 50.
    log_time_sd : float, default 0.6
        The expected standard deviation of the natural logarithm of task times, above 0 and at most 5.
    out : path, optional
        A .csv file to write, with a row for each attempt, to fill in for `heldout.ux.tasks`.
    confidence_level : float, default 0.95
        The level of every interval, from 0.5 up to but not including 1.

    Returns
    -------
    Result
        With the tables "orders", "precision" (the margins to expect), "sample_sizes" (people for a margin),
        "detectable" (differences between conditions, at 80% power), "discovery", "methods" and "files".

    Raises
    ------
    InputError
        If a number is out of range, a name is empty or repeated, or `out` is there with other contents.

    Examples
    --------
    >>> from heldout import ux
    >>> study = ux.plan(["A", "B"], participants=12, tasks=["find", "reserve"])
    >>> study.table("orders").head(4)
      participant   order            tasks
    0         P01  [A, B]  [find, reserve]
    1         P02  [B, A]  [reserve, find]
    2         P03  [A, B]  [reserve, find]
    3         P04  [B, A]  [find, reserve]
    >>> study.table("precision").round(2)
           metric  margin
    0  completion    0.25
    1         sus   12.71
    2        time    0.46
    """
    level, account = checked_level(confidence_level), Account()
    names = ["all"] if conditions is None else distinct_names(conditions, "conditions")
    task_names = [] if tasks is None else distinct_names(tasks, "tasks")
    least = 2 * (len(names) if between else 1)
    if not isinstance(participants, Integral) or not least <= participants <= _MOST_PARTICIPANTS:
        raise InputError(f"Plan for {least} to {_MOST_PARTICIPANTS:,} participants, not {participants!r}.")
    if not (0 < sus_sd <= 50 and 0 < log_time_sd <= 5):
        raise InputError(
            "The standard deviation of SUS must be above 0 and at most 50, and that of log times at most 5."
        )
    orders = _orders(names, task_names, participants, between, account)
    each, spreads = participants // (len(names) if between else 1), {"sus": sus_sd, "time": log_time_sd}
    details = {
        "design": "between" if between else "within",
        "conditions": names,
        "per_condition": each,
        "level": level,
        "assumed": {"completion": 0.5, "sus_sd": sus_sd, "log_time_sd": log_time_sd, "correlation": _CORRELATION},
        "orders": orders,
        **_precision(each, spreads, level),
        "detectable": _detectable(each, spreads, between, level) if len(names) > 1 else [],
        "discovery": [
            {"rate": rate, "share_found": share_found(rate, each), "people_for_85": people_needed(rate, 0.85)}
            for rate in _PROBLEM_RATES
        ],
        "methods": METHODS,
        "files": [] if out is None else _write(Path(out), orders),
    }
    return Result("plan", participants, account, PLAN, details=details, csv_rows="orders")


def _orders(names: list[str], tasks: list[str], count: int, between: bool, account: Account) -> list[Json]:
    rows = np.arange(len(names))[:, None] if between else balanced_orders(len(names))
    task_rows = balanced_orders(len(tasks)) if tasks else np.empty((1, 0), np.intp)
    for what, cycle in (("conditions", len(rows)), ("tasks", len(task_rows))):
        if count % cycle:
            sizes = " or ".join(str(size) for size in (count - count % cycle, count - count % cycle + cycle) if size)
            account.warn("unbalanced", f"Balancing the {what} takes a multiple of {cycle} participants: {sizes}.")
    # When both cycles end together the tasks' skips one, or the same two orders would always go together.
    together = math.lcm(len(rows), len(task_rows))
    return [
        {
            "participant": f"P{at + 1:0{max(2, len(str(count)))}}",
            "order": [names[code] for code in rows[at % len(rows)]],
            "tasks": [tasks[code] for code in task_rows[(at + at // together) % len(task_rows)]],
        }
        for at in range(count)
    ]


def _precision(people: int, spreads: dict[str, float], level: float) -> Json:
    """Completion is taken at 50%, where its interval is widest. Time's margin is a share of the mean."""
    z = z_quantile(level)
    margin_at: dict[str, Callable[[int], float | Array]] = {
        "completion": lambda n: z / 2 / np.sqrt(n + z**2),
        "sus": lambda n: t_margin(spreads["sus"], n, level),
        "time": lambda n: np.expm1(t_margin(spreads["time"], n, level)),
    }

    def people_for(name: str, wanted: float) -> int:
        return bisect_left(range(10**7), True, lo=2, key=lambda n: float(margin_at[name](n)) <= wanted)

    return {
        "precision": [{"metric": name, "margin": float(margin(people))} for name, margin in margin_at.items()],
        "sample_sizes": [
            {"metric": name, "margin": wanted, "people": people_for(name, wanted)}
            for name in margin_at
            for wanted in _MARGINS[name]
        ],
    }


def _detectable(people: int, spreads: dict[str, float], between: bool, level: float) -> list[Json]:
    """The true differences that a t test of two conditions finds four times in five."""
    df = (people - 1) * (2 if between else 1)
    critical = t_quantile(level, df)
    _, shift = invert(
        lambda shift: special.nctdtr(df, shift, critical) >= 1 - _POWER, np.array(0.0), (0, 8 + 2 * critical)
    )
    effect = float(shift) * math.sqrt(2 * (1 if between else 1 - _CORRELATION) / people)
    return [
        {"metric": "sus", "difference": effect * spreads["sus"]},
        {"metric": "time", "ratio": math.exp(min(effect * spreads["time"], 700))},
    ]


def _write(path: Path, orders: list[Json]) -> list[dict[str, str]]:
    header = ("participant", "condition", "task", "success", "time", "errors", "seq")
    rows = [
        (one["participant"], condition, task, "", "", "", "")
        for one in orders
        for condition in one["order"]
        for task in one["tasks"] or [""]
    ]
    return write_new_sheet(path, header, rows)
