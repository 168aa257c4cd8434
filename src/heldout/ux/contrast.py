"""A comparison of two conditions."""

from dataclasses import dataclass, replace
from typing import Self

from heldout.estimate import Comparison, Estimate, p_text
from heldout.ux.stats.differences import Statistic
from heldout.ux.stats.effects import Effect


@dataclass(frozen=True)
class Contrast(Comparison):
    """Condition a against condition b. For times, `difference` holds a over b."""

    is_ratio: bool = False
    statistic: Statistic | None = None
    effect: Effect | None = None

    @property
    def effect_size(self) -> Estimate | None:
        return self.effect.size if self.effect else None

    @property
    def effect_name(self) -> str | None:
        return self.effect.name if self.effect else None

    @property
    def test(self) -> str:
        return self.method.removeprefix("ratio, ").removesuffix(" on logs")

    @property
    def decisive_p(self) -> float:
        return self.p_value if self.p_adjusted is None else self.p_adjusted

    def reversed(self) -> Self:
        statistic, effect = self.statistic and self.statistic.reversed(), self.effect and self.effect.reversed()
        return replace(super().reversed(), statistic=statistic, effect=effect)

    def _opposite(self, difference: float) -> float:
        return 1 / difference if self.is_ratio else -difference

    def __str__(self) -> str:
        evidence = [f"{'ratio' if self.is_ratio else 'difference'} {self.difference}", p_text(self.p_value)]
        evidence += [f"adjusted {p_text(self.decisive_p)}"] if self.decisive_p > self.p_value else []
        evidence += [f"{self.effect.name} {self.effect.size}"] if self.effect else []
        claim = f"{self.a} is {self.verdict} than {self.b}"
        if self.verdict == "inconclusive":
            claim = f"These participants cannot separate {self.a} from {self.b}"
        return f"{claim} on {self.metric}: {', '.join(evidence)}"
