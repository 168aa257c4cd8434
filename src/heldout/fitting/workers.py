"""Ends worker processes along with the process that started them, even if that one is killed."""

import multiprocessing
import os
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from joblib import parallel_config
from joblib.parallel import LokyBackend, MultiprocessingBackend, ParallelBackendBase, get_active_backend

WORKER_DIED = (
    "A worker process died while fitting, perhaps for lack of memory. Try fewer jobs. "
    "With checkpoint= (--checkpoint), the same command goes on from the fits that were done."
)
_SECONDS_BETWEEN_LOOKS = 0.5
_OWN_WORKERS: set[int | None] = set()


def running_workers() -> set[int | None]:
    """The ids of joblib's processes, which stay for the next parallel loop."""
    return {child.pid for child in multiprocessing.active_children() if child.name.startswith("Loky")}


@contextmanager
def pool_options(backend: ParallelBackendBase) -> Iterator[dict[str, object]]:
    """For `joblib.Parallel`. The caller's own workers are taken as they are, as other options would restart them."""
    if running_workers() - _OWN_WORKERS:
        yield {}
        return
    try:
        yield ending_with_us(backend)
    finally:
        _OWN_WORKERS.update(running_workers())


def ending_with_us(backend: ParallelBackendBase) -> dict[str, object]:
    """Options for `joblib.Parallel`. Left alone, its workers finish their fits and then wait for more."""
    if not isinstance(backend, LokyBackend | MultiprocessingBackend) or os.name != "posix":
        return {}
    return {"initializer": _watch, "initargs": (os.getpid(),)}


def own_workers_ending_with_us() -> AbstractContextManager[object]:
    """The same for the workers that a model starts by its own `n_jobs`, unless the user chose a back end."""
    backend, _ = get_active_backend()
    if not isinstance(backend, LokyBackend) or backend.nesting_level:
        return nullcontext()
    configured: AbstractContextManager[object] = parallel_config(backend="loky", **ending_with_us(backend))
    return configured


def is_dask(backend: ParallelBackendBase) -> bool:
    return hasattr(backend, "client")


def off_the_cluster() -> AbstractContextManager[object]:
    """Under Dask's back end even n_jobs=None means all cores, and a forest then adds up its trees in any order."""
    backend, _ = get_active_backend()
    return parallel_config(backend="loky") if is_dask(backend) else nullcontext()


def _watch(main: int) -> None:
    threading.Thread(target=_exit_when_gone, args=(main, os.getppid()), daemon=True).start()


def _exit_when_gone(main: int, parent: int) -> None:
    """An orphan gets a new parent. The other test is for a process that died while this one was starting."""
    with suppress(OSError):
        while os.getppid() == parent:
            os.kill(main, 0)  # sends nothing, and fails if the process is gone
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(1)
