"""Checks the paths that a command will write to."""

from pathlib import Path

from heldout.cli.options import Options
from heldout.distributed.patterns import Pattern, is_pattern
from heldout.errors import InputError
from heldout.inputs import note_input
from heldout.words import quoted
from heldout.writing.atomic import require_no_data, require_no_input

_INPUTS = ("file", "baseline", "truth", "qrels", "test_file", "predict")


def require_writable(options: Options) -> None:
    """Finds a bad output path before the work is done, and never lets one output replace another."""
    typed = vars(options)
    listed = [path for name in ("files", "fitted", "confusion") for path in typed.get(name) or []]
    for source in filter(None, [*listed, *map(typed.get, _INPUTS)]):
        for path in Pattern(source).paths if is_pattern(source) else [source]:
            note_input(path)
    taken = {Path(options.out).resolve()} if typed.get("out") else set()
    for path in filter(None, map(typed.get, ("save", "save_model", "predictions", "report"))):
        place = Path(path).resolve()
        if place.is_dir() or not place.parent.is_dir():
            reason = "it is a folder" if place.is_dir() else "its folder does not exist"
            raise InputError(f"Cannot write {quoted(path)}, as {reason}.")
        require_no_input(path)
        if path not in (typed.get("report"), typed.get("predictions")):  # their own headers are not known yet
            require_no_data(path)
        if place in taken:
            raise InputError(f"Writing {quoted(path)} would replace another output. Choose another name.")
        taken.add(place)
    if typed.get("report"):
        from heldout.report.views import report_format  # which only commands with reports should load

        report_format(options.report)
