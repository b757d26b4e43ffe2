"""A point: values by name, and what an evaluation at it has to keep track of."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from flint import acb

from derive.balls.arrays import Value, entries_of
from derive.balls.numbers import Extended, Number, Unknown

Point = dict[str, Any]
Program = Callable[[Point], Value]

# Keys that no variable can have.
LEDGER = "#ledger"
PI = "#pi"  # what stands for pi, if not a ball
OUTCOMES = "#outcomes"  # the sample space: (probability, values of the random variables) pairs
OUTCOME = "#outcome"  # the values of the outcome that the point is at

MAX_STEPS = 2_000_000


@dataclass
class Ledger:
    """Work is counted, not timed, so that a search repeats exactly. A step is about a node."""

    steps: int = 0
    limit: int = MAX_STEPS
    estimate: str | None = None  # what was only estimated, so that the result encloses nothing
    guessing: bool = False  # estimate integrals and series without trying to enclose them

    def spend(self, steps: int) -> None:
        if self.steps + steps > self.limit:
            raise Unknown("the evaluation takes too many steps")
        self.steps += steps


def varying(values: Iterable[Value]) -> list[Number]:
    """The numbers in these that stand for more than one real number."""
    entries = (entry for value in values for entry in entries_of(value))
    return [x for x in entries if isinstance(x, Extended) or type(x) is acb]
