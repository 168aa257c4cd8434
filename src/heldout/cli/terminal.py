"""Writes to the two streams of a terminal."""

import os
import sys
from collections.abc import Iterable

from heldout.errors import InputError
from heldout.words import printable


def tell(messages: Iterable[str]) -> None:
    for message in messages:
        print(f"heldout: {printable(message)}", file=sys.stderr)


def print_result(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or it recurs at exit
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"Cannot write to standard output. {error.strerror}.") from error
