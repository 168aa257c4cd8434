"""The rules of docs/architecture.md that the linters do not hold, and the names that the page uses."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "heldout"
TEXTS = {path.relative_to(SOURCE): path.read_text("utf-8") for path in SOURCE.rglob("*.py")}
PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")


def defined_in(text):
    names = (getattr(node, "name", getattr(node, "id", None)) for node in ast.walk(ast.parse(text)))
    return set(filter(None, names))


def test_no_name_stands_for_two_classes():
    names = Counter(name for text in TEXTS.values() for name in re.findall(r"^class (\w+)", text, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def test_only_the_tasks_know_each_other():
    importers = [path for path, text in TEXTS.items() if re.search(r"heldout\.tasks\.\w", text)]
    assert [path for path in importers if path.parts[0] != "tasks"] == []


def test_each_name_on_the_page_is_in_the_file_beside_it():
    places = re.findall(r"`(\w+)`\s+\(`([\w/]+\.py)`", PAGE)
    assert len(places) > 15
    assert [(name, path) for name, path in places if name not in defined_in(TEXTS[Path(path)])] == []


def test_each_path_on_the_page_exists():
    paths = re.findall(r"`((?:\w+/)+[\w.]*)`", PAGE)
    assert [path for path in paths if not (SOURCE / path).exists() and not (ROOT / path).exists()] == []
