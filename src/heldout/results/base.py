"""What every result can do: print itself, give its data and write a report."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from heldout.hints import FilePath, Json
from heldout.inputs import Input, guarded_inputs, guarding
from heldout.report.views import Views


@dataclass(frozen=True, repr=False, eq=False)
class Reported(ABC):
    # The files that were read for it, which no output may replace.
    _inputs: set[Input] = field(default_factory=guarded_inputs, init=False, compare=False)

    @property
    @abstractmethod
    def views(self) -> Views:
        """The result in each of its formats, for the command line. It is not a stable interface."""

    def to_dict(self) -> Json:
        """The result as strict JSON data, with None for what is undefined."""
        return self.views.data()

    def report(self, path: FilePath) -> None:
        """Write one file that needs no network.

        Parameters
        ----------
        path : str or path-like
            Its suffix picks the format: .html, .md, .csv, .json or .txt. It may not be one of the result's inputs.
        """
        with guarding(self._inputs):
            self.views.write(path)

    def __repr__(self) -> str:
        return self.views.rendered("text")

    def _repr_html_(self) -> str:
        return self.views.for_notebook()
