"""The true value and derivatives of a formula at floating-point inputs of any size."""

from collections.abc import Mapping
from fractions import Fraction
from math import factorial

from flint import arb, ctx, fmpq

from derive.balls.evaluation import program
from derive.balls.jets import Jet, Step, coefficient, expansion
from derive.balls.numbers import Kink, Number, Unknown, ball, exact
from derive.balls.offsets import offset
from derive.balls.points import LEDGER, Ledger
from derive.language.expression import Expr

_PRECISIONS = (192, 1400, 3400, 8000, 32000)
_UNDERFLOW, _OVERFLOW = arb(2) ** -1200, arb(2) ** 1030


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
    point = {name: offset(value) for name, value in values.items()} | {LEDGER: Ledger()}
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
