"""Integrals, series and limits, against their textbook values."""

import pytest
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.balls import Undefined, Unknown, evaluate
from derive.balls.germs import Germ
from derive.balls.points import LEDGER, Ledger
from derive.language.parser import parse_expression


def value(text, ledger=None, **point):
    with ctx.workprec(256):
        point = {"a": fmpq(3, 2), LEDGER: ledger or Ledger(), **point}
        return evaluate(parse_expression(text), point)


ENCLOSED = """
    Integral(exp(-a*x**2), (x, -oo, oo)) = sqrt(pi/a)
    Integral(exp(-x**2/2) + exp(-(x - 1000)**2/2), (x, -oo, oo)) = 2*sqrt(2*pi)
    Integral(x**(a - 1)*exp(-x), (x, 0, oo)) = gamma(a)
    Integral(1/(1 + x**2), (x, oo, 0)) = -pi/2
    Integral(1/sqrt(1 - x**2), (x, -1, 1)) = pi
    Integral(log(x), (x, 0, 1)) = -1
    Integral(floor(x) + Abs(x - 1), (x, 0, 3)) = 11/2
    Integral(exp(-x - exp(-x)), (x, -oo, a)) = exp(-exp(-a))
    Integral(x**2*sigmoid(x)*sigmoid(-x), (x, -oo, oo)) = pi**2/3
    Integral(erfc(x), (x, 0, oo)) = 1/sqrt(pi)
    Integral(cos(a*x)*exp(-x), (x, 0, oo)) = 1/(1 + a**2)
    diff(Integral(exp(a*x), (x, 0, a)), a) = 2*exp(a**2) - (exp(a**2) - 1)/a**2
    Sum(1/k**2, (k, 1, oo)) = pi**2/6
    Sum((-a)**k/factorial(k), (k, 0, oo)) = exp(-a)
    Sum(2**(-Abs(k)), (k, -oo, oo)) = 3
    Product(1 - 1/k**2, (k, 2, oo)) = 1/2
    Limit((1 - cos(a*x))/x**2, x, 0) = a**2/2
    Limit((a**x - 1)/x, x, 0) = log(a)
    Limit(x*sin(1/x), x, 0) = 0
    Limit((x/(x + a))**x, x, oo) = exp(-a)
    Limit(softplus(a*x)/x, x, oo) = a
    Limit(atan(x), x, -oo) = -pi/2
"""
ESTIMATED = """
    Sum((-1)**k/(k + 1), (k, 0, oo)) = log(2)
    Integral(sin(x)/x, (x, 0, oo)) = pi/2
    Integral(log(Abs(x)), (x, -1, 1)) = -2
    Integral(Integral(x*y, (y, 0, x)), (x, 0, a)) = a**4/8
    diff(Integral(exp(-a*x), (x, 0, oo)), a) = -1/a**2
    Limit(sqrt(x**2 + x) - x, x, oo) = 1/2
    Limit(Sum(k, (k, 1, n))/n**2, n, oo) = 1/2
"""


@pytest.mark.parametrize(
    ("fact", "is_enclosed"),
    [
        (fact.strip(), facts is ENCLOSED)
        for facts in (ENCLOSED, ESTIMATED)
        for fact in facts.strip().splitlines()
    ],
)
def test_textbook_values(fact, is_enclosed):
    left, right = fact.split(" = ")
    ledger = Ledger()
    with ctx.workprec(256):
        gap = arb(value(left, ledger) - value(right))
    if gap.rad() > 1e-3:
        ledger = Ledger(guessing=True)
        gap = arb(value(left, ledger) - value(right))
    assert gap.contains(0)
    assert gap.rad() < 1e-3
    assert (ledger.estimate is None) == is_enclosed


@pytest.mark.parametrize(
    "text",
    [
        "Sum(2**k, (k, 0, oo))",
        "Sum((-1)**k, (k, 0, oo))",
        "Sum(1/k, (k, 1, oo))",
        "Sum(1/(k - 300)**2, (k, 1, oo))",
        "Integral(1/x, (x, -1, 1))",
        "Integral(1/x**2, (x, -1, 1))",
        "Integral(x/(1 + x**2), (x, -oo, oo))",
        "Integral(sin(x), (x, 0, oo))",
        "Integral(sqrt(x), (x, -1, 1))",
        "Limit(sin(x), x, oo)",
        "Limit(digamma(2 + sin(x)), x, oo)",
        "Limit(sign(x), x, 0)",
        "Limit(exp(1/x), x, 0)",
        "Limit(sqrt(x), x, 0)",
    ],
)
def test_what_does_not_exist_has_no_enclosure(text):
    ledger = Ledger()
    try:
        value(text, ledger)
    except (Undefined, Unknown):
        return
    assert ledger.estimate


def formulas():
    leaves = st.sampled_from(["t", "t", "(1/t)", "2", "(1/3)", "(t - 5)", "pi"])
    unary = ("exp", "log", "sqrt", "sin", "atan", "erf", "Abs", "loggamma", "tanh", "-")

    def grow(parts):
        calls = st.builds("{}({})".format, st.sampled_from(unary), parts)
        signs = st.sampled_from(["+", "-", "*", "/", "**"])
        return calls | st.builds("(({}){}({}))".format, parts, signs, parts)

    return st.recursive(leaves, grow, max_leaves=6)


@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(formulas(), st.sampled_from([8, 1000]), st.sampled_from([1, 3, 10**6]))
def test_a_germ_encloses_the_function_at_every_later_point(text, start, factor):
    t = fmpq(start * factor)
    try:
        germ = value(f"{text} + 0*t", t=Germ.variable(fmpq(start)))
    except (Undefined, Unknown):
        return
    growth, log = germ.term.growth, arb(t).log()
    k, j = growth.monomial
    exponent = growth.power * log + growth.logs * log.log() + growth.rate * arb(t) ** k * log**j
    try:
        assert (germ.constant + germ.term.factor * exponent.exp()).overlaps(arb(value(text, t=t)))
    except Unknown:  # too large for plain balls
        return
