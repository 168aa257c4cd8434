"""What every result can do: print itself, give its data and write a report."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from heldout.hints import FilePath, Json
from heldout.inputs import Input, guarded_inputs, guarding
from heldout.report.flat import flattened
from heldout.report.views import Views


@dataclass(frozen=True, repr=False, eq=False)
class Reported(ABC):
    # The files that were read for it, which no output may replace.
    _inputs: set[Input] = field(default_factory=guarded_inputs, init=False, compare=False)

    @property
    @abstractmethod
    def views(self) -> Views:
        """The result in each of its formats. It is heldout's own and not stable: use `report` or `to_dict`."""

    def to_dict(self, *, flat: bool = False) -> Json:
        """The result as strict JSON data, with None for what is undefined.

        Parameters
        ----------
        flat : bool, default False
            True gives only names and finite numbers, as MLflow's `log_metrics` takes them: each estimate, such as
            "accuracy", with "accuracy_low" and "accuracy_high", and each comparison. Any model, class and segment are
            part of the name.

        Returns
        -------
        dict
            Plain Python values, at full precision: what a report in .json holds. Its "format" numbers the
            layout.

        Examples
        --------
        >>> import heldout
        >>> data = heldout.score([1, 1, 0, 0], [1, 0, 0, 0], metrics="accuracy").to_dict()
        >>> data["n"], data["estimates"][0]["metric"], data["estimates"][0]["value"]
        (4, 'accuracy', 0.75)
        >>> list(heldout.score([1, 1, 0, 0], [1, 0, 0, 0], metrics="accuracy").to_dict(flat=True))
        ['n', 'accuracy', 'accuracy_low', 'accuracy_high']
        """
        return flattened(self.views.data()) if flat else self.views.data()

    def report(self, path: FilePath) -> None:
        """Write a report, which needs no network.

        Parameters
        ----------
        path : str or path-like
            Its suffix picks the format: .html, .docx or .tex for the whole report with figures, .md for the same
            without them, .csv or .json for the numbers at full precision, or .txt for `full_text`. The figures of
            a .tex are PDF files beside it. An earlier report there is replaced.

        Raises
        ------
        InputError
            If the suffix is none of these, or the path is one of the result's inputs, holds another table of data,
            or is a Word or LaTeX file that someone wrote or edited.

        Examples
        --------
        >>> from pathlib import Path
        >>> import heldout
        >>> heldout.score([1, 1, 0, 0], [1, 0, 0, 0]).report("report.csv")
        >>> Path("report.csv").read_text().splitlines()[0]
        'model,metric,label,segment,value,low,high,level,method,n,note'
        """
        with guarding(self._inputs):
            self.views.write(path)

    def full_text(self) -> str:
        """Every table and note as text, of which `print` shows a screenful.

        Returns
        -------
        str
            What ``--all`` prints, and what a report in .txt holds.

        Examples
        --------
        >>> import heldout
        >>> result = heldout.score([1, 1, 0, 0], [1, 0, 0, 0])
        >>> "MCC" in str(result), "MCC" in result.full_text()
        (False, True)
        """
        return self.views.rendered("full text")

    def __repr__(self) -> str:
        return self.views.rendered("text")

    def _repr_html_(self) -> str:
        return self.views.for_notebook()
