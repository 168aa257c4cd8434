"""Split a table into training, validation and test files, with every cell as it was."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import polars as pl

from heldout.api import split
from heldout.cli import options as shared
from heldout.cli.options import Adder, Options, Parser
from heldout.cli.output import print_result, tell
from heldout.errors import InputError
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
    cells = pl.DataFrame({str(at): column for at, column in enumerate(table.texts())})
    header = pl.LazyFrame([[name or None for name in table.source.header]], cells.schema, orient="row")
    paths = _paths(options, suffix)
    written = {path: rows for path, rows in zip(paths, subsets, strict=True) if len(rows)}
    make_folder(options.out)
    with ExitStack() as drafts:  # none is moved into place until all are written
        for path, rows in written.items():
            with drafts.enter_context(replacing(path)).open("wb") as file:
                is_taken = np.bincount(rows, minlength=len(cells)) > 0
                part = pl.concat([header, cells.lazy().filter(is_taken)])
                part.sink_csv(file, include_header=False, separator=table.source.separator, line_terminator="\r\n")
    for path in earlier:
        if path not in written:
            remove(path)  # its rows now lie in other files
            tell([f"Removed {quoted(path)}, a part of an earlier split."])
    print_result("\n".join(f"{printable(path)}: {counted(len(rows), 'row')}" for path, rows in written.items()))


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
