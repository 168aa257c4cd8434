"""What every kind of task tells the rest of heldout. The tasks themselves are in `heldout.tasks`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from heldout.arrays import Array
from heldout.data.arguments import Arguments
from heldout.data.items import LongTable
from heldout.data.output import Output
from heldout.data.scores import ScoreKind
from heldout.data.table import Table
from heldout.errors import InputError, require_choice
from heldout.hints import Label

EstimatorType = Literal["classifier", "regressor"]
_MOST_CLASSES = 1000
TASKS: dict[str, type["Task"]] = {}
_PRIORITIES: dict[type["Task"], int] = {}


@dataclass
class ModelArguments:
    """The names of the arguments that hold one model's output."""

    predicted: str | None = None
    scores: list[str] = field(default_factory=list)
    score_names: list[str | None] = field(default_factory=list)
    kind: ScoreKind | None = None  # None until the scores are looked at
    gold: str | None = None


@dataclass(frozen=True)
class Labelling:
    """What the user said about classes. `order` is that of the truth's type, where the arguments no longer show it."""

    classes: Sequence[Label] | None = None
    pos_label: Label | None = None
    threshold: float | None = None
    may_guess_positive: bool = True
    logits: bool = False
    ignore: Label | None = None
    order: tuple[Label, ...] = ()


@dataclass(frozen=True)
class Scale:
    """What the user said about values that are already scored. A mapping goes by column."""

    best: object = None
    bounds: object = None
    names_metrics: bool = False  # after the columns


@dataclass(frozen=True)
class Inputs:
    """The user's columns, lined up and without gaps, for a task to check and to code."""

    arguments: Arguments
    truth: str  # the name of its argument
    labelling: Labelling
    models: Mapping[str, ModelArguments] = field(default_factory=dict)  # none if they are yet to be fitted
    is_task_stated: bool = False
    scale: Scale = Scale()

    @property
    def truth_and_predictions(self) -> list[str]:
        """The arguments of the truth and of each model's `predicted`, in that order."""
        return [self.truth, *(model.predicted for model in self.models.values() if model.predicted)]

    def numbers(self, argument: str | None) -> Array:
        """The truth or a model's `predicted` as finite floats. Several columns are put in the truth's order."""
        arguments = self.arguments
        if (columns := arguments.matrices.get(str(argument))) is None:
            return arguments.numbers(str(argument))
        by_name, wanted = {name: key for key, name in columns.items()}, list(arguments.matrices[self.truth].values())
        if len(columns) != len(wanted):
            raise InputError(f"{argument} has {len(columns)} columns, but {self.truth} has {len(wanted)}.")
        are_named_alike = len(by_name) == len(wanted) and set(by_name) == set(wanted)
        keys = map(by_name.__getitem__, wanted) if are_named_alike else columns
        return np.column_stack(list(map(arguments.numbers, keys)))


class Form(NamedTuple):
    """The arguments as they were given."""

    y_true: object
    y_pred: object
    y_score: object
    query: object
    table: Table | None


class Coding(NamedTuple):
    """The inputs as arrays."""

    task: "Task"
    truth: Array
    outputs: dict[str, Output]


@dataclass(frozen=True)
class Task(ABC):
    """A kind of prediction problem. It holds no rows, and it names metrics, checks and plots as users do.

    A subclass is registered as `class Mine(Task, name="mine")`, and is then chosen by `task="mine"`. With
    `priority=`, it may also be chosen unasked: the highest that `recognises` the inputs wins. Its dataclass fields
    are saved with a result, so they must be plain data.

    Attributes
    ----------
    noun
        As in "a metric for classes".
    unit
        What one of its rows is called, and several.
    provides
        The `needs` of the metrics that it can serve. The first is what a user's plain function gets. Unless one ends
        in "scores", `y_score` and `threshold` are refused.
    has_several_columns
        The truth and `y_pred` have several numbers a row. Only `task=` or `claims` chooses such a task.
    is_unmistakable
        What it `recognises` is its own, whatever task the metrics suggest.
    needs_rows
        It cannot be scored a partition at a time.
    estimator_type
        The kind of model that learns it, if `code_target` lets any.
    baseline
        As in "a baseline that always predicts the mean". None if no constant is a fair rival.
    default_metrics
        Those that a result shows unless the user names others.
    main_metrics
        The few of those that a first screen has room for, foremost first. By default, the first of them.
    clinical_metrics
        Those of the preset "clinical": what a paper that follows TRIPOD or STARD reports.
    fit_metric
        One whose best value is 1, for the check that compares it on training and on test rows.
    row_losses
        Metrics that say how badly one row went. Those that a model gives order the worst rows, the first foremost. By
        default, the leading metric.
    slice_metrics
        The first that a model gives is what weak slices are judged by, unless the user named metrics. By default, the
        leading metric.
    checks, plots
        Keys of `CHECKS` in analysis/checks/, and of `PLOTS` in report/plots/.
    is_categorical
        The truth holds positions in `classes`, and plans stratify by it.
    positive
        The position of the positive class, if there are two.
    order
        All the grades from the lowest to the highest, if the user or the column's type gave them.
    """

    name: ClassVar[str]
    noun: ClassVar[str]
    unit: ClassVar[tuple[str, str]] = ("row", "rows")
    provides: ClassVar[tuple[str, ...]]
    has_several_columns: ClassVar[bool] = False
    is_unmistakable: ClassVar[bool] = False
    needs_rows: ClassVar[bool] = False
    estimator_type: ClassVar[EstimatorType] = "regressor"
    baseline: ClassVar[str | None] = "the mean"
    default_metrics: ClassVar[tuple[str, ...]]
    main_metrics: ClassVar[tuple[str, ...]] = ()
    clinical_metrics: ClassVar[tuple[str, ...]] = ()
    fit_metric: ClassVar[str | None] = None
    row_losses: ClassVar[tuple[str, ...]] = ()
    slice_metrics: ClassVar[tuple[str, ...]] = ()
    checks: ClassVar[tuple[str, ...]] = ("no_better_than_baseline", "too_few_rows")
    plots: ClassVar[tuple[str, ...]] = ()
    plots_title: ClassVar[str] = "Plots"
    is_categorical: ClassVar[bool] = False

    classes: tuple[Label, ...] = ()
    positive: int | None = None
    order: tuple[Label, ...] = field(default=(), kw_only=True)

    def __init_subclass__(cls, name: str, priority: int | None = None) -> None:
        cls.name, TASKS[name] = name, cls
        if priority is not None:
            _PRIORITIES[cls] = priority

    @classmethod
    def claims(cls, given: Form) -> bool:
        """Whether the form of the arguments shows the task, before any column is read."""
        return False

    @classmethod
    def declare(cls, arguments: Arguments, argument: str, values: object) -> None:
        """Adds the truth, or one model's `y_pred`."""
        if cls.has_several_columns:
            arguments.add_matrix(argument, values)
        else:
            arguments.add(argument, values, "label")

    @classmethod
    def declare_scores(cls, arguments: Arguments, argument: str, values: object) -> dict[str, str | None]:
        return arguments.add_matrix(argument, values)

    @classmethod
    def recognises(cls, inputs: Inputs) -> bool:
        """Whether inputs are of this kind, when nothing else says what the task is."""
        return False

    @classmethod
    @abstractmethod
    def code_predictions(cls, inputs: Inputs) -> Coding:
        """Check and convert the truth and the outputs that `score` was given."""

    @classmethod
    def code_target(cls, inputs: Inputs) -> Coding:
        """The same for a target that models are to be fitted to. There are no outputs yet."""
        raise InputError(f'Models cannot be fitted for the task "{cls.name}". Give their predictions to score.')

    def folded(self, table: LongTable, truth: Array, outputs: dict[str, Output]) -> tuple[Coding, Array]:
        """From a long table's coded rows to a row for each item, and the rows of the table that stand for those."""
        by_model, rows = table.paired(truth, outputs)
        return Coding(self, truth[rows], by_model), rows

    def own_metric(self, name: str) -> object:
        """The `Metric` that a name stands for in this task, if it means something of its own here. Or else None."""
        return None

    def usual_metrics(self, outputs: Mapping[str, Output]) -> tuple[str, ...]:
        """`default_metrics`, unless they depend on the inputs."""
        return self.default_metrics

    def against_rest(self, position: int) -> "Task":
        """The task of telling one class from all the others."""
        if self.positive is not None:
            return replace(self, positive=position)
        return replace(self, classes=("the rest", self.classes[position]), positive=1, order=())

    def named_columns(self, truth: Array, output: Output) -> dict[str, object]:
        """The entries as users see them in `Evaluation.predictions`."""
        columns = {"y_true": truth, "y_pred": output.predicted}
        named: dict[str, object] = {
            name: None if values is None else _as_column(self.decoded(values)) for name, values in columns.items()
        }
        if (scores := output.scores) is None:
            return named
        if scores.ndim == 1:
            return named | {"y_score": scores}
        return named | {f"score_{label}": scores[:, at] for at, label in enumerate(self.classes)}

    @property
    def doubtful_directions(self) -> Sequence[str]:
        """The columns that count as a gain only by default, though they are named as a cost."""
        return ()

    @property
    def positive_class(self) -> Label | None:
        return None if self.positive is None else self.classes[self.positive]

    @property
    def averages_classes(self) -> bool:
        return self.is_categorical and self.positive is None

    @property
    def has_vocabulary(self) -> bool:
        """Whether there are so many classes that most may never occur."""
        return self.is_categorical and len(self.classes) > _MOST_CLASSES

    @cached_property
    def positions(self) -> dict[Label, int]:
        return {label: position for position, label in enumerate(self.classes)}

    def decoded(self, values: Array) -> Array:
        """The truth or the predictions as the user would write them."""
        return values

    def summarise(self, truth: Array, weight: Array | None) -> Array:
        """All that the baseline learns from the truth: a weighted mean of something, so that partitions combine.

        For a baseline such as the median, give the metric a `best_constant`.
        """
        return np.asarray(np.average(truth, axis=0, weights=weight))

    def constant_output(self, summary: Array, size: int) -> Output:
        """The baseline's output for this many entries."""
        return Output(np.broadcast_to(summary, (size, *summary.shape)), is_constant=True)

    def chance(self, truth: Array) -> float:
        """The value of `fit_metric` for a model that ignores the features."""
        return 0.0

    def lead_metrics(self, has_pairs: bool) -> tuple[str, ...]:
        """Of these, the first that all models give leads comparisons. Leave-one-out has no pairs to rank."""
        return self.default_metrics

    def skill_metrics(self, lead: str, value_of: Callable[[str], float | None], has_pairs: bool) -> tuple[str, ...]:
        """The metric on which a model must beat the baseline, and perhaps another that gives it a second chance.

        No constant answer may win on them. `value_of` gives the model's value, or None if it lacks what that needs.
        """
        return self.lead_metrics(has_pairs)[:1]

    def headline(self, target: str) -> str:
        """A report's title. `target` is the quoted name of the truth, or empty."""
        return f"Predicting {target}: {self.outcome}" if target else f"Predicting {self.outcome}"

    @property
    def outcome(self) -> str:
        """What is predicted for a row."""
        return self.noun

    @property
    def description(self) -> str:
        """For the methods paragraph."""
        return f"{'an' if self.name[0] in 'aeiou' else 'a'} {self.name} task"


def _as_column(values: Array) -> object:
    return values if values.ndim == 1 else values.tolist()


def stated_task(name: str) -> type[Task] | None:
    """The task that a `task=` option names, if it names one."""
    require_choice("task", name, ["auto", *TASKS])
    return TASKS.get(name)


def first_task(fits: Callable[[type[Task]], bool]) -> type[Task]:
    """The first that fits, by priority and then as registered."""
    return next(filter(fits, sorted(TASKS.values(), key=lambda task: -_PRIORITIES.get(task, -1))))


def task_providing(*needs: str) -> type[Task]:
    return first_task(lambda task: set(needs) <= set(task.provides))


def recognised_task(inputs: Inputs) -> type[Task]:
    return first_task(lambda task: task in _PRIORITIES and task.recognises(inputs))
