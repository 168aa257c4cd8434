"""Races of every command as a whole process, against a script for its main numbers, and of reading files.

Each number that a script prints must be among those that the command prints. A command without a race is an error.
"""

import compileall
import contextlib
import re
import shlex
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import heldout
from benchmarks import tables
from benchmarks.speed import scripts
from benchmarks.speed.race import Race
from heldout.cli.main import parser

UX = Path("examples/ux").resolve()


def printed(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def numbers(text):
    return np.array(re.findall(r"-?\d+(?:\.\d+)?(?:e-?\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text)), float)


def among(ours, theirs):
    found = numbers(ours)
    assert all(np.isclose(found, number, rtol=1e-6).any() for number in numbers(theirs)), (ours, theirs)


class Commands:
    def __init__(self, shape):
        self.shape, self.raced = shape, set()

    def file(self, kind, rows, columns=0, copy=0, suffix="csv"):
        """Its name, and what writes it."""
        path = f"{kind.__name__}-{rows}-{copy}.{suffix}"
        return path, partial(tables.written, kind, path, rows, self.shape.seed + copy, columns)

    def race(self, work, command, peers, *files):
        """The command has a {} for each file."""
        paths = [path for path, _ in files]
        arguments = shlex.split(command.format(*paths))
        self.raced.add(" ".join(arguments[: 2 if arguments[0] == "ux" else 1]))
        return Race(
            work,
            partial(printed, "-m", "heldout", *arguments),
            {name: partial(printed, "-c", script, *paths) for name, script in peers.items()},
            among,
            lambda: [write() for path, write in files if not Path(path).exists()],
        )

    def scoring(self):
        score = "score {} --target y --score score --format json"
        for rows, suffix in ((500, "csv"), (5_000_000, "csv"), (5_000_000, "parquet")):
            file = self.file(tables.predictions, rows := self.shape.rows(rows), suffix=suffix)
            yield self.race(f"`score`, {rows:,} rows of {suffix}", score, scripts.SCORING, file)
        for rows in map(self.shape.rows, (2000, 5_000_000)):
            files = [self.file(tables.predictions_by_id, rows, copy=copy) for copy in (1, 2)]
            work = f"two CSVs of {rows:,} rows joined on a text id"
            yield self.race(f"`score`, {work}", score.replace("{}", "{} {} --id id"), scripts.JOINED_SCORING, *files)
            gate = "gate {} --baseline {} --id id --target y --score score --metric accuracy --margin 0.2 --format json"
            yield self.race(f"`gate`, {work}", gate, scripts.GATE, *files)
        for rows in map(self.shape.rows, (2000, 2_000_000)):
            measure = "measure {} --value score --model-column model --item item --format json"
            yield self.race(
                f"`measure`, {rows:,} scored items", measure, scripts.MEASURING, self.file(tables.items, rows)
            )
        rows = self.shape.rows(100_000)
        path, write = self.file(tables.predictions, rows)

        def save():
            write()
            heldout.score("y", y_score="score", data=path).save("saved.heldout")

        report = "report saved.heldout -o report.html --format json"
        yield self.race(f"`report` with curves, {rows:,} rows", report, scripts.REPORT, (path, save))

    def fitting(self):
        for rows in map(self.shape.rows, (1000, 200_000)):
            file = self.file(tables.features, rows, columns := self.shape.columns(11))
            options = "{} --target y --model lda,naive-bayes --cv 10 --repeats 1 --metric accuracy"
            for name, peers in (("evaluate", scripts.EVALUATING), ("select", scripts.SELECTING)):
                race = self.race(
                    f"`{name}`, two models, {rows:,} × {columns}", f"{name} {options} --format json", peers, file
                )
                race.agree = near_the_first_estimate
                yield race
        for rows in map(self.shape.rows, (1000, 1_000_000)):
            split, file = "split {} --target y --out parts --overwrite", self.file(tables.features, rows, columns)
            yield self.race(f"`split`, {rows:,} × {columns}", split, scripts.SPLITTING, file)
        file = self.file(tables.benchmark_table, 30, self.shape.columns(8))
        yield self.race("`rank`, 30 data sets", "rank {} --format json", scripts.RANKING, file)

    def usability(self):
        for name, kind, sizes, peers in (
            ("tasks", tables.attempts, (200,), scripts.TASKS),
            ("survey", tables.answers, (200,), scripts.SURVEY),
            ("field", tables.events, (2000, 1_000_000), scripts.FIELD),
        ):
            for rows in map(self.shape.rows, sizes):
                command = f"ux {name} {{}} --format json" + " --funnel open,buy" * (name == "field")
                yield self.race(f"`ux {name}`, {rows:,} rows", command, peers, self.file(kind, rows))
        for name, arguments in {
            "problems": shlex.quote(str(UX / "problems.csv")),
            "walkthrough": shlex.quote(str(UX / "answers.csv")),
            "heuristic": f"debrief {shlex.quote(str(UX / 'rated.csv'))}",
            "plan": "--conditions A,B,C --participants 12",
        }.items():
            yield self.race(f"`ux {name}`", f"ux {name} {arguments}", {})

    def reading(self):
        for rows, columns in ((5000, 2000), (60, 20_000), (2_000_000, 6)):
            rows, columns = self.shape.rows(rows), self.shape.columns(columns)
            path, write = self.file(tables.features, rows, columns)
            peers = {"Polars": partial(pl.read_csv, path), "pandas": partial(pd.read_csv, path)}
            work = f"`heldout.read`, a CSV of {rows:,} × {columns:,}"
            yield Race(work, partial(heldout.read, path), peers, prepare=cache(write))


def near_the_first_estimate(ours, theirs):
    """The two draw other folds."""
    value = re.search(r'"value": ([\d.]+)', ours)[1]
    np.testing.assert_allclose(float(value), numbers(theirs)[0], atol=0.03)


def subcommands(command):
    return next(action.choices for action in vars(command)["_actions"] if isinstance(action.choices, dict))


def races(shape):
    commands = Commands(shape)
    compileall.compile_dir(Path(heldout.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for family in (commands.scoring, commands.fitting, commands.usability, commands.reading):
            yield from family()
    top = subcommands(parser())
    if unraced := {*top, *(f"ux {name}" for name in subcommands(top["ux"]))} - {"ux", *commands.raced}:
        raise LookupError(f"Add a race for {', '.join(unraced)}.")
