"""Columns of a long table that were given no role, though they tell the rows of one item apart."""

from collections.abc import Collection, Iterator, Sequence

from heldout.arrays import is_constant_within, pick
from heldout.check import Check
from heldout.data.column_names import names_a_model, names_a_run
from heldout.data.items import LongTable
from heldout.data.stacked import StackedTable
from heldout.data.table import Table
from heldout.dependence.columns import table_columns
from heldout.dependence.keys import keys_of
from heldout.errors import InputError
from heldout.words import name_words


def mixed_rows(table: Table, used: Collection[str], long_table: LongTable) -> Iterator[Check]:
    """Rows of several models are never samples of one. Those of several seeds may be."""
    if isinstance(table, StackedTable) and not is_constant_within(
        pick(table.parts(), long_table.arguments.kept), long_table.cell
    ):
        yield Check(
            "mixed-rows",
            f"The rows of one {long_table.noun} lie in several files, and were taken for one model's. "
            "If each file is a model, list the files in place of a pattern.",
        )
    names = [name for name in table.names if name not in used and (names_a_model(name) or names_a_run(name))]
    for key in keys_of(table_columns(table, names, long_table.arguments.kept)):
        if is_constant_within(key.codes, long_table.cell):
            continue
        seen = f"The rows of one {long_table.noun} differ in {key.title}"
        if names_a_model(key.name):
            raise InputError(
                f"{seen}. If that names the models, pass {key.origin.passed_as('model', '--model-column')}. "
                "To take them for samples of one model, pass independent=True (--independent)."
            )
        yield Check(
            "mixed-rows",
            f"{seen}, and were taken for samples of one model. If those are training runs, the intervals are too "
            f"narrow: pass {key.origin.passed_as('run', '--run')}.",
        )


def pooled_models(table: Table, used: Collection[str]) -> Iterator[Check]:
    """For a table of values whose items are not named."""
    names = [name for name in table.names if name not in used and names_a_model(name)]
    for key in keys_of(table_columns(table, names, None)):
        yield Check(
            "mixed-rows",
            f"The rows of all {key.count:,} values of {key.title} were pooled. To compare those models, "
            f"pass {key.origin.passed_as('model', '--model-column')}, and the column that pairs their rows as item=.",
        )


def varying_names(table: Table, names: Sequence[str], long_table: LongTable) -> list[str]:
    """Those that cannot group the items, as they differ within one."""
    keys = keys_of(table_columns(table, names, long_table.arguments.kept))
    return [key.name for key in keys if not is_constant_within(key.codes, long_table.unit.codes)]


def topic_names(table: Table) -> list[str]:
    """Among scored questions, a subject such as "anatomy" is a topic, and no person."""
    names = [name for name in table.names if name_words(name) == ["subject"]]
    return [
        key.name for key in keys_of(table_columns(table, names, None)) if key.is_text and not key.holds_serial_codes
    ]
