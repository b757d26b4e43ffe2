"""Truncated power series, from which derivatives are read off.

A coefficient can be a series in another variable, which gives mixed and nested derivatives.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import count
from math import factorial

from flint import acb, acb_series, arb_series, ctx, fmpq

from derive.balls.numbers import (
    ONE,
    ZERO,
    Extended,
    Kink,
    Number,
    Undefined,
    Unknown,
    ball,
    is_zero,
    plain,
    reciprocal,
    settled,
    sign,
)

_SPARE_TERMS = 6  # a quotient such as sin(h)/h uses some up
_ranks = count()


class Step:
    """The small variable `h` of a series. A one-sided step is positive, so it can pass a kink."""

    def __init__(self, one_sided: bool = False) -> None:
        self.rank = next(_ranks)  # a later step is nested inside an earlier one
        self.one_sided = one_sided
        self.chose_side = False


class Jet(Extended):
    __slots__ = ("step", "terms")

    def __init__(self, step: Step, terms: list[Number]) -> None:
        self.step, self.terms = step, terms

    @classmethod
    def variable(cls, step: Step, at: Number, order: int, slope: Number = ONE) -> Jet:
        return cls(step, [at, slope, *[ZERO] * (order - 1)])

    def __add__(self, other: Number) -> Number:
        if type(other) is Jet:
            if other.step is self.step:
                pairs = zip(self.terms, other.terms, strict=False)
                return Jet(self.step, [a + b for a, b in pairs])
            if other.step.rank > self.step.rank:
                return other + self
        elif hasattr(other, "entries"):
            return NotImplemented
        return Jet(self.step, [self.terms[0] + other, *self.terms[1:]])

    def __mul__(self, other: Number) -> Number:
        if type(other) is Jet:
            if other.step is self.step:
                return Jet(self.step, _convolve(self.terms, other.terms))
            if other.step.rank > self.step.rank:
                return other * self
        elif hasattr(other, "entries"):
            return NotImplemented
        elif is_zero(other):
            return ZERO
        return Jet(self.step, [term * other for term in self.terms])

    def reciprocal(self) -> Number:
        if is_zero(self.value):
            raise Kink("a divisor passes through zero")
        first, *rest = self.terms
        terms = [reciprocal(first)]
        for _ in rest:
            total = sum((a * b for a, b in zip(rest, reversed(terms), strict=False)), ZERO)
            terms.append(-total * terms[0])
        return Jet(self.step, terms)

    def over(self, divisor: Number) -> Number:
        """A quotient. On one side of the point, a power of the step can cancel."""
        top, bottom = self.terms, divisor.terms
        while self.step is divisor.step and self.step.one_sided and top[1:] and bottom[1:]:
            if not (is_zero(top[0]) and is_zero(bottom[0])):
                break
            top, bottom = top[1:], bottom[1:]
        return Jet(self.step, top) * Jet(divisor.step, bottom).reciprocal()

    @property
    def value(self) -> Number:
        first = self.terms[0]
        return first.value if type(first) is Jet else first

    @property
    def order(self) -> int:
        """The highest power of `self - value` that is not zero."""
        inner = (term.order for term in self.terms if type(term) is Jet)
        return len(self.terms) - 1 + max(inner, default=0)

    def with_value(self, value: Number) -> Jet:
        first, *rest = self.terms
        return Jet(self.step, [first.with_value(value) if type(first) is Jet else value, *rest])

    def compose(self, coefficients: Sequence[Number]) -> Number:
        """A function of this series, given its Taylor coefficients at the value."""
        change, result = self.with_value(ZERO), ZERO
        for coefficient in reversed(coefficients[1:]):
            result = change * (result + coefficient)
        # Terms that vanish up to this order need not vanish beyond it.
        flat = Jet(self.step, [ZERO] * len(self.terms))
        return (result if type(result) is Jet else flat) + coefficients[0]

    def apply(self, name: str) -> Number:
        from derive.balls.primitives import analytic

        value = analytic(name, self.value)
        return self.compose([value, *_slopes(name, self.value, value, self.order)])

    def sign(self) -> int:
        try:
            result = sign(self.value)
        except Unknown as error:  # never `Straddles`: a hull of branches has no derivative
            raise Unknown(*error.args) from None
        if result:
            return result
        if not self.step.one_sided:
            raise Kink("a derivative is taken where a branch changes")
        self.step.chose_side = True
        for term in self.terms:
            if not is_zero(term):
                return Jet(self.step, [term]).sign()
        raise Unknown("a series is too short to show a sign")

    def magnitude(self) -> Number:
        if self.step.one_sided and all(map(is_zero, self.terms)):
            return self
        return self * self.sign()

    def plain(self) -> Number:
        return plain(self.value)


def _convolve(one: list[Number], other: list[Number]) -> list[Number]:
    terms = []
    for k in range(min(len(one), len(other))):
        total = one[0] * other[k]
        for j in range(1, k + 1):
            total = total + one[j] * other[k - j]
        terms.append(total)
    return terms


def _slopes(name: str, at: Number, value: Number, order: int) -> list[Number]:
    """Taylor coefficients from the first on. Those of exp and log suit every kind of number."""
    if name == "exp":
        return [value * fmpq(1, factorial(k)) for k in range(1, order + 1)]
    if name == "log":
        inverse, power, slopes = reciprocal(at), -ONE, []
        for k in range(1, order + 1):
            power = -power * inverse
            slopes.append(power * fmpq(1, k))
        return slopes
    centre = ball(at)
    series = acb_series if type(centre) is acb else arb_series
    if not hasattr(series, name):
        raise Unknown(f"{name} has no series off the real line")
    cap, ctx.cap = ctx.cap, order + 1
    try:
        terms = getattr(series([centre, 1]), name)().coeffs()[1:]
    finally:
        ctx.cap = cap
    return [*map(settled, terms), *[ZERO] * (order - len(terms))]


def value_of(x: Number) -> Number:
    return x.value if type(x) is Jet else x


def coefficient(x: Number, step: Step, power: int) -> Number:
    """`step` is the innermost one in `x`."""
    if type(x) is not Jet or x.step is not step:
        return ZERO if power else x
    if power >= len(x.terms):
        raise Unknown("a series is too short")
    return x.terms[power]


def expansion(function: Callable[[Number], Number], at: Number, order: int, side: int) -> Jet:
    """The series of `function(at + side*h)` for small positive `h`."""
    step = Step(one_sided=True)
    result = function(Jet.variable(step, at, order + _SPARE_TERMS, fmpq(side)))
    if hasattr(result, "entries"):
        raise Unknown("an array is not smooth here")
    return Jet(step, [coefficient(result, step, k) * side**k for k in range(order + 1)])


def derivative_at_kink(function: Callable[[Number], Number], at: Number, order: int) -> Number:
    """It exists if the function meets its own series from the left and from the right."""
    value, sides = function(at), []
    for side in (1, -1):
        try:
            sides.append(expansion(function, at, order, side))
        except Unknown:
            continue
        if (sides[-1].value - value) != 0:
            raise Undefined("a derivative is taken at a jump")
    if len(sides) < 2:
        raise Unknown("a derivative is taken at a branch point")
    right, left = sides
    gaps = [right.value - value, *(a - b for a, b in zip(right.terms, left.terms, strict=True))]
    if any(gap != 0 for gap in gaps):
        raise Undefined("a derivative is taken at a kink")
    if not all(map(is_zero, gaps)):
        raise Unknown("a derivative may be taken at a kink")
    return right.terms[order] * factorial(order)
