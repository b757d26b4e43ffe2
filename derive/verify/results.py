"""What a check returns, and one line of a report."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING

from derive.language.claim import Claim

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from derive.numeric import Counterexample


class Verdict(StrEnum):
    """From the strongest to the weakest."""

    PROVED = "proved"
    GIVEN = "given"
    CONDITIONAL = "conditional"
    TESTED = "tested"
    UNCHECKED = "unchecked"
    REFUTED = "refuted"

    def __repr__(self) -> str:
        return repr(self.value)


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.UNCHECKED)


@dataclass(frozen=True, repr=False)
class Result:
    """A verdict with its evidence. `error` is what kept an unchecked claim from being checked."""

    claim: Claim | str
    verdict: Verdict
    reason: str
    conditions: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    error: Exception | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        """True only if proved, so that `assert derive.prove(...)` can fail."""
        return self.verdict is Verdict.PROVED

    def __repr__(self) -> str:
        return f"<{self.verdict}: {self.claim} ({self.reason})>"

    @cached_property
    def fixes(self) -> list[str]:
        """A refuted claim's own text with a small edit that makes it hold, best first."""
        from derive.verify.checking import find_fixes

        return next(find_fixes([Step(self)]))

    def plot(self, variable: str | None = None) -> Figure:
        """Draw the two sides of a refuted claim around the counterexample."""
        from derive.render.plots import plot_refutation

        return plot_refutation(self, variable)

    def _repr_markdown_(self) -> str:
        from derive.render.notebook import result_markdown

        return result_markdown(self)


@dataclass(frozen=True)
class Step:
    """A result, and the place in a derivation or a document that it is about."""

    result: Result
    derivation: str | None = None
    file: str | None = None
    line: int | None = None
    cell: int | None = None
    note: str = ""  # the author's reason
    slip: bool = False  # stated as a mistake, so it must be refuted
    continues: bool = False  # its left side is where the step before it ended
    source: str | None = None  # the document's own text, of which the claim is a reading
    fixes: tuple[str, ...] | None = None  # in the document's notation, in place of the result's

    @property
    def clean(self) -> bool:
        wanted = {Verdict.REFUTED} if self.slip else {Verdict.PROVED, Verdict.GIVEN}
        return self.result.verdict in wanted
