"""Every entry of the table of functions, against mpmath and against its own domain."""

from fractions import Fraction
from itertools import product

import mpmath
import pytest
from flint import arb, ctx

from derive.balls import Undefined, evaluate, exact
from derive.language.expression import Var, app
from derive.language.functions import FUNCTIONS
from derive.language.meaning import domain_of, smooth_domain_of

PLACES = [Fraction(x) for x in ("-3", "-7/4", "-1", "-1/3", "0", "2/5", "1", "2", "9/2")]
RENAMED = {
    "Abs": abs,
    "Max": max,
    "Min": min,
    "ceiling": mpmath.ceil,
    "log2": lambda x: mpmath.log(x, 2),
    "logit": lambda x: mpmath.log(x / (1 - x)),
    "softplus": lambda x: mpmath.log1p(mpmath.exp(x)),
    "xlogy": lambda x, y: x * mpmath.log(y) if y else 0,
    "KroneckerDelta": lambda x, y: int(x == y),
    "trigamma": lambda x: mpmath.polygamma(1, x),
}


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(200), mpmath.workdps(50):
        yield


def calls(name):
    names = "xy"[: FUNCTIONS[name].arity or 2]
    for values in product(PLACES, repeat=len(names)):
        point = dict(zip(names, map(exact, values), strict=True))
        reals = [mpmath.mpf(x.numerator) / x.denominator for x in values]
        yield app(name, *map(Var, names)), point, reals


def is_close(enclosure, expected):
    return abs(arb(enclosure) - arb(str(expected))) < 1e-25 * (1 + abs(arb(enclosure)))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_value_and_domain(name):
    peer = RENAMED.get(name) or getattr(mpmath, name)
    for call, point, reals in calls(name):
        if evaluate(domain_of(call), point):
            assert is_close(evaluate(call, point), peer(*reals)), point
        else:
            with pytest.raises(Undefined):
                evaluate(call, point)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_second_derivative(name):
    peer = RENAMED.get(name) or getattr(mpmath, name)
    smooth = [each for each in calls(name) if evaluate(smooth_domain_of(each[0]), each[1])]
    assert smooth
    for call, point, (*fixed, at) in smooth[:: 1 + len(smooth) // 6]:
        expected = mpmath.diff(lambda x, fixed=fixed: peer(*fixed, x), at, 2)
        assert is_close(evaluate(app("diff", call, call.args[-1], 2), point), expected), point
