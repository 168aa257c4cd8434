"""Binds score columns to classes. A class in a column's name decides, and position counts only where none does."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import product, takewhile

from heldout.data import labels
from heldout.errors import InputError
from heldout.hints import Label
from heldout.words import listing, name_words

_SCORE_WORDS = frozenset(
    {"p", "pr", "prob", "probs", "proba", "probability", "pred", "predicted", "prediction", "score", "logit", "class"}
)
_JOINERS = "_. ()[]:="
_NEGATIONS = frozenset({"not", "non", "no"})


def class_in_name(name: str | None, classes: Sequence[Label]) -> int | None:
    """The class that one column is named after, as in "spam", "rf_spam", "p0" or "spam_prob"."""
    if name is None:
        return None
    if (exact := labels.find_class(name, classes)) is not None:
        return exact
    endings = {at: len(str(label)) for at, label in enumerate(classes) if _is_score_of(name, str(label))}
    if endings:
        return max(endings, key=endings.__getitem__)
    words, spellings = _words(name), map(_words, classes)
    lengths = {at: len(label) for at, label in enumerate(spellings) if _is_named_after(words, label)}
    longest = [at for at, length in lengths.items() if length == max(lengths.values())]
    return longest[0] if len(longest) == 1 else _synonym_in(words, classes)


def _is_score_of(name: str, label: str) -> bool:
    """Whether the name is words for a score, and then the label exactly."""
    before = name_words(name.removesuffix(label)) if name.endswith(label) else []
    return bool(before) and _SCORE_WORDS.issuperset(before)


def _synonym_in(words: list[str], classes: Sequence[Label]) -> int | None:
    """As in "prob_negative", when the truth is 0 or 1."""
    positive = labels.stated_positive(classes, None)
    if positive is None or len(words) < 2 or not _SCORE_WORDS.issuperset(words[:-1]):
        return None
    pair = next((pair for pair in labels.NEGATIVE_AND_POSITIVE if words[-1] in pair), None)
    if pair is None or len(words[-1]) < 2 or not words[-1].isalpha():
        return None
    return positive if words[-1] == pair[1] else 1 - positive


def may_count_models(name: str | None) -> bool:
    """The number in "score_0" may, though that in "prob_0" or ".pred_0" is a class."""
    return name is not None and name.lower().startswith(("score", "pred")) and name[-1].isdecimal()


def _words(text: Label) -> list[str]:
    """With numbers in one spelling, so that "01" and "1.0" are both "1"."""
    return [f"{float(word):.15g}" if word[-1].isdecimal() else word for word in name_words(str(text))]


def _is_named_after(words: list[str], label: list[str]) -> bool:
    # A number or a letter, as in "model_1" and "model_a", may just tell models apart.
    is_word = len("".join(label)) > 1 and not "".join(label)[-1].isdecimal()
    for start, previous in enumerate([None, *words[:-1]]):
        end = start + len(label)
        may_follow = previous is None or previous in _SCORE_WORDS or (is_word and previous not in _NEGATIONS)
        if label and may_follow and words[start:end] == label and _SCORE_WORDS.issuperset(words[end:]):
            return True
    return False


def _shared_length(names: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False)))


def labels_in_names(names: Sequence[str], classes: Sequence[Label]) -> list[Label] | None:
    """Each column's label, if the names differ by just the classes. Further columns name further classes."""
    exactly = {str(label): label for label in classes}
    spellings = Counter(tuple(_words(label)) for label in classes)
    loosely = {tuple(_words(label)): label for label in classes if spellings[tuple(_words(label))] == 1}
    # Take more and more off the start and the end that all the names share.
    start, end = _shared_length(names), _shared_length([name[::-1] for name in names])
    for head, tail in product(range(start + 1), range(end + 1)):
        parts = [name[head : len(name) - tail] for name in names]
        matches = [exactly.get(part, loosely.get(tuple(_words(part)))) for part in parts]
        known = [label for label in matches if label is not None]
        if len(known) == len(set(known)) == len(classes):
            parse, pairs = type(classes[0]), zip(parts, matches, strict=True)
            with suppress(ValueError):
                return [parse(part.strip(_JOINERS)) if label is None else label for part, label in pairs]
    return None


def columns_by_class(names: Sequence[str | None], classes: Sequence[Label], are_declared: bool) -> list[int]:
    """For each class, the position of its column. `are_declared` says that the user listed the classes."""
    order: list[int] | None = list(range(len(names)))
    if None not in names:
        texts = list(map(str, names))
        if (named := _by_name(texts, classes)) is not None:
            _require_agreement(texts, classes, named, are_declared)
            return named
        numbered = _in_order_of(texts, range(len(texts))) or _in_order_of(texts, range(1, len(texts) + 1))
        if numbered is None and (named := _by_synonym(texts, classes) or _by_elimination(texts, classes)):
            return named
        is_contradicted = any(class_in_name(name, classes) not in (None, at) for at, name in enumerate(texts))
        order = numbered or (order if are_declared and not is_contradicted else None)
    # Every library puts numbers, and pairs such as no and yes, in the same order.
    have_one_order = not isinstance(classes[0], str) or labels.stated_positive(classes, None) == 1
    if order is None or not (are_declared or have_one_order):
        columns = "score column" if None in names else f"of the score columns {listing(names)}"
        raise InputError(
            f"It is unclear which {columns} belongs to which of the classes {listing(classes)}. Name the columns "
            "after the classes, or give their order with classes= (--classes), such as classes=model.classes_. "
            "If each column is a model of its own, pass a mapping from name to column (repeat --score)."
        )
    return order


def _in_order_of(names: Sequence[str], classes: Sequence[Label]) -> list[int] | None:
    if (named := labels_in_names(names, classes)) is None:
        return None
    position = {label: column for column, label in enumerate(named)}
    return [position[label] for label in classes]


def _by_name(names: Sequence[str], classes: Sequence[Label]) -> list[int] | None:
    order = _in_order_of(names, classes)
    if order is not None or not isinstance(classes[0], str):  # a stray number says too little
        return order
    texts = list(map(str, classes))
    prefix = texts[0][: _shared_length(texts)].rpartition("_")[0]  # as get_dummies puts before each class
    if prefix and (order := _in_order_of(names, [text[len(prefix) + 1 :] for text in texts])):
        return order
    named, positions = [class_in_name(name, classes) for name in names], range(len(classes))
    return [named.index(at) for at in positions] if set(named) == set(positions) else None


def _require_agreement(names: Sequence[str], classes: Sequence[Label], order: list[int], are_declared: bool) -> None:
    """Numbers that merely count the columns, as in p0, p1, p2, might be positions in the declared classes."""
    is_counting = not names[0].isdecimal() and order == list(classes)
    if are_declared and is_counting and order != sorted(order):
        raise InputError(
            f"The score columns {listing(names)} are named after the classes in one order, but classes= (--classes) "
            f"gives another: {listing(classes)}. Leave it out, or rename the columns."
        )


def _by_synonym(names: Sequence[str], classes: Sequence[Label]) -> list[int] | None:
    """As when the truth is 0 or 1, and the columns are p_yes and p_no."""
    positive = labels.stated_positive(classes, None)
    for pair in labels.NEGATIVE_AND_POSITIVE:
        if positive is not None and (order := _in_order_of(names, pair)):
            return order if positive else order[::-1]
    return None


def _by_elimination(names: Sequence[str], classes: Sequence[Label]) -> list[int] | None:
    """As with p_spam and p_other."""
    named = [class_in_name(name, classes) for name in names]
    if named.count(None) != 1 or len(set(named)) < len(classes):
        return None
    return [named.index(at if at in named else None) for at in range(len(classes))]
