"""Tells on stderr how many fits there are and how long they will take, once the work has proved long."""

import math
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from heldout.fitting.job import FoldResult
from heldout.words import counted

_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_LOG_LINES = 10.0
_SECONDS_BETWEEN_FRAMES = 0.2
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


@dataclass
class Progress:
    total: int
    workers: int
    done: int = 0
    reused: int = 0  # those from a checkpoint, which say nothing of the pace
    fitting_seconds: float = 0.0
    start: float = field(default_factory=time.monotonic)

    def add(self, result: FoldResult) -> None:
        self.done += 1
        self.reused += not result.seconds
        self.fitting_seconds += result.seconds

    def outlook(self, seconds: float) -> str:
        """The time that is left after this many seconds. Until a fit ends, the wait so far stands in for its time."""
        fitted, rounds = self.done - self.reused, math.ceil((self.total - self.done) / self.workers)
        if fitted:
            return f"about {_duration(rounds * self.fitting_seconds / fitted)} left"
        if rounds < 2:
            return f"running for {_duration(seconds)}"
        return f"perhaps {_duration((rounds - 1) * seconds)} or more left"


def _duration(seconds: float) -> str:
    unit, length = next((pair for pair in _UNITS if seconds >= 2 * pair[1]), ("second", 1))
    return counted(max(1, round(seconds / length)), unit)


def with_progress(results: Iterator[FoldResult], total: int, workers: int) -> Iterator[FoldResult]:
    """A thread does the telling, as this one may be inside a single fit for minutes."""
    progress, over = Progress(total, workers), threading.Event()
    teller = threading.Thread(target=_tell, args=(progress, over), daemon=True)
    teller.start()
    try:
        for result in results:
            progress.add(result)
            yield result
    finally:
        over.set()
        teller.join()


def _tell(progress: Progress, over: threading.Event) -> None:
    if not over.wait(_QUIET_SECONDS) and sys.stderr is not None:
        show = _show_bar if sys.stderr.isatty() else _write_log_lines
        show(progress, over)


def _show_bar(progress: Progress, over: threading.Event) -> None:
    from rich import progress as bars
    from rich.console import Console

    columns = ("Fitting", bars.BarColumn(), bars.MofNCompleteColumn(), "{task.description}")
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=progress.total)
        while not over.wait(_SECONDS_BETWEEN_FRAMES):
            outlook = progress.outlook(time.monotonic() - progress.start)
            bar.update(task, completed=progress.done, description=outlook)


def _write_log_lines(progress: Progress, over: threading.Event) -> None:
    while not over.is_set():
        outlook = progress.outlook(time.monotonic() - progress.start)
        print(f"Fitted {progress.done:,} of {progress.total:,}; {outlook}", file=sys.stderr, flush=True)
        over.wait(_SECONDS_BETWEEN_LOG_LINES)
    if progress.done == progress.total:
        print(f"Fitted {progress.done:,} of {progress.total:,}", file=sys.stderr, flush=True)
