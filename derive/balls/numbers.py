"""The kinds of number, and what every kind can do.

A number is exact (`fmpq`), a ball (`arb`; `acb` inside a quadrature), or `Extended`. No operation
guesses: it returns an enclosure, raises `Undefined` if it is certain of that, or raises `Unknown`.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import acb, arb, fmpq

Number = Any
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
MAX_EXACT_BITS = 20_000


class Undefined(ArithmeticError):
    """The expression certainly has no value here."""


class Unknown(ArithmeticError):
    """No enclosure was found; more precision may or may not help."""


class Straddles(Unknown):
    """A real ball holds numbers of more than one sign."""


class Kink(Unknown):
    """A part of the expression is not smooth here, though the whole may be."""


class Extended:
    """A number that carries more than a ball does. A subclass supplies the first six methods."""

    def __add__(self, other: Number) -> Number:
        raise NotImplementedError

    def __mul__(self, other: Number) -> Number:
        raise NotImplementedError

    def reciprocal(self) -> Number:
        raise NotImplementedError

    def apply(self, name: str) -> Number:
        """The analytic function that FLINT knows by this name."""
        raise NotImplementedError

    def sign(self) -> int:
        raise NotImplementedError

    def plain(self) -> Number:
        """The value, as an exact number or a ball."""
        raise NotImplementedError

    def magnitude(self) -> Number:
        return self * self.sign()

    def over(self, divisor: Number) -> Number:
        """Divided by a number of the same kind."""
        return self * divisor.reciprocal()

    def power(self, exponent: Number) -> Number | None:
        """Of a positive number, if there is a better way than through exp and log."""
        return None

    def as_exponent(self) -> Number:
        return self

    def exponent_of_negative(self, base: Number) -> Number:
        raise Unknown("a negative base with an exponent that varies")

    def __radd__(self, other: Number) -> Number:
        return self + other

    def __rmul__(self, other: Number) -> Number:
        return self * other

    def __neg__(self) -> Number:
        return self * -ONE

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other


def exact(value: Fraction | float) -> fmpq:
    return fmpq(*value.as_integer_ratio())


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def plain(x: Number) -> Number:
    return x.plain() if isinstance(x, Extended) else x


def ball(x: Number) -> Number:
    x = plain(x)
    return x if type(x) is arb or type(x) is acb else arb(x)


def rough(x: Number) -> float:
    """Infinite or zero past the range of floats."""
    return float(ball(x))


def bounded(x: Number) -> Number:
    """An exact number becomes a ball before it can exhaust memory."""
    return arb(x) if type(x) is fmpq and x.height_bits() > MAX_EXACT_BITS else x


def settled(x: Number) -> Number:
    """Refuse a ball that says nothing, and make a small one without radius an exact number."""
    if not x.is_finite():
        raise Unknown("a value is out of range")
    if type(x) is arb and x.is_exact() and abs(x.man_exp()[1]) < MAX_EXACT_BITS:
        return x.fmpq()
    return x


def sign(x: Number) -> int:
    """-1, 0 or 1. A complex ball has the sign of its real part, which keeps a branch analytic."""
    if isinstance(x, Extended):
        return x.sign()
    real = x.real if type(x) is acb else x
    if real > 0:
        return 1
    if real < 0:
        return -1
    if x == 0:
        return 0
    raise (Unknown if type(x) is acb else Straddles)("a sign is not certain")


def is_zero(x: Number) -> bool:
    """Certainly and constantly zero."""
    return not isinstance(x, Extended) and x == 0


def is_whole(x: Number) -> bool:
    value = plain(x)
    if type(value) is fmpq:
        whole = value.q == 1
    elif type(value) is arb and value.is_integer():
        whole = True
    elif whole := ball(value).contains_integer():
        raise Unknown("a value may be a whole number")
    if whole and isinstance(x, Extended):
        return sign(x - value) == 0
    return bool(whole)


def whole(x: Number) -> int:
    """An index, a size or the limit of a sum."""
    value = settled(x) if type(x) is arb else x
    if type(value) is not fmpq or value.q != 1:
        raise Unknown("an index is not a fixed whole number")
    return int(value.p)


def reciprocal(x: Number) -> Number:
    if isinstance(x, Extended):
        return x.reciprocal()
    if x == 0:
        raise Undefined("division by zero")
    return ONE / x if type(x) is fmpq else settled(1 / ball(x))


def hull(one: Number, other: Number) -> Number:
    """A ball that holds both numbers."""
    if not all(type(x) is fmpq or type(x) is arb for x in (one, other)):
        raise Unknown("it is not certain which branch applies")
    return arb(one).union(arb(other))
