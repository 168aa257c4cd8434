"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Sequence
from functools import partial

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from heldout.errors import InputError, unknown
from heldout.files.grid import Grid, cell_text, require_size
from heldout.files.layout import HEAD_ROWS, find_layout
from heldout.files.options import ReadOptions
from heldout.files.storage import Stored
from heldout.words import listing, printable, quoted

MOST_UNPACKED_BYTES = 2**31


def read_sheet(stored: Stored, options: ReadOptions) -> Grid:
    """The table on the chosen sheet, or on the only one that has a table. A formula gives its saved value."""
    try:
        _refuse_oversized(stored)
        with stored.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheet = _choose(book, options.sheet, stored.title)
            require_size(stored.title, sheet.total_height + 1, sheet.total_width + 1)
            rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except (CalamineError, zipfile.BadZipFile) as error:
        advice = "Save the table alone, as .xlsx or CSV."
        raise InputError(f"Cannot read {stored.title} as a workbook ({printable(error)}). {advice}") from error
    margin = sheet.start[1] if sheet.start else 0
    lines = [(number, [_text(cell, options) for cell in row[margin:]]) for number, row in enumerate(rows, 1)]
    place = f"sheet {quoted(sheet.name)}"
    head = lines[: (options.header_line or 0) + HEAD_ROWS]
    layout = find_layout(head, options.header_line, f"{place} of {stored.title}", "row")
    body = list(layout.body(lines))
    return Grid(layout.header, [cells for _, cells in body], [number for number, _ in body], f"row # of {place}")


def _text(cell: object, options: ReadOptions) -> str:
    return cell.value if isinstance(cell, CellError) else cell_text(cell, options.decimal)


def _choose(book: CalamineWorkbook, asked: str | int | None, title: str) -> CalamineSheet:
    load = partial(book.get_sheet_by_name, load_merged_cells=False)
    if asked is not None:
        choices = {str(number): name for number, name in enumerate(book.sheet_names, 1)}
        choices.update({name.strip().casefold(): name for name in book.sheet_names})
        if (typed := str(asked).strip().casefold()) not in choices:
            raise InputError(f"Cannot use {title}. {unknown('sheet', asked, book.sheet_names)}")
        return load(choices[typed])
    ordinary = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    shown = [load(sheet.name) for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == ordinary]
    # A sheet with a single column, beside one with a table, is a note.
    tables = [sheet for sheet in shown if sheet.width > 1] or [sheet for sheet in shown if sheet.start]
    if not tables:
        raise InputError(f"There is no table in {title}: its visible sheets are empty.")
    if len(tables) > 1:
        names = listing((sheet.name for sheet in tables), most=20)
        raise InputError(f"{title} has tables on the sheets {names}. Choose one with --sheet.")
    return tables[0]


def _refuse_oversized(stored: Stored) -> None:
    if not zipfile.is_zipfile(stored.path):
        return
    with zipfile.ZipFile(stored.path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        if size > MOST_UNPACKED_BYTES:
            raise InputError(
                f"{stored.title} unpacks to {size:,} bytes, and the limit for a workbook is {MOST_UNPACKED_BYTES:,}. "
                "Save the sheet as CSV."
            )
