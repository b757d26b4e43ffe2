import math

import pytest

from derive.balls import Undefined, reference
from derive.language.parser import parse_expression


def floats(text, x, **options):
    return [float(ball) for ball in reference(parse_expression(text), {"x": x}, "x", **options)]


@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("log(1 - sigmoid(x))", 1e300, [-1e300, -1, 0]),
        ("log(1 - tanh(x))", 1e300, [-2e300, -2, 0]),
        ("-log(1 + erf(x))", -1e150, [1e300, -2e150, 2]),
        ("log(1 + exp(-x))", 50.0, [math.exp(-50), -math.exp(-50), math.exp(-50)]),
        ("(exp(x) - 1)/x", 1e-300, [1, 1 / 2, 1 / 3]),
        ("sqrt(x + 1) - sqrt(x)", 1e100, [5e-51, -2.5e-151, 3.75e-251]),
        ("exp(x)", 1e300, [math.inf] * 3),
        ("(-2)**(x/x)", 3.0, [-2]),
    ],
)
def test_extremes(text, x, expected):
    assert floats(text, x, order=len(expected) - 1) == pytest.approx(expected, rel=1e-15, abs=0)


def test_a_kink_takes_the_slope_of_one_side():
    assert floats("Max(0, 1 - x)", 1.0, side=1) == [0, 0, 0]
    assert floats("Max(0, 1 - x)", 1.0, side=-1) == [0, -1, 0]


def test_off_the_domain():
    with pytest.raises(Undefined):
        floats("log(x)", -1.0)
