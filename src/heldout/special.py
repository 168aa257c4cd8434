"""`scipy.special`, loaded on first use. It takes as long to import as all else, and reading or splitting needs none."""

from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("_"):  # tools that inspect modules ask for such names
        raise AttributeError(name)
    from scipy import special

    return globals().setdefault(name, getattr(special, name))
