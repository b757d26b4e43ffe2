"""What is left of a function after its leading terms, and how to compute that accurately.

`exp_tail(n, x)` is c[n] + c[n+1]*z + ..., the series of exp from its nth term on. `erf_slope(x, h)`
is (erf(x + h) - erf(x))/h. Forms use them by these exact meanings; only `computed` approximates,
and it bounds what it drops.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import count
from math import comb, factorial

import numpy as np
from flint import fmpq

from derive.balls import exact
from derive.codegen.lowering import number
from derive.codegen.operations import nodes
from derive.language.expression import (
    App,
    Call,
    Expr,
    Num,
    Var,
    app,
    joined,
    substitute,
    with_children,
)
from derive.language.meaning import condition, formula
from derive.prover.algebra.ratios import as_fraction
from derive.prover.derivatives import differentiate


@dataclass(frozen=True)
class Series:
    """`function` of x is the sum of coefficient(k) * z**k, which is used while |z| <= reach.

    One that diverges is a Stieltjes series that starts with 1. Its reciprocal is the continued
    fraction 1 + a[1]*z/(1 + a[2]*z/...), and its nth tail is 1 + a[n+1]*z/(1 + ...).
    """

    function: str
    z: str
    coefficient: Callable[[int], Fraction]
    reach: float
    diverges: bool = False


def _bernoulli(k: int) -> Fraction:
    return as_fraction(fmpq.bernoulli(2 * k + 2))


_F = Fraction
# fmt: off
SERIES = {
    "exp_tail": Series("exp(x)", "x", lambda k: _F(1, factorial(k)), 4),
    "log_tail": Series("log(1 + x)/x", "x", lambda k: _F((-1) ** k, k + 1), 1 / 16),
    "atanh_tail": Series("log((1 + x)/(1 - x))/(2*x)", "x**2", lambda k: _F(1, 2 * k + 1), 0.4),
    "sin_tail": Series("sin(x)/x", "x**2", lambda k: _F((-1) ** k, factorial(2 * k + 1)), 9),
    "cos_tail": Series("cos(x)", "x**2", lambda k: _F((-1) ** k, factorial(2 * k)), 9),
    "atan_tail": Series("atan(x)/x", "x**2", lambda k: _F((-1) ** k, 2 * k + 1), 0.5),
    "asin_tail": Series("asin(x)/x", "x**2", lambda k: _F(comb(2 * k, k), 4**k * (2 * k + 1)), 0.5),
    "erf_tail": Series("sqrt(pi)*erf(x)/(2*x)", "x**2",
                       lambda k: _F((-1) ** k, factorial(k) * (2 * k + 1)), 1),
    "erfc_tail": Series("sqrt(pi)*x*exp(x**2)*erfc(x)", "1/x**2",
                        lambda k: _F((-1) ** k * factorial(2 * k), 4**k * factorial(k)), 1, True),
    "loggamma_tail": Series("12*x*(loggamma(x) - (x - 1/2)*log(x) + x - log(2*pi)/2)", "1/x**2",
                            lambda k: 6 * _bernoulli(k) / ((k + 1) * (2 * k + 1)), 1 / 12, True),
    "digamma_tail": Series("12*x**2*(log(x) - 1/(2*x) - polygamma(0, x))", "1/x**2",
                           lambda k: 6 * _bernoulli(k) / (k + 1), 1 / 12, True),
    "trigamma_tail": Series("6*x**3*(polygamma(1, x) - 1/x - 1/(2*x**2))", "1/x**2",
                            lambda k: 6 * _bernoulli(k), 1 / 12, True),
    "tetragamma_tail": Series("-2*x**4*(polygamma(2, x) + 1/x**2 + 1/x**3)", "1/x**2",
                              lambda k: 2 * _bernoulli(k) * (2 * k + 3), 1 / 12, True),
}

# A slope is the mean of the derivative, by Gauss's rule. The condition keeps the derivative
# analytic and small in an ellipse around [x, x + h] whose axes add up to 8 times that length,
# so that the rule's error falls by 64 with each node.
_RIGHT = "x > 0 and -x/4 <= h <= x/2"
SLOPES = {
    "loggamma_slope": ("loggamma(x)", _RIGHT),
    "digamma_slope": ("polygamma(0, x)", _RIGHT),
    "trigamma_slope": ("polygamma(1, x)", _RIGHT),
    "tetragamma_slope": ("polygamma(2, x)", _RIGHT),
    "erf_slope": ("erf(x)", "Abs(h)*(1 + Abs(x)) <= 1"),
    "atan_slope": ("atan(x)", "Abs(h) <= Max(1, Abs(x))/4"),
    "asin_slope": ("asin(x)", "Abs(h) <= (1 - Abs(x))/4"),
}
# fmt: on
NAMES = frozenset({"erfcx", *SERIES, *SLOPES})
_SPARE_BITS = 4


def _order(call: Call) -> int:
    assert isinstance(call.args[0], Num)
    return int(call.args[0].value)


def meaning(call: Call) -> Expr:
    """The call in claim language."""
    x = call.args[-1]
    if call.name in SLOPES:
        (x, h), function = call.args, SLOPES[call.name][0]
        return (formula(function, x=x + h) - formula(function, x=x)) / h
    if call.name not in SERIES:
        return formula("exp(x**2)*erfc(x)", x=x)
    series, order = SERIES[call.name], _order(call)
    z = formula(series.z, x=x)
    if series.diverges:
        tail = 1 / formula(series.function, x=x)
        for k in range(order):
            tail = Num(partial_numerator(call.name, k + 1)) * z / (tail - 1)
        return tail
    leading = (Num(-series.coefficient(k)) * (z**k if k else 1) for k in range(order))
    rest = joined("+", [formula(series.function, x=x), *leading])
    return rest / z**order if order else rest


def one_more_term(tail: Call) -> Expr:
    """A tail in terms of the next one."""
    series, order, x = SERIES[tail.name], _order(tail), tail.args[1]
    z, rest = formula(series.z, x=x), Call(tail.name, (Num(Fraction(order + 1)), x))
    if series.diverges:
        return 1 + Num(partial_numerator(tail.name, order + 1)) * z / rest
    return Num(series.coefficient(order)) + app("*", z, rest)


def sharing_tails(expr: Expr) -> Expr:
    """With only the last tail of each series, from which the earlier ones cost little."""
    last: dict[tuple[str, Expr], int] = {}
    for node in nodes([expr]):
        if isinstance(node, Call) and node.name in SERIES:
            key = node.name, node.args[1]
            last[key] = max(_order(node), last.get(key, 0))

    @cache
    def visit(node: Expr) -> Expr:
        if (
            isinstance(node, Call)
            and node.name in SERIES
            and _order(node) < last[node.name, node.args[1]]
        ):
            return visit(one_more_term(node))
        return with_children(node, map(visit, node.children))

    return visit(expr)


def reach(call: Call) -> Expr:
    """The condition under which `computed` is accurate."""
    if call.name in SLOPES:
        return condition(SLOPES[call.name][1], x=call.args[0], h=call.args[1])
    if call.name not in SERIES:
        return app("true")
    series, x = SERIES[call.name], call.args[1]
    if series.diverges:
        return app(">=", x, number(np.ceil(100 * series.reach**-0.5) / 100))
    return app("<=", formula("Abs(x)" if series.z == "x" else series.z, x=x), number(series.reach))


def computed(call: Call, bits: int) -> Expr:
    """The call in a program's operations, to within a small part of the last of `bits` bits."""
    if call.name in SLOPES:
        (x, h), slope = call.args, differentiate(formula(SLOPES[call.name][0]), Var("x"))
        places, weights = np.polynomial.legendre.leggauss(-(-(bits + _SPARE_BITS) // 6))
        values = (substitute(slope, {"x": x + number((1 + t) / 2) * h}) for t in places)
        return joined("+", (number(w / 2) * y for w, y in zip(weights, values, strict=True)))
    if call.name not in SERIES:
        return App(call.name, call.args)
    series = SERIES[call.name]
    numbers = coefficients(call.name, _order(call), bits)
    z = formula(series.z, x=call.args[1])
    return app(
        "fraction" if series.diverges else "polynomial", z, app("list", *map(number, numbers))
    )


@cache
def coefficients(name: str, order: int, bits: int) -> tuple[float, ...]:
    series, tolerance = SERIES[name], 2.0 ** -(bits + _SPARE_BITS)
    if series.diverges:
        return _continued_fraction(name, order, tolerance)
    kept = [float(series.coefficient(order))]
    for k in count(1):
        this, following = (float(series.coefficient(order + k + step)) for step in (0, 1))
        # No later term shrinks more slowly: a geometric series bounds all that is dropped.
        ratio = series.reach * (abs(following / this) if series.reach >= 1 else 1)
        if k > 1 and abs(this) * series.reach**k < tolerance * abs(kept[0]) * (1 - ratio):
            break
        kept.append(this)
    return tuple(kept)


def _continued_fraction(name: str, order: int, tolerance: float) -> tuple[float, ...]:
    """The true value lies between any two convergents in a row, and they are furthest apart at the
    edge of the reach, so that gap bounds the error."""
    kept: list[float] = []
    gap = bottom = 1.0
    while gap > tolerance:
        kept.append(float(partial_numerator(name, order + len(kept) + 1)))
        step = kept[-1] * SERIES[name].reach / bottom
        bottom = 1 + step
        gap *= step / bottom
    return tuple(kept)


def partial_numerator(name: str, k: int) -> Fraction:
    """The a[k] of a continued fraction."""
    return as_fraction(_diagonal(name, k)[-1])


@cache
def _diagonal(name: str, k: int) -> tuple[fmpq, ...]:
    """The kth diagonal of the quotient-difference scheme."""
    coefficient = SERIES[name].coefficient
    before = (fmpq(0), *(_diagonal(name, k - 1) if k > 1 else ()))
    entries = [exact(-coefficient(k) / coefficient(k - 1))]
    for j in range(1, k):
        last, above, beside = entries[-1], before[j], before[j - 1]
        entries.append(last - above + beside if j % 2 else beside * last / above)
    return tuple(entries)
