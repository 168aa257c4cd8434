"""One result in each of its formats."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from heldout.errors import InputError
from heldout.hints import FilePath, Json
from heldout.report.data import as_csv
from heldout.report.document import Document
from heldout.report.flat import flattened
from heldout.report.html import as_html
from heldout.report.markdown import as_markdown
from heldout.report.text import as_text
from heldout.words import listing, quoted
from heldout.writing.atomic import replacing, require_no_data, write_files
from heldout.writing.contents import signed_tex

_FORMATS = {".html": "html", ".htm": "html", ".md": "markdown", ".csv": "csv", ".json": "json", ".txt": "full text"}
_FORMATS |= {".docx": "word", ".tex": "latex"}


def report_format(path: FilePath) -> str:
    if (suffix := Path(path).suffix.lower()) not in _FORMATS:
        raise InputError(
            f"Cannot tell the format of the report {quoted(path)}. End it in one of {listing(_FORMATS, 9)}."
        )
    return _FORMATS[suffix]


@dataclass(frozen=True)
class Views:
    """Each is computed only when a format needs it."""

    summary: Callable[[], Document]  # short enough for a terminal
    page: Callable[[], Document]  # the whole report
    data: Callable[[], Json]
    rows: str = "estimates"  # the list in the data that CSV shows
    cautions: Callable[[], list[str]] = list  # shown even if a program reads the result
    full: Callable[[], Document] | None = None  # all that a terminal can show, if that is more than the summary

    def rendered(self, kind: str) -> str:
        if kind in ("json", "flat"):
            return json.dumps(
                flattened(self.data()) if kind == "flat" else self.data(), indent=1, ensure_ascii=True, allow_nan=False
            )
        if kind == "csv":
            return as_csv(self.data()[self.rows]).removesuffix("\n")
        if kind == "text":
            return as_text(self.summary())
        if kind == "full text":
            return as_text((self.full or self.summary)())
        return (as_html if kind == "html" else as_markdown)(self.page())

    def for_notebook(self) -> str:
        return as_html(self.summary(), is_page=False)

    def write(self, path: FilePath) -> None:
        # Word and LaTeX need python-docx and Matplotlib, which are slow to import.
        if (kind := report_format(path)) == "word":
            from heldout.report.word import as_word

            write_files({Path(path): as_word(self.page())})
        elif kind == "latex":
            from heldout.report.latex import as_latex

            source, figures = as_latex(self.page(), Path(path).stem)
            beside = {Path(path).with_name(name): data for name, data in figures.items()}
            write_files({Path(path): signed_tex(source).encode()} | beside)
        else:
            write_text(path, self.rendered(kind))


def write_text(path: FilePath, text: str) -> None:
    """It replaces no table but one with the same header."""
    require_no_data(path, text.partition("\n")[0])
    with replacing(path) as draft:
        # Without the byte order mark, Excel garbles what is not ASCII.
        is_csv = Path(path).suffix.lower() == ".csv"
        draft.write_text(f"{text}\n", "utf-8-sig" if is_csv and not text.isascii() else "utf-8", "backslashreplace")
