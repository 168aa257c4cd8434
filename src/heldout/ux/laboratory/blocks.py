"""A questionnaire that each row answers several times, in blocks of columns: once for each condition."""

import re
from collections.abc import Mapping, Sequence

from heldout.errors import InputError
from heldout.ux.laboratory.counterbalancing import refuse_varying_order
from heldout.ux.laboratory.people import Named, condition_column
from heldout.ux.reading.headers import (
    ColumnBlock,
    as_named,
    as_worded,
    differing_parts,
    holds,
    is_numbered_task,
    words_of,
)
from heldout.ux.reading.sheet import Sheet
from heldout.words import counted, joined, listing, quoted

Blocks = dict[str, list[str]]
"""Each block's columns, in the order of the items, under what sets its names apart. A lone block's label is empty."""

_LONGEST_LABEL = 40
_DERIVED = re.compile(
    r"(?:.* )?(?:weight(?:s|ed)?|tally|adj(?:usted|ective)?|raw|ratings?|scored?s?|points|(?:re)?coded|rev(?:ersed)?|"
    r"num(?:eric)?|text|labels?|comments?|why|grade|percentile|rank)(?: .*)?|"
)
_A_PLACE = re.compile(r"(?:(?:q|qid|block|part|section|round) )?\d+|(?:first|second|third|fourth)(?: .*)?")


def labelled(sheet: Sheet, items: Sequence[Sequence[str]]) -> Blocks | None:
    """From each item's columns, if the same words set them apart for every item."""
    for header in (sheet.wording, {}):
        parts = [differing_parts([header.get(name, name) for name in names]) for names in items]
        column_of = [dict(zip(map(words_of, own), names, strict=True)) for own, names in zip(parts, items, strict=True)]
        labels = parts[0]
        fit = len(column_of[0]) == len(labels) and all(one.keys() == column_of[0].keys() for one in column_of)
        if fit and not (header and max(map(len, labels)) > _LONGEST_LABEL):
            return {label: [one[words_of(label)] for one in column_of] for label in labels}
    return None


def in_turn(blocks: Sequence[Sequence[str]]) -> Blocks:
    return {f"block {number}": list(names) for number, names in enumerate(blocks, 1)}


def split(sheet: Sheet, items: Sequence[Sequence[str]]) -> Blocks | None:
    """The blocks of a questionnaire whose items each have as many columns. None if they are no such thing."""
    everything = [name for names in items for name in names]
    if len(set(map(len, items))) > 1 or len(set(everything)) < len(everything):
        return None
    if len(items[0]) == 1:
        return {"": everything}
    blocks = labelled(sheet, items)
    # pandas tells repeated names apart as "x" and "x.1", which says no more than their order does.
    if blocks and not ("" in blocks and all(label.isdecimal() for label in blocks if label)):
        return None if any(_DERIVED.fullmatch(words_of(label)) for label in blocks) else blocks
    turns = list(zip(*items, strict=True))
    places = [place for names in turns for place in sorted(map(sheet.names.index, names))]
    return in_turn(turns) if places == sorted(places) else None


def stack_blocks(sheet: Sheet, found: Mapping[str, Blocks], named: Named) -> dict[str, list[str]]:
    """Gives each block rows of its own. `found` and the result are by the questionnaire's title."""
    repeated = {title: blocks for title, blocks in found.items() if len(blocks) > 1}
    if not repeated:
        for title, own in found.items():
            if title not in sheet.account.columns:
                sheet.take(title, own[""])
        return {title: own[""] for title, own in found.items()}
    about = {
        title: dict(zip(_meanings(sheet, own, named), own.values(), strict=True)) for title, own in repeated.items()
    }
    blocks = list(next(iter(about.values())))
    aligned = {title: _aligned(sheet, blocks, own) for title, own in about.items()}
    for title in (title for title in found if title not in repeated):
        if columns := _one_in_each(found[title][""], blocks):
            aligned[title] = columns
        else:
            sheet.account.warn(
                "not-in-blocks",
                f"Left out the {title}, which the sheet does not have for each of {listing(blocks)}. "
                "Pass --instrument to score one questionnaire alone.",
            )
    for title, columns in aligned.items():
        for block, names in zip(blocks, columns, strict=True):
            sheet.take(f"{title}, {block}", names)
    sheet.account.notes.append(f"Each row holds {counted(len(blocks), 'block')} of answers: {listing(blocks)}.")
    sheet.stack(blocks, [names for columns in aligned.values() for names in zip(*columns, strict=True)])
    return {title: columns[0] for title, columns in aligned.items()}


def _meanings(sheet: Sheet, own: Blocks, named: Named) -> list[ColumnBlock]:
    labels = list(own)
    if named.conditions == []:
        return [ColumnBlock(task=label) for label in labels]
    if named.conditions:
        if blocks := as_named(labels, named.conditions):
            has_tasks = len({block.condition for block in blocks}) < len(blocks)
            return blocks if has_tasks else [ColumnBlock(block.condition) for block in blocks]
        return list(map(ColumnBlock, _given_names(sheet, own, named.conditions)))
    if all(map(is_numbered_task, labels)) and not all(map(str.isdecimal, labels)) and condition_column(sheet, named):
        return [ColumnBlock(task=label) for label in labels]
    if (blocks := as_worded(labels)) and all(map(all, blocks)) and len({block.task for block in blocks}) > 1:
        return blocks
    if all(_A_PLACE.fullmatch(words_of(label)) for label in labels):
        refuse_varying_order(sheet, own)
    return list(map(ColumnBlock, labels))


def _given_names(sheet: Sheet, blocks: Blocks, given: list[str]) -> list[str]:
    """For each block, the name that its columns hold, or that holds its label. Only new names go from left to right."""
    fitting = [
        [name for name in given if _is_about(sheet, columns, name) or (len(label) > 2 and holds(name, label))]
        for label, columns in blocks.items()
    ]
    if len(given) == len(blocks):
        if all(len(names) == 1 for names in fitting) and len({names[0] for names in fitting}) == len(given):
            return [names[0] for names in fitting]
        hinted = ([name for name in given if holds(name, label)] for label in blocks)
        if not any(fitting) and all(names in ([], [name]) for names, name in zip(hinted, given, strict=True)):
            pairs = (f"{quoted(label)} is {quoted(name)}" for label, name in zip(blocks, given, strict=True))
            sheet.account.notes.append(f"The blocks were named from left to right: {joined(pairs)}.")
            return given
    raise InputError(
        f"--conditions names {listing(given)}, but the blocks in {sheet.title} are "
        f"{listing(blocks)}. Give those names, or a new one for each block, from left to right."
    )


def _is_about(sheet: Sheet, columns: Sequence[str], phrase: str) -> bool:
    return all(holds(name, phrase) or holds(sheet.wording.get(name, ""), phrase) for name in columns)


def by_condition(sheet: Sheet, names: list[str], named: Named) -> Blocks:
    """Lone questions such as the SEQ, if their names set the same tasks under several conditions."""
    labels = differing_parts([sheet.wording.get(name) or name for name in names])
    labels = labels if len(set(labels)) == len(labels) else differing_parts(names)
    parts = as_named(labels, named.conditions) if named.conditions else as_worded(labels)
    if named.conditions == [] or not parts or not all(part.condition for part in parts):
        return {"": names}
    column = {(part.condition, words_of(part.task)): name for part, name in zip(parts, names, strict=True)}
    conditions, tasks = (dict.fromkeys(keys) for keys in zip(*column, strict=True))
    if len(conditions) < 2 or not len(names) == len(column) == len(conditions) * len(tasks):
        return {"": names}
    return {condition: [column[condition, task] for task in tasks] for condition in conditions}


def _aligned(sheet: Sheet, blocks: list[ColumnBlock], own: Mapping[ColumnBlock, list[str]]) -> list[list[str]]:
    columns = {words_of(str(block)): names for block, names in own.items()}
    if columns.keys() != {words_of(str(block)) for block in blocks}:
        raise InputError(
            f"One questionnaire in {sheet.title} has the blocks {listing(blocks)}, and another {listing(own)}. "
            "Name the conditions from left to right with --conditions A,B, or score one alone with --instrument."
        )
    return [columns[words_of(str(block))] for block in blocks]


def _one_in_each(names: list[str], blocks: list[ColumnBlock]) -> list[list[str]] | None:
    """Columns such as SEQ's, which stand alone, by the block that each one's name holds."""
    if not (parts := as_named(names, list(map(str, blocks)))):
        return None
    column = {(part.condition, words_of(part.task)): name for part, name in zip(parts, names, strict=True)}
    rests = dict.fromkeys(rest for _, rest in column)
    if not len(names) == len(column) == len(rests) * len(blocks):
        return None
    return [[column[str(block), rest] for rest in rests] for block in blocks]
