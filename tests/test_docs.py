"""The manual's examples run, show true output, and its links and lists are whole."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import heldout
from heldout.metrics.names import REGISTRY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def names(page):
    return page.name


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=names)
def test_examples(page, cli, example_folder):
    variables = {"__name__": "example"}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(block, page.name, "exec"), variables)
            continue
        for session in block.replace("\\\n", " ").split("$ ")[1:]:
            command, *shown = session.splitlines()
            program, *arguments = shlex.split(command, comments=True)
            if program == "cp":
                shutil.copytree(*arguments[1:])
                continue
            code, printed, message = cli(shlex.join(arguments))
            assert code == int(command.partition("# exits with ")[2] or 0), message
            assert set(shown) - {"…", ""} <= set(printed.splitlines())


@pytest.mark.parametrize("page", PAGES, ids=names)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_every_metric_is_listed_with_its_meaning():
    page = (ROOT / "docs" / "metrics.md").read_text("utf-8")
    for name, metric in REGISTRY.items():
        if metric.is_built_in:
            summary = getattr(heldout.metrics, name).__doc__.splitlines()[0]
            assert re.search(rf"\| `{name}` \| {metric.needs} \|.*\| {re.escape(summary)} \|", page)


def test_every_page_is_in_the_readme():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


@pytest.mark.parametrize("command", re.findall(r"\| `heldout (.*?)` \|", PAGES[0].read_text("utf-8")))
def test_the_first_commands_of_the_readme(command, cli, example_folder):
    code, printed, message = cli(command + " --model lda" * command.startswith("evaluate"))
    assert code == 0, message
    assert "95%" in printed
