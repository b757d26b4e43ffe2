"""Rational multiples of pi, at which sin and cos can be exact: `cos(x) > -1` fails nowhere else."""

from __future__ import annotations

from dataclasses import dataclass

from flint import arb, fmpq

from derive.balls.jets import Jet
from derive.balls.numbers import ZERO, Extended, Number, reciprocal, settled, sign


@dataclass(frozen=True)
class Angle(Extended):
    half_turns: fmpq

    def __add__(self, other: Number) -> Number:
        if type(other) is Angle:
            return _angle(self.half_turns + other.half_turns)
        if _is_larger_kind(other):
            return NotImplemented
        return self if type(other) is fmpq and not other else self.plain() + other

    def __mul__(self, other: Number) -> Number:
        if type(other) is fmpq or type(other) is int:
            return _angle(self.half_turns * other)
        return NotImplemented if _is_larger_kind(other) else other * self.plain()

    def reciprocal(self) -> Number:
        return reciprocal(self.plain())

    def apply(self, name: str) -> Number:
        if name in {"sin", "cos"}:
            return settled(getattr(arb, f"{name}_pi_fmpq")(self.half_turns))
        return settled(getattr(self.plain(), name)())

    def sign(self) -> int:
        return sign(self.half_turns)

    def plain(self) -> Number:
        return arb.pi() * self.half_turns


def _angle(half_turns: fmpq) -> Number:
    return Angle(half_turns) if half_turns else ZERO


def _is_larger_kind(x: Number) -> bool:
    return type(x) is Jet or hasattr(x, "entries")
