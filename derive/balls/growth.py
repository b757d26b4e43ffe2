"""Rates of growth, with bounds that hold at every t from some start on."""

from __future__ import annotations

from dataclasses import dataclass

from flint import arb, fmpq

from derive.balls.numbers import ZERO, Number, Unknown, ball, is_zero, settled

UNIT = arb(0.5, 0.5)  # the interval from 0 to 1
Monomial = tuple[fmpq, fmpq]  # t**k * log(t)**j


@dataclass(frozen=True)
class Growth:
    """`t**power * log(t)**logs * exp(rate * monomial)`, for t >= start >= 3.

    The monomial outgrows log(t). A ball stands for a quantity that may vary with t inside it.
    """

    start: fmpq
    power: Number = ZERO
    logs: Number = ZERO
    rate: Number = ZERO
    monomial: Monomial = (ZERO, ZERO)

    @property
    def is_constant(self) -> bool:
        return bool(self.power == 0 and self.logs == 0 and self.rate == 0)

    @property
    def vanishes(self) -> bool:
        orders = (self.rate, self.power, self.logs)
        return bool(next((order for order in orders if not is_zero(order)), 0) < 0)

    def __mul__(self, other: Growth) -> Growth:
        slow, fast = sorted((self, other), key=lambda growth: growth.monomial)
        rate = fast.rate
        if not is_zero(slow.rate):
            k, j = (a - b for a, b in zip(slow.monomial, fast.monomial, strict=True))
            rate = rate + slow.rate * Growth(self.start, k, j).range()
        monomial = (ZERO, ZERO) if rate == 0 else fast.monomial
        return Growth(self.start, self.power + other.power, self.logs + other.logs, rate, monomial)

    def __pow__(self, exponent: Number) -> Growth:
        power, logs, rate = (order * exponent for order in (self.power, self.logs, self.rate))
        return Growth(self.start, power, logs, rate, self.monomial)

    def above_one(self) -> Growth:
        """Something that is at least this, and at least 1."""
        power, logs, rate = (
            settled(ball(order).upper().max(0)) for order in (self.power, self.logs, self.rate)
        )
        return Growth(self.start, power, logs, rate, self.monomial if rate else (ZERO, ZERO))

    def _bound(self) -> tuple[arb, arb]:
        """`top` and `slope` such that the growth is at most `top * (t/start)**slope`."""
        power, logs, rate = (ball(x).upper() for x in (self.power, self.logs, self.rate))
        if rate > 0:
            raise Unknown("a value grows without bound")
        log, (k, j) = arb(self.start).log(), self.monomial
        exponent = rate * (k * log + j * log.log()).exp()
        top = (power * log + logs * log.log() + exponent).exp()
        return top.upper(), (power + logs.max(0) / log + exponent * (k + j / log)).upper()

    def range(self) -> Number:
        if self.is_constant:
            return fmpq(1)
        top, slope = self._bound()
        if not slope <= 0:
            raise Unknown("a value grows without bound")
        return UNIT * top

    def area(self) -> arb:
        """Encloses its integral from the start on, and its sum from `start + 1` on."""
        top, slope = self._bound()
        if not slope < -1:
            raise Unknown("a tail does not fall fast enough to be bounded")
        most = top * self.start / (-slope - 1)
        if self.rate == 0 and self.logs == 0 and type(self.power) is fmpq:
            return most.union(arb(self.start + 1) ** (self.power + 1) / (-self.power - 1))
        return UNIT * most
