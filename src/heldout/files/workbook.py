"""Excel and OpenDocument workbooks."""

from dataclasses import replace
from functools import partial

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from heldout.errors import InputError, unknown
from heldout.files import limits
from heldout.files.layout import HEAD_ROWS, extent, find_layout
from heldout.files.options import ReadOptions
from heldout.files.source import Source, cell_text, of_values, reading_as
from heldout.files.storage import Stored
from heldout.files.values import shows_decimal_comma
from heldout.words import listing, quoted


def read_sheet(stored: Stored, options: ReadOptions) -> Source:
    """The table on the chosen sheet, or on the only one that has a table. A formula gives its saved value."""
    place, rows = sheet_cells(stored, options)
    lines = [(number, [cell_text(cell, options.decimal) for cell in row]) for number, row in enumerate(rows, 1)]
    head = lines[: (options.header_line or 0) + HEAD_ROWS]
    layout = find_layout(head, options.header_line, f"{place} of {stored.title}", "row")
    body, width = {number: cells for number, cells in lines[layout.line :] if extent(cells)}, len(layout.header)
    for number, cells in body.items():
        if extent(cells) > width:
            raise layout.ragged(number, cells)
    columns = list(zip(*body.values(), strict=True))[:width] or [()] * width
    source = replace(of_values(stored, layout.header, columns, None), numbers=list(body), unit=f"row {{}} of {place}")
    source.bottom = [cells[:width] for cells in body.values()] or [[]]
    # Numbers that are all text with decimal commas are read as in the CSV file that they were pasted from.
    is_pasted = not any(isinstance(cell, float) and cell % 1 for row in rows for cell in row)
    top = [cells for _, cells in head[layout.line :] if shows_decimal_comma(cells)]
    return replace(source, top=[*source.top, *top], separator=";") if is_pasted and top else source


def sheet_cells(stored: Stored, options: ReadOptions) -> tuple[str, list[list[object]]]:
    """What to call the sheet, and its rows from the first, without any empty columns on the left."""
    with reading_as("a workbook", stored):
        limits.require_small_zip(stored)
        with stored.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            sheet = _choose(book, options.sheet, stored.title)
            limits.require_few("cells", (sheet.total_height + 1) * (sheet.total_width + 1), stored)
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    margin = sheet.start[1] if sheet.start else 0
    shown = [[getattr(cell, "value", cell) for cell in row[margin:]] for row in rows]  # of an error, such as #N/A
    return f"sheet {quoted(sheet.name)}", shown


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
