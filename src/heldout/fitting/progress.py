"""Tells on stderr how many fits there are and how long they will take, once the work has proved long."""

import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from heldout.fitting.job import FoldResult
from heldout.words import counted

_QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_LOG_ENTRIES = 10.0
_SECONDS_BETWEEN_FRAMES = 0.2
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


@dataclass
class Progress:
    """Counts models on folds, through all the batches of one call.

    Attributes
    ----------
    later
        The most that will follow the present batch. A race lowers it.
    reused
        Those from a checkpoint, which say nothing of the pace.
    """

    workers: int
    is_told: bool = False
    total: int = 0
    later: int = 0
    done: int = 0
    reused: int = 0
    fitting_seconds: float = 0.0
    start: float = field(default_factory=time.monotonic)
    _depth: int = 0

    def expect(self, count: int) -> None:
        self.total = self.done + count + self.later

    def add(self, result: FoldResult) -> None:
        self.done += len(result.outputs)
        self.reused += 0 if result.seconds else len(result.outputs)
        self.fitting_seconds += result.seconds

    @contextmanager
    def told(self) -> Iterator[None]:
        """Until the outermost such block ends. A thread does the telling, as this one may be in a fit for minutes."""
        with ExitStack() as ending:
            if not self._depth:
                self.total = self.done = self.reused = 0
                self.fitting_seconds, self.start = 0.0, time.monotonic()
                ending.callback(self._tell_of_reuse)
                if self.is_told:
                    over = threading.Event()
                    teller = threading.Thread(target=_tell, args=(self, over), daemon=True)
                    teller.start()
                    ending.callback(teller.join)
                    ending.callback(over.set)
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
            if not self._depth:
                self.total, self.later = self.done, 0

    def _tell_of_reuse(self) -> None:
        if self.reused:
            print(f"Reusing {counted(self.reused, 'fit')} from the checkpoint.", file=sys.stderr)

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


def _tell(progress: Progress, over: threading.Event) -> None:
    while not over.wait(_QUIET_SECONDS) and sys.stderr is not None:
        if progress.total:  # or shortcuts are doing all the work
            show = _show_bar if sys.stderr.isatty() else write_log
            show(progress, over)


def _show_bar(progress: Progress, over: threading.Event) -> None:
    from rich import progress as bars
    from rich.console import Console

    columns = ("Fitting", bars.BarColumn(), bars.MofNCompleteColumn(), "{task.description}")
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=progress.total)
        while not over.wait(_SECONDS_BETWEEN_FRAMES):
            outlook = progress.outlook(time.monotonic() - progress.start)
            bar.update(task, completed=progress.done, total=progress.total, description=outlook)


def write_log(progress: Progress, over: threading.Event) -> None:
    """A log cannot be redrawn. It gets the outlook at once and, if the work goes on, one line that grows by tenths."""
    outlook = progress.outlook(time.monotonic() - progress.start)
    print(f"Fitted {progress.done:,} of {progress.total:,}; {outlook}", file=sys.stderr, flush=True)
    told = 0
    while not over.wait(_SECONDS_BETWEEN_LOG_ENTRIES):
        if told < (tenths := 10 * progress.done // max(1, progress.total)):
            told, outlook = tenths, progress.outlook(time.monotonic() - progress.start)
            print(f"{tenths}0%, {outlook}. ", end="", file=sys.stderr, flush=True)
    if told:
        print("Done." if progress.done == progress.total else "", file=sys.stderr, flush=True)
