import shlex
import shutil
from pathlib import Path

import pytest

from heldout.cli.main import main
from heldout.data.task import TASKS
from heldout.metrics.names import REGISTRY


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command line in an empty folder, and gives its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    return lambda command: (main(shlex.split(command)), *capsys.readouterr())


@pytest.fixture
def example_folder(tmp_path, monkeypatch):
    """Works in a folder with a copy of examples/, and afterwards forgets any new figures, metrics and tasks."""
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    shutil.copytree(Path(__file__).parents[1] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    registered, tasks = set(REGISTRY), set(TASKS)
    yield
    pyplot.close("all")
    for name in set(REGISTRY) - registered:
        del REGISTRY[name]
    for name in set(TASKS) - tasks:
        del TASKS[name]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
