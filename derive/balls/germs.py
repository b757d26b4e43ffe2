"""A function of t for all large t at once, which encloses a limit or the tail of an integral."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from flint import arb, fmpq

from derive.balls import primitives
from derive.balls.growth import UNIT, Growth
from derive.balls.jets import Jet, Step, coefficient
from derive.balls.numbers import (
    HALF,
    ONE,
    ZERO,
    Extended,
    Number,
    Unknown,
    ball,
    bounded,
    is_zero,
    reciprocal,
    sign,
)

_SWING = arb(0, 1)
_STIRLING = arb(0.96, 0.05)  # holds loggamma(x) - (x - 1/2)*log(x) + x for every x >= 1


@dataclass(frozen=True)
class Term:
    """A factor that varies inside a ball, times a growth."""

    factor: Number
    growth: Growth

    def __add__(self, other: Term) -> Term:
        if is_zero(self.factor) or is_zero(other.factor):
            return other if is_zero(self.factor) else self
        for large, small in ((self, other), (other, self)):
            with suppress(Unknown):
                share = (small.growth * large.growth**-1).range()
                return Term(large.factor + small.factor * share, large.growth)
        cover = self.growth * (other.growth * self.growth**-1).above_one()
        return Term(self.factor * UNIT + other.factor * UNIT, cover)

    def __mul__(self, other: Term | Number) -> Term:
        if isinstance(other, Term):
            return Term(self.factor * other.factor, self.growth * other.growth)
        return Term(self.factor * other, self.growth)

    def range(self) -> Number:
        return ZERO if is_zero(self.factor) else self.factor * self.growth.range()


@dataclass(frozen=True)
class Germ(Extended):
    """A constant plus a term. Keeping them apart lets `(1 + 1/t) - 1` stay `1/t`."""

    constant: Number
    term: Term
    swings: bool = False  # otherwise it is monotone in the end, so if bounded it has a limit
    whole: bool = False

    @classmethod
    def variable(cls, start: fmpq, whole: bool = False) -> Germ:
        return cls(ZERO, Term(ONE, Growth(start, ONE)), whole=whole)

    def _like(self, constant: Number, term: Term) -> Germ:
        return Germ(constant, term, self.swings)

    def _steady(self, factor: Number) -> Term:
        return Term(factor, Growth(self.term.growth.start))

    def _coerced(self, other: Number) -> Germ | None:
        if type(other) is Germ:
            return other
        if type(other) not in (int, fmpq, arb):
            return None
        whole = type(other) is not arb and fmpq(other).q == 1
        return Germ(other + ZERO, self._steady(ZERO), whole=whole)

    def _joined(self, other: Germ, constant: Number, term: Term) -> Germ:
        term = Term(bounded(term.factor), term.growth)
        swings, whole = self.swings or other.swings, self.whole and other.whole
        return Germ(bounded(constant), term, swings, whole)

    def __add__(self, other: Number) -> Number:
        if (that := self._coerced(other)) is None:
            return NotImplemented
        return self._joined(that, self.constant + that.constant, self.term + that.term)

    def __mul__(self, other: Number) -> Number:
        if (that := self._coerced(other)) is None:
            return NotImplemented
        term = self.term * that.term + self.term * that.constant + that.term * self.constant
        return self._joined(that, self.constant * that.constant, term)

    @property
    def merged(self) -> Term:
        return self._steady(self.constant) + self.term

    def _span(self) -> arb | None:
        """If it tends to its constant, a ball that holds that and every value."""
        with suppress(Unknown):
            if is_zero(self.term.factor) or self.term.growth.vanishes:
                return ball(self.constant + self.term.range()).union(ball(self.constant))
        return None

    def sign(self) -> int:
        if (factor := self.merged.factor) > 0 or factor < 0:
            return sign(factor)
        raise Unknown("a sign is not certain")

    def magnitude(self) -> Number:
        with suppress(Unknown):
            return self * self.sign()
        return self._like(ZERO, Term(abs(self.merged.factor), self.merged.growth))

    def plain(self) -> Number:
        if self.swings:
            raise Unknown("a value oscillates")
        return self.constant + self.term.range()

    def reciprocal(self) -> Number:
        if (span := self._span()) is not None and span != 0:
            inverse = reciprocal(self.constant)
            return self._like(inverse, self.term * (-inverse / span))
        self.sign()
        return self._like(ZERO, Term(reciprocal(self.merged.factor), self.merged.growth**-1))

    def over(self, divisor: Number) -> Number:
        """Long division by one step, so that t/(t + 1) is 1 - 1/(t + 1)."""
        top, bottom, quotient = self.term, divisor.term, ZERO
        is_exact = top.growth == bottom.growth and type(top.factor) is type(bottom.factor) is fmpq
        if is_exact and bottom.factor and not bottom.growth.vanishes:
            quotient = top.factor / bottom.factor
        return quotient + (self - divisor * quotient) * divisor.reciprocal()

    def power(self, exponent: Number) -> Number | None:
        if isinstance(exponent, Extended) or ((span := self._span()) is not None and span > 0):
            return None
        term = self.merged
        return self._like(
            ZERO, Term(primitives.power(term.factor, exponent), term.growth**exponent)
        )

    def exponent_of_negative(self, base: Number) -> Number:
        if not self.whole:
            raise Unknown("a negative base with an exponent that varies")
        return Germ(ZERO, self._steady(_SWING), swings=True) * primitives.power(-base, self)

    def apply(self, name: str) -> Number:
        if (span := self._span()) is not None and (name != "log" or span > 0):
            # The mean value theorem.
            series = primitives.analytic(name, Jet.variable(step := Step(), span, 1))
            slope = coefficient(series, step, 1)
            return self._like(primitives.analytic(name, self.constant), self.term * slope)
        if self.term.growth.is_constant:
            return self._like(ZERO, self._steady(primitives.analytic(name, self.merged.factor)))
        match name:
            case "exp":
                return self._like(ZERO, _exp(self.term)) * primitives.exp(self.constant)
            case "log":
                return self._like(ZERO, _log(self.merged))
            case "sin" | "cos":
                return Germ(ZERO, self._steady(_SWING), swings=True)
            case "atan":
                return self.sign() * arb.pi() / 2 - self.reciprocal().apply(name)
            case "erf" | "erfc":  # 0 <= erfc(x) <= exp(-x**2) for x >= 0
                tail = (-self * self).apply("exp") * Germ(ZERO, self._steady(UNIT))
                return (1 - tail) * self.sign() if name == "erf" else 1 - self.apply("erf")
            case "lgamma" | "gamma" if sign(self - 1) > 0:
                log = (self - HALF) * self.apply("log") - self + _STIRLING
                return log if name == "lgamma" else log.apply("exp")
        raise Unknown(f"{name} has no bound at infinity")

    def limit(self) -> Number:
        if is_zero(self.term.factor) or self.term.growth.vanishes:
            return self.constant
        return self.plain()

    def tail(self) -> Number:
        """Encloses the integral from the start on, and the sum from the next number on."""
        term = self.merged
        return ZERO if is_zero(term.factor) else term.factor * term.growth.area()


def _exp(term: Term) -> Term:
    growth = term.growth
    start, k, j = growth.start, growth.power, growth.logs
    if growth.rate == 0 and type(k) is fmpq and type(j) is fmpq:
        if (k, j) == (0, 1):
            return Term(ONE, Growth(start, term.factor))
        if k >= 0 and (j >= 1 or (j == 0 and k > 0)):
            return Term(ONE, Growth(start, rate=term.factor, monomial=(k, j)))
    if not term.factor < 0:
        raise Unknown("a value grows too fast to follow")
    # It falls faster than some multiple of t does.
    most = ball((Growth(start, ONE) * growth**-1).range()).upper()
    rate = (term.factor / most).upper()
    return Term(UNIT, Growth(start, rate=rate, monomial=(ONE, ZERO)))


def _log(term: Term) -> Term:
    growth, start = term.growth, term.growth.start
    return (
        Term(primitives.log(term.factor), Growth(start))
        + Term(growth.power, Growth(start, logs=ONE))
        + Term(growth.logs * UNIT, Growth(start, logs=HALF))  # log(log(t)) < sqrt(log(t))
        + Term(growth.rate, Growth(start, *growth.monomial))
    )
