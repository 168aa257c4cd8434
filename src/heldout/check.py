"""A warning that an evaluation may mislead."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """A sign that an evaluation may mislead, as a result's `checks` lists them.

    Parameters
    ----------
    code : str
        The kind of problem, such as "target-leak". Codes are stable, so a program may test them.
    message : str
        What was seen, why it matters and what to do.

    Examples
    --------
    >>> import heldout
    >>> result = heldout.score([1, 1, 0, 0] * 25, [0, 0, 0, 0] * 25)
    >>> [check.code for check in result.checks]
    ['no-better-than-baseline']
    """

    code: str
    message: str

    def __str__(self) -> str:
        return f"[{self.code}] {self.message}"
