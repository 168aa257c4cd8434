"""Values that are already scored, such as whether each answer of a language model was right."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from heldout.arrays import Array, ratio
from heldout.data.arguments import Arguments
from heldout.data.column_names import names_a_cost
from heldout.data.items import LongTable
from heldout.data.output import Output
from heldout.data.task import Coding, Inputs, Task
from heldout.data.values import by_metric, value_columns, value_numbers, value_range
from heldout.errors import InputError
from heldout.hints import Json
from heldout.metrics.base import Metric
from heldout.metrics.corrected_mean import CorrectedMean, GoldTotals
from heldout.metrics.mean_kind import mean_of
from heldout.metrics.values import InColumn, PassAt, PassMetric
from heldout.words import counted, joined, listing, printable, quoted

_MEAN = "mean"
_PASS = re.compile(r"pass@([1-9]\d{0,5})(?::(.+))?")
_LEAST_GOLD = 10


@dataclass(frozen=True)
class Values(Task, name="values"):
    """`predicted` has a column for each metric, then any gold values, then any numbers of samples. There is no truth.

    The fields that are tuples have an item for each metric. A bound of None is infinite, and a direction of None is
    high by default.
    """

    noun, unit = "values that are already scored", ("item", "items")
    provides = ("values",)
    has_several_columns = True
    baseline = None  # without a truth there is no baseline
    default_metrics = (_MEAN,)
    checks = ("too_few_rows", "wrong_direction", "gold_not_random")

    names: tuple[str, ...] = (_MEAN,)
    columns: tuple[str | None, ...] = (None,)
    best: tuple[str | None, ...] = (None,)
    least: tuple[float | None, ...] = (None,)
    most: tuple[float | None, ...] = (None,)
    are_binary: tuple[bool, ...] = (False,)
    has_gold: bool = False
    has_samples: bool = False

    @classmethod
    def declare(cls, arguments: Arguments, argument: str, values: object) -> None:
        if argument == "y_true":
            raise InputError("Values that are already scored have no truth. Pass them to measure (heldout measure).")
        arguments.add_matrix(argument, values, "feature")

    @classmethod
    def code_predictions(cls, inputs: Inputs) -> Coding:
        arguments, scale = inputs.arguments, inputs.scale
        columns, by_model = value_columns(inputs)
        names = tuple(map(str, columns)) if scale.names_metrics or len(columns) > 1 else (_MEAN,)
        golds = [model.gold for model in inputs.models.values() if model.gold]
        numbers = {key: value_numbers(arguments, key) for key in chain(*by_model.values(), golds)}
        best, bounds = (by_metric(option, getattr(scale, option), names, columns) for option in ("best", "bounds"))
        ranges = []
        for at, stated in enumerate(bounds):
            keys = golds if at == 0 and golds else [own[at] for own in by_model.values()]
            if keys is golds and stated is not None:  # without bounds, a judge may have a scale of its own
                value_range({own[0]: numbers[own[0]] for own in by_model.values()}, stated, arguments)
            ranges.append(value_range({key: numbers[key] for key in keys}, stated, arguments))
        for direction in best:
            if direction not in (None, "high", "low"):
                raise InputError(f'best must be "high" or "low", but it is {direction!r}.')
        outputs = {
            name: Output(np.array([numbers[key] for key in filter(None, [*own, inputs.models[name].gold])]).T)
            for name, own in by_model.items()
        }
        costs = arguments.table.cost_columns if arguments.table else ()
        best = [way or ("low" if column in costs else None) for way, column in zip(best, columns, strict=True)]
        least, most, are_binary = zip(*ranges, strict=True)
        task = cls((), None, names, columns, tuple(best), least, most, are_binary, has_gold=bool(golds))
        task.require_gold(outputs)
        for name, stated, found in zip(names, bounds, ranges, strict=True):
            if stated is None and found.most is not None and not found.is_binary:
                whose = "" if name == _MEAN else f" of {quoted(name)}"
                arguments.notes.append(
                    f"The values{whose} were taken to lie from 0 to 1. If not, pass bounds= (--bounds)."
                )
        return Coding(task, np.zeros(len(next(iter(numbers.values()))), np.int8), outputs)

    def require_gold(self, outputs: Mapping[str, Output]) -> None:
        if not self.has_gold:
            return
        for name, output in outputs.items():
            by_run = np.asarray(output.predicted)[:, len(self.names)].reshape(len(output.runs) or 1, -1)
            if (count := int((~np.isnan(by_run)).sum(axis=1).min())) < _LEAST_GOLD:
                whose = "" if name == "model" else f" of {quoted(name)}"
                raise InputError(
                    f"There are gold values for {counted(count, 'item')}{whose}{' in one run' * bool(output.runs)}, "
                    f"too few to correct a judge. Label at least {_LEAST_GOLD} at random, and better 50 or more."
                )

    def folded(self, table: LongTable, truth: Array, outputs: dict[str, Output]) -> tuple[Coding, Array]:
        """An item's samples are averaged, and so are those of its gold values that are given."""
        n_samples, averaged = table.counts.ravel(), {}
        task = replace(self, has_samples=bool(n_samples.max() > 1))
        for name, output in outputs.items():
            columns = list(np.asarray(output.predicted).T)
            means = [np.bincount(table.cell, column) / n_samples for column in columns[: len(self.names)]]
            if self.has_gold:
                totals = (
                    np.bincount(table.cell, terms) for terms in (np.nan_to_num(columns[-1]), ~np.isnan(columns[-1]))
                )
                means.append(ratio(*totals))
            averaged[name] = Output(np.array([*means, n_samples] if task.has_samples else means).T)
        if task.has_samples:
            table.arguments.notes.append(f"{table.samples_an_item}. They were averaged, so that it counts once.")
        task.require_gold(by_model := table.by_model(averaged))
        return Coding(task, truth[table.first_rows], by_model), table.first_rows

    @property
    def doubtful_directions(self) -> Sequence[str]:
        unstated = (column for column, best in zip(self.columns, self.best, strict=True) if best is None)
        return [column for column in unstated if column and names_a_cost(column)]

    def own_metric(self, name: str) -> Metric | None:
        if (position := self._position(name)) is not None:
            return self._mean(position)
        if passing := _PASS.fullmatch(name):
            return self._pass_at(name, int(passing[1]), passing[2])
        if name == _MEAN:
            raise InputError(f"There are several columns of values. Name the metric: {listing(self.names)}.")
        return None

    def _position(self, name: str) -> int | None:
        if len(self.names) == 1 and name in (_MEAN, self.columns[0]):
            return 0
        return self.names.index(name) if name in self.names else None

    def _mean(self, at: int) -> Metric:
        least, most = self.least[at], self.most[at]
        bounds = (-np.inf if least is None else least, np.inf if most is None else most)
        facts: Json = {"needs": "values", "best": self.best[at] or "high", "bounds": bounds}
        facts["meaning"] = f"{facts['best']}er is better"
        if self.names[at] == _MEAN and self.columns[at]:
            facts["title"] = f"mean {self.columns[at]}"
        if self.has_gold and at == 0:
            totals = GoldTotals(InColumn(0), InColumn(len(self.names)))
            return CorrectedMean(
                name=self.names[0], key=self.names[0], terms=(totals,), is_binary=self.are_binary[0], **facts
            )
        return mean_of(InColumn(at), self.names[at], is_binary=self.are_binary[at] and not self.has_samples, **facts)

    def _pass_at(self, name: str, k: int, column: str | None) -> Metric:
        able = [at for at, is_binary in enumerate(self.are_binary) if is_binary and not (self.has_gold and at == 0)]
        able = able if column is None else [at for at in able if at == self._position(column)]
        if not able:
            raise InputError(f"{printable(name)} needs values that are all 0 or 1, and that no gold values correct.")
        if len(able) > 1:
            raise InputError(f"Several columns are 0 or 1. Say which, as in {quoted(f'{name}:{self.names[able[0]]}')}.")
        if k == 1:
            return replace(self._mean(able[0]), name=name, key=name)
        if not self.has_samples:
            raise InputError(f"{name} needs {k} samples of each item. Say which rows they are with item= (--item).")
        passes, meaning = PassAt(k, InColumn(able[0]), InColumn(-1)), f"chance that one of {k} tries is right"
        return mean_of(passes, name, kind=PassMetric, needs="values", meaning=meaning)

    def usual_metrics(self, outputs: Mapping[str, Output]) -> tuple[str, ...]:
        return self.names

    def lead_metrics(self, has_pairs: bool) -> tuple[str, ...]:
        return self.names[:1]

    def summarise(self, truth: Array, weight: Array | None) -> Array:
        return np.zeros(len(self.names))

    def named_columns(self, truth: Array, output: Output) -> dict[str, object]:
        names = ["value"] if self.names == (_MEAN,) else [f"value_{name}" for name in self.names]
        names += ["gold"] * self.has_gold + ["samples"] * self.has_samples
        return dict(zip(names, np.asarray(output.predicted).T, strict=True))

    def headline(self, target: str) -> str:
        titles = [quoted(column) if column else "the value" for column in self.columns]
        ways = [f"{title} ({best or 'high'}er is better)" for title, best in zip(titles, self.best, strict=True)]
        corrected = f"; gold values correct {titles[0]}" if self.has_gold else ""
        return f"Mean of {joined(ways)}{corrected}"

    @property
    def description(self) -> str:
        return "a comparison of values that were scored elsewhere"
