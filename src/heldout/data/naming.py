"""What the data are called."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from heldout.hints import FilePath


@dataclass(frozen=True)
class DataNames:
    """It lets a report say what was predicted, and from what.

    Attributes
    ----------
    files
        Without their folders, as reports get passed on.
    targets, features
        The names of columns, where they have any.
    """

    files: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    n_features: int = 0


def file_titles(paths: Iterable[FilePath]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(Path(path).name for path in paths))
