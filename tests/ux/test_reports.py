"""Every command in every format."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from heldout import ux

EXAMPLES = Path(__file__).parents[2] / "examples" / "ux"
COMMANDS = [
    "heuristic merge ux/inspection",
    "heuristic debrief ux/rated.csv",
    "walkthrough ux/answers.csv",
    "tasks ux/tasks.csv",
    "survey ux/survey.csv",
    "field ux/events.csv --funnel open,search,reserve --retention 1,7",
    "problems ux/problems.csv",
    "plan --conditions A,B,C --participants 12",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_each_format(cli, command):
    shutil.copytree(EXAMPLES, "ux")
    code, out, error = cli(f"ux {command} --format json --report page.html")
    assert (code, error) == (0, "")
    data = json.loads(out)
    assert {"format", "n", "estimates", "comparisons", "checks", "columns", "left_out"} <= set(data)
    assert all(one["low"] <= one["value"] <= one["high"] for one in data["estimates"])
    assert "<svg" in Path("page.html").read_text("utf-8")
    for kind in ("text", "csv", "markdown"):
        assert len(cli(f"ux {command} --format {kind}")[1].splitlines()) > 3


def test_users_text_stays_text(tmp_path):
    hostile = "<script>$\\frac{$\x1b[2J"
    result = ux.problems({"problem": [hostile, "b"], "P1": [1, 1], "P2": [0, 1]})
    result.report(tmp_path / "page.html")
    assert "<script>" not in (tmp_path / "page.html").read_text("utf-8")
    assert "\x1b" not in repr(result)


def test_a_report_cannot_replace_a_sheet(cli):
    shutil.copytree(EXAMPLES / "inspection", "s")
    assert cli("ux heuristic merge s --report s/findings-E1.csv")[0] == 2
    assert Path("s/findings-E1.csv").read_bytes() == (EXAMPLES / "inspection" / "findings-E1.csv").read_bytes()


def test_commands_start_without_the_heavy_libraries():
    script = f"""
import sys
from heldout.cli.main import main
for name, file in [("tasks", "tasks"), ("survey", "survey"), ("field", "events")]:
    assert main(["ux", name, rf"{EXAMPLES}/{{file}}.csv"]) == 0
sys.exit(" ".join({{"pandas", "scipy.stats", "sklearn", "matplotlib"}} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_screenful_leaves_the_tasks_and_the_methods_to_the_full_text():
    result = ux.tasks(Path(__file__).parents[2] / "examples" / "ux" / "tasks.csv")
    for part in ("Errors by task", "Test statistics", "We analysed 72 attempts"):
        assert part in result.full_text()
        assert part not in str(result)
    assert "--all" in str(result).splitlines()[-1]
