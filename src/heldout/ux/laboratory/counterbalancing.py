"""Signs that people met the conditions in different orders, so that a block of columns may mix them."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from heldout.errors import InputError
from heldout.ux.reading.headers import holds
from heldout.ux.reading.sheet import Sheet
from heldout.words import joined, quoted

_ORDER = (
    r"(?:.* )?(?:order|sequence|counterbalanc\w+)(?: .*)?|.* first|(?:condition|design|version|system) (?:column )?\d+"
    r"|group(?: (?:id|no|nr|number))?"
)


def refuse_varying_order(sheet: Sheet, own: Mapping[str, Sequence[str]]) -> None:
    items = {name for names in own.values() for name in names}
    spare = {name: sheet.answers(name) for name in sheet.free() if name not in items}
    spare = {name: texts for name, texts in spare.items() if len(texts.levels) > 1}
    few = [name for name, texts in spare.items() if len(texts.levels) == len(own)]
    suspects = [
        *(name for name in sheet.matching(_ORDER) if name in spare),
        *(name for name, texts in spare.items() if _are_orders(texts.levels)),
        *(first for first, second in combinations(few, 2) if _take_turns(sheet.cells(first), sheet.cells(second))),
    ]
    if suspects:
        raise InputError(
            f"Column {quoted(suspects[0])} of {sheet.title} suggests that people met the conditions in different "
            f"orders, so {joined(map(quoted, own))} may each mix them. If each block is always about one condition, "
            "name them with --conditions A,B. If not, put each block on a row of its own, with its condition."
        )


def _are_orders(levels: Sequence[str]) -> bool:
    """As AB and BA are, or "pen first" and "mouse first"."""
    are_anagrams = len({tuple(sorted(level.casefold())) for level in levels}) == 1
    return are_anagrams or all(holds(level, "first") for level in levels)


def _take_turns(first: Sequence[str], second: Sequence[str]) -> bool:
    """As the answers do to "Which one did you just use?", asked before each block."""
    pairs = [pair for pair in zip(first, second, strict=True) if all(pair)]
    return set(first) - {""} == set(second) - {""} and all(one != other for one, other in pairs)
