"""The parts of a derivation: statements to check, and the words between them."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from derive.language.claim import Claim
from derive.language.domain import Domain
from derive.language.expression import Expr
from derive.verify.inference import Lemma

if TYPE_CHECKING:
    from derive.derivation.setting import Setting

Kind = Literal["definition", "assumption", "law", "slip", "step", "conclusion"]


@dataclass(frozen=True)
class Place:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


def caller() -> Place:
    """The line of the author's own code that is running."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("derive.derivation."):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno)


@dataclass(frozen=True, eq=False, repr=False)
class Statement:
    """One line of the report. Its claim is text where there is no single relation to check."""

    kind: Kind
    claim: Claim | str
    reason: str
    place: Place
    written: Expr | None = None  # what to typeset, where it stands alone
    conditions: tuple[Expr, ...] = ()  # as written, to typeset with it
    name: str = ""
    setting: Setting | None = None
    lemma: Lemma | None = None
    rests_on: tuple[Statement, ...] = ()
    surroundings: Domain | None = None  # all the conditions in force, which must be consistent
    continues: bool = False  # its left side is where the step before it ended

    def __repr__(self) -> str:
        return f"<{self.kind} at {self.place}: {self.claim}>"

    @cached_property
    def givens(self) -> tuple[Statement, ...]:
        """The assumptions and laws under it, at any depth."""
        below = (given for premise in self.rests_on for given in (*premise.givens, premise))
        return tuple(dict.fromkeys(s for s in below if s.kind in {"assumption", "law"}))


@dataclass(frozen=True)
class Prose:
    text: str


@dataclass(frozen=True)
class Conditions:
    """Conditions that hold from here to the end of the derivation."""

    conditions: tuple[Expr, ...]
