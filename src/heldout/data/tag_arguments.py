"""Finds the tags of a multi-label task, and lays its arguments out with a column for each."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from heldout.arrays import Array, as_flags
from heldout.data.columns import missing_rows, to_coded, to_numbers
from heldout.data.labels import declared_classes
from heldout.data.score_names import columns_by_class, labels_in_names
from heldout.data.tags import Tags, written_tags
from heldout.data.task import Inputs, ModelArguments
from heldout.errors import InputError
from heldout.hints import Label
from heldout.words import counted, listing


def _tag_matrix(codes: Array, tags: Sequence[Tags], classes: Sequence[Label], title: str) -> Array:
    """`codes` are positions in `tags`, or -1 for none."""
    position = {str(label): at for at, label in enumerate(classes)}
    if strays := sorted(set(map(str, chain(*tags))) - set(position)):
        raise InputError(f"{title} holds {listing(strays)}, but the tags are {listing(classes)}.")
    by_level = np.zeros((len(tags) + 1, len(classes)), bool)
    levels = np.repeat(np.arange(len(tags)), list(map(len, tags)))
    by_level[levels, [position[str(tag)] for tag in chain(*tags)]] = True
    return np.asarray(by_level[codes])


class TagArguments:
    """Finds the tags, and gives each argument as a matrix with a column for each.

    They are the user's classes, or else those of the truth's columns, of the scores' columns, or all that are listed.
    """

    def __init__(self, inputs: Inputs) -> None:
        self._arguments = arguments = inputs.arguments
        self._truth, self._are_declared = inputs.truth, inputs.labelling.classes is not None
        given = inputs.truth_and_predictions
        self._coded = {name: to_coded(arguments[name]) for name in given if name not in arguments.matrices}
        self._tags = {name: list(map(written_tags, column.levels)) for name, column in self._coded.items()}
        for name, column in self._coded.items():
            if (empty := missing_rows(column)) is not None:
                arguments.notes.append(f"{arguments.title(name)} is empty in {arguments.where(empty)}: no tags there.")
        self._split_at_spaces()
        self._require_tags(inputs.is_task_stated)
        self.classes = self._classes(inputs)

    def _split_at_spaces(self) -> None:
        """Only if no cell has several tags otherwise."""
        texts = [str(text) for column in self._coded.values() for text in column.levels]
        are_plain = all(tags == (text,) for tags, text in zip(chain(*self._tags.values()), texts, strict=True))
        if are_plain and any(" " in text for text in texts):
            self._tags = {name: [tuple(text.split()) for text in column.levels] for name, column in self._coded.items()}
            self._arguments.notes.append("Spaces were taken to part the tags.")

    def _require_tags(self, is_task_stated: bool) -> None:
        if self._truth not in self._tags:
            return
        title, true_tags = self._arguments.title(self._truth), set(map(str, chain(*self._tags[self._truth])))
        if not is_task_stated and any(len(set(tags)) < len(tags) for tags in self._tags[self._truth]):
            raise InputError(
                f'{title} has a label twice in one row. For tags, pass task="multilabel" (--task). '
                "For tokens, pass lists of equal lengths, or a row for each token with its sequence in groups=."
            )
        for name, tags in self._tags.items():
            if len(given := set(map(str, chain(*tags)))) > 1 and len(true_tags) > 1 and given.isdisjoint(true_tags):
                raise InputError(
                    f"{self._arguments.title(name)} holds {listing(sorted(given))}, but {title} holds "
                    f"{listing(sorted(true_tags))}. Write both with the same tags."
                )

    def _classes(self, inputs: Inputs) -> Tags:
        if inputs.labelling.classes is not None:
            return declared_classes(inputs.labelling.classes)
        if (columns := self._arguments.matrices.get(self._truth)) is not None:
            return tuple(at if name is None else name for at, name in enumerate(columns.values()))
        listed = set(chain.from_iterable(chain(*self._tags.values())))
        listed = set(map(str, listed)) if len(set(map(type, listed))) > 1 else listed
        if not listed:
            raise InputError("No row has any tag, so there is nothing to score.")
        loosely = Counter(str(tag).strip().casefold() for tag in listed)
        if twins := sorted(str(tag) for tag in listed if loosely[str(tag).strip().casefold()] > 1):
            raise InputError(
                f"The tags {listing(twins)} differ only in case. Spell them alike, or list all tags in classes=."
            )
        for names in (list(columns.values()) for columns in self._arguments.matrices.values()):
            if len(names) > len(listed):  # columns for tags that these rows happen to lack
                if None in names and listed <= set(range(len(names))):
                    return tuple(range(len(names)))
                if None not in names and (named := labels_in_names(list(map(str, names)), sorted(listed))):
                    return tuple(sorted(named))
        return tuple(sorted(listed))

    def flags(self, argument: str) -> Array:
        arguments = self._arguments
        if argument in self._coded:
            return _tag_matrix(
                self._coded[argument].codes, self._tags[argument], self.classes, arguments.title(argument)
            )
        if (flags := as_flags(self._in_order(arguments.matrices[argument], argument))) is None:
            advice = "" if argument == self._truth else " Pass scores or probabilities as y_score (--proba)."
            raise InputError(f"{argument} has a column for each tag, so it must hold only 0 and 1.{advice}")
        return np.ascontiguousarray(flags)

    def scores(self, model: ModelArguments) -> Array:
        columns = dict(zip(model.scores, model.score_names, strict=True))
        return to_numbers(self._in_order(columns, "y_score"), "y_score")

    def _in_order(self, columns: dict[str, str | None], title: str) -> Array:
        """Columns without names follow those of the truth."""
        if len(columns) != len(self.classes):
            tags = f"{counted(len(self.classes), 'tag')} ({listing(self.classes)})"
            advice = "Pass one column a tag, and name them all in classes= if some do not occur."
            raise InputError(f"There are {tags}, but {title} has {counted(len(columns), 'column')}. {advice}")
        names, of_truth = list(columns.values()), self._arguments.matrices.get(self._truth)
        if names == list(map(str, self.classes)) or (
            of_truth is not None and None in of_truth.values() and not self._are_declared
        ):
            return self._arguments.side_by_side(list(columns))
        order = columns_by_class(names, self.classes, self._are_declared or of_truth is not None)
        keys = list(columns)
        return self._arguments.side_by_side([keys[at] for at in order])
