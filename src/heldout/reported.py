"""What every result can do: print itself, give its data and write a report."""

import os
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from heldout.report.views import Views


class Reported(ABC):
    @abstractmethod
    def _views(self) -> "Views": ...

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data, with None for what is undefined."""
        return self._views().data()

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write one file that needs no network. The suffix picks the format: .html, .md, .csv, .json or .txt."""
        self._views().write(path)

    def __repr__(self) -> str:
        return self._views().rendered("text")

    def _repr_html_(self) -> str:
        return self._views().for_notebook()
