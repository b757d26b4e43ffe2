"""Every rule and every series, so that a new one is tested with no new test code."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from derive import balls
from derive.codegen.forms import series
from derive.codegen.forms.candidates import meaning
from derive.codegen.forms.rules import RULES, tree
from derive.codegen.lowering import lower
from derive.codegen.operations import Values
from derive.language.expression import Call, Num, Var
from derive.language.meaning import condition

X, H = Var("x"), Var("h")
SIZES = [1e-7, 0.01, 0.06, 0.3, 0.6, 0.8, 0.99, 1.45, 1.9, 2.9, 3.6, 9.1, 300.5]
INPUTS = [sign * size for size in SIZES for sign in (1, -1)]


def points_where(test):
    steps = [0.011, -0.24, 0.49] if "h" in test.names else [0.011]
    points = [{"x": x, "h": x * step} for x, step in product(INPUTS, steps)] + [
        {"x": 9.1, "h": 2.0}
    ]
    return [point for point in points if computed(test, point)]


def computed(expr, point):
    return Values({name: np.array([x]) for name, x in point.items()}).column(lower(expr))[0]


def truth(expr, point):
    return float(balls.reference(meaning(expr), point)[0])


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: f"{rule.left} = {rule.right}")
def test_a_rule_keeps_the_value_and_is_defined_wherever_its_left_side_is(rule):
    compared = 0
    for point in points_where(condition(f"({rule.useful}) and {rule.valid}")):
        try:
            expected = truth(tree(rule.left), point)
        except balls.Undefined:
            continue
        assert truth(tree(rule.right), point) == pytest.approx(expected, rel=1e-15, abs=0)
        compared += 1
    assert compared


CALLS = [Call(name, (Num(Fraction(n)), X)) for name in series.SERIES for n in (1, 3)]
CALLS += [Call(name, (X, H)) for name in series.SLOPES] + [Call("erfcx", (X,))]


@pytest.mark.parametrize("bits", [24, 53])
@pytest.mark.parametrize("call", CALLS, ids=str)
def test_a_truncated_series_is_accurate_all_over_its_reach(call, bits):
    points = points_where(series.reach(call))
    assert points
    for point in points:
        slack = max(1, point["x"] ** 2) if call.name.startswith("erf") else 1
        slack *= 8 if call.name == "loggamma_slope" else 1  # it passes through zero
        result = computed(series.computed(call, bits), point)
        assert result == pytest.approx(truth(call, point), rel=32 * slack * 2.0**-bits, abs=0)


@pytest.mark.parametrize("name", series.SERIES)
def test_a_tail_is_its_first_term_and_the_next_tail(name):
    tail = Call(name, (Num(Fraction(1)), X))
    assert truth(series.one_more_term(tail), {"x": 0.5}) == truth(tail, {"x": 0.5})
