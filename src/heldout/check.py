"""A warning that an evaluation may mislead."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """`code` is stable. `message` says what was seen, why it matters and what to do."""

    code: str
    message: str

    def __str__(self) -> str:
        return f"[{self.code}] {self.message}"
