"""Finds the order of classes that are grades, where the user or a column's type gave one."""

from heldout.data.labels import Classes, canonical, declared_classes
from heldout.data.task import Inputs


def class_order(inputs: Inputs, classes: Classes) -> Classes:
    """All the grades, spelled as the classes are. It is empty if nothing orders them all, or if there are two.

    `classes=` also names the columns of scores, which are often sorted. A sorted list therefore yields to the type.
    """
    if len(classes) <= 2:
        return ()
    labelling, arguments = inputs.labelling, inputs.arguments
    stated = () if labelling.classes is None else declared_classes(labelling.classes)
    is_text = all(isinstance(label, str) for label in stated)
    if stated and is_text and list(stated) != sorted(stated):
        return _covering(stated, classes)
    holders = inputs.truth_and_predictions
    orders = (_covering(labelling.order or arguments.order_of(holder), classes) for holder in holders)
    are_numbers = not any(isinstance(label, str) for label in stated)
    return next(filter(None, orders), ()) or _covering(tuple(sorted(stated)) if are_numbers else stated, classes)


def _covering(order: Classes, classes: Classes) -> Classes:
    """A file's reader may have made numbers of categories such as "1"."""
    spelling = {str(canonical(label)): label for label in classes}
    spelled = tuple(spelling.get(str(canonical(label)), label) for label in order)
    return spelled if set(classes) <= set(spelled) else ()
