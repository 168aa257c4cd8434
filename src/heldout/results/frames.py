"""pandas frames, whose library is slow to import. The command line does without it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from heldout.hints import Json

if TYPE_CHECKING:
    import pandas as pd


def frame(*contents: object) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(*contents)


def stacked(columns: Iterable[Json], *, copy: bool = True) -> "pd.DataFrame":
    import pandas as pd

    return pd.concat((pd.DataFrame(part, copy=copy) for part in columns), ignore_index=True)
