"""Every stored fact, against mpmath."""

from fractions import Fraction
from itertools import product

import pytest
import sympy
from mpmath import mp

from derive.language.domain import Domain
from derive.language.meaning import condition, formula
from derive.language.symbolic import to_sympy
from derive.prover.analysis.constants import ANGLES, DIGAMMA, with_known_constants
from derive.prover.analysis.hypergeometric import SERIES
from derive.prover.analysis.kernels import KERNELS
from derive.prover.scope import Scope
from tests.soundness import oracle

POINTS = [
    {"a": Fraction(3, 2), "b": Fraction(9, 4), "c": Fraction(2, 3), "w": Fraction(5, 4), "v": -2},
    {"a": Fraction(4, 5), "b": Fraction(5, 2), "c": Fraction(3), "w": Fraction(-1, 2), "v": 1},
]


def evaluator(expr, **values):
    filled = to_sympy(expr, plain=True)
    filled = filled.subs({s: values[s.name] for s in filled.free_symbols if s.name in values})
    return sympy.lambdify(list(filled.free_symbols), filled, "mpmath")


@pytest.mark.parametrize("point", POINTS, ids=["first", "second"])
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.integrand)
def test_stored_integral(kernel, point):
    assert oracle.value(str(condition(kernel.conditions)), point)
    integrand = evaluator(formula(kernel.integrand), **point)
    low, high = (evaluator(formula(end))() for end in (kernel.low, kernel.high))
    if "exp" not in kernel.integrand and "w" in kernel.integrand:  # waves that decay slowly
        found = mp.quadosc(integrand, [low, high], omega=abs(float(point["w"])))
    else:
        found = mp.quad(integrand, [low, 1, high] if high == mp.inf else [low, high])
    assert float(found.real) == pytest.approx(float(evaluator(formula(kernel.value), **point)()))


@pytest.mark.parametrize("series", SERIES, ids=lambda series: series.value)
def test_stored_series(series):
    points = [{"a": Fraction(-7, 3), "z": Fraction(z, 10)} for z in (-35, -9, -2, 3, 9, 35)]
    inside = [point for point in points if oracle.value(str(condition(series.conditions)), point)]
    assert len(inside) >= 2
    for point in inside:
        upper, lower = (
            [oracle.value(text, point) for text in texts] for texts in (series.upper, series.lower)
        )
        term, total = mp.one, mp.zero
        for j in range(400):
            total += term
            term *= float(point["z"]) * mp.fprod(float(j + value) for value in upper)
            term /= mp.fprod(float(j + value) for value in lower)
        assert float(total) == pytest.approx(float(oracle.value(series.value, point)))


SPECIAL = [
    *(f"digamma({place + k})" for place, k in product(DIGAMMA, (0, 2))),
    *(f"polygamma({m}, {place})" for m, place in product(range(1, 6), ("1/2", "3", "7/2"))),
    *(f"{head}({sign}sqrt({square}))" for (head, square), sign in product(ANGLES, "+-")),
]


@pytest.mark.parametrize("text", SPECIAL)
def test_special_value(text):
    known = with_known_constants(formula(text), Scope(Domain()))
    assert known != formula(text)
    assert float(evaluator(known)()) == pytest.approx(float(evaluator(formula(text))()))
