"""What is asked about one relation sign."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from derive.documents.facts import Equation, Facts
from derive.documents.sides import Side
from derive.verify import Result, Verdict


class Role(Enum):
    """Why the relation is thought to be a claim, which sets the evidence that an alarm needs."""

    LINK = auto()  # a link of a chain of equalities
    WORKED = auto()  # a derivative, a value of a defined function, or plain arithmetic
    LONE = auto()  # an equation on its own, which may be an identity or a condition
    CONDITION = auto()  # an expression that is set equal to a constant
    NAMING = auto()  # a definition, unless it follows from the equation before
    RESTATED = auto()  # a name is given a value again
    ROW = auto()  # an equation that may follow from the one before it
    INSISTED = auto()  # the author says that it is an identity


@dataclass(frozen=True)
class Question:
    left: Side
    relation: str
    right: Side
    role: Role
    premise: Equation | None = None  # what a row follows from
    earlier_premise: Equation | None = None  # the row before that one
    follows: bool = False  # whether the text says that it does
    earlier: tuple[Side, ...] = ()  # other values of the left side, to try in its place
    in_calculation: bool = False  # its chain is a long one, or works out the value of something
    doubt: str = ""  # why a failure would be no slip, where that is known already
    hedge: str = ""  # words near it that say it may be wrong, or rest on something unwritten
    facts: Facts = field(default_factory=Facts)
    nearby: Facts = field(default_factory=Facts)  # those of them since the last heading
    clock: int = 0

    @property
    def sides(self) -> tuple[Side, ...]:
        premises = (*(self.premise or ()), *(self.earlier_premise or ()))
        return (self.left, self.right, *premises, *self.earlier)

    def bypasses(self) -> list["Question"]:
        """*A slip is reported once*: a line that is right again matches one before the slip."""
        rows = [replace(self, premise=self.earlier_premise)] if self.earlier_premise else []
        return [*(replace(self, left=side) for side in self.earlier), *rows]


@dataclass(frozen=True)
class Judgement:
    result: Result
    suspicion: Result | None = None  # a refutation that the neighbouring steps may yet confirm
    fixes: tuple[str, ...] = ()
    as_row: bool = False  # it was judged at the solutions of the equation before

    @property
    def holds(self) -> bool:
        return self.result.verdict in (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.TESTED)
