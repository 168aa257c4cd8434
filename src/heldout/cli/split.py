"""Split a table into training, validation and test files, with every cell as it was."""

import csv
from contextlib import ExitStack
from pathlib import Path

from heldout.api import split
from heldout.cli import options as shared
from heldout.cli.options import Options, Parser
from heldout.errors import InputError
from heldout.files import replacing
from heldout.files.atomic import make_folder
from heldout.words import counted, listing, printable, quoted


def add_options(parser: Parser) -> None:
    add = parser.add_argument
    add("file", help="a table with one row for each case; - for standard input")
    add("--out", required=True, metavar="DIR", help="the folder for train.csv, validation.csv and test.csv")
    add("--target", metavar="COL", help="classes in this column get the same shares in each file")
    add("--test", type=float, default=0.2, metavar="SHARE", help="of all rows (default: 0.2)")
    add("--validation", type=float, default=0.0, metavar="SHARE", help="of all rows (default: none)")
    add("--group", action="append", metavar="COL", help="rows that share this value stay in one file")
    add("--time", metavar="COL", help="the latest rows become the test file")
    add("--seed", type=int, default=0)
    add("--overwrite", "--force", action="store_true", help="replace the files of an earlier split")
    shared.add_reading(parser)


def run(options: Options) -> int:
    table = shared.open_file(options.file, options)
    suffix = "tsv" if table.separator == "\t" else "csv"
    paths = [Path(options.out, f"{part}.{suffix}") for part in ("train", "validation", "test")]
    _require_room(paths, options)
    sizes = {"test_size": options.test, "validation_size": options.validation}
    parts = split(
        table,
        options.target,
        groups=shared.key_columns(options.group, table),
        time=options.time,
        random_state=options.seed,
        **sizes,
    )
    header, cells = table.cells()
    written = {path: rows for path, rows in zip(paths, parts, strict=True) if len(rows)}
    make_folder(options.out)
    with ExitStack() as drafts:  # none is moved into place until all are written
        for path, rows in written.items():
            with drafts.enter_context(replacing(path)).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter=table.separator).writerows([header, *map(cells.__getitem__, rows)])
    for path in paths:
        if path in written:
            print(f"{printable(path)}: {counted(len(written[path]), 'row')}")
        else:
            path.unlink(missing_ok=True)  # an earlier split's validation rows would now be among the others
    return 0


def _require_room(paths: list[Path], options: Options) -> None:
    taken = [path for path in paths if path.exists()]
    if any(path.resolve() == Path(options.file).resolve() for path in taken):
        raise InputError(f"Writing to {quoted(options.out)} would replace the input itself. Choose another folder.")
    if taken and not options.overwrite:
        raise InputError(f"There are files in the way: {listing(taken)}. Choose another folder, or pass --overwrite.")
