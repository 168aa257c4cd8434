"""Writing a file completely or not at all, and making its folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from heldout.errors import InputError
from heldout.words import printable, quoted


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield an empty file beside `path`, with the same suffix, and move it to `path` if the block succeeds."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            raise OSError("It is a folder or a device, not a file")
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".heldout-{os.urandom(6).hex()}{Path(path).suffix}")
        draft.touch(exist_ok=False)
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f'Cannot write "{printable(os.fspath(path))}". {error.strerror or error}.') from error


def make_folder(path: str | os.PathLike[str]) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {quoted(path)}. {error.strerror}.") from error
