"""Split a table into training, validation and test files, with every cell as it was."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from heldout.api.split import split
from heldout.arrays import Array
from heldout.cli import options as shared
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.terminal import print_result, tell
from heldout.errors import InputError
from heldout.files.delimited import Delimited
from heldout.files.lines import ONE_BYTE_MARK
from heldout.files.table import FileTable
from heldout.plans.three_way import Split
from heldout.words import counted, listing, printable, quoted
from heldout.writing.atomic import make_folder, remove, replacing, require_no_input


def add_options(parser: Parser) -> None:
    add = Adder(parser)
    add("file", shared.TABLE)
    add("--out DIR", "the folder for train.csv, validation.csv and test.csv", required=True)
    add("--target COL", "classes in this column get the same shares in each file")
    add("--test SIZE", f"{shared.SIZES} (default: 0.2)", type=shared.size, default=0.2)
    add("--validation SIZE", f"{shared.SIZES} (default: none)", type=shared.size, default=0.0)
    add.repeated("--group COL", "rows that share this value stay in one file")
    add.repeated("--time COL", "the latest rows become the test file")
    shared.add_independent(add)
    add("--seed", type=int, default=0)
    add.switch("--overwrite/--force", "replace the files of an earlier split")
    shared.add_reading(parser)


def run(options: Options) -> None:
    table = shared.open_file(options)
    suffix = "tsv" if table.source.separator == "\t" else "csv"
    earlier = _earlier_files(options)
    subsets = split(
        table,
        options.target,
        groups=shared.key_columns(options.group, table),
        time=shared.key_columns(options.time, table),
        independent=options.independent,
        random_state=options.seed,
        test_size=options.test,
        validation_size=options.validation,
    )
    tell(subsets.notes)
    write = _writer(table, sum(map(len, subsets)))
    paths = _paths(options, suffix)
    written = {path: rows for path, rows in zip(paths, subsets, strict=True) if len(rows)}
    make_folder(options.out)
    with ExitStack() as drafts:  # none is moved into place until all are written
        for path, rows in written.items():
            with drafts.enter_context(replacing(path)).open("wb") as file:
                write(rows, file)
    for path in earlier:
        if path not in written:
            remove(path)  # its rows now lie in other files
            tell([f"Removed {quoted(path)}, a part of an earlier split."])
    print_result("\n".join(f"{printable(path)}: {counted(len(rows), 'row')}" for path, rows in written.items()))


def _writer(table: FileTable, n_rows: int) -> Callable[[Array, BinaryIO], None]:
    """Writes the header and some rows. Copying whole lines is quicker than joining cells, and keeps their quotes."""
    source = table.source
    lines = source.lines_of(n_rows) if isinstance(source, Delimited) else None
    frame = _cells(table) if lines is None else lines

    def write(rows: Array, file: BinaryIO) -> None:
        frame.lazy().filter(np.bincount(np.r_[0, rows + 1], minlength=1 + n_rows) > 0).sink_csv(
            file,
            include_header=False,
            separator="," if source.separator == ONE_BYTE_MARK else source.separator,
            line_terminator="\r\n",
            quote_style="necessary" if lines is None else "never",
        )

    return write


def _cells(table: FileTable) -> pl.DataFrame:
    names = (pl.Series([name or None], dtype=pl.String) for name in table.source.header)
    return pl.DataFrame({str(at): pl.concat(parts) for at, parts in enumerate(zip(names, table.texts(), strict=True))})


def _paths(options: Options, *suffixes: str) -> list[Path]:
    return [Path(options.out, f"{name}.{suffix}") for name in Split._fields for suffix in suffixes]


def _earlier_files(options: Options) -> list[Path]:
    """The files of an earlier split, in any format that one is written in."""
    earlier = [path for path in _paths(options, "csv", "tsv") if path.exists()]
    for path in earlier:
        require_no_input(path)
    if earlier and not options.overwrite:
        raise InputError(f"There are files in the way: {listing(earlier)}. Choose another folder, or pass --overwrite.")
    return earlier
