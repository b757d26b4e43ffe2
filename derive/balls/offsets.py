"""Numbers that can lie closer to a rational than any precision could show."""

from __future__ import annotations

from flint import arb, ctx, fmpq

from derive.balls.numbers import (
    MAX_EXACT_BITS,
    ONE,
    ZERO,
    Extended,
    Number,
    ball,
    is_zero,
    reciprocal,
    settled,
    sign,
)


class Offset(Extended):
    """An exact anchor plus a ball. Anchors cancel exactly, which no precision could do for
    `1 - sigmoid(1e300)`."""

    __slots__ = ("anchor", "rest")

    def __init__(self, anchor: fmpq, rest: Number = ZERO) -> None:
        if anchor.height_bits() > MAX_EXACT_BITS:
            anchor, rest = ZERO, arb(anchor) + rest
        self.anchor, self.rest = anchor, rest

    def __add__(self, other: Number) -> Number:
        if (that := _as_offset(other)) is None:
            return NotImplemented
        return offset(self.anchor + that.anchor, self.rest + that.rest)

    def __mul__(self, other: Number) -> Number:
        if (that := _as_offset(other)) is None:
            return NotImplemented
        rest = self.anchor * that.rest + self.rest * that.plain()
        return offset(self.anchor * that.anchor, rest)

    @property
    def is_close(self) -> bool:
        return bool(2 * abs(self.rest) < abs(self.anchor))

    def reciprocal(self) -> Number:
        inverse = reciprocal(self.plain())
        if not self.is_close:
            return Offset(ZERO, inverse)
        return Offset(ONE / self.anchor, -self.rest * inverse / self.anchor)

    def apply(self, name: str) -> Number:
        x = ball(self)
        if name == "exp" and abs(x) < 1:
            return Offset(ONE, _small("expm1", x))
        if name == "log" and self.is_close:
            return offset(ZERO, arb(self.anchor).log() + _small("log1p", self.rest / self.anchor))
        if name in {"erf", "erfc"} and abs(x) > 1:
            side = sign(x)
            erf = Offset(fmpq(side), -side * _normal_tail(abs(x)))
            return erf if name == "erf" else 1 - erf
        value = settled(getattr(x, name)())
        return offset(value) if type(value) is fmpq else offset(ZERO, value)

    def as_exponent(self) -> Number:
        return self.anchor if is_zero(self.rest) and self.anchor.q == 1 else self

    def sign(self) -> int:
        return sign(self.plain())

    def plain(self) -> Number:
        return self.anchor if is_zero(self.rest) else self.anchor + self.rest


def offset(anchor: fmpq, rest: Number = ZERO) -> Number:
    return ZERO if anchor == 0 and rest == 0 else Offset(anchor, rest)


def _as_offset(x: Number) -> Offset | None:
    if type(x) is Offset:
        return x
    if type(x) is arb:
        return Offset(ZERO, x)
    return Offset(fmpq(x)) if type(x) is fmpq or type(x) is int else None


def _small(name: str, x: Number) -> arb:
    """expm1 or log1p. Both are within x**2 of a tiny x, which is tighter than FLINT's bound."""
    x = ball(x)
    if x.abs_upper() * 2**ctx.prec < 1:
        return x * (1 + arb(0, 1) * x)
    return settled(getattr(x, name)())


def _normal_tail(x: arb) -> arb:
    """erfc of a positive x. FLINT gives up on a huge one, so use the alternating expansion."""
    if x < 2**20:
        return x.erfc()
    ratio, term, total, k = -1 / (2 * x * x), arb(1), arb(0), 1
    while not term.abs_upper() * 2**ctx.prec < 1 and k < ctx.prec:
        total, term, k = total + term, term * ratio * k, k + 2
    return (total + term * arb(0, 1)) * (-x * x).exp() / (x * arb.pi().sqrt())
