"""Class labels: which there are, which is positive, and whether a column holds classes at all."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from heldout.arrays import Array, code_type
from heldout.data.columns import are_whole, to_coded
from heldout.data.table import Coded, Column
from heldout.errors import InputError, unknown
from heldout.hints import Label
from heldout.words import listing, quoted

Labels = Sequence[Label]
Classes = tuple[Label, ...]
MOST_WHOLE_NUMBER_CLASSES = 20
NEGATIVE_AND_POSITIVE: tuple[tuple[Label, Label], ...] = (
    *((0, 1), (-1, 1), ("0", "1"), ("-1", "1")),
    *(("false", "true"), ("no", "yes"), ("n", "y"), ("negative", "positive"), ("neg", "pos")),
    *(("아니오", "예"), ("아니요", "예"), ("아니오", "네"), ("아니요", "네"), ("음성", "양성")),
    *(("いいえ", "はい"), ("否", "是"), ("нет", "да"), ("nein", "ja"), ("nee", "ja"), ("non", "oui")),
    *(("no", "sí"), ("no", "sì"), ("no", "si"), ("não", "sim")),
)
TRUTH_WORDS = {"truth", "true", "actual", "reference", "observed", "obs", "gold", "real"}
TRUTH_WORDS |= {"target", "targets", "실제", "정답"}
PREDICTION_WORDS = {"prediction", "predictions", "predicted", "predict", "pred", "preds", "예측"}
PREDICTION_WORDS |= {"estimate", "estimated", "output", "outputs", "guess", "classified", "model"}
PREDICTION_WORDS |= {"hat", "yhat", "fitted", "forecast"}
_WORDS_THAT_FOLD = {"false", "true", "no", "yes"}


def holds_classes(column: Column) -> bool:
    """Text, booleans and a few distinct whole numbers are classes."""
    if not are_whole(column):
        return False
    levels = to_coded(column).levels
    return isinstance(levels[0], str) or len(levels) <= MOST_WHOLE_NUMBER_CLASSES


def _folded(label: Label) -> Label:
    return label.casefold() if isinstance(label, str) else label


def _conventional_pair(labels: Labels) -> tuple[Label, Label] | None:
    folded = {_folded(label) for label in labels}
    return next((pair for pair in NEGATIVE_AND_POSITIVE if folded <= set(pair)), None)


def find_class(label: object, classes: Labels) -> int | None:
    """The position of a label among the classes. Text, as typed in a shell, also finds numbers and yes/no."""
    if label in classes:
        return classes.index(label)
    spelled = [str(known) for known in classes]
    if str(label) in spelled:
        return spelled.index(str(label))
    word, folded = str(label).casefold(), [text.casefold() for text in spelled]
    return folded.index(word) if word in _WORDS_THAT_FOLD and word in folded else None


def class_position(label: object, classes: Labels) -> int:
    """As `find_class`, but an unknown label is an error."""
    if (position := find_class(label, classes)) is None:
        raise unknown("class", label, classes)
    return position


def declared_classes(classes: Iterable[Label | np.generic]) -> Classes:
    """A user's list of classes as plain values."""
    labels = tuple(label.item() if isinstance(label, np.generic) else label for label in classes)
    if len(set(labels)) < len(labels):
        raise InputError(f"classes names a class twice: {listing(labels)}.")
    return labels


def shared_classes(columns: Mapping[str, Coded], pos_label: Label | None = None) -> Classes:
    """The sorted classes of the truth, which is the first column, and of the predictions."""
    (truth_title, truth), *predictions = columns.items()
    for title, predicted in predictions:
        _check_spelling(truth_title, truth.levels, title, predicted.levels)
    spelling: dict[Label, Label] = {}
    for column in columns.values():
        for level in column.levels:
            spelling.setdefault(canonical(level), level)
    labels = list(spelling.values())
    partner = _absent_partner(labels[0], pos_label) if len(labels) == 1 else []
    return tuple(sorted(labels + partner))  # as scikit-learn orders them


def canonical(label: Label) -> Label:
    """The label, with yes, no, true and false in lower case."""
    return _folded(label) if _folded(label) in _WORDS_THAT_FOLD else label


def _absent_partner(label: Label, pos_label: Label | None) -> list[Label]:
    """The other class of a sample that happens to hold only one."""
    if pair := _conventional_pair([label]):
        other = pair[1] if _folded(label) == pair[0] else pair[0]
        if isinstance(label, str) and not label.islower():
            return [str(other).upper() if label.isupper() else str(other).capitalize()]
        return [type(label)(other)]
    return [pos_label] if type(pos_label) is type(label) and pos_label != label else []


def _check_spelling(truth_title: str, truth: Labels, title: str, predicted: Labels) -> None:
    known = set(map(canonical, truth))
    new = [label for label in predicted if canonical(label) not in known]
    other_kind = isinstance(truth[0], str) != isinstance(predicted[0], str)
    if other_kind or (len(new) == len(predicted) > 1 and len(known) > 1):
        raise InputError(
            f"{title} holds {_described(predicted)}, but {truth_title} holds {_described(truth)}. "
            "Write both with the same labels."
        )
    loosely = {label.strip().casefold(): label for label in truth if isinstance(label, str)}
    for label in new:
        if (twin := loosely.get(str(label).strip().casefold())) is not None:
            raise InputError(
                f"{title} has the label {quoted(label)} where {truth_title} has {quoted(twin)}. "
                "Spell them alike, or list both in classes= if they are different classes."
            )


def _described(labels: Labels) -> str:
    return f"the {'text' if isinstance(labels[0], str) else 'values'} {listing(labels)}"


def class_codes(column: Coded, classes: Labels, title: str) -> Array:
    """Each row's position among the classes, in the narrowest type that holds it."""
    position = {canonical(label): code for code, label in enumerate(classes)}
    position |= {label: code for code, label in enumerate(classes)}
    codes = [position.get(level, position.get(canonical(level))) for level in column.levels]
    if None in codes:
        others = [level for level, code in zip(column.levels, codes, strict=True) if code is None]
        raise InputError(f"{title} holds {listing(others)}, but the classes are {listing(classes)}.")
    narrow = code_type(len(classes))
    if codes == list(range(len(codes))):
        return column.codes.astype(narrow, copy=False)
    return np.array(codes, narrow)[column.codes]


def stated_positive(classes: Labels, pos_label: object) -> int | None:
    """The positive class that the user or a convention such as yes/no names, if either does."""
    if pos_label is not None:
        position = class_position(pos_label, classes)
        if len(classes) > 2:
            raise InputError(
                f"A positive class needs two classes, but there are {len(classes)}: {listing(classes)}. "
                'For one class against the rest, use estimate(label=...) or table(by="class").'
            )
        return position
    if len(classes) == 2 and (pair := _conventional_pair(classes)):
        return [_folded(label) for label in classes].index(pair[1])
    return None


def rarer_class(truth: Array, count: Array | None = None) -> int:
    """The rarer of two classes; the second if they are equally common."""
    second, total = (np.count_nonzero(truth), len(truth)) if count is None else (count @ truth, count.sum())
    return 1 if 2 * second <= total else 0
