"""Brings new rows, to test on or to predict, into the form of the features that a model is fitted to."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from heldout.data.columns import is_pandas, is_text, missing_rows, recognise, to_coded
from heldout.data.frames import FrameTable, is_frame, to_frame
from heldout.data.table import Coded, Column, Role, Table, by_code, has_column
from heldout.data.tensors import without_tensors
from heldout.dependence.columns import table_columns
from heldout.errors import InputError, NoRowsError
from heldout.files import as_table
from heldout.files.texts import FOLDED_UNASKED, MOST_CATEGORIES, loosely
from heldout.fitting.features import FeatureData, as_features
from heldout.words import listing, quoted


def like_features(new: object, X: Any) -> Any:
    """X's columns of the new rows, in X's order and kind of container."""
    table = as_table(new)
    if not is_frame(X):
        if table is not None:
            raise InputError("X has no column names, so pass the new rows in the same form as X, and not as a table.")
        return _like_an_array(new, X)
    if table is None:
        raise InputError("X has named columns, so the new rows must be a table or a file with the same names.")
    known = FrameTable(X)
    require_columns(table, known.names)
    if isinstance(table, FrameTable) and not len(table.series(known.names[0])):
        raise NoRowsError("The new table has no rows.")
    kinds = {origin.name: column for origin, column in table_columns(known, known.names, None).items()}
    if isinstance(table, FrameTable) and recognise(table.frame) == recognise(X):
        for origin, column in table_columns(table, list(kinds), None).items():
            title = f"Column {quoted(origin.name)}"
            _require_alike(title, kinds[origin.name], column)
            _require_same_spelling(title, _respellings(kinds[origin.name], column))
        frame = table.select(known.names)
    else:
        frame = _converted(read_like(table, kinds, dict.fromkeys(known.names, "feature")), X)
    return _with_categories_of(frame, X)


def require_columns(table: Table, names: Sequence[str]) -> None:
    if absent := [name for name in names if not has_column(table, name)]:
        raise InputError(f"The new rows lack columns that the training rows have and use: {listing(absent)}.")


def read_like(table: Table, known: Mapping[str, Column], roles: Mapping[str, Role]) -> dict[str, Column]:
    """Columns of the kinds of the known ones, and under their names. So a file's 07 stays text if they are text."""
    spelled = {name: table.resolve(name) for name in roles}
    texts = [spelled[name] for name in roles if name in known and is_text(known[name])]
    read = table.keeping_text(texts).read({spelled[name]: role for name, role in roles.items()})
    for name in roles.keys() & known.keys():
        read[spelled[name]] = spelled_like(f"Column {quoted(name)}", known[name], read[spelled[name]], table.case)
    return {name: read[spelled[name]] for name in roles}


def spelled_like(title: str, known: Column, new: Column, case: str | None = None) -> Column:
    """The new column with the known one's spellings, where they are to be folded."""
    _require_alike(title, known, new)
    if case == "keep" or not (usual := _respellings(known, new)):
        return new
    if case is None:
        _require_same_spelling(title, {own: text for own, text in usual.items() if loosely(own) not in FOLDED_UNASKED})
    coded = to_coded(new)
    levels, merged = np.unique(
        np.array([usual.get(level, level) for level in coded.levels], object), return_inverse=True
    )
    return Coded(np.append(merged, -1)[coded.codes], tuple(levels))


def _respellings(known: Column, new: Column) -> dict[str, str]:
    """The known text for each new one that differs from it only by case or a detail of typing."""
    if not (is_text(known) and is_text(new)):
        return {}
    old, fresh = (set(to_coded(column).levels) for column in (known, new))
    # Among many names, a look-alike may be another's, so it counts only where it has taken the known one's place.
    usual = old if len(old) <= MOST_CATEGORIES else old - fresh
    by_spelling = {loosely(text): text for text in sorted(usual, key=str) if isinstance(text, str)}
    strangers = sorted(text for text in fresh - old if isinstance(text, str))
    return {text: by_spelling[loosely(text)] for text in strangers if loosely(text) in by_spelling}


def _require_same_spelling(title: str, respelled: dict[str, str]) -> None:
    for own, known in respelled.items():
        raise InputError(
            f"{title} has {quoted(known)} in the training rows, but {quoted(own)} in the new ones. If they are the "
            "same, spell them alike or, for files, pass --case fold. If they are not, pass --case keep."
        )


def _require_alike(title: str, known: Column, new: Column) -> None:
    kinds = _kind(known), _kind(new)
    if None not in kinds and kinds[0] != kinds[1]:
        raise InputError(f"{title} holds {kinds[0]} in the training rows, but {kinds[1]} in the new ones.")


def is_empty(column: Column) -> bool:
    return (gaps := missing_rows(column)) is not None and bool(gaps.all())


def _kind(column: Column) -> str | None:
    if is_empty(column):
        return None
    if is_text(column):
        return "text"
    return "dates" if not isinstance(column, Coded) and column.dtype.kind == "M" else "numbers"


def _like_an_array(new: object, X: Any) -> Any:
    rows = as_features(without_tensors(new))
    shape, wanted = (getattr(each, "shape", (0,))[1:] for each in (rows, X))
    if shape != wanted or sparse.issparse(rows) != sparse.issparse(X):
        raise InputError(
            f"Each row of X has shape {wanted}, in a {type(X).__name__}, "
            f"but each new one has {shape}, in a {type(rows).__name__}."
        )
    return rows


def _converted(columns: dict[str, Column], X: Any) -> Any:
    if is_pandas(X):
        return to_frame(columns).set_axis(X.columns, axis=1)
    import narwhals as nw

    def plain(column: Column) -> object:
        return by_code(column.levels, column.codes, None, object).tolist() if isinstance(column, Coded) else column

    data = {name: plain(column) for name, column in columns.items()}
    return nw.from_dict(data, backend=nw.get_native_namespace(nw.from_native(X))).to_native()


def _with_categories_of(frame: Any, X: Any) -> Any:
    """A model may go by a category's code, so X's keep theirs and any others follow."""
    if not is_pandas(X):
        import narwhals as nw

        schema = nw.from_native(X).schema
        coded = (
            nw.col(name).cast(kind) for name, kind in schema.items() if kind in (nw.Categorical, nw.Enum, nw.String)
        )
        return nw.from_native(frame).with_columns(*coded).to_native()
    frame = frame.copy(deep=False)
    for name, kind in X.dtypes.items():
        if kind.name == "category":
            values = frame[name].astype("category")
            others = values.cat.categories.difference(kind.categories)
            categories = kind.categories.append(others) if len(others) else kind.categories
            frame[name] = values.cat.set_categories(categories, ordered=kind.ordered)
    return frame


def stacked_features(X: Any, new: Any) -> FeatureData:
    """With rows that `like_features` gave under its own."""
    stacked: FeatureData
    if sparse.issparse(X):
        stacked = sparse.vstack([X, new], format="csr")
    elif isinstance(X, list):
        stacked = [*X, *new]
    elif is_pandas(X):
        import pandas as pd

        widened = X.astype({name: kind for name, kind in new.dtypes.items() if kind.name == "category"})
        stacked = pd.concat([widened, new], ignore_index=True)
    elif recognise(X)[0] == "polars":
        import polars as pl

        stacked = pl.concat([X, new], how="vertical_relaxed")
    elif recognise(X)[0] == "pyarrow":
        import pyarrow as pa

        stacked = pa.concat_tables([pa.table(X), pa.table(new)], promote_options="permissive")
    else:
        stacked = np.concatenate([X, new])
    return stacked
