"""The true value and derivatives of a formula at floating-point inputs of any size."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from math import factorial

from flint import arb, ctx, fmpq

from derive.balls.evaluation import program
from derive.balls.jets import Jet, Step, coefficient, expansion
from derive.balls.numbers import (
    MAX_EXACT_BITS,
    ONE,
    ZERO,
    Extended,
    Kink,
    Number,
    Unknown,
    ball,
    exact,
    is_zero,
    reciprocal,
    settled,
    sign,
)
from derive.balls.points import LEDGER, Ledger
from derive.language.expression import Expr

_PRECISIONS = (192, 1400, 3400, 8000, 32000)
_UNDERFLOW, _OVERFLOW = arb(2) ** -1200, arb(2) ** 1030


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
        return _offset(self.anchor + that.anchor, self.rest + that.rest)

    def __mul__(self, other: Number) -> Number:
        if (that := _as_offset(other)) is None:
            return NotImplemented
        rest = self.anchor * that.rest + self.rest * that.plain()
        return _offset(self.anchor * that.anchor, rest)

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
            return Offset(ZERO, arb(self.anchor).log() + _small("log1p", self.rest / self.anchor))
        if name in {"erf", "erfc"} and abs(x) > 1:
            side = sign(x)
            erf = Offset(fmpq(side), -side * _normal_tail(abs(x)))
            return erf if name == "erf" else 1 - erf
        return _as_offset(settled(getattr(x, name)()))

    def sign(self) -> int:
        return sign(self.plain())

    def plain(self) -> Number:
        return self.anchor if is_zero(self.rest) else self.anchor + self.rest


def _offset(anchor: fmpq, rest: Number) -> Number:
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
    return settled(getattr(x, name)()) + arb(0)


def _normal_tail(x: arb) -> arb:
    """erfc of a positive x. FLINT gives up on a huge one, so use the alternating expansion."""
    if x < 2**20:
        return x.erfc()
    ratio, term, total, k = -1 / (2 * x * x), arb(1), arb(0), 1
    while not term.abs_upper() * 2**ctx.prec < 1 and k < ctx.prec:
        total, term, k = total + term, term * ratio * k, k + 2
    return (total + term * arb(0, 1)) * (-x * x).exp() / (x * arb.pi().sqrt())


def reference(
    expr: Expr,
    point: Mapping[str, float | Fraction],
    wrt: str | None = None,
    order: int = 2,
    *,
    side: int = 1,
    bits: int = 100,
) -> list[arb]:
    """The value and the derivatives by `wrt` up to `order`; at a kink, those from one `side`.

    Each has `bits` correct bits, or lies far outside the range of floats. Raises `Undefined` off
    the formula's domain, and `Unknown` if no precision is enough.
    """
    values = {name: exact(value) for name, value in point.items()}
    for precision in _PRECISIONS:
        with ctx.workprec(precision):
            try:
                results = _derivatives(expr, values, wrt, order, side)
            except Kink:
                raise
            except Unknown:
                continue
            if all(_is_resolved(result, bits) for result in results):
                return results
    raise Unknown(f"no precision resolves {expr} at {dict(point)}")


def _derivatives(
    expr: Expr, values: dict[str, fmpq], wrt: str | None, order: int, side: int
) -> list[arb]:
    point = {name: _offset(value, ZERO) for name, value in values.items()} | {LEDGER: Ledger()}
    run = program(expr)
    if wrt is None or not order:
        return [ball(run(point))]

    def function(x: Number) -> Number:
        return run({**point, wrt: x})

    try:
        series = function(Jet.variable(step := Step(), point[wrt], order))
        terms = [coefficient(series, step, k) for k in range(order + 1)]
    except Kink:
        terms = [run(point), *expansion(function, values[wrt], order, side).terms[1:]]
    return [ball(term) * factorial(k) for k, term in enumerate(terms)]


def _is_resolved(x: arb, bits: int) -> bool:
    tight = x.rel_accuracy_bits() >= bits or x.rad() < _UNDERFLOW
    return bool(x.is_finite() and (tight or abs(x) > _OVERFLOW))
