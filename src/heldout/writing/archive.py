"""Plain data with arrays in it as one file: a zip of JSON and NumPy arrays, with no pickle."""

import json
import os
import zipfile
import zlib
from typing import Any

import numpy as np

from heldout.errors import InputError
from heldout.inputs import note_input
from heldout.words import quoted
from heldout.writing.atomic import replacing, require_no_data

_INDEX, _ARRAY = "index.json", "$array"


def write_archive(path: str | os.PathLike[str], data: Any) -> None:
    arrays: list[Any] = []

    def stand_in(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value.item() if isinstance(value, np.generic) else float(value)
        arrays.append(value)
        return {_ARRAY: f"{len(arrays)}.npy"}

    index = json.dumps(data, default=stand_in)
    require_no_data(path)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(_INDEX, index)
        for number, array in enumerate(arrays, 1):
            archive.compression = zipfile.ZIP_STORED if array.dtype.kind == "f" else zipfile.ZIP_DEFLATED
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read_archive(path: str | os.PathLike[str]) -> Any:
    note_input(path)
    try:
        with zipfile.ZipFile(path) as archive:

            def restored(found: dict[str, Any]) -> Any:
                if list(found) != [_ARRAY] or not isinstance(found[_ARRAY], str):
                    return found
                with archive.open(found[_ARRAY]) as member:
                    return np.lib.format.read_array(member, allow_pickle=False)

            return json.loads(archive.read(_INDEX), object_hook=restored)
    except OSError as error:
        raise InputError(f"Cannot read {quoted(os.fspath(path))}. {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, NotImplementedError, MemoryError) as error:
        raise InputError(f"{quoted(os.fspath(path))} is not a file that heldout saved, or it is damaged.") from error
