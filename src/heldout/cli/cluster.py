"""Runs a command's work on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

from heldout.errors import InputError
from heldout.words import quoted

_SECONDS_TO_CONNECT = 10


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('--scheduler needs Dask. Install heldout with its "dask" extra.') from error
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {quoted(address)}: {error}") from error
    with client, joblib.parallel_config(backend="dask"):
        yield
