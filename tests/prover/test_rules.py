"""Walk the tables that a proof trusts, and check each entry against mpmath."""

from fractions import Fraction
from itertools import product

import mpmath as mp
import pytest
import sympy as sp

from derive.language.expression import Num, Var, app, operands, substitute
from derive.language.functions import FUNCTIONS
from derive.language.meaning import condition, definition_of, domain_of, smooth_domain_of
from derive.language.symbolic import to_sympy
from derive.prover.algebra.lemmas import COMPARISONS, FACTS
from derive.prover.derivatives import differentiate

GRID = [Fraction(n, 8) for n in (-53, -30, -16, -13, -8, -3, 0, 1, 5, 8, 11, 16, 27, 40, 61)]
REFERENCES = {
    "Abs": abs,
    "Max": max,
    "Min": min,
    "KroneckerDelta": lambda x, y: int(x == y),
    "ceiling": mp.ceil,
    "digamma": mp.digamma,
    "trigamma": lambda x: mp.psi(1, x),
    "polygamma": lambda order, x: mp.psi(int(order), x),
    "log2": lambda x: mp.log(x, 2),
    "logit": lambda p: 2 * mp.atanh(2 * p - 1),
    "softplus": lambda x: mp.log1p(mp.exp(x)),
    "xlogy": lambda x, y: x and x * mp.log(y),
}


def reference(name):
    return REFERENCES.get(name) or getattr(mp, name)


def real(value):
    return mp.mpf(value.numerator) / value.denominator


def holds(test, values):
    exact = {name: Num(value) for name, value in values.items()}
    return any(to_sympy(substitute(member, exact)) for member in operands("or", test))


def value_of(expr, values):
    return mp.mpf(sp.N(to_sympy(substitute(expr, {k: Num(v) for k, v in values.items()})), 20))


def points(name):
    names = "xy"[: FUNCTIONS[name].arity or 2]
    grid = GRID if len(names) == 1 else GRID[2::3]
    call = app(name, *map(Var, names))
    return call, [dict(zip(names, at, strict=True)) for at in product(grid, repeat=len(names))]


@pytest.mark.parametrize("name", [name for name, entry in FUNCTIONS.items() if entry.definition])
def test_definition(name):
    call, candidates = points(name)
    inside = [at for at in candidates if holds(domain_of(call), at)]
    assert inside
    for at in inside:
        expected = reference(name)(*map(real, at.values()))
        assert mp.almosteq(value_of(definition_of(call), at), expected, 1e-12, 1e-12), at


@pytest.mark.parametrize("name", FUNCTIONS)
def test_derivative(name):
    call, candidates = points(name)
    smooth = [at for at in candidates if holds(smooth_domain_of(call), at)]
    slope = differentiate(call, call.args[-1])
    assert smooth
    for at in smooth[::2]:
        *fixed, last = map(real, at.values())
        expected = mp.diff(lambda t, fixed=fixed: reference(name)(*fixed, t), last)
        assert mp.almosteq(value_of(slope, at), expected, 1e-10, 1e-10), at


def graph(name):
    """Exact points just beside the function's graph."""
    call = app(name, Var("x"))
    with mp.workdps(60):
        for x in (x for x in GRID if holds(domain_of(call), {"x": x})):
            if name != "asin" or abs(x) < 1:  # a rounded pi/2 may lie on either side of itself
                yield x, Fraction(mp.nstr(reference(name)(real(x)), 50))


@pytest.mark.parametrize(("name", "fact"), [(name, fact) for name in FACTS for fact in FACTS[name]])
def test_fact(name, fact):
    for x, f in graph(name):
        assert holds(condition(fact), {"x": x, "f": f}), x


@pytest.mark.parametrize("name", COMPARISONS)
def test_comparison(name):
    for (x, f), (y, g) in product(list(graph(name))[::2], repeat=2):
        assert holds(condition(COMPARISONS[name]), {"x": x, "f": f, "y": y, "g": g}), (x, y)
