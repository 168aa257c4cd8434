"""A long table, whose rows are told apart by model, run and item, and the way from it to one row an item."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from heldout.arrays import Array, first_rows, renumber, stable_order
from heldout.data.arguments import Arguments
from heldout.data.output import Output
from heldout.data.table import Coded
from heldout.errors import InputError
from heldout.hints import Label, Missing
from heldout.words import capitalised, counted, quoted


class Keys(NamedTuple):
    """What each row of a long table belongs to."""

    model: Coded | None
    item: Coded | None
    run: Coded | None
    query: Coded | None


class ModelRun(NamedTuple):
    """The rows of one run of one model. None stands for the only one."""

    model: Label | None
    run: Label | None

    def __str__(self) -> str:
        model = "the model" if self.model is None else f"model {quoted(self.model)}"
        return model if self.run is None else f"run {quoted(self.run)} of {model}"


class LongTable:
    """The unit is the query if there is one, and else the item.

    Attributes
    ----------
    series
        Models are in the order in which they first occur, and the runs of each are together.
    of_row
        Each row's position in `series`.
    """

    def __init__(self, keys: Keys, arguments: Arguments, missing: Missing) -> None:
        if (unit := keys.item if keys.query is None else keys.query) is None:
            raise InputError("With model= or run=, say which rows belong to the same item with item= (--item).")
        self.keys, self.arguments, self.missing, self.unit = keys, arguments, missing, unit
        self.noun = "item" if keys.query is None else "query"
        self.n_units = len(unit.levels)
        self.series, self.of_row = _series(keys.model, keys.run, len(unit))

    @cached_property
    def cell(self) -> Array:
        """Each row's position in a flattened array by series and unit."""
        unit = self.unit.codes.astype(np.intp, copy=False)
        return unit if len(self.series) == 1 else self.of_row * self.n_units + unit

    @cached_property
    def counts(self) -> Array:
        """The rows by series and unit."""
        return np.bincount(self.cell, minlength=len(self.series) * self.n_units).reshape(-1, self.n_units)

    @cached_property
    def first_rows(self) -> Array:
        return first_rows(self.unit.codes, self.n_units)

    def complete_rows(self) -> Array | None:
        """The rows of the items that every series has, unless that is all of them."""
        if (is_complete := np.asarray(self.counts.all(axis=0))).all():
            return None
        lacking = np.count_nonzero(self.counts == 0, axis=1)
        series = int(lacking.argmax())
        example = quoted(self.unit.levels[self.counts[series].argmin()])
        lack = (
            f"{self.series[series]} lacks {lacking[series]:,} of the {counted(self.n_units, 'item')}, such as {example}"
        )
        if others := int(np.count_nonzero(lacking)) - 1:
            lack += f", and {counted(others, 'other lacks', 'others lack')} some too"
        if not is_complete.any():
            raise InputError(f"No item is shared by all: {lack}. Check that item= (--item) names them alike.")
        if self.missing == "error":
            raise InputError(
                f"{capitalised(lack)}. Models must be compared on the same items. "
                'Fill the gaps, or leave those items out for all with missing="drop" (--missing drop).'
            )
        self.arguments.notes.append(f"Dropped {counted(int((~is_complete).sum()), 'item')} for all, as {lack}.")
        rows = np.flatnonzero(is_complete[self.unit.codes])
        self.arguments.n_dropped += len(self.unit) - len(rows)
        return rows

    def require_one_each(self, what: str, values: Array | None) -> None:
        if values is None:
            return
        differs = (values != values[self.first_rows][self.unit.codes]).reshape(len(values), -1).any(axis=1)
        if differs.any():
            name = quoted(self.unit.levels[self.unit.codes[differs.argmax()]])
            raise InputError(
                f"The {self.noun} {name} has more than one value of {what}: see {self.arguments.where(differs)}. "
                f"If the same id stands for different things, give {self.noun}= (--{self.noun}) several columns."
            )

    def by_model(self, outputs: Mapping[str, Output]) -> dict[str, Output]:
        """From outputs that hold one series after another, each with the same number of entries."""
        models = {}
        for model in dict.fromkeys(series.model for series in self.series):
            own = [at for at, series in enumerate(self.series) if series.model == model]
            runs = tuple(cast(Label, self.series[at].run) for at in own) if len(own) > 1 else ()
            for name, output in outputs.items():
                size = len(np.asarray(output.scores if output.predicted is None else output.predicted))
                each = size // len(self.series)
                title = name if model is None else str(model) + (f":{name}" if len(outputs) > 1 else "")
                models[title] = replace(output[own[0] * each : (own[-1] + 1) * each], runs=runs)
        return models

    def paired(self, truth: Array, outputs: Mapping[str, Output]) -> tuple[dict[str, Output], Array]:
        """For predictions, which cannot be averaged: each model's, and the rows that they are lined up with."""
        n_samples = self.counts[0]
        if (uneven := (self.counts != n_samples).any(axis=0)).any():
            raise InputError(
                f"The item {quoted(self.unit.levels[uneven.argmax()])} has more rows for some models or runs than for "
                "others. Give each the same number, or score each row yourself and pass the values to measure."
            )
        self.require_one_each("the truth", truth)
        if n_samples.max() > 1:
            self.arguments.notes.append(f"{self.samples_an_item}. They form a group, which counts once.")
        order = stable_order(self.cell, self.counts.size)
        return self.by_model({name: output[order] for name, output in outputs.items()}), order[: n_samples.sum()]

    @property
    def samples_an_item(self) -> str:
        fewest, most = int(self.counts.min()), int(self.counts.max())
        return f"Each item has {'' if fewest == most else f'{fewest:,} to '}{most:,} samples"


def _series(model: Coded | None, run: Coded | None, n_rows: int) -> tuple[list[ModelRun], Array]:
    of_row = np.zeros(n_rows, np.intp)
    models: Sequence[Label | None] = [None]
    if model is not None:
        order = first_rows(model.codes, len(model.levels)).argsort()
        models, of_row = [model.levels[at] for at in order], order.argsort()[model.codes]
    if run is None:
        return [ModelRun(name, None) for name in models], of_row
    size = len(run.levels)
    pairs, of_row = renumber(of_row * size + run.codes, len(models) * size)
    return [ModelRun(models[pair // size], run.levels[pair % size]) for pair in pairs], of_row
