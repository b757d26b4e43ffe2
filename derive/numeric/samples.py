"""A sample: the numbers from which one point is built."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from flint import fmpq

from derive.balls.arrays import Ending
from derive.balls.numbers import (
    Number,
    is_zero,
    rough,
)
from derive.language.expression import (
    ONE,
    Call,
    Expr,
    walk,
)

Slot = tuple[str, int]


@dataclass(frozen=True)
class Chance:
    """A finite sample space. At each outcome a random variable takes one of its few values."""

    probabilities: tuple[fmpq, ...] = ()
    faces: Mapping[str, tuple[int, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Sample:
    """A flat list of numbers for each variable, so that a search can treat all kinds alike."""

    numbers: dict[str, list[Number]]
    shapes: dict[str, tuple[int, ...]]
    chance: Chance = field(default_factory=Chance)
    envelope: Expr = ONE  # an arbitrary function is a polynomial times this
    granted: frozenset[Expr] = frozenset()  # equalities that hold somewhere inside the balls
    ending: Ending = "cycles"  # of its sequences; few recurrences allow one that repeats itself
    angle: tuple[str, fmpq] | None = None  # a variable whose ball stands for this multiple of pi

    def __getitem__(self, slot: Slot) -> Number:
        return self.numbers[slot[0]][slot[1]]

    @property
    def is_moderate(self) -> bool:
        """No number is large, small, or only just different from a simple one."""
        numbers = [x for numbers in self.numbers.values() for x in numbers if not is_zero(x)]
        is_long = any(type(x) is fmpq and x.height_bits() > 20 for x in numbers)
        return not is_long and all(0.05 < abs(rough(x)) < 20 for x in numbers)

    def with_numbers(self, name: str, numbers: list[Number]) -> Sample:
        granted = frozenset(c for c in self.granted if name not in mentioned(c))
        changed = {**self.numbers, name: numbers}
        angle = self.angle if self.angle and self.angle[0] != name else None
        rest = self.shapes, self.chance, self.envelope
        return Sample(changed, *rest, granted, self.ending, angle)

    def moved(self, slot: Slot, value: Number) -> Sample:
        numbers = self.numbers[slot[0]].copy()
        numbers[slot[1]] = value
        return self.with_numbers(slot[0], numbers)

    def granting(self, condition: Expr) -> Sample:
        return replace(self, granted=self.granted | {condition})


@lru_cache(maxsize=1024)
def mentioned(expr: Expr) -> frozenset[str]:
    """The free variables and the arbitrary functions."""
    return expr.names | {node.name for node in walk(expr) if isinstance(node, Call)}
