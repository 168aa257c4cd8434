"""Finds a confusion matrix in a file, as tools print it or as people type it, with its labels and its axes' names."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from heldout.arrays import Array
from heldout.data.labels import PREDICTION_WORDS, TRUTH_WORDS
from heldout.data.matrix import CountTable, MatrixSide, is_total
from heldout.errors import InputError
from heldout.files.formats import WORKBOOK_STARTS, open_source
from heldout.files.layout import Line, extent, is_totals_row
from heldout.files.options import ReadOptions
from heldout.files.source import as_texts, cell_text, reading_as
from heldout.files.storage import Stored
from heldout.files.texts import Texts, settle_case, tidy
from heldout.files.values import are_numbers, level_numbers
from heldout.hints import FilePath, Label
from heldout.threads import claim_polars
from heldout.words import name_words, quoted

# "Model" is as likely a title. Any other word makes a cell a title too.
_AXIS_WORDS = (TRUTH_WORDS | PREDICTION_WORDS) - {"model"}
_FILLERS = {"class", "classes", "label", "labels", "value", "values", "condition", "ground", "standard", "as", "y"}
_WIDE_GAP = re.compile(r"\s{2,}|(?<=\d) (?=\d)")
_NESTED_LIST = re.compile(r"\[\s*(\[[^\[\]]*\][\s,.]*)+\]")
_WEKA_HEADER, _WEKA_ROW = "<-- classified as", re.compile(r"([\d\s.]+)\|\s*\w+ = (.*)")
_RULE = re.compile(r"(?=.*[-=]{2})[-=:+|\s]*")
_MOST_BYTES = 2**26


def read_counts(path: FilePath, options: ReadOptions) -> CountTable:
    claim_polars()
    stored = Stored(path, options.encoding)
    if stored.path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{stored.title} is too large for a confusion matrix. For predictions, leave out --confusion.")
    start = stored.bytes_at(0, 8)
    if start.startswith(WORKBOOK_STARTS) and stored.suffix != ".npz":
        from heldout.files.workbook import sheet_cells

        rows = sheet_cells(stored, options)[1]
        lines = list(enumerate(([cell_text(cell, options.decimal) for cell in row] for row in rows), 1))
        return _Grid(lines, stored, options, "row").table()
    if start.startswith((b"\x93NUMPY", b"PK")):
        cells = open_source(stored, options).frame.collect()
        columns = [as_texts(column, options.decimal).fill_null("") for column in cells]
        return _Grid(list(enumerate(map(list, zip(*columns, strict=True)), 1)), stored, options, "row").table()
    return _of_text(stored.read_text(), stored, options)


def _of_text(text: str, stored: Stored, options: ReadOptions) -> CountTable:
    lists, lines = list(_NESTED_LIST.finditer(text)), text.splitlines()
    if len(lists) + text.count(_WEKA_HEADER) > 1:
        raise InputError(f"{stored.title} holds several matrices. Give each a file of its own.")
    if _WEKA_HEADER in text:
        rows = [(number, row) for number, line in enumerate(lines, 1) if (row := _WEKA_ROW.fullmatch(line))]
        grid = _Grid([(number, row[1].split()) for number, row in rows], stored, options)
        classes = _as_labels([tidy(row[2]) for _, row in rows])
        return CountTable(grid.table().counts, MatrixSide(classes), MatrixSide(classes, "classified as"), stored.given)
    if lists:  # as scikit-learn's matrix is printed
        found = re.finditer(r"\[([^\[\]]*)\]", lists[0][0])
        cells = [(text.count("\n", 0, lists[0].start() + r.start()) + 1, r[1].replace(",", " ").split()) for r in found]
        return _Grid(cells, stored, options).table()
    lines = ["" if _RULE.fullmatch(line) else line for line in lines]
    with reading_as("a table", stored):
        ways = {mark: _split(lines, mark) for mark in options.separator or ["\t", ";", ",", "|", "  ", " "]}
    mark = max(ways, key=lambda mark: _fit(ways[mark]))
    return _Grid(ways[mark], stored, options, is_typed=mark in ("  ", " ")).table()


def _split(lines: list[str], mark: str) -> list[Line]:
    """Where spaces part the cells, an indent stands for an empty one."""
    if mark == "  ":
        return list(enumerate((_WIDE_GAP.split(line.rstrip().expandtabs()) for line in lines), 1))
    if mark == " ":
        lines = [re.sub(r"^ +", '"" ', line.rstrip().expandtabs()) for line in lines]
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=mark, skipinitialspace=True)
    return [(reader.line_num, cells) for cells in reader]


def _numbers_among(lines: Sequence[Line]) -> set[str]:
    cells = np.array(list({cell for _, row in lines for cell in row}), object)
    return set(cells[are_numbers(cells.tolist())])


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _fit(lines: list[Line]) -> tuple[int, int, int]:
    """The rows of numbers that are equally wide, the rows that are about as wide, and the labels that head a column."""
    numbers, rows = _numbers_among(lines), [_filled(cells) for _, cells in lines]
    widths = Counter(len(row) for row in rows if len(row) > 1 and numbers.issuperset(row[-2:]))
    [(width, n_rows)] = widths.most_common(1) or [(0, 0)]
    labels = {row[0] for row in rows if 0 < len(row) == width and numbers.issuperset(row[1:])} - numbers
    n_recurring = len(labels.intersection(cell for row in rows for cell in row[1:]))
    return n_rows, sum(max(2, width - 1) <= len(row) <= width for row in rows), n_recurring if n_rows else len(numbers)


def _axis(cell: str) -> str | None:
    """The cell, if it says no more than that an axis holds the truth or the predictions."""
    words = set(name_words(cell))
    return cell if words & _AXIS_WORDS and words <= _AXIS_WORDS | _FILLERS else None


def _as_labels(texts: Sequence[str]) -> Sequence[Label]:
    return [int(text) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) else text for text in texts]


class _Grid:
    """Cells by line. `is_typed` says that spaces part them, so that an empty cell leaves no trace."""

    def __init__(
        self, lines: list[Line], stored: Stored, options: ReadOptions, unit: str = "line", *, is_typed: bool = False
    ) -> None:
        self._stored, self._options, self._unit, self._is_typed = stored, options, unit, is_typed
        wanted = (line for line in lines if line[0] >= (options.header_line or 1))
        tidied = ((number, [" ".join(tidy(cell).split()) for cell in cells]) for number, cells in wanted)
        self._lines = [line for line in tidied if extent(line[1])]
        self._numbers = _numbers_among(self._lines)

    def table(self) -> CountTable:
        above, lines, row_axis = self._block()
        places, cells = [number for number, _ in lines], self._aligned(lines)
        side = [cell for cell in cells[:, 0] if cell]
        if len(set(side)) == 1 and side[0] not in self._numbers:  # the rows' name, in a column of its own
            row_axis, cells = _axis(side[0]), cells[:, 1:]
        has_header, has_labels = map(int, self._labelled_edges(cells))
        corner = cells[0, 0] if has_header and has_labels else ""
        columns = list(cells[0, has_labels:]) if has_header else []
        rows = list(cells[has_header:, 0]) if has_labels else []
        body, places = cells[has_header:, has_labels:], places[has_header:]
        counts = self._counts(body, places)
        self._require_sums(rows, counts)
        self._require_sums(columns, counts.T)
        if self._is_typed and rows and not columns and all(label in " ".join(above) for label in rows):
            raise self._error("The labels of its columns run together. Put two spaces, or a comma, between all cells.")
        edges = [Texts.of("labels", names, lambda _: f"an edge of {self._stored.title}") for names in (rows, columns)]
        classes = [_as_labels([own.levels[at] for at in own.codes]) for own in settle_case(edges, self._options.case)]
        of_rows, of_columns = map(MatrixSide, classes, self._axes(corner, row_axis, above))
        return CountTable(counts, of_rows, of_columns, self._stored.given)

    def _require_sums(self, labels: list[str], counts: Array) -> None:
        """Or totals with a slip would pass for a class."""
        if len(labels) > 2 and is_totals_row([labels[-1], "0"], ()) and not is_total(counts, -1):
            raise self._error(
                f"{quoted(labels[-1])} does not hold the sums of the other counts. Correct or remove the totals, "
                "and remove any row or column of rates. If it is a class, rename it."
            )

    def _block(self) -> tuple[list[str], list[Line], str | None]:
        """The cells above the matrix, its lines with any header, and the rows' name if it has a line of its own."""
        kinds = [sum(cell in self._numbers for cell in cells) for _, cells in self._lines]
        if not (rows := [at for at, n_numbers in enumerate(kinds) if n_numbers > 1]):
            raise self._error("It has no rows of counts. Each cell must be one whole number, with no share or word.")
        first, last, width = rows[0], rows[-1], extent(self._lines[rows[-1]][1])
        # A row with a gap or a slip must not pass for a title or a remark.
        slips = {line for (line, cells), n in zip(self._lines, kinds, strict=True) if n and len(cells) >= width}
        while self._lines[last][0] + 1 in slips:
            last += 1
        while self._lines[first][0] - 1 in slips:
            first -= 1
        # pandas prints the name of the rows under the header.
        alone = [at for at in (first + 1, first - 1) if 0 < at < last and extent(self._lines[at][1]) == 1][:1]
        head = first - 1 - (first - 1 in alone)
        if head >= 0 and self._may_be_header(self._lines[head][1], width):
            first = head
        lines = [self._lines[at] for at in range(first, last + 1) if at not in alone]
        row_axis = self._lines[alone[0]][1][0] if alone and alone[0] > first else None
        if len(lines) < 2:
            raise self._error("It has only one row of counts, but a confusion matrix has one for each class.")
        return self._lines[first - 1][1] if first else [], lines, row_axis

    def _may_be_header(self, cells: list[str], width: int) -> bool:
        return len(_filled(cells)) > 1 and (self._is_typed or extent(cells) >= width - 1)

    def _aligned(self, lines: list[Line]) -> Array:
        """R writes no cell above the rows' labels."""
        rows = [_filled(cells) if self._is_typed else cells for _, cells in lines]
        width = max(map(extent, rows))
        if self._is_typed or len(rows[0]) == len(rows[1]) - 1:
            rows[0] = [""] * (len(rows[1]) - len(rows[0])) + rows[0]
        cells = np.array([[*row, *[""] * width][: max(width, len(rows[0]))] for row in rows], object)
        return cells[:, (cells != "").any(axis=0)]

    def _labelled_edges(self, cells: Array) -> tuple[bool, bool]:
        """Whether the first row, and the first column, hold labels. Those may be numbers too."""
        corner, top, side = cells[0, 0], list(cells[0, 1:]), list(cells[1:, 0])
        in_top, in_side = ([cell for cell in edge if cell and cell not in self._numbers] for edge in (top, side))
        agree = set(top) <= set(side) or set(side) <= set(top)
        if not corner:
            return (len(top) > 1,) * 2  # in two columns, it is a count that is missing
        if corner not in self._numbers and (agree or _axis(corner) or (in_top and in_side)):
            return True, True
        is_numbered = list(cells[0]) == list(map(str, range(len(top) + 1))) and len(side) == len(top) + 1
        has_header = is_numbered or 2 * len(in_top) + (corner not in self._numbers) > len(top) > 0 < len(in_top)
        return has_header, not has_header and corner not in self._numbers and len(in_side) > 0

    def _counts(self, body: Array, places: list[int]) -> Array:
        def locate(cell: int) -> str:
            return f"{self._unit} {places[cell // body.shape[1]]}"

        for at, cell in enumerate(body.flat):
            if cell and cell not in self._numbers:
                raise self._error(
                    f"{quoted(cell)} on {locate(at)} is not a count. The file must hold one matrix, "
                    "with one whole number in each cell."
                )
        cells = [cell or "0" for cell in body.flat]
        texts = Texts.of("counts", cells, lambda at: f"{locate(at)} of {self._stored.title}")
        has_points = "." in "".join(texts.levels)  # 40.000 may be forty thousand
        counts = texts.spread(level_numbers(texts, self._options.decimal, has_points)).reshape(body.shape)
        if (is_empty := body == "").any():  # a pivot table leaves out zeros, and people the grand total
            counts[-1, -1] += is_empty[-1, -1] * counts[-1].sum()
            if min(counts.shape) < 3 or not (is_total(counts, -1) and is_total(counts.T, -1)):
                raise self._error(f"A count is missing on {locate(int(is_empty.argmax()))}. If it is 0, write that.")
        return counts

    def _axes(self, corner: str, row_axis: str | None, above: list[str]) -> tuple[str | None, str | None]:
        """The names of the rows and of the columns. A cell above the first column is a title."""
        over = _filled(above[1:])
        column_axis = _axis(" ".join(over))
        if len(both := re.split(r"[\\/]", corner)) == 2:
            return _axis(both[0]), _axis(both[1])
        if (row_axis and not column_axis) or corner.endswith(("→", ">", ":")):
            return row_axis and _axis(row_axis), _axis(corner)
        is_doubtful = self._is_typed and not over  # pandas prints the columns' name there, and R the rows'
        return _axis(row_axis or ("" if is_doubtful else corner)), column_axis

    def _error(self, problem: str) -> InputError:
        return InputError(f"Cannot use {self._stored.title} as a confusion matrix. {problem}")
