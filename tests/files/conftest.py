import pytest

from heldout.files import ReadOptions, open_table


@pytest.fixture
def values():
    """Reads columns as plain lists, with None for what is missing."""

    def plain(column):
        if hasattr(column, "levels"):
            assert all(type(level) is str for level in column.levels)
            return [column.levels[code] if code >= 0 else None for code in column.codes]
        return [None if value != value else value for value in column.tolist()]

    def read(path, roles, **options):
        return {name: plain(column) for name, column in open_table(path, ReadOptions(**options)).read(roles).items()}

    return read


@pytest.fixture
def column(saved, values):
    """Reads the cells, written as column x of a file, in a role."""

    def read(cells, role, **options):
        rows = "".join(f'{number},"{cell}"\n' for number, cell in enumerate(cells))
        return values(saved("n,x\n" + rows), {"x": role}, **options)["x"]

    return read
