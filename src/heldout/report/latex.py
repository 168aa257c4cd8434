"""A Document as LaTeX that pdflatex compiles, with its figures as PDF files."""

import re
import zlib

from heldout.report.document import Document, Paragraph, References
from heldout.report.latex_text import as_tex, letter_setup, other_letters
from heldout.report.paper import PaperBlock, PaperColumn, PaperFigure, PaperTable, paper_blocks

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=1in]{geometry}
\usepackage{array,booktabs,float,graphicx,iftex,longtable,parskip}
\usepackage[font=small,skip=6pt]{caption}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
\fi
\setlength\emergencystretch{6em}"""
_ROOM_UNDER_A_HEADING = r"\ifdim\dimexpr\pagegoal-\pagetotal<15\baselineskip\newpage\fi"


def as_latex(document: Document, stem: str) -> tuple[str, dict[str, bytes]]:
    """The source, and the files that it includes by name. `stem` is the name of its own file, without the suffix."""
    figures: dict[str, bytes] = {}
    parts = [rf"\section*{{\LARGE\raggedright {as_tex(document.title)}}}", *map(as_tex, document.lead)]
    parts += [rf"\textbf{{{as_tex(name)}:}} {as_tex(text)}" for name, text in document.facts.items()]
    for section in document.sections:
        if blocks := [_block(block, _plain_name(stem), figures) for block in paper_blocks(section, "pdf")]:
            room = _ROOM_UNDER_A_HEADING if r"\begin{longtable}" in blocks[0] else ""
            parts += [rf"{room}\subsection*{{{as_tex(section.title)}}}", *blocks]
    body = "\n\n".join(parts)
    return "\n".join([_PREAMBLE, *letter_setup(body), r"\begin{document}", "", body, "", r"\end{document}"]), figures


def _plain_name(stem: str) -> str:
    """One that TeX can open, and that differs if the reports' names do."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "", stem)
    return plain if plain == stem else f"{plain}{zlib.crc32(ascii(stem).encode()):08x}"


def _block(block: PaperBlock, stem: str, figures: dict[str, bytes]) -> str:
    if isinstance(block, Paragraph):
        text = as_tex(block.text) + r"\par\nopagebreak" * block.text.endswith(":")
        return rf"{{\footnotesize {text}\par}}" if block.is_aside else text
    if isinstance(block, PaperTable):
        return _table(block)
    if isinstance(block, PaperFigure):
        figures[name := f"{stem}-figure-{len(figures) + 1}.pdf"] = block.data
        picture = rf"\includegraphics[width={block.share:.2f}\linewidth]{{{name}}}"
        return _within("figure", "[H]", r"\centering", picture, rf"\caption{{{as_tex(block.caption)}}}")
    items = (rf"\item {as_tex(item)}" for item in block.items)
    if isinstance(block, References):
        return "\\subsubsection*{References}\n" + _within(
            "list", r"{}{\small\leftmargin=1.5em \itemindent=-1.5em}", *items
        )
    return _within("itemize", "", *items)


def _table(table: PaperTable) -> str:
    """A short one is a float, as a journal with two columns takes no longtable."""
    header, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in table.rows)
    may_grow = bool(other_letters("".join([header, *rows])))  # if they print as their codes
    columns = "".join(_column(column, wraps=column.wraps or may_grow) for column in table.columns)
    caption = rf"\caption{{{as_tex(table.caption)}}}"
    if any(column.wraps for column in table.columns):  # or the lines of two rows look alike
        rows = [*(rf"{row} \addlinespace[3pt]" for row in rows[:-1]), *rows[-1:]]
    head = [r"\toprule", header, r"\midrule"]
    if not (table.is_long or may_grow):
        cells = _within("tabular", f"{{{columns}}}", *head, *rows, r"\bottomrule")
        return _within("table", "[H]", r"\centering\small", caption, cells)
    edges = [caption + r" \\", *head, r"\endfirsthead", *head, r"\endhead", r"\bottomrule", r"\endfoot"]
    return "{\\small\n" + _within("longtable", f"{{{columns}}}", *edges, *rows) + "}"


def _column(column: PaperColumn, *, wraps: bool) -> str:
    if not wraps:
        return "l" if column.is_text else "r"
    ragged = r"\raggedright" if column.is_text else r"\raggedleft"
    return rf">{{{ragged}\arraybackslash}}p{{\dimexpr{column.share:.4f}\linewidth-2\tabcolsep}}"


def _cell(lines: list[str]) -> str:
    return r"\linebreak ".join(map(as_tex, lines))


def _within(environment: str, options: str, *lines: str) -> str:
    return "\n".join([rf"\begin{{{environment}}}{options}", *lines, rf"\end{{{environment}}}"])
