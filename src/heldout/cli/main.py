"""Parses the command line, runs a command, and turns its outcome into an exit code."""

import argparse
import gc
import importlib
import io
import sys
import traceback
from collections.abc import Sequence
from importlib.util import LazyLoader, find_spec, module_from_spec
from typing import NoReturn

import numpy as np

from heldout.cli.cluster import on_cluster
from heldout.cli.paths import require_writable
from heldout.cli.terminal import tell
from heldout.errors import InputError
from heldout.inputs import guarding
from heldout.version import __version__
from heldout.words import capitalised

BAD_INPUT, OWN_FAULT, INTERRUPTED, CLOSED_PIPE = 2, 70, 130, 141
_COMMANDS = ("evaluate", "score", "measure", "select", "gate", "split", "rank", "report", "ux")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f'{capitalised(message)}. See "{self.prog} --help".')


def parser(arguments: Sequence[str] = ()) -> argparse.ArgumentParser:
    """Only the command that is named gets loaded, so that it starts sooner."""
    top = _Parser(prog="heldout", description="How good is this model really, and which one should I use?")
    top.add_argument("--version", action="version", version=f"heldout {__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS:
        module = importlib.import_module(f"heldout.cli.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_options(command)
        command.set_defaults(run=module.run)
    return top


def main(arguments: Sequence[str]) -> int:
    try:
        options = parser(arguments).parse_args(arguments)
        with guarding():
            require_writable(options)
            with on_cluster(getattr(options, "scheduler", None)):
                return options.run(options) or 0  # only a gate has a code of its own
    except InputError as error:
        tell([str(error)])
        return BAD_INPUT
    except KeyboardInterrupt:
        print("heldout: Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        return CLOSED_PIPE
    except Exception:
        traceback.print_exc()
        print("heldout: This is a fault in heldout, not in your input. Please report it.", file=sys.stderr)
        return OWN_FAULT


def _start_sooner() -> None:
    """This changes the whole process, so only the command may do it."""
    gc.set_threshold(100_000)  # imports make many objects, and no garbage
    for name in ("f2py", "testing"):  # SciPy touches every attribute of NumPy, which would import these
        if name not in vars(np) and (spec := find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[spec.name] = vars(np)[name] = module_from_spec(spec)
            spec.loader.exec_module(vars(np)[name])


def run() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    _start_sooner()
    code = main(sys.argv[1:])
    gc.freeze()  # or leaving Python spends a tenth of a second on collecting its modules
    sys.exit(code)
