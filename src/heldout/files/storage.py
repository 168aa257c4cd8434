"""From a path, a pipe or a gzip file to plain bytes on disk, and from there to text."""

import gzip
import mmap
import os
import re
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import TextIO

from heldout.errors import InputError
from heldout.inputs import note_input
from heldout.words import printable, quoted

# A gzip file is refused once it passes both limits. Real tables shrink 3 to 30 times.
MOST_UNPACKED_BYTES = 2**30
MOST_PACKING_RATIO = 200
BLOCK_BYTES = 2**20
_BYTES_TO_GUESS_FROM = 2**18
_PLAIN_ASCII = re.compile(rb"[\t\r\n -~]*")


class Stored:
    """A file that can be read more than once. Temporary copies last as long as this object."""

    def __init__(self, path: str | os.PathLike[str], encoding: str | None) -> None:
        given = os.fspath(path)
        self.title = "standard input" if given == "-" else f'"{printable(given)}"'
        self.origins = [] if given == "-" else [Path(given)]
        self.suffix = Path(given.lower().removesuffix(".gz")).suffix
        if encoding is not None:
            self.encoding = encoding
        note_input(given)
        try:
            self.path = self._rereadable(given)
            if self.mapped()[:2] == b"\x1f\x8b":
                self.path = self._unpacked()
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"Cannot read {self.title}. {getattr(error, 'strerror', None) or error}.") from error

    def mapped(self) -> mmap.mmap | bytes:
        """The bytes, of which only those that are looked at are loaded."""
        with self.path.open("rb") as stream:
            return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) if self.path.stat().st_size else b""

    def blocks(self) -> Iterator[bytes]:
        with self.path.open("rb") as stream:
            yield from iter(partial(stream.read, BLOCK_BYTES), b"")

    @cached_property
    def encoding(self) -> str:
        start = self.mapped()[:_BYTES_TO_GUESS_FROM]
        if _PLAIN_ASCII.fullmatch(start):  # it may go on in UTF-8, and chardet takes 80 ms to load
            return "utf-8"
        import chardet

        return str(chardet.detect(start, compat_names=False)["encoding"] or "utf-8").replace("ascii", "utf-8")

    @contextmanager
    def text(self, newline: str = "") -> Iterator[TextIO]:
        """The contents as text, with line ends as written and without a byte-order mark."""
        try:
            stream = self.path.open(encoding=self.encoding, newline=newline)
        except LookupError:
            raise InputError(f"There is no encoding {quoted(self.encoding)}. Try utf-8 or cp1252.") from None
        with stream:
            try:
                if stream.read(1) != "\ufeff":
                    stream.seek(0)
                yield stream
            except UnicodeError as error:
                sound = self.mapped()[:].decode(self.encoding, "replace").partition("\ufffd")[0]
                raise InputError(
                    f"Cannot read {self.title} as {self.encoding} text (line {len(f'{sound}.'.splitlines())}). "
                    "Pass its encoding, such as --encoding cp1252, or save it as UTF-8."
                ) from error

    def read_text(self) -> str:
        with self.text() as stream:
            return stream.read()

    def stand_in(self, text: str) -> None:
        """From now on, read this text in the file's place."""
        self.path, self.encoding = self._temporary(), "utf-8-sig"
        self.path.write_text(text, self.encoding, "backslashreplace", newline="")

    def _rereadable(self, given: str) -> Path:
        # Polars opens no path that is not valid Unicode.
        if given != "-" and os.path.isfile(given) and os.path.abspath(given).isprintable():
            return Path(given).absolute()
        if sys.stdin.isatty() if given == "-" else Path(given).is_char_device():
            raise OSError("Name a file, or pipe a table in")
        copy = self._temporary()
        with nullcontext(sys.stdin.buffer) if given == "-" else open(given, "rb") as pipe, copy.open("wb") as out:
            shutil.copyfileobj(pipe, out, BLOCK_BYTES)
        return copy

    def _unpacked(self) -> Path:
        most = max(MOST_UNPACKED_BYTES, MOST_PACKING_RATIO * self.path.stat().st_size)
        copy = self._temporary()
        with gzip.open(self.path) as packed, copy.open("wb") as out:
            while block := packed.read(BLOCK_BYTES):
                out.write(block)
                if out.tell() > most:
                    out.truncate(0)
                    raise InputError(
                        f"{self.title} unpacks to more than {most:,} bytes, over {MOST_PACKING_RATIO} times its size. "
                        "If it really is a table, unpack it first."
                    )
        return copy

    def _temporary(self) -> Path:
        handle, name = tempfile.mkstemp(prefix="heldout-")
        os.close(handle)
        weakref.finalize(self, Path(name).unlink, missing_ok=True)
        return Path(name)
