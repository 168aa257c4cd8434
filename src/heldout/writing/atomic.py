"""The one writer. It writes a file completely or not at all, and never in place of an input."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from heldout.errors import InputError
from heldout.inputs import is_input
from heldout.words import printable, quoted
from heldout.writing.contents import holds_data, holds_writing


def require_no_input(path: str | os.PathLike[str]) -> None:
    if is_input(path):
        raise InputError(f"Writing {quoted(os.fspath(path))} would replace the input. Choose another name or folder.")


def require_no_data(path: str | os.PathLike[str], own_header: str | None = None) -> None:
    """For reports and saved results, which may be given the name of a table that is not their input."""
    require_no_input(path)
    with suppress(OSError):  # writing will say what is wrong
        if holds_data(Path(path), own_header):
            raise InputError(
                f"{quoted(os.fspath(path))} holds a table that is not a report. Choose another name, or remove it."
            )
        if holds_writing(Path(path)):
            raise InputError(
                f"{quoted(os.fspath(path))} was not written by heldout, or was edited since. "
                "Choose another name for the report, or remove that file."
            )


def write_files(contents: Mapping[Path, bytes]) -> None:
    """None is put in place until all are written, and the first is put last."""
    for path in contents:
        require_no_data(path)
    with ExitStack() as stack:
        for path, data in contents.items():
            stack.enter_context(replacing(path)).write_bytes(data)


@contextmanager
def replacing(path: str | os.PathLike[str], *, is_update: bool = False) -> Iterator[Path]:
    """Yield an empty file beside `path`, with the same suffix, and move it to `path` if the block succeeds.

    `is_update` says that the file was read only so that the new one keeps all that it held.
    """
    if not is_update:
        require_no_input(path)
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


def remove(path: Path) -> None:
    """Delete an earlier output, if it is there."""
    require_no_input(path)
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot remove {quoted(path)}. {error.strerror}.") from error


def make_folder(path: str | os.PathLike[str]) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {quoted(path)}. {error.strerror}.") from error
