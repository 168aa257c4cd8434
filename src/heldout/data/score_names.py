"""Binds score columns to classes. A class in a column's name decides, and position counts only where none does."""

from collections import Counter
from contextlib import suppress
from itertools import product, takewhile

from heldout.data.labels import NEGATIVE_AND_POSITIVE, Labels, find_class, stated_positive
from heldout.errors import InputError
from heldout.hints import Label
from heldout.words import listing, name_words

Words = tuple[str, ...]
Order = list[int]
"""For each class, the position of its column."""
_SCORE_WORDS = {"p", "pr", "prob", "probs", "proba", "probability", "score", "logit", "class"}
_SCORE_WORDS |= {"pred", "predicted", "prediction"}
_JOINERS = "_. ()[]:="
_NEGATIONS = {"not", "non", "no"}


def class_in_name(name: str | None, classes: Labels) -> int | None:
    """The class that one column is named after, as in "spam", "rf_spam", "p0" or "spam_prob"."""
    if name is None:
        return None
    if (exact := find_class(name, classes)) is not None:
        return exact
    endings = [at for at, label in enumerate(classes) if _is_score_of(name, str(label))]
    if endings:
        return max(endings, key=lambda at: len(str(classes[at])))
    words, labels = _words(name), map(_words, classes)
    lengths = {at: len(label) for at, label in enumerate(labels) if _is_named_after(words, label)}
    longest = [at for at, length in lengths.items() if length == max(lengths.values())]
    return longest[0] if len(longest) == 1 else _synonym_in(words, classes)


def _is_score_of(name: str, label: str) -> bool:
    """Whether the name is words for a score, and then the label exactly."""
    before = name_words(name.removesuffix(label)) if name.endswith(label) else []
    return bool(before) and _SCORE_WORDS.issuperset(before)


def _synonym_in(words: Words, classes: Labels) -> int | None:
    """As in "prob_negative", when the truth is 0 or 1."""
    positive = stated_positive(classes, None)
    if positive is None or len(words) < 2 or not _SCORE_WORDS.issuperset(words[:-1]):
        return None
    pair = next((pair for pair in NEGATIVE_AND_POSITIVE if words[-1] in pair), None)
    if pair is None or len(words[-1]) < 2 or not words[-1].isalpha():
        return None
    return positive if words[-1] == pair[1] else 1 - positive


def may_count_models(name: str | None) -> bool:
    """The number in "score_0" may, though that in "prob_0" or ".pred_0" is a class."""
    return name is not None and name.lower().startswith(("score", "pred")) and name[-1].isdecimal()


def _words(text: Label) -> Words:
    """With numbers in one spelling, so that "01" and "1.0" are both "1"."""
    words = name_words(str(text))
    return tuple(f"{float(word):.15g}" if word[-1].isdecimal() else word for word in words)


def _is_named_after(words: Words, label: Words) -> bool:
    """A number or a letter, as in "model_1" and "model_a", may just tell models apart."""
    is_word = len("".join(label)) > 1 and not label[-1][-1].isdecimal()
    for start, previous in enumerate([None, *words[:-1]]):
        end = start + len(label)
        may_follow = previous in _SCORE_WORDS or (is_word and previous not in _NEGATIONS)
        is_there = label and words[start:end] == label and _SCORE_WORDS.issuperset(words[end:])
        if is_there and (previous is None or may_follow):
            return True
    return False


def _shared_start(names: list[str]) -> str:
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in shared)


def labels_in_names(names: list[str], classes: Labels) -> list[Label] | None:
    """Each column's label, if the names differ by just the classes. Further columns name further classes.

    It takes more and more off the start and the end that all the names share.
    """
    exactly = {str(label): label for label in classes}
    spellings = Counter(map(_words, classes))
    loosely = {_words(label): label for label in classes if spellings[_words(label)] == 1}
    start, end = _shared_start(names), _shared_start([name[::-1] for name in names])
    for head, tail in product(range(len(start) + 1), range(len(end) + 1)):
        parts = [name[head : len(name) - tail] for name in names]
        matches = [exactly.get(part, loosely.get(_words(part))) for part in parts]
        known = [label for label in matches if label is not None]
        if len(known) == len(set(known)) == len(classes):
            parse, pairs = type(classes[0]), zip(parts, matches, strict=True)
            with suppress(ValueError):
                return [parse(part.strip(_JOINERS)) if label is None else label for part, label in pairs]
    return None


def columns_by_class(names: list[str | None], classes: Labels, are_declared: bool) -> Order:
    """`are_declared` says that the user listed the classes.

    Numbers that merely count the columns, as in p0, p1, p2, might then be positions in that list. Undeclared numbers,
    and pairs such as no and yes, are in the same order in every library.
    """
    order: Order | None = list(range(len(names)))
    if None not in names:
        texts, count = list(map(str, names)), len(names)
        if (named := _by_name(texts, classes)) is not None:
            is_counting = not texts[0].isdecimal() and named == list(classes)
            if are_declared and is_counting and named != sorted(named):
                raise InputError(
                    f"The score columns {listing(names)} are named after the classes in one order, but classes= "
                    f"(--classes) gives another: {listing(classes)}. Leave it out, or rename the columns."
                )
            return named
        numbered = _in_order_of(texts, range(count)) or _in_order_of(texts, range(1, count + 1))
        if numbered:
            order = numbered
        elif named := _by_synonym(texts, classes) or _by_elimination(texts, classes):
            return named
        else:
            agree = (class_in_name(name, classes) in (None, at) for at, name in enumerate(texts))
            order = order if are_declared and all(agree) else None
    have_one_order = not isinstance(classes[0], str) or stated_positive(classes, None) == 1
    if order is None or not (are_declared or have_one_order):
        columns = "score column" if None in names else f"of the score columns {listing(names)}"
        raise InputError(
            f"It is unclear which {columns} belongs to which of the classes {listing(classes)}. Name the columns "
            "after the classes, or give their order with classes= (--classes), such as classes=model.classes_. "
            "If each column is a model of its own, pass a mapping from name to column (repeat --score)."
        )
    return order


def _in_order_of(names: list[str], classes: Labels) -> Order | None:
    if (named := labels_in_names(names, classes)) is None:
        return None
    position = {label: column for column, label in enumerate(named)}
    return [position[label] for label in classes]


def _by_name(names: list[str], classes: Labels) -> Order | None:
    order = _in_order_of(names, classes)
    if order is not None or not isinstance(classes[0], str):  # a stray number says too little
        return order
    texts = list(map(str, classes))
    prefix = _shared_start(texts).rpartition("_")[0]  # as get_dummies puts before each class
    if prefix and (order := _in_order_of(names, [text[len(prefix) + 1 :] for text in texts])):
        return order
    named, positions = [class_in_name(name, classes) for name in names], range(len(classes))
    return [named.index(at) for at in positions] if set(named) == set(positions) else None


def _by_synonym(names: list[str], classes: Labels) -> Order | None:
    """As when the truth is 0 or 1, and the columns are p_yes and p_no."""
    positive = stated_positive(classes, None)
    for pair in NEGATIVE_AND_POSITIVE:
        if positive is not None and (order := _in_order_of(names, pair)):
            return order if positive else order[::-1]
    return None


def _by_elimination(names: list[str], classes: Labels) -> Order | None:
    """As with p_spam and p_other."""
    named = [class_in_name(name, classes) for name in names]
    if named.count(None) != 1 or len(set(named)) < len(classes):
        return None
    return [named.index(at if at in named else None) for at in range(len(classes))]
