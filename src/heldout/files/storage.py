"""From a path, a pipe or a gzip file to plain bytes on disk, and from there to text."""

import gzip
import io
import os
import re
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, TextIO

import numpy as np

from heldout.errors import InputError
from heldout.inputs import note_input
from heldout.words import printable

# A gzip file is refused once what has been unpacked passes both limits. Real tables shrink 3 to 30 times.
MOST_UNPACKED_BYTES, MOST_PACKING_RATIO = 2**28, 200
BLOCK_BYTES = 2**20


class Stored:
    """A file that can be read more than once. Temporary copies last as long as this object."""

    def __init__(self, path: str | os.PathLike[str], encoding: str | None) -> None:
        self.given, self._encoding = os.fspath(path), encoding
        self.title = "standard input" if self.given == "-" else f'"{printable(self.given)}"'
        self.path, self.suffix = Path(path).absolute(), Path(self.given.lower().removesuffix(".gz")).suffix
        note_input(self.given)
        try:
            if sys.stdin.isatty() if self.given == "-" else self.path.is_char_device():
                raise OSError("Name a file, or pipe a table in")
            if self.given == "-":
                self._copy(sys.stdin.buffer)
            elif not (self.path.is_file() and str(self.path).isprintable()):  # Polars takes only Unicode names
                with self.path.open("rb") as pipe:
                    self._copy(pipe)
            if self.bytes_at(0, 2) == b"\x1f\x8b":
                with self.path.open("rb") as packed:
                    self._copy(gzip.GzipFile(fileobj=packed), packed)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"Cannot read {self.title}. {getattr(error, 'strerror', None) or error}.") from error

    def bytes_at(self, start: int, count: int) -> bytes:
        """A negative start counts from the end."""
        with self.path.open("rb") as stream:
            stream.seek(start if start >= 0 else max(0, self.path.stat().st_size + start))
            return stream.read(count)

    def count(self, *texts: bytes) -> list[int]:
        """How often each of these single bytes occurs."""
        counts, block = np.zeros(len(texts), int), bytearray(BLOCK_BYTES // 4)
        with self.path.open("rb") as stream:
            while size := stream.readinto(block):
                part = np.frombuffer(block, np.uint8, size)
                counts += [text in block and np.count_nonzero(part == ord(text)) for text in texts]
        return list(map(int, counts))

    @cached_property
    def encoding(self) -> str:
        start = self.bytes_at(0, BLOCK_BYTES // 4)
        if self._encoding or re.fullmatch(rb"[\t\r\n -~]*", start):  # chardet takes 80 ms to load
            return self._encoding or "utf-8"
        import chardet

        return str(chardet.detect(start, compat_names=False)["encoding"] or "ascii").replace("ascii", "utf-8")

    @contextmanager
    def text(self, newline: str = "") -> Iterator[TextIO]:
        """The contents as text, with line ends as written and without a byte-order mark."""
        try:
            with self.path.open(encoding=self.encoding, newline=newline) as stream:
                if stream.read(1) != "\ufeff":
                    stream.seek(0)
                yield stream
        except UnicodeError as error:
            sound, damage, _ = self.bytes_at(0, 64 * BLOCK_BYTES).decode(self.encoding, "replace").partition("\ufffd")
            line = damage and f" (line {len((sound + damage).splitlines())})"
            advice = "Pass its encoding, such as --encoding cp1252, or save it as UTF-8."
            raise InputError(f"Cannot read {self.title} as {self.encoding} text{line}. {advice}") from error

    def read_text(self) -> str:
        with self.text() as stream:
            return stream.read()

    def stand_in(self, text: str) -> None:
        """From now on, read this text in the file's place."""
        self._copy(io.BytesIO(text.encode("utf-8-sig", "backslashreplace")))
        self.encoding = "utf-8-sig"

    def _copy(self, stream: IO[bytes] | gzip.GzipFile, packed: IO[bytes] | None = None) -> None:
        with tempfile.NamedTemporaryFile(prefix="heldout-", delete=False) as copy:
            self.path = Path(copy.name)
            weakref.finalize(self, self.path.unlink, missing_ok=True)
            while copy.write(stream.read(BLOCK_BYTES)):
                if packed and copy.tell() > max(MOST_UNPACKED_BYTES, MOST_PACKING_RATIO * packed.tell()):
                    copy.truncate(0)
                    raise OSError(f"It unpacks to more than {MOST_PACKING_RATIO} times its size. Unpack it first")
